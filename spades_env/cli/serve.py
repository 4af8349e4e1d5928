"""`spades serve`."""

import json
import os
import sys

from spades_env.cli.output import stdout_to_stderr


def main(agent: str, /, *, seed: int = 0) -> None:
    """Answer the line protocol on standard input and output, until the input ends.

    Args:
        agent: Any agent's name.
        seed: Seeds the agent's random choices. The same line always gets the same answer.
    """
    from spades_env.agents import load_agent
    from spades_env.agents.external.protocol import answer, read_lines
    from spades_env.game_start import check_seed

    seed = check_seed(seed)
    # A bot may print between requests too, from a thread of its own or after its time is up. So
    # standard output stays redirected, and the answers go to a duplicate of it.
    with os.fdopen(os.dup(1), "wb") as answers, stdout_to_stderr(), load_agent(agent) as loaded:
        for line in read_lines(sys.stdin.buffer):
            answers.write(json.dumps(answer(loaded, line, seed)).encode() + b"\n")
            answers.flush()
