"""The count: a table player's rule of thumb for a bid, with its arithmetic."""

from dataclasses import dataclass
from math import ceil

from spades_env._core.bits import SLOTS, SUIT_OF
from spades_env._core.knowledge import unseen_cards
from spades_env.agents.bots.counting import card_danger, half_tricks, safe_for_nil
from spades_env.agents.bots.standard import sure_trumps
from spades_env.cards import NIL
from spades_env.game import View
from spades_env.position import card_names

_ITEMS = ("top spades", "side aces", "long spades", "short suits", "guarded kings")
_EXPOSED = 0.15  # A card that would have to win a trick this often endangers a nil.


@dataclass(frozen=True)
class Count:
    items: dict[str, float]  # tricks, by their source
    is_nil: bool  # whether nil may be bid, and the hand is safe for it

    @classmethod
    def of(cls, view: View) -> "Count":
        """The view's seat must have looked at its cards."""
        table, hand = view._table, view._table["hands"][view.seat]
        counted = zip(_ITEMS, half_tricks(table["rules"]["deck"], hand), strict=True)
        items = {item: number / 2 for item, number in counted} | {"a lucky trick": 0.5}
        # The rule of thumb misses spades like KQJT9, which are sure of four tricks.
        allowed = items["top spades"] + items["long spades"] + items["a lucky trick"]
        items["other spades that must win"] = max(sure_trumps(table, hand) - allowed, 0)
        is_nil = NIL in view.legal_actions and bool(safe_for_nil(hand))
        return cls({item: tricks for item, tricks in items.items() if tricks}, is_nil)

    @property
    def total(self) -> float:
        return sum(self.items.values())

    @property
    def bid(self) -> int:
        """In tricks, with 0 for nil."""
        return 0 if self.is_nil else min(ceil(self.total), 13)

    @property
    def words(self) -> str:
        if self.is_nil:
            return "The count says nil: no ace, no high spade, and a low card in every suit."
        items = " + ".join(f"{tricks:g} for {item}" for item, tricks in self.items.items())
        total = f" makes {self.total:g}" if len(self.items) > 1 else ""
        rounded = f", which rounds to {self.bid}" if self.bid != self.total else ""
        if self.total > self.bid:
            rounded = ", but there are only 13 tricks"
        return f"The count: {items}{total}{rounded}."


def exposed_cards(view: View) -> tuple[str, ...]:
    """High cards with too few low ones beside them to duck with, the highest first."""
    table = view._table
    hand, unseen = int(table["hands"][view.seat]), unseen_cards(table, view.seat)
    exposed, suits = 0, set()
    for slot in range(SLOTS):
        if not hand >> slot & 1:
            continue
        # Every card above an exposed one in its suit is exposed too.
        if SUIT_OF[slot] in suits or card_danger(slot, hand, unseen) >= _EXPOSED:
            exposed |= 1 << slot
            suits.add(SUIT_OF[slot])
    return tuple(reversed(card_names(table, exposed)))
