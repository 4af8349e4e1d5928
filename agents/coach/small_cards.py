"""Giving ranks to the small cards that a player wrote as `x`."""

from collections.abc import Iterable, Sequence

from spades_env.cards import PROMOTED, RANKS, SUIT_NAMES, SUITS
from spades_env.errors import SpadesError
from spades_env.notation import is_small
from spades_env.rules import Rules, cards_left_out

SMALL_RANKS = RANKS[: RANKS.index("T")]


class SmallCards:
    """Hands out the cards below the ten that a position does not name, the lowest first.

    Attributes:
        given: The cards that it has handed out.
    """

    def __init__(self, rules: Rules, named: Iterable[str]) -> None:
        self.given: list[str] = []
        taken = {*named, *cards_left_out(rules), *PROMOTED[rules.deck]}
        self._free = {
            suit: [rank + suit for rank in SMALL_RANKS if rank + suit not in taken]
            for suit in SUITS
        }

    def lowest(self, cards: Sequence[str]) -> list[str]:
        """The cards, with the lowest free card of its suit in place of each `x`."""
        return [self._take(card[1]) if is_small(card) else card for card in cards]

    def raised(self, trick: Sequence[str], hand: Sequence[str]) -> dict[str, str]:
        """For each card given out in the current trick or the hand, the highest that it could be.

        The trick's cards rise first, so they pass the hand's, which began above them. In the hand,
        an `x` stays below the named cards of its suit if there is room.
        """
        raised = {}
        for suit in SUITS:
            given = [card for card in self.given if card[1] == suit]
            free = list(self._free[suit])
            for card in (card for card in given if card in trick):
                *free, raised[card] = sorted([*free, card])
            own = [card for card in given if card in hand]
            named = [c for c in hand if c[1] == suit and c[0] in SMALL_RANKS and c not in own]
            choices = sorted(own + [card for card in free if not named or card < min(named)])
            raised |= zip(own, choices[len(choices) - len(own) :], strict=True)
        return raised

    def _take(self, suit: str) -> str:
        if not self._free[suit]:
            name = SUIT_NAMES[SUITS.index(suit)]
            raise SpadesError(f"there are too many small {name}: an x is a card below the ten")
        self.given.append(self._free[suit].pop(0))
        return self.given[-1]


def require_known_winners(rules: Rules, played: Sequence[str]) -> None:
    """Raise if the ranks of the small cards would decide who took a trick, or is winning it."""
    for first in range(0, len(played), 4):
        trick = played[first : first + 4]
        trumps = [card for card in trick if card[1] == "S" or card in PROMOTED[rules.deck]]
        rivals = trumps or [card for card in trick if card[1] == trick[0][1]]
        are_small = [
            card[0] in ("x", *SMALL_RANKS) and card not in PROMOTED[rules.deck] for card in rivals
        ]
        if len(rivals) > 1 and all(are_small) and any(map(is_small, rivals)):
            raise SpadesError(
                f"nobody can tell which card wins in {' '.join(trick)}: give its x cards a rank"
            )
