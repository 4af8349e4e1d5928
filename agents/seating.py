"""Asking an agent for its moves, through views alone. Whatever it does wrong is an `AgentError`."""

import numpy as np

from spades_env._core.layout import Ints, Tables
from spades_env._core.legal import first_illegal
from spades_env._core.moves import step_rows
from spades_env.agents.base import Agent, MoveError, checked_actions
from spades_env.agents.user_code import users_code
from spades_env.refusal import why_illegal
from spades_env.rows import views_of
from spades_env.view import View, Views


def _answers(agent: Agent, views: Views, luck: Ints) -> Ints:
    with users_code(f"agent {agent.name!r} failed"):
        return checked_actions(agent, agent.act(views, luck), len(luck))


def _illegal(agent: Agent, view: View, action: int, index: int = 0) -> MoveError:
    reason = why_illegal(view, action)
    return MoveError(f"{agent.name} chose the illegal action {action}: {reason}", index)


def choice_of(agent: Agent, view: View, luck: int) -> int:
    """`agent.choose` for an agent that may be anyone's: the answer is legal, or this raises."""
    action = int(_answers(agent, Views.of([view]), np.array([luck], np.int64))[0])
    if action not in view.legal_actions:
        raise _illegal(agent, view, action)
    return action


def let_move(agent: Agent, tables: Tables, rows: Ints) -> Ints:
    """Have `agent` move at `rows`, and return its actions. An illegal one changes no table."""
    actions = _answers(agent, *views_of(tables, rows))
    # Judged on the tables themselves: the agent may have written on its views.
    wrong = first_illegal(tables.take(rows), actions)
    if wrong >= 0:
        raise _illegal(agent, views_of(tables, rows)[0][wrong], int(actions[wrong]), wrong)
    step_rows(tables, rows, actions)
    return actions
