"""The record that holds one table. A seat's view is the same record with the secrets blanked."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spades_env.errors import SpadesError
from spades_env.rules import CHOICES, FIELDS, Rules

Table = Any  # one TABLE record
Tables = NDArray[Any]  # an array of them
HouseRules = Any  # one RULES record
Ints = NDArray[np.int64]

FREE, WHIZ, MIRROR, SUICIDE = range(4)
LOSE_BID, LOSE_SHORTFALL, LOSE_NOTHING = range(3)  # `set_penalty`
BIDDING, EXCHANGE, PLAYING, HAND_OVER = range(4)
NO_BID = NOBODY = -1
NO_FLOOR = -(10**9)
BLIND_NIL_DEFICIT = 100

# A batch runs at the speed of the processor's cache, so each field is as narrow as it can be, and
# those that every card touches come together. Kernels widen them to int64 as they compute; NumPy
# does not. There is no padding, so equal tables have equal bytes.
_WIDE_RULES = {
    **dict.fromkeys(("target", "losing_score", "max_hands", "bag_limit"), np.int32),
    **dict.fromkeys(("nil_points", "blind_nil_points", "bag_points"), np.int16),
}
_RULE_NAMES = (*_WIDE_RULES, *(name for name in FIELDS if name not in _WIDE_RULES))
RULES = np.dtype([(name, _WIDE_RULES.get(name, np.int8)) for name in _RULE_NAMES], align=True)
TABLE = np.dtype(
    [
        # Pairs are by side, fours by seat.
        ("hands", np.int64, 4),
        ("played_by", np.int64, 4),
        ("lacks", np.int64, 4),  # cards that the play has shown a seat not to hold
        ("played", np.int64),
        ("led", np.int64),  # the cards of the suit led; 0 between tricks
        ("viewer", np.int8),  # whose view this is; NOBODY for the referee's table
        ("dealer", np.int8),
        ("phase", np.int8),
        ("turn", np.int8),
        ("broken", np.int8),
        ("best_card", np.int8),
        ("best_seat", np.int8),
        ("play_count", np.int8),
        ("tricks", np.int8, 4),
        ("bids", np.int8, 4),
        ("scores", np.int32, 2),
        ("rules", RULES),
        ("plays", np.int8, 52),
        ("players", np.int8, 52),
        ("looked", np.int8, 4),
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
    """The values of a RULES record."""
    coded = {name: choices.index(getattr(rules, name)) for name, choices in CHOICES.items()}
    coded["losing_score"] = NO_FLOOR if rules.losing_score is None else rules.losing_score
    return tuple(int(coded.get(name, getattr(rules, name))) for name in _RULE_NAMES)


@lru_cache(maxsize=256)
def unpack_rules(packed: tuple[int, ...]) -> Rules:
    values: dict[str, Any] = {
        name: bool(value) if isinstance(getattr(Rules, name), bool) else value
        for name, value in zip(_RULE_NAMES, packed, strict=True)
    }
    values |= {name: choices[values[name]] for name, choices in CHOICES.items()}
    if values["losing_score"] == NO_FLOOR:
        values["losing_score"] = None
    return Rules(**values)


def blank_tables(size: int, rules: Rules) -> Tables:
    """Tables that know their rules and nothing else: `start_match` makes a game of each."""
    tables = np.zeros(size, TABLE)
    tables["rules"] = pack_rules(rules)
    return tables


def migrated(stored: Tables) -> Tables:
    """Unpickled tables in today's layout. Their dtype is their version: fields go by name, and a
    rule that they do not mention takes its default."""
    if stored.dtype is TABLE:
        return stored
    tables = blank_tables(len(stored), Rules())
    _copy_fields(stored, tables)
    return tables


def _copy_fields(source: NDArray[Any], target: NDArray[Any]) -> None:
    for name in source.dtype.names or ():
        if name not in (target.dtype.names or ()):
            raise SpadesError(f"pickled with {name!r} by a newer spades-env: upgrade to open it")
        if source.dtype[name].names:
            _copy_fields(source[name], target[name])
        else:
            target[name] = source[name]
