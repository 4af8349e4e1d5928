"""Judging what somebody else's bot answered, and saying whose fault a failure is."""

from collections.abc import Iterator
from contextlib import contextmanager

from spades_env.agents.base import Agent, MoveError
from spades_env.errors import SpadesError, quote
from spades_env.refusal import why_illegal
from spades_env.view import View


def legal_action(view: View, given: object, action: int) -> int:
    if action not in view.legal_actions:
        raise SpadesError(f"{quote(given)} is illegal: {why_illegal(view, action)}")
    return action


@contextmanager
def blamed(agent: Agent, index: int) -> Iterator[None]:
    """Name the agent, and the view of its batch, in an error of the block."""
    try:
        yield
    except SpadesError as error:
        raise MoveError(f"agent {quote(agent.name)} failed: {error}", index) from error
