"""The small parts of sentences. Cards are written as `QH`, for each face to dress."""

from spades_env.cards import NIL, action_name, suit_of
from spades_env.table.seats import YOU, Names
from spades_env.view import Position

HELD_ORDER = (3, 2, 0, 1)  # spades first, colours alternating


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}" if abs(count) == 1 else f"{count} {noun}s"


def sentence(text: object) -> str:
    """An error's message, fit to stand alone."""
    words = str(text)
    return words[:1].upper() + words[1:] + ("" if words.endswith((".", "?")) else ".")


def does(name: str, verb: str) -> str:
    return f"{name} {verb}" + ("" if name == YOU else "es" if verb.endswith("s") else "s")


def whose(name: str) -> str:
    return "your" if name == YOU else f"{name}'s"


def percent(share: float) -> str:
    """A chance. Nothing is certain until it has happened."""
    return f"{min(max(share, 0.01), 0.99):.0%}"


def partners(names: Names, side: int) -> tuple[int, int]:
    """A side's seats, yours first."""
    return (side + 2, side) if names[side + 2] == YOU else (side, side + 2)


def sides_in_order(names: Names) -> tuple[int, int]:
    """Your side first."""
    return (1, 0) if YOU in names[1::2] else (0, 1)


def side_name(names: Names, side: int) -> str:
    return " and ".join(names[seat] for seat in partners(names, side))


def by_suit(cards: list[str], deck: str) -> dict[int, list[str]]:
    """A hand as people hold it, high cards first."""
    return {s: [c for c in reversed(cards) if suit_of(c, deck) == s] for s in HELD_ORDER}


def choice_words(position: Position, action: int) -> str:
    """A move's name, for the position in which it is made."""
    unseen = position.turn is not None and not position.looked[position.turn]
    return "blind nil" if action == NIL and unseen else action_name(action)


def bid_words(position: Position, seat: int) -> str:
    bid = position.bids[seat]
    return "-" if bid is None else "blind nil" if position.blind[seat] else str(bid or "nil")


def is_unbid(position: Position) -> bool:
    """Whether this is a hand that bids itself."""
    return position.phase != "bidding" and None in position.bids
