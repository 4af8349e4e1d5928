"""`standard` in the shape of a `Network`, so that a coach without one can still search."""

import numpy as np

from spades_env._core.bits import SLOTS
from spades_env._core.copies import copy_tables
from spades_env._core.jit import kernel
from spades_env._core.layout import HAND_OVER, Tables
from spades_env._core.moves import make_move
from spades_env.agents.bots.careful import careful_move
from spades_env.agents.match_value import hand_value, side_chance
from spades_env.agents.neural.features.inputs import Floats
from spades_env.agents.neural.network import Network
from spades_env.agents.options import distinct_moves, stand_in

_HABIT = 1.0  # the logit of the bot's own move


@kernel
def _write_logits(views: Tables, logits: Floats) -> None:
    for index in range(len(views)):
        distinct = distinct_moves(views[index])
        for move in range(SLOTS):
            logits[index, move] = 0.0 if distinct >> move & 1 else -np.inf
        logits[index, stand_in(distinct, careful_move(views[index]))] = _HABIT


@kernel
def _write_values(deals: Tables, ends: Tables, values: Floats) -> None:
    for index in range(len(deals)):
        while ends[index].phase != HAND_OVER:
            make_move(ends[index], careful_move(ends[index]))
        values[index] = hand_value(deals[index], ends[index], deals[index].turn & 1)


@kernel
def _write_chances(tables: Tables, chances: Floats) -> None:
    for index in range(len(tables)):
        chances[index] = side_chance(tables[index], 0)


class RuleOfThumb(Network):
    def logits(self, views: Tables) -> Floats:
        logits = np.empty((len(views), SLOTS), np.float32)
        _write_logits(views, logits)
        return logits

    def beliefs(self, views: Tables) -> Floats:
        return np.zeros((len(views), 3, SLOTS), np.float32)

    def values(self, deals: Tables) -> Floats:
        values = np.empty(len(deals), np.float32)
        _write_values(deals, copy_tables(deals), values)
        return values

    def match_chances(self, tables: Tables) -> Floats:
        chances = np.empty(len(tables), np.float32)
        _write_chances(tables, chances)
        return chances
