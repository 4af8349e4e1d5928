"""Whether the seat on lead takes every remaining trick, however the unseen cards lie.

The claimer plays each suit from the top, trumps first if they may be led: no other order does
better. That fails only if another player can guard a top card or trump a side card, which depends
on suit lengths alone. So this tries the lengths that fit what the seat knows, and not every deal.
"""

from collections.abc import Iterator
from itertools import product

from spades_env._core.bits import SPADES, SUIT_CARDS
from spades_env._core.knowledge import partner_cards, suit_limits, unseen_cards
from spades_env.cards import CARD_NAMES, suit_of
from spades_env.game import View

Split = tuple[int, int, int]  # how many cards of one suit each of the other three seats holds
Holding = dict[int, range]  # the lengths that one seat may have in some suits

_LENGTHS = range(17)


def why_no_claim(view: View) -> str | None:
    """Why the viewer may not claim, or None if it may."""
    if view.phase != "playing" or view.turn != view.seat or view.trick:
        return "you can claim only on your own lead"
    if len(view.hand or ()) < 2:
        return "there is only one trick left: play it"
    if any(bid == 0 and not won for bid, won in zip(view.bids, view.tricks, strict=True)):
        return "a nil is still unbroken, so the hand must be played out"
    if _can_be_stopped(view):
        return "the cards that you cannot see could still take a trick"
    return None


def claim_lead(view: View) -> int:
    """The next card of a sound claim."""
    legal = {CARD_NAMES[action]: action for action in view.legal_actions}
    return next(legal[card] for card in reversed(view.hand or ()) if card in legal)


def _slots(cards: int, suit: int) -> list[int]:
    """The cards of one suit, highest first."""
    cards &= int(SUIT_CARDS[suit])
    return [slot for slot in reversed(range(cards.bit_length())) if cards >> slot & 1]


def _threats(view: View) -> Iterator[Holding]:
    """Each kind of holding with which one other seat would take a trick."""
    table = view._table
    held, unseen = int(table["hands"][view.seat]), unseen_cards(table, view.seat)
    lengths = [len(_slots(held, suit)) for suit in range(4)]
    for suit in range(4):
        top = max(_slots(unseen, suit), default=-1)
        top_cards = sum(slot > top for slot in _slots(held, suit))
        if top_cards < lengths[suit]:
            yield {suit: _LENGTHS[top_cards + 1 :]}  # long enough to guard the top card
    yield {SPADES: _LENGTHS[lengths[SPADES] + 1 :]}
    draws_trumps = suit_of(CARD_NAMES[claim_lead(view)], view.rules.deck) == SPADES
    # Nobody may ruff the first trick, so one side card is safe there.
    is_safe_first_trick = not (view.plays or view.rules.trump_first_trick) and lengths[SPADES] == 12
    if not draws_trumps and not is_safe_first_trick:
        for suit in range(SPADES):
            yield {suit: _LENGTHS[: lengths[suit]], SPADES: _LENGTHS[1:]}


def _splits(view: View, suit: int) -> list[Split]:
    """The ways that a suit can lie, given the voids, the cards passed and what the bids reveal."""
    table = view._table
    out = len(_slots(unseen_cards(table, view.seat), suit))
    passed = len(_slots(partner_cards(table, view.seat), suit))
    shares = []
    for offset, known in ((1, 0), (2, passed), (3, 0)):
        fewest, most = suit_limits(table, view.seat, (view.seat + offset) % 4, suit)
        shares.append(range(known + fewest, min(known + most, out) + 1))
    return [(a, b, out - a - b) for a, b in product(*shares[:2]) if out - a - b in shares[2]]


def _fills_the_hands(splits: list[list[Split]], size: int) -> bool:
    """Whether one split of each suit gives every seat `size` cards."""
    reached = {(0, 0)}
    for choices in splits:
        sums = {(left + a, partner + b) for left, partner in reached for a, b, _ in choices}
        reached = {sizes for sizes in sums if max(sizes) <= size}
    return (size, size) in reached


def _can_be_stopped(view: View) -> bool:
    splits = [_splits(view, suit) for suit in range(4)]
    for threat, other in product(_threats(view), range(3)):
        narrowed = [
            [split for split in choices if split[other] in threat.get(suit, _LENGTHS)]
            for suit, choices in enumerate(splits)
        ]
        if _fills_the_hands(narrowed, len(view.hand or ())):
            return True
    return False
