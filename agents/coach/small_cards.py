"""Giving ranks to the small cards that a player wrote as `x`."""

from collections.abc import Iterable, Sequence

from spades_env.cards import PROMOTED, RANKS, SUIT_NAMES, SUITS
from spades_env.errors import SpadesError
from spades_env.notation import is_small
from spades_env.rules import Rules, cards_left_out

SMALL_RANKS = RANKS[: RANKS.index("T")]


class SmallCards:
    """Hands out the cards below the ten that a position does not name, the lowest first."""

    def __init__(self, rules: Rules, named: Iterable[str]) -> None:
        taken = {*named, *cards_left_out(rules), *PROMOTED[rules.deck]}
        self._free = {
            suit: [rank + suit for rank in SMALL_RANKS if rank + suit not in taken]
            for suit in SUITS
        }

    def lowest(self, cards: Sequence[str]) -> list[str]:
        """The cards, with the lowest free card of its suit in place of each `x`."""
        return [self._take(card[1]) if is_small(card) else card for card in cards]

    def highest(self, hand: Sequence[str], lowest: Sequence[str]) -> list[str]:
        """The hand again, with each `x` as high as it can be. `lowest` is what `lowest` gave.

        An `x` stays below the named cards of its suit, where there is room.
        """
        raised = list(lowest)
        for suit in SUITS:
            places = [place for place, card in enumerate(hand) if card == f"x{suit}"]
            named = [card for card in hand if card[1] == suit and card[0] in SMALL_RANKS]
            choices = [lowest[place] for place in places]
            choices += [card for card in self._free[suit] if not named or card < min(named)]
            for place, card in zip(places, choices[len(choices) - len(places) :], strict=True):
                raised[place] = card
        return raised

    def _take(self, suit: str) -> str:
        if not self._free[suit]:
            name = SUIT_NAMES[SUITS.index(suit)]
            raise SpadesError(f"there are too many small {name}: an x is a card below the ten")
        return self._free[suit].pop(0)


def require_known_winners(rules: Rules, played: Sequence[str]) -> None:
    """Raise if the ranks of the small cards would decide who took a finished trick."""
    for first in range(0, len(played) - 3, 4):
        trick = played[first : first + 4]
        trumps = [card for card in trick if card[1] == "S" or card in PROMOTED[rules.deck]]
        rivals = trumps or [card for card in trick if card[1] == trick[0][1]]
        are_small = [
            card[0] in ("x", *SMALL_RANKS) and card not in PROMOTED[rules.deck] for card in rivals
        ]
        if len(rivals) > 1 and all(are_small) and any(map(is_small, rivals)):
            raise SpadesError(
                f"nobody can tell who took the trick {' '.join(trick)}: give its x cards a rank"
            )
