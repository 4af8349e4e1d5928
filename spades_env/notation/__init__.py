"""The one grammar for cards, hands, bids, tricks, seats and scores as people write them.

Flags, the plain table, records, scorepads and the browser all read with it. Text that has two
meanings is refused, and the error quotes the part at fault. docs/real-table.md has examples.
"""

from spades_env.notation.cards import is_small, parse_card, read_cards, read_hand
from spades_env.notation.moves import (
    WrittenBid,
    WrittenCount,
    WrittenPlay,
    hands_by_seat,
    parse_action,
    read_bids,
    read_pair,
    read_plays,
    read_seat,
    read_sides,
    read_tricks,
    read_voids,
)

__all__ = [
    "WrittenBid",
    "WrittenCount",
    "WrittenPlay",
    "hands_by_seat",
    "is_small",
    "parse_action",
    "parse_card",
    "read_bids",
    "read_cards",
    "read_hand",
    "read_pair",
    "read_plays",
    "read_seat",
    "read_sides",
    "read_tricks",
    "read_voids",
]
