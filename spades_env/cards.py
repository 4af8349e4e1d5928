"""Cards and actions by number and by name, and the ways that people type them."""

import re

from spades_env.errors import SpadesError, quote, whole_number

RANKS = "23456789TJQKA"
SUITS = "CDHS"
SUIT_NAMES = ("clubs", "diamonds", "hearts", "spades")
CARD_NAMES = (*(rank + suit for suit in SUITS for rank in RANKS), "LJ", "BJ")

NIL = 54  # the action for a bid of n is NIL + n
LOOK = 68
ACTIONS = 69

# The trumps that each deck ranks above the ace, lowest first.
PROMOTED = {"standard": (), "jokers": ("LJ", "BJ"), "jjdd": ("2S", "2D", "LJ", "BJ")}

_LONGEST_MOVE = 40
_RANK_WORDS = (
    "two deuce", "three", "four", "five", "six", "seven", "eight", "nine", "ten 10",
    "jack", "queen", "king", "ace",
)  # fmt: skip
_SUIT_WORDS = ("club clubs ♣ ♧", "diamond diamonds ♦ ♢", "heart hearts ♥ ♡", "spade spades ♠ ♤")
_IGNORED = re.compile(r"[\s\ufeff\ufe0e\ufe0f]+")  # spaces, a BOM, emoji style marks
_TWO_NUMBERS = re.compile(r"\d\D+\d")  # without its space, "1 3" would be a bid of 13


def _spellings() -> dict[str, int]:
    spellings = dict.fromkeys(("lj", "littlejoker", "smalljoker"), 52)
    spellings |= dict.fromkeys(("bj", "bigjoker"), 53)
    for card in range(52):
        suit, rank = divmod(card, 13)
        for r in (RANKS[rank].lower(), *_RANK_WORDS[rank].split()):
            for s in (SUITS[suit].lower(), *_SUIT_WORDS[suit].split()):
                spellings |= dict.fromkeys((r + s, s + r, f"{r}of{s}"), card)
    return spellings


_CARDS = _spellings()
_BIDS = {str(bid): NIL + bid for bid in range(14)} | {"nil": NIL, "blindnil": NIL, "look": LOOK}


def _normalised(text: object) -> str:
    if not isinstance(text, str) or len(text) > _LONGEST_MOVE or _TWO_NUMBERS.search(text):
        return ""
    return _IGNORED.sub("", text).lower()


def parse_card(text: object) -> int:
    """The action for a card typed as `TD`, `10d`, `q♥`, `♠A` or `ace of spades`."""
    card = _CARDS.get(_normalised(text))
    if card is None:
        raise SpadesError(f"{quote(text)} is not a card: write rank then suit, like QH or 10d")
    return card


def parse_action(text: object) -> int:
    """The action for a typed card, a bid (`4`, `nil`) or `look`."""
    key = _normalised(text)
    action = _BIDS.get(key, _CARDS.get(key))
    if action is None:
        raise SpadesError(
            f"{quote(text)} is not a move: write a card like QH, a bid from 0 to 13, nil or look"
        )
    return action


def action_name(action: int) -> str:
    """The name of an action, in a form that `Game.step` accepts.

    Args:
        action: A number from 0 to 68.

    Returns:
        A card such as "QH", a bid such as "4", "nil" or "look".

    Raises:
        SpadesError: `action` is not a whole number in that range.
    """
    action = whole_number("an action", action, 0, ACTIONS - 1)
    if action < NIL:
        return CARD_NAMES[action]
    return {NIL: "nil", LOOK: "look"}.get(action, str(action - NIL))


def suit_of(card: str, deck: str) -> int:
    """The suit that a card follows (an index into SUITS): every trump is a spade."""
    return 3 if card in PROMOTED[deck] else SUITS.index(card[1])
