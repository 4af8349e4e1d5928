"""What a trained model knows, as arrays to learn from."""

from collections.abc import Sequence

import numpy as np

from spades_env._core.bits import FACE_OF, lowest
from spades_env._core.jit import kernel
from spades_env._core.knowledge import partner_cards, unseen_cards
from spades_env._core.layout import Ints, Tables
from spades_env._core.legal import action_of, legal_moves
from spades_env.agents.base import MOST_DEALS, checked
from spades_env.agents.names import model_from_name
from spades_env.agents.neural.features.inputs import Floats
from spades_env.agents.neural.policy import actions_of, best_moves
from spades_env.agents.options import distinct_moves, stand_in
from spades_env.agents.search.judging import match_chances
from spades_env.agents.search.playouts import move_values
from spades_env.agents.search.sampling import likely_deals
from spades_env.cards import ACTIONS, CARD_NAMES
from spades_env.errors import whole_number
from spades_env.view import View, Views

__all__ = ["Teacher"]


@kernel
def _write_shares(views: Tables, by_move: Floats, by_action: Floats) -> None:
    for index in range(len(views)):
        view = views[index]
        distinct, legal = distinct_moves(view), legal_moves(view)
        while legal:
            first, size = lowest(legal), 0
            rest = legal
            while rest and stand_in(distinct, lowest(rest)) == first:
                rest, size = rest & (rest - 1), size + 1
            for _ in range(size):
                by_action[index, action_of(view, lowest(legal))] = by_move[index, first] / size
                legal &= legal - 1


@kernel
def _write_holders(views: Tables, odds: Floats, by_card: Floats) -> None:
    for index in range(len(views)):
        view, seat = views[index], views[index].viewer
        unseen = unseen_cards(view, seat)
        while unseen:
            card, unseen = lowest(unseen), unseen & (unseen - 1)
            passed = partner_cards(view, seat) >> card & 1
            for other in range(3):
                lacks = view.lacks[(seat + other + 1) & 3] >> card & 1
                if other == 1 if passed else not lacks:
                    by_card[index, other, FACE_OF[view.rules.deck, card]] = odds[index, other, card]


def _tables(views: Views | Sequence[View]) -> Tables:
    size = len(views) if isinstance(views, Views | Sequence) else 0
    return checked(views, np.zeros(size, np.int64))[0]._tables


class Teacher:
    """A model by name: `champion`, a path, or `PATH@module:Class`.

    Each method takes `Views`, or a list of views, of seats that are to move.
    """

    def __init__(self, model: str = "champion") -> None:
        self._network = model_from_name(model).network()

    def probs(self, views: Views | Sequence[View]) -> Floats:
        """Shape (n, 69): the policy, by action. Cards that must fare alike get equal shares."""
        tables = _tables(views)
        probs = np.zeros((len(tables), ACTIONS), np.float32)
        _write_shares(tables, self._network.probs(tables), probs)
        return probs

    def beliefs(self, views: Views | Sequence[View]) -> Floats:
        """Shape (n, 3, 54): the probability that left, partner and right hold each unseen card."""
        tables = _tables(views)
        logits = self._network.beliefs(tables)
        odds = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), -30))
        beliefs = np.zeros((len(tables), 3, len(CARD_NAMES)), np.float32)
        _write_holders(tables, odds, beliefs)
        # Before looking, a quarter of the unseen cards are the seat's own.
        beliefs /= np.maximum(beliefs.sum(axis=1, keepdims=True), 1e-30)
        beliefs[tables["looked"][np.arange(len(tables)), tables["viewer"]] == 0] *= 0.75
        return beliefs

    def values(self, views: Views | Sequence[View], deals: int = 16, seed: int = 0) -> Floats:
        """Shape (n,): the hand's value to the mover's side, where 1 is about 100 points of lead.

        It is the critic's mean, after the model's own move, over `deals` likely deals.
        """
        tables, network = _tables(views), self._network
        deals = whole_number("deals", deals, 1, MOST_DEALS)
        rng = np.random.default_rng(whole_number("seed", seed, 0, 2**63 - 1))
        actions, beliefs = actions_of(tables, best_moves(network, tables)), network.beliefs(tables)
        total = np.zeros(len(tables), np.float32)
        for _ in range(deals):
            seeds: Ints = rng.integers(2**63, size=len(tables))
            total += move_values(network, likely_deals(tables, beliefs, seeds, 1)[:, 0], actions, 0)
        return total / np.float32(deals)

    def match_chances(self, views: Views | Sequence[View]) -> Floats:
        """Shape (n,): the mover's side's chance of the match, from the score before this hand."""
        tables = _tables(views)
        chances = match_chances(self._network, tables)
        return np.where(tables["viewer"] & 1, 1 - chances, chances)
