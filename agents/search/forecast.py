"""What a network expects of one position, from likely deals played to the end."""

from collections.abc import Sequence

import numpy as np

from spades_env._core.layout import Tables
from spades_env.agents.neural.features.inputs import Floats
from spades_env.agents.neural.network import Network
from spades_env.agents.search.playouts import TO_THE_END, move_values, play_on
from spades_env.agents.search.sampling import likely_deals
from spades_env.view import View


def _deals(network: Network, view: View, seed: int, deals: int) -> Tables:
    beliefs = network.beliefs(view._tables)
    return likely_deals(view._tables, beliefs, np.array([seed], np.int64), deals)[0]


def action_values(
    network: Network, view: View, actions: Sequence[int], deals: int, seed: int
) -> dict[int, Floats]:
    """Each legal action's value, in points of lead, in each of the same likely deals."""
    tables = _deals(network, view, seed, deals).take(np.tile(range(deals), len(actions)))
    values = move_values(network, tables, np.repeat(actions, deals), TO_THE_END)
    return dict(zip(actions, 100 * values.reshape(len(actions), deals), strict=True))


def win_chance(network: Network, view: View, deals: int = 64) -> float:
    """The viewer's side's chance of winning the match, with this network in all four seats."""
    tables = view._tables if view.turn is None else _deals(network, view, 0, deals)
    play_on(network, tables)
    chance = float(network.match_chances(tables).mean())
    return 1 - chance if view.seat & 1 else chance
