"""The problems of every kind, and how an agent does on them."""

from itertools import islice

import numpy as np

from tests.agents.blind_spots.bids import bid_problems
from tests.agents.blind_spots.cards import card_problems


def problems(seed, each):
    """By kind, up to `each` views with their right actions."""
    kinds = card_problems(seed, tables=200 * each) | bid_problems(seed)
    return {name: list(islice(found, each)) for name, found in kinds.items()}


def solved(agent, posed):
    """How many of one kind's problems the agent gets right."""
    if not posed:
        return 0
    actions = agent.act([view for view, _ in posed], np.arange(len(posed)))
    return sum(action in right for action, (_, right) in zip(actions, posed, strict=True))
