"""`spades serve`."""

import sys


def main(agent: str, /, *, seed: int = 0) -> None:
    """Answer the line protocol on standard input and output, until the input ends.

    Args:
        agent: Any agent's name.
        seed: Fixes the agent's luck: the same line always gets the same answer.
    """
    from contextlib import redirect_stdout

    from spades_env.agents import load_agent
    from spades_env.agents.external.protocol import serve
    from spades_env.start import check_seed

    replies = sys.stdout
    # Whatever a user's bot prints must not be taken for an answer.
    with redirect_stdout(sys.stderr), load_agent(agent) as player:
        serve(player, sys.stdin.buffer, replies, check_seed(seed))
