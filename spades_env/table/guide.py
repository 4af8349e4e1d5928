"""The guided first hand: a deal made for teaching, and the lesson that fits each moment of it."""

from spades_env.cards import SUIT_NAMES, suit_of
from spades_env.game import Game
from spades_env.scorecard import HandResult
from spades_env.table.seats import YOU
from spades_env.view import View

LEVEL = "standard"

# You bid last and follow first, with top cards to cash and a short suit to trump.
_DEAL = (
    "AS KS 7S 4S AH 9H 3H 5D KC 8C 6C 4C 2C",
    "QS 8S 2S KH JH 4H AD 9D 6D 3D QC 9C 3C",
    "JS 9S 3S QH 7H 2H QD 8D 4D 2D AC TC 5C",
    "TS 6S 5S TH 8H 6H 5H KD JD TD 7D JC 7C",
)
_BIDDING = (
    "You and North are partners. Everyone plays a card, and the best one wins the trick. First "
    "you bid: how many of the 13 tricks will you win? Aces and high spades are your best bets. "
    "Your bid and North's add up to your contract. A bid of 0 is nil, a promise to win none."
)
_FOLLOWING = (
    "You must follow the suit that was led, if you can. Its highest card wins, aces high, unless "
    "somebody plays a spade. The winner leads the next trick."
)
_PARTNER = (
    "North's tricks count for your side as much as your own. When North is already winning a "
    "trick, play low and keep your good cards."
)
_TRUMPING = (
    "You have no {suit}, so you may play any card. Spades are trumps: the smallest beats every "
    "card of another suit. The first one played this way breaks spades."
)
_LEADING = (
    "You lead, and the others must follow your suit. Spades may not be led until they are "
    "broken, unless you hold nothing else. Lead aces early, before somebody can trump them."
)
_LEADING_SPADES = (
    "Spades are broken, so you may lead any suit. Leading a high spade wins a trick and pulls out "
    "the spades that could have trumped you."
)
_BAGS = (
    "Your side has made its contract. Each extra trick is a bag: worth 1 point, but every ten "
    "bags cost 100. Lose the rest if you can, unless winning them would leave the others short."
)
_NIL = (
    "You bid nil: 100 points if you win no trick at all, and 100 off if you win even one. "
    "Play the highest card that still loses."
)


def guided_game() -> Game:
    return Game("classic", 0, episode="hand", hands=[hand.split() for hand in _DEAL], dealer=YOU)


def lesson(view: View) -> str:
    """For the learner's turn."""
    if view.phase == "bidding":
        return _BIDDING
    trick, bids, tricks = view.trick, view.bids, view.tricks
    if trick:
        led = suit_of(trick[0][1], view.rules.deck)
        if led != 3 and all(suit_of(card, view.rules.deck) != led for card in view.hand or ()):
            return _TRUMPING.format(suit=SUIT_NAMES[led])
    if len(view.plays) < 4:
        return _FOLLOWING
    if bids[YOU] == 0:
        return _FOLLOWING if tricks[YOU] else _NIL
    if tricks[YOU] + tricks[YOU + 2] >= (bids[YOU] or 0) + (bids[YOU + 2] or 0):
        return _BAGS
    if not trick:
        return _LEADING_SPADES if view.spades_broken else _LEADING
    return _PARTNER if len(trick) > 1 else _FOLLOWING


def scoring_lesson(result: HandResult) -> str:
    ours = result.sides[YOU]
    outcome = "fell short, so it was set" if ours.was_set else "made it"
    return (
        f"Your side bid {ours.contract}, took {ours.tricks} and {outcome}. A made contract scores "
        "10 for each trick bid and 1 for each extra trick; a set one loses 10 for each trick bid. "
        "A nil wins or loses 100 by itself. A match goes on until one side has 500. "
        "That is the whole game: you are ready for a match."
    )
