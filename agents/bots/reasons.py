"""Which piece of advice a bot followed."""

from enum import IntEnum, auto


class Reason(IntEnum):
    FORCED = auto()
    # Bids
    COUNT = auto()
    SAFE_NIL = auto()
    NIL_IS_LESSER_EVIL = auto()
    TRIM_FOR_TABLE = auto()
    STRETCH_FOR_MATCH = auto()
    NIL_FOR_MATCH = auto()
    ENOUGH_TO_WIN = auto()
    HOUSE_RULE = auto()
    LOOK = auto()
    BLIND_NIL = auto()
    # The exchange
    PASS_DANGER = auto()
    PASS_LOW = auto()
    # Nils
    DODGE = auto()
    SHED_DANGER = auto()
    COVER_HIGH = auto()
    COVER_OVERTAKE = auto()
    COVER_SAVE = auto()
    ATTACK_LOW = auto()
    ATTACK_UNDER = auto()
    # Leads
    CASH_WINNER = auto()
    DRAW_TRUMPS = auto()
    LEAD_SHORT = auto()
    LEAD_FOR_RUFF = auto()
    LEAD_LOW = auto()
    # Following
    WIN_CHEAPLY = auto()
    TRUMP = auto()
    PLAY_HIGH = auto()
    SECOND_LOW = auto()
    PARTNER_HAS_IT = auto()
    CANNOT_WIN = auto()
    DUCK = auto()


Choice = tuple[int, Reason]  # a move, and why
