"""Letting an agent move at many tables at once, through views alone."""

import numpy as np

from spades_env._core.layout import Ints, Tables
from spades_env._core.legal import first_illegal
from spades_env._core.moves import step_rows
from spades_env.agents.base import Agent, AgentError
from spades_env.refusal import why_illegal
from spades_env.rows import views_of


def let_move(agent: Agent, tables: Tables, rows: Ints) -> Ints:
    """Have `agent` move at `rows`, and return its actions. An illegal one changes no table."""
    views, luck = views_of(tables, rows)
    actions = np.asarray(agent.act(views, luck))
    if actions.shape != rows.shape or actions.dtype.kind not in "iu":
        raise AgentError(f"{agent.name} must return one whole number for each view")
    actions = actions.astype(np.int64)
    # Judged on the tables themselves: the agent may have written on its views.
    wrong = first_illegal(tables.take(rows), actions)
    if wrong >= 0:
        reason = why_illegal(views_of(tables, rows)[0][wrong], int(actions[wrong]))
        raise AgentError(f"{agent.name} chose the illegal action {actions[wrong]}: {reason}")
    step_rows(tables, rows, actions)
    return actions
