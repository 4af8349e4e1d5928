"""`spades serve`."""

import json
import sys
from contextlib import ExitStack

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
    with ExitStack() as stack:
        with stdout_to_stderr():
            loaded = load_agent(agent)
        stack.callback(stdout_to_stderr()(loaded.close))
        for line in read_lines(sys.stdin.buffer):
            with stdout_to_stderr():
                reply = answer(loaded, line, seed)
            print(json.dumps(reply), flush=True)
