"""What the search finds in one position, for every option."""

from dataclasses import dataclass

import numpy as np

from spades_env._core.copies import copy_tables
from spades_env._core.layout import Ints, Tables
from spades_env._core.legal import move_of
from spades_env._core.moves import step_rows
from spades_env.agents.neural.features.inputs import Floats
from spades_env.agents.neural.hand_values import hand_values
from spades_env.agents.neural.network import Network
from spades_env.agents.neural.policy import actions_of
from spades_env.agents.search.judging import match_chances
from spades_env.agents.search.playouts import play_on
from spades_env.agents.search.sampling import likely_deals
from spades_env.view import View

PLAYOUTS = 250


@dataclass(frozen=True)
class Analysis:
    """k options in n deals."""

    options: tuple[tuple[int, ...], ...]
    action: int
    chosen: int
    counts: Ints
    ends: Tables
    weights: Floats
    win_chances: Floats
    values: Floats
    gains: Floats
    gain_stds: Floats
    probs: Floats
    exhaustive: bool


def analyse(network: Network, view: View, seed: int, playouts: int = PLAYOUTS) -> Analysis:
    views = view._tables
    moves = np.flatnonzero(np.isfinite(network.logits(views)[0]))
    probs, legal = network.probs(views)[0, moves], view.legal_actions
    legal.sort(key=lambda action: move_of(views[0], action))
    places = np.searchsorted(moves, [move_of(views[0], a) for a in legal], side="right") - 1
    options = tuple(tuple(np.compress(places == i, legal).tolist()) for i in range(len(moves)))
    k, n = len(moves), max(playouts // max(len(moves), 2), 2)
    deals = likely_deals(views, network.beliefs(views), np.array([seed], np.int64), n)[0]
    deals = deals.take(np.tile(range(n), k))
    ends = copy_tables(deals)
    step_rows(ends, np.arange(k * n), actions_of(views, moves, np.zeros(k, np.int64)).repeat(n))
    play_on(network, ends)
    chances, side = match_chances(network, ends), view.seat & 1
    values = hand_values(deals, ends, chances - match_chances(network, deals)) * (1 - 2 * side)
    values, chosen = values.reshape(k, n), int(probs.argmax())
    gains = values - values[chosen]
    return Analysis(
        options, options[chosen][0], chosen, np.full(k, n), ends.reshape(k, n),
        np.full(n, 1 / n, np.float32), np.abs(side - chances).reshape(k, n), values,
        gains.mean(axis=1), gains.std(axis=1) / np.float32(n**0.5), probs, False,
    )  # fmt: skip
