"""The habit that the coach's card is an example of. A tip is given only where that card fits it,
so a lesson cannot disagree with the hint.
"""

from spades_env.cards import CARD_NAMES, parse_card, suit_of
from spades_env.view import View

_SPADES = 3

NIL_HIGHEST_LOSER = (
    "On a nil, play the highest card that still loses. Low ones keep you safe later."
)
NIL_DISCARD = "Out of the suit, a nil throws a high card that might have won a trick later."
COVER_OVERTAKE = "Your partner's nil is winning the trick: go over it."
COVER_HIGH = "Ahead of a partner's nil, play high. That leaves more room underneath."
SET = "Your contract is made, but this trick is one that they need: a set is worth a bag."
DUCK = "With the contract made, let tricks go: play the highest card that still loses."
SHED = "With a bag penalty near, get rid of high cards on tricks that they cannot win."
PARTNER_HAS_IT = (
    "Your partner's tricks count as yours. When they are winning, keep your good cards."
)
TRUMP = "Out of the suit, a spade can take the trick."
WIN_CHEAPLY = "Last to play, win with the lowest card that does it."
LOSE_CHEAPLY = "When you cannot win a trick, give it your lowest card."
LEAD_ACE = "Lead an ace early, before somebody runs out of its suit and trumps it."


def tip(view: View, action: int) -> str | None:
    if view.phase != "playing" or len(view.legal_actions) == 1:
        return None
    seat, side, trick = view.seat, view.seat % 2, _Trick(view, action)
    needs = [view.contracts[s] - view.counted_tricks[s] for s in (side, 1 - side)]
    partner_played = (seat ^ 2) in dict(view.trick)
    beats_them = trick.wins and trick.leader in (seat ^ 1, seat ^ 3)
    if view.bids[seat] == 0 and not view.tricks[seat]:
        tips = {NIL_HIGHEST_LOSER: trick.is_highest_loser, NIL_DISCARD: trick.is_top_discard}
    elif view.bids[seat ^ 2] == 0 and not view.tricks[seat ^ 2]:
        tips = {
            COVER_OVERTAKE: trick.leader == seat ^ 2 and trick.wins,
            COVER_HIGH: not partner_played and trick.wins and trick.is_top_of_suit,
        }
    elif needs[0] <= 0:
        contested = needs[1] > 0 and len(view.hand or ()) - needs[1] in (0, 1)
        takes_it = beats_them and (len(view.trick) == 3 or trick.is_top_of_suit)
        tips = {SET: contested and takes_it, DUCK: trick.is_highest_loser and bool(trick.winners)}
    else:
        lowest = trick.follows and action == min(view.legal_actions)
        card = CARD_NAMES[action]
        sheds = trick.is_top_discard or (trick.is_highest_loser and not lowest)
        tips = {
            SHED: sheds and view.bags[side] + 3 >= view.rules.bag_limit,
            PARTNER_HAS_IT: trick.leader == seat ^ 2 and lowest and not trick.wins,
            TRUMP: beats_them and not trick.follows,
            WIN_CHEAPLY: len(view.trick) == 3 and action == min(trick.winners, default=None),
            LOSE_CHEAPLY: lowest and not trick.winners,
            LEAD_ACE: not view.trick and card[0] == "A" and card[1] != "S",
        }
    return next((words for words, fits in tips.items() if fits), None)


class _Trick:
    """What one card does to the trick so far. Within a suit, actions run from low to high."""

    def __init__(self, view: View, action: int) -> None:
        def suit(card: int) -> int:
            return suit_of(CARD_NAMES[card], view.rules.deck)

        played = {parse_card(card): seat for seat, card in view.trick}
        led, legal = suit(next(iter(played), action)), view.legal_actions

        def strength(card: int) -> tuple[bool, bool, int]:
            return suit(card) == _SPADES, suit(card) == led, card

        best = max(played, key=strength, default=None)
        self.leader = None if best is None else played[best]
        self.winners = [card for card in legal if best is None or strength(card) > strength(best)]
        self.wins = action in self.winners
        self.follows = bool(played) and suit(action) == led
        same_suit = [card for card in legal if suit(card) == suit(action)]
        self.is_top_of_suit = action == max(same_suit) and len(same_suit) > 1
        losers = [card for card in same_suit if card not in self.winners]
        self.is_highest_loser = self.follows and action == max(losers, default=None)
        self.is_top_discard = not (self.follows or self.wins) and self.is_top_of_suit
