"""The NumPy record that holds one table's state.

A seat's view is the same record, with all that the seat cannot see set to zero. Numba is slow to
recognise a single record as an argument, so the busiest calls from Python pass an array of one.
"""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spades_env.rules import CARD_SETS, CHOICES, FIELDS, Rules, card_set

Table = Any  # one TABLE record
Tables = NDArray[Any]  # an array of them
HouseRules = Any  # one RULES record
Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]
Bytes = NDArray[np.int8]

FREE, WHIZ, MIRROR, SUICIDE = range(4)  # `rules.bidding`
LOSE_BID, LOSE_SHORTFALL, LOSE_NOTHING = range(3)  # `rules.set_penalty`
BIDDING, EXCHANGE, PLAYING, HAND_OVER = range(4)  # `phase`
NO_BID = NOBODY = -1
_NO_LOSING_SCORE = -(10**9)

# A batch is limited by the processor's cache, so each field is as narrow as it can be, and the
# fields that every move uses are adjacent. Kernels widen them to int64 as they compute, but NumPy
# does not. There is no padding, so equal tables have equal bytes.
_WIDE_RULES = {
    **dict.fromkeys(("target", "losing_score", "max_hands"), np.int32),
    **dict.fromkeys(("bag_limit", "red_two_out"), np.int16),
    **dict.fromkeys(("nil_points", "blind_nil_points", "bag_points"), np.int16),
}
_RULE_NAMES = (*_WIDE_RULES, *(name for name in FIELDS if name not in _WIDE_RULES))
RULES = np.dtype([(name, _WIDE_RULES.get(name, np.int8)) for name in _RULE_NAMES], align=True)
TABLE = np.dtype(
    [
        # A field of two values is indexed by side, and a field of four by seat.
        ("hands", np.int64, 4),
        ("played_by", np.int64, 4),
        ("lacks", np.int64, 4),  # cards that the play has shown a seat not to hold
        ("played", np.int64),
        ("led", np.int64),  # the cards of the suit led; 0 between tricks
        ("viewer", np.int8),  # whose view this is; NOBODY if no card is hidden
        ("dealer", np.int8),
        ("phase", np.int8),
        ("turn", np.int8),
        ("broken", np.int8),  # whether spades are broken
        ("best_card", np.int8),  # the card that is winning the trick, and its seat
        ("best_seat", np.int8),
        ("play_count", np.int8),
        ("tricks", np.int8, 4),
        ("bids", np.int8, 4),
        ("scores", np.int32, 2),
        ("rules", RULES),
        ("plays", np.int8, 52),  # the slots of the cards played, in order
        ("players", np.int8, 52),  # the seat that played each
        ("looked", np.int8, 4),  # 0 while a seat may still bid blind nil
        ("blind", np.int8, 4),
        ("passed", np.int64, 4),  # the cards that each seat gave its partner
        ("passes", np.int8, 4),  # how many, which everyone sees
        ("points", np.int16, 2),  # what the hand scored, once it is over
        ("bags", np.int8, 2),
        ("winner", np.int8),
        ("match_over", np.int8),
        ("hand_number", np.int32),
        ("seed", np.int64),
    ],
    align=True,
)


@lru_cache(maxsize=256)
def pack_rules(rules: Rules) -> tuple[int, ...]:
    """The values of a RULES record. Its `deck` is a place in CARD_SETS."""
    coded = {name: choices.index(getattr(rules, name)) for name, choices in CHOICES.items()}
    coded["deck"] = card_set(rules)
    coded["losing_score"] = _NO_LOSING_SCORE if rules.losing_score is None else rules.losing_score
    return tuple(int(coded.get(name, getattr(rules, name))) for name in _RULE_NAMES)


@lru_cache(maxsize=256)
def unpack_rules(packed: tuple[int, ...]) -> Rules:
    values: dict[str, Any] = {
        name: bool(value) if isinstance(getattr(Rules, name), bool) else value
        for name, value in zip(_RULE_NAMES, packed, strict=True)
    }
    values["deck"] = CHOICES["deck"].index(CARD_SETS[values["deck"]][0])
    values |= {name: choices[values[name]] for name, choices in CHOICES.items()}
    if values["losing_score"] == _NO_LOSING_SCORE:
        values["losing_score"] = None
    return Rules(**values)


def blank_tables(size: int, rules: Rules) -> Tables:
    """Tables with only their rules filled in, ready for `start_match`."""
    tables = np.zeros(size, TABLE)
    tables["rules"] = pack_rules(rules)
    return tables


# NumPy creates and copies a structured array field by field, which takes longer than a move does.
# These two functions go through bytes instead.
def empty_tables(size: int) -> Tables:
    return np.frombuffer(bytearray(size * TABLE.itemsize), TABLE)


def copy_tables(tables: Tables) -> Tables:
    return np.frombuffer(bytearray(tables.tobytes()), TABLE)
