"""What a finished hand is worth."""

from spades_env._core.layout import Tables
from spades_env.agents.neural.features.inputs import Floats
from spades_env.agents.neural.network import Network


def match_chances(network: Network, tables: Tables) -> Floats:
    """Shape (n,): side 0's chance of winning the match, between hands."""
    return network.match_chances(tables)
