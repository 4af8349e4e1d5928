"""Advice on a bid: the count, and the risk of nil. All of it is worked out from a view."""

from dataclasses import dataclass
from zlib import crc32

from spades_env._core.bits import SLOTS, SUIT_OF
from spades_env._core.knowledge import unseen_cards
from spades_env._core.legal import action_of
from spades_env._core.moves import make_move
from spades_env._core.redeal import count_deals, redeal, scratch
from spades_env._core.rng import branch
from spades_env.agents.bots.counting import card_danger, half_tricks
from spades_env.agents.bots.standard import play_out, standard_choice
from spades_env.agents.coach.stock import reason_for
from spades_env.cards import NIL
from spades_env.view import View, card_names

NIL_TRIALS = 60

_PARTS = ("top spades", "side aces", "long spades", "short suits", "guarded kings")
_EXPOSED = 0.15  # the chance of having to win a trick, from which a card is worth a warning


@dataclass(frozen=True)
class BidAdvice:
    action: int
    reason: str
    count: dict[str, float]  # tricks by their source; empty before the cards are seen
    nil_survivals: int | None  # of NIL_TRIALS; None if nil may not be bid
    exposed: list[str]  # the high cards that would endanger a nil


def seed_of(view: View) -> int:
    """Luck from the view alone: advice repeats itself, and owes nothing to the hidden cards."""
    return crc32(view._tables.tobytes())


def bid_advice(view: View) -> BidAdvice:
    """For the seat that is to bid."""
    table = view._table
    action = action_of(table, standard_choice(table)[0])
    halves = half_tricks(table["rules"]["deck"], table["hands"][view.seat])
    count = {part: half / 2 for part, half in zip(_PARTS, halves, strict=True) if half}
    survivals = nil_survivals(view) if NIL in view.legal_actions else None
    return BidAdvice(action, reason_for(view, action), count, survivals, exposed_cards(view))


def nil_survivals(view: View) -> int:
    """In how many simulated deals a nil bid now takes no trick, with `standard` in every seat."""
    seat, luck, ways, survivals = view.seat, seed_of(view), scratch(), 0
    count_deals(view._table, seat, ways)
    for trial in range(NIL_TRIALS):
        table = view._tables.copy()[0]
        redeal(table, seat, ways, branch(luck, trial))
        make_move(table, 0)
        play_out(table)
        survivals += int(table["tricks"][seat] == 0)
    return survivals


def exposed_cards(view: View) -> list[str]:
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
    return card_names(table, exposed)[::-1]
