"""How the hidden cards lie in sampled deals."""

from dataclasses import dataclass

import numpy as np

from spades_env._core.bits import SLOTS, SUIT_CARDS
from spades_env._core.layout import Tables
from spades_env.position import card_names

_LEAST_DOUBT = 0.01  # What holds in every sampled deal may still be false in another.


@dataclass(frozen=True)
class Holdings:
    """Each tuple of four is by seat."""

    cards: tuple[tuple[str, tuple[float, ...]], ...]  # a card, and the chance that a seat holds it
    voids: tuple[tuple[float, ...], ...]  # by suit, the chance that a seat has none

    @classmethod
    def in_deals(cls, deals: Tables) -> "Holdings":
        hands, trust = deals["hands"][..., None], 1 - _LEAST_DOUBT
        held = trust * (hands >> np.arange(SLOTS) & 1).mean(axis=0).T
        voids = trust * (hands & SUIT_CARDS == 0).mean(axis=0).T
        names = card_names(deals[0], np.bitwise_or.reduce(hands[0].ravel()))
        by_card = map(tuple, held[held.any(axis=1)].tolist())
        return cls(tuple(zip(names, by_card, strict=True)), tuple(map(tuple, voids.tolist())))

    def of_card(self, card: str) -> tuple[float, ...]:
        return dict(self.cards)[card]

    def of_void(self, seat: int, suit: int) -> float:
        return self.voids[suit][seat]
