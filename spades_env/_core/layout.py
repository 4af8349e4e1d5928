"""The record that holds one table. A seat's view is the same record with the secrets blanked."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spades_env.rules import BIDDINGS, DECKS, FIELDS, Rules

Table = Any  # one TABLE record
Tables = NDArray[Any]  # an array of them
HouseRules = Any  # one RULES record
Ints = NDArray[np.int64]

FREE, WHIZ, MIRROR, SUICIDE = range(4)
BIDDING, EXCHANGE, PLAYING, HAND_OVER = range(4)
NO_BID = NOBODY = -1
NO_FLOOR = -(10**9)
BLIND_NIL_DEFICIT = 100

RULES = np.dtype([(name, np.int64) for name in FIELDS], align=True)
TABLE = np.dtype(
    [
        # The match. Pairs are by side, fours by seat.
        ("rules", RULES),
        ("seed", np.int64),
        ("hand_number", np.int64),
        ("scores", np.int64, 2),
        ("bags", np.int64, 2),
        ("winner", np.int64),
        ("match_over", np.int64),
        # The hand.
        ("viewer", np.int64),  # whose view this is; NOBODY for the referee's table
        ("dealer", np.int64),
        ("phase", np.int64),
        ("turn", np.int64),
        ("hands", np.int64, 4),
        ("looked", np.int64, 4),
        ("bids", np.int64, 4),
        ("blind", np.int64, 4),
        ("passed", np.int64, 4),  # the cards that each seat gave its partner
        ("tricks", np.int64, 4),
        ("points", np.int64, 2),  # what the hand scored, once it is over
        # The play.
        ("broken", np.int64),
        ("played", np.int64),
        ("played_by", np.int64, 4),
        ("lacks", np.int64, 4),  # cards that the play has shown a seat not to hold
        ("led", np.int64),  # the cards of the suit led; 0 between tricks
        ("best_card", np.int64),
        ("best_seat", np.int64),
        ("play_count", np.int64),
        ("passes", np.int8, 4),  # how many cards each seat gave, which everyone sees
        ("plays", np.int8, 52),
        ("players", np.int8, 52),
        ("padding", np.int8, 4),  # named, so that equal tables have equal bytes
    ],
    align=True,
)


@lru_cache(maxsize=256)
def pack_rules(rules: Rules) -> tuple[int, ...]:
    """The values of a RULES record."""
    coded = {
        "deck": DECKS.index(rules.deck),
        "bidding": BIDDINGS.index(rules.bidding),
        "losing_score": NO_FLOOR if rules.losing_score is None else rules.losing_score,
    }
    return tuple(int(coded.get(name, getattr(rules, name))) for name in FIELDS)


@lru_cache(maxsize=256)
def unpack_rules(packed: tuple[int, ...]) -> Rules:
    values: dict[str, Any] = {
        name: bool(value) if isinstance(getattr(Rules, name), bool) else value
        for name, value in zip(FIELDS, packed, strict=True)
    }
    values["deck"] = DECKS[values["deck"]]
    values["bidding"] = BIDDINGS[values["bidding"]]
    if values["losing_score"] == NO_FLOOR:
        values["losing_score"] = None
    return Rules(**values)


def blank_tables(size: int, rules: Rules) -> Tables:
    """Tables that know their rules and nothing else: `start_match` makes a game of each."""
    tables = np.zeros(size, TABLE)
    tables["rules"] = pack_rules(rules)
    return tables
