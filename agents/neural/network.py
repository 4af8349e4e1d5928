"""What search, the coach and the arena ask of a trained model, whatever its kind."""

from abc import ABC, abstractmethod

import numpy as np

from spades_env._core.layout import Tables
from spades_env.agents.neural.architecture import Architecture
from spades_env.agents.neural.features.inputs import Floats

__all__ = ["Architecture", "Network"]  # pickles of release 0.1 name `Architecture` here


class Network(ABC):
    """Batched and stateless. A *move* is a bid or a card's slot, as in `_core/legal.py`."""

    @abstractmethod
    def logits(self, views: Tables) -> Floats:
        """Shape (n, SLOTS), by move, for views of the seat to move. A softmax gives the policy.

        Only `distinct_moves` are finite: the lowest of cards that must fare alike stands for all.
        """

    @abstractmethod
    def beliefs(self, views: Tables) -> Floats:
        """Shape (n, 3, SLOTS): logits for a card's being at the mover's left, partner or right."""

    @abstractmethod
    def values(self, deals: Tables) -> Floats:
        """Shape (n,), for whole tables in play: the hand's `result_value` to the mover's side."""

    @abstractmethod
    def match_chances(self, tables: Tables) -> Floats:
        """Shape (n,): side 0's chance of winning the match, from the score between hands."""

    def probs(self, views: Tables) -> Floats:
        """Shape (n, SLOTS): the policy, by move."""
        logits = self.logits(views)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)
