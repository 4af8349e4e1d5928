"""The player's view of a position that they have typed, or guesses at it if they forgot tricks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from spades_env import broken_rules
from spades_env._core.bits import SUIT_CARDS
from spades_env._core.deal import open_bidding
from spades_env._core.knowledge import count_deals, empty_deal_counts
from spades_env._core.layout import NO_BID, PLAYING, Ints, Tables
from spades_env.agents.coach.forgotten_tricks import Memory, guess_histories
from spades_env.agents.coach.typed_facts import Facts, work_out
from spades_env.agents.coach.typed_text import PositionText, read_text
from spades_env.agents.external.view_builder import build_view
from spades_env.cards import SUIT_NAMES, suit_of
from spades_env.errors import SpadesError
from spades_env.game import View
from spades_env.game_start import card_slot
from spades_env.position import card_names
from spades_env.wording import listed, plural
from spades_env.written_hand import order_of_passes, order_of_play

GUESSES = 8  # at the tricks that the player has forgotten


@dataclass(frozen=True)
class TypedPosition:
    """A position as it was understood.

    Attributes:
        facts: What the player said.
        views: The player's view or, if tricks are forgotten, several guesses at it.
        raised_views: The same, with each `x` in the hand and the current trick as high as it can
            be. There are none if that changes nothing.
    """

    facts: Facts
    views: list[View]
    raised_views: list[View]


def read_position(text: PositionText) -> TypedPosition:
    """Work out the position that a player has typed.

    Raises:
        SpadesError: The text is ambiguous, or the position is impossible. The message names the
            card or bid at fault. It is a `BrokenRuleError` if other house rules would allow it.
    """
    facts = _noting_early_spade(work_out(read_text(text)))
    if facts.forgotten:
        facts = _without_exchange(facts)
    views = _views(facts)
    if facts.hand is None or all(low == high for low, high in facts.raised.items()):
        return TypedPosition(facts, views, [])
    hand, cards = ([facts.raised.get(c, c) for c in each] for each in (facts.hand, facts.cards))
    return TypedPosition(facts, views, _views(replace(facts, hand=hand, cards=cards)))


def _without_exchange(facts: Facts) -> Facts:
    """Late in a hand an exchange is long over, so the guesses start from the hands after it."""
    rules = facts.start.rules
    if not order_of_passes(rules, facts.bids, facts.start.dealer or 0):
        return facts
    start = replace(facts.start, rules=replace(rules, nil_exchange=0, blind_nil_exchange=0))
    assumed = [*facts.assumed, "Nothing is known about the cards that were passed."]
    return replace(facts, start=start, passed=[], received=[], assumed=assumed)


def _noting_early_spade(facts: Facts) -> Facts:
    """Such a spade is more often a sign of other house rules than of a hand of only spades."""
    place = broken_rules.first_early_spade(facts.rules, facts.cards)
    if place is None or facts.players[place] == facts.me:
        return facts
    if facts.forgotten and (place % 4 or facts.broken is not False):
        return facts  # It is no first trick, and spades may have been broken since.
    name, card = facts.seats.name(facts.players[place]), facts.cards[place]
    rule = broken_rules.early_spade(facts.rules, facts.cards[:place])
    note = f"{name} holds only spades, having played {card}: {rule.cause}."
    return replace(facts, assumed=[*facts.assumed, note])


def _views(facts: Facts) -> list[View]:
    if facts.forgotten:
        return [_view(facts, earlier) for earlier in _guesses(facts)]
    view = _view(facts, [])
    if facts.gone:
        raise SpadesError(f"{facts.gone[0]} is said to be gone, but it is in none of the tricks")
    if facts.tricks not in (None, view.tricks):
        won = [f"{facts.seats.name(seat)} {view.tricks[seat]}" for seat in range(4)]
        raise SpadesError(f"the cards played give other counts of tricks: {listed(won)}")
    if facts.broken not in (None, view.spades_broken):
        state = "broken" if view.spades_broken else "not broken"
        raise SpadesError(f"the cards played show that spades are {state}")
    return [view]


def _view(facts: Facts, earlier: list[str]) -> View:
    """`earlier` has the cards of the forgotten tricks."""
    cards, leader = [*earlier, *facts.cards], ((facts.start.dealer or 0) + 1) % 4
    players = order_of_play(facts.start.rules, cards, leader)
    view = build_view(
        facts.start,
        facts.me,
        None if facts.hand is None else _slots(facts, facts.hand),
        *_bids(facts),
        list(zip(players, _slots(facts, cards), strict=False)),
        _slots(facts, facts.passed),
        _slots(facts, facts.received),
        facts.hand_number,
        facts.seats,
    )
    view._table["lacks"] |= _void_cards(facts)
    if not count_deals(view._table, facts.me, empty_deal_counts()):
        raise SpadesError("no deal fits these voids: too few cards of the other suits are left")
    return view


def _bids(facts: Facts) -> tuple[list[int | None], list[bool]]:
    """Each seat's bid, and whether it is blind."""
    bids = [facts.bids.get(seat) for seat in range(4)]
    return [bid.bid if bid else None for bid in bids], [bool(bid and bid.is_blind) for bid in bids]


def _slots(facts: Facts, cards: Sequence[str]) -> list[int]:
    return [card_slot(facts.start.rules, card) for card in cards]


def _bitboard(facts: Facts, cards: Sequence[str]) -> int:
    return sum(1 << slot for slot in _slots(facts, cards))


def _void_cards(facts: Facts) -> Ints:
    voids = np.zeros(4, np.int64)
    for seat, suit in facts.voids:
        if seat == facts.me and _bitboard(facts, facts.hand or []) & SUIT_CARDS[suit]:
            raise SpadesError(f"you are not out of {SUIT_NAMES[suit]}: your hand has some")
        voids[seat] |= SUIT_CARDS[suit]
    return voids


# Forgotten tricks


def _guesses(facts: Facts) -> list[list[str]]:
    """For each guess, the cards of the forgotten tricks in the order played."""
    if len(facts.gone) > 4 * facts.forgotten:
        held = f"the {plural(facts.forgotten, 'earlier trick')} held only {4 * facts.forgotten}"
        raise SpadesError(f"{len(facts.gone)} cards are said to be gone, but {held}")
    _check_suits_followed(facts)
    later_plays = list(zip(facts.players, _slots(facts, facts.cards), strict=False))
    memory = Memory(
        forgotten=facts.forgotten,
        tricks=_forgotten_tricks_won(facts),
        later_plays=np.array(later_plays, np.int64).reshape(-1, 2),
        seat=facts.me,
        hand=_bitboard(facts, facts.hand or []),
        gone=_bitboard(facts, facts.gone),
        voids=_void_cards(facts),
        broken=-1 if facts.broken is None else int(facts.broken),
    )
    start = _before_first_lead(facts)
    if histories := guess_histories(start, memory, GUESSES):
        return [[card_names(start[0], 1 << slot)[0] for slot in each] for each in histories]
    for error in (
        broken_rules.first_trick_spade(facts.rules),
        broken_rules.early_lead(facts.rules),
    ):
        lenient = _before_first_lead(
            replace(facts, start=replace(facts.start, rules=error.allowing))
        )
        if error.allowing != facts.rules and guess_histories(lenient, memory, 1):
            raise error.after("the earlier tricks cannot have led here")
    raise SpadesError(
        "the coach found no way for the earlier tricks to lead here: check the tricks won, the "
        "voids and the cards gone"
    )


def _check_suits_followed(facts: Facts) -> None:
    """Among the tricks that are remembered. `build_view` does this for a whole hand."""
    deck = facts.rules.deck
    plays = list(zip(facts.players, facts.cards, strict=False))
    plays_and_hand = plays + [(facts.me, card) for card in facts.hand or ()]
    for place, (seat, card) in enumerate(plays):
        led = suit_of(facts.cards[place - place % 4], deck)
        held = [later for holder, later in plays_and_hand[place + 1 :] if holder == seat]
        following = [later for later in held if suit_of(later, deck) == led]
        if following and suit_of(card, deck) != led:
            raise SpadesError(
                f"{facts.seats.name(seat)} cannot have played {card} while holding {following[0]}: "
                "a player must follow suit"
            )


def _forgotten_tricks_won(facts: Facts) -> Ints:
    assert facts.tricks is not None
    winners = facts.players[::4]  # whoever leads a trick has won the one before
    for seat in winners:
        if facts.tricks[seat] < winners.count(seat):
            name, won = facts.seats.name(seat), plural(facts.tricks[seat], "trick")
            raise SpadesError(
                f"{name} cannot have won {won}: whoever leads a trick has won the one before"
            )
    return np.array([facts.tricks[seat] - winners[1:].count(seat) for seat in range(4)], np.int64)


def _before_first_lead(facts: Facts) -> Tables:
    tables = facts.start.deal()
    table, (bids, blind) = tables[0], _bids(facts)
    table["hand_number"] = facts.hand_number
    open_bidding(table)
    table["bids"], table["blind"] = [NO_BID if bid is None else bid for bid in bids], blind
    table["looked"], table["phase"] = 1, PLAYING
    return tables
