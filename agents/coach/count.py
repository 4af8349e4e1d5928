"""The count: a table player's rule of thumb for a bid, to set beside the coach's."""

from dataclasses import dataclass

from spades_env._core.bits import SLOTS, SUIT_OF
from spades_env._core.knowledge import unseen_cards
from spades_env.agents.bots.counting import card_danger, half_tricks, safe_for_nil, suggested_bid
from spades_env.agents.coach.reasons import Reasons
from spades_env.cards import NIL, action_name
from spades_env.view import View, card_names

_PARTS = ("top spades", "side aces", "long spades", "short suits", "guarded kings")
_EXPOSED = 0.15  # the chance of having to win a trick, from which a card is worth a warning


@dataclass(frozen=True)
class BidAdvice:
    action: int  # the coach's bid: the same as its hint
    reason: str
    count: dict[str, float]  # tricks by their source; empty before the cards are seen
    count_bid: int | None  # in tricks, 0 for nil; None before the cards are seen
    difference: str | None  # why the coach parts from the count, if it does
    nil_made: float | None  # None if nil may not be bid
    exposed: tuple[str, ...]  # the high cards that would endanger a nil


def bid_advice(reasons: Reasons) -> BidAdvice:
    view, analysis = reasons.view, reasons.analysis
    deck, hand = view._table["rules"]["deck"], view._table["hands"][0]
    count = {part: n / 2 for part, n in zip(_PARTS, half_tricks(deck, hand), strict=True) if n}
    may_nil = NIL in view.legal_actions
    counted = difference = None
    if view.hand is not None:
        counted = 0 if may_nil and safe_for_nil(hand) else int(suggested_bid(deck, hand))
        says = f"The count says {action_name(NIL + counted)}"
        if NIL + counted not in view.legal_actions:
            difference = f"{says}, which the rules do not allow here."
        elif NIL + counted != analysis.action:
            difference = f"{says}. {reasons.against(NIL + counted)}"
    return BidAdvice(
        analysis.action,
        reasons.for_choice(analysis.action),
        count,
        counted,
        difference,
        analysis.option(NIL).nils_made[0] if may_nil else None,
        _exposed_cards(view) if may_nil else (),
    )


def _exposed_cards(view: View) -> tuple[str, ...]:
    """High cards with too few low ones beside them to duck with, highest first."""
    table = view._table
    hand, unseen = int(table["hands"][view.seat]), unseen_cards(table, view.seat)
    exposed, suits = 0, set()
    for slot in range(SLOTS):
        # A card above an exposed one is no safer for having it as a guard.
        if hand >> slot & 1 and (
            SUIT_OF[slot] in suits or card_danger(slot, hand, unseen) >= _EXPOSED
        ):
            exposed |= 1 << slot
            suits.add(SUIT_OF[slot])
    return tuple(reversed(card_names(table, exposed)))
