"""A seat's chance of winning the match, from likely deals played to the end."""

from spades_env.agents.neural.network import Network
from spades_env.agents.search.inference import beliefs_of, weighted_deals
from spades_env.agents.search.judging import match_chances
from spades_env.agents.search.playouts import play_on
from spades_env.view import View

_POOL = 3  # deals drawn for each one played


def win_chance(network: Network, view: View, deals: int = 64) -> float:
    """For the viewer's side, on or off turn, with this network in all four seats."""
    tables = view._tables
    if view.turn is None:
        chance = float(match_chances(network, tables)[0])
    else:
        beliefs = beliefs_of(network, tables)
        sample = weighted_deals(network, tables, beliefs, 0, _POOL * deals, deals)
        play_on(network, sample.deals)
        chance = min(float(match_chances(network, sample.deals) @ sample.weights), 1.0)
    return 1 - chance if view.seat & 1 else chance
