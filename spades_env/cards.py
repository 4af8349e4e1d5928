"""Cards and actions by number and by name. `notation` reads them as people type them."""

from spades_env.errors import whole_number

RANKS = "23456789TJQKA"
SUITS = "CDHS"
SUIT_NAMES = ("clubs", "diamonds", "hearts", "spades")
CARD_NAMES = (*(rank + suit for suit in SUITS for rank in RANKS), "LJ", "BJ")

NIL = 54  # the action for a bid of n is NIL + n
LOOK = 68
ACTIONS = 69

# The trumps that each deck ranks above the ace, lowest first.
PROMOTED = {"standard": (), "jokers": ("LJ", "BJ"), "jjdd": ("2S", "2D", "LJ", "BJ")}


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
