"""Calling agents, and other Python that a user has named. Any failure becomes an `AgentError`."""

import pkgutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import current_thread, main_thread
from traceback import extract_tb

import numpy as np

from spades_env._core.layout import Ints, Tables
from spades_env._core.moves import first_illegal, step_rows
from spades_env.agents.base import Agent, AgentError, MoveError, check_actions
from spades_env.errors import quote
from spades_env.game import View, illegal_reason
from spades_env.past_hands import PastHands
from spades_env.views import Views, views_of


def _describe_failure(error: BaseException) -> str:
    """One line that says what was raised, and where."""
    frames = extract_tb(error.__traceback__)
    has_file = frames and not frames[-1].filename.startswith("<")
    place = f" ({frames[-1].filename}, line {frames[-1].lineno})" if has_file else ""
    return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}{place}"


@contextmanager
def users_code(failure: str) -> Iterator[None]:
    """Turn whatever the block raises into an `AgentError` whose message starts with `failure`.

    That includes `SystemExit`, but not Ctrl-C.
    """
    try:
        yield
    except AgentError:
        raise
    except BaseException as error:
        if isinstance(error, KeyboardInterrupt) and current_thread() is main_thread():
            raise
        raise AgentError(f"{failure}: {_describe_failure(error)}") from error


def import_object(name: str) -> object:
    """Import `module:attribute`, from the environment or the current folder."""
    with users_code(f"cannot load {quote(name)}"):
        if str(Path.cwd()) not in sys.path:
            sys.path.append(str(Path.cwd()))
        return pkgutil.resolve_name(name)


def _ask(agent: Agent, views: Views, seeds: Ints) -> Ints:
    with users_code(f"agent {agent.name!r} failed"):
        return check_actions(agent, agent.act(views, seeds), len(seeds))


def illegal_move_error(agent: Agent, view: View, action: int, index: int = 0) -> MoveError:
    reason = illegal_reason(view, action)
    return MoveError(f"{agent.name} chose the illegal action {action}: {reason}", index)


def legal_choice(agent: Agent, view: View, seed: int) -> int:
    """Like `agent.choose`, for an agent that may be anyone's: an illegal answer raises."""
    action = int(_ask(agent, Views.of([view]), np.array([seed], np.int64))[0])
    if action not in view.legal_actions:
        raise illegal_move_error(agent, view, action)
    return action


def let_move(agent: Agent, tables: Tables, rows: Ints, past: PastHands | None = None) -> Ints:
    """Make the agent's move at each of `rows`, and return its actions.

    The agent sees only views, with the hands of `past`, which has a row for each table and is left
    unchanged. If any action is illegal, this raises and no table changes.
    """
    actions = _ask(agent, *views_of(tables, rows, past))
    # Check against the tables themselves, because the agent may have changed its views.
    wrong = first_illegal(tables.take(rows), actions)
    if wrong >= 0:
        raise illegal_move_error(
            agent, views_of(tables, rows)[0][wrong], int(actions[wrong]), wrong
        )
    step_rows(tables, rows, actions)
    return actions
