"""Temporary: delete this once its callers use `adapted(network).match_chances(tables)`."""

from spades_env._core.layout import Tables
from spades_env.agents.neural.features.inputs import Floats
from spades_env.agents.neural.network import Network, adapted


def match_chances(network: Network, tables: Tables) -> Floats:
    return adapted(network).match_chances(tables)
