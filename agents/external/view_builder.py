"""Building a seat's view from a description, and refusing any that no game could reach.

The description is replayed on a table. Each `_replay_` generator yields every move that it makes,
in words, so that an error can name it.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain

from spades_env import broken_rules
from spades_env._core.bits import SLOTS, count
from spades_env._core.deal import open_bidding
from spades_env._core.knowledge import count_deals, empty_deal_counts
from spades_env._core.layout import (
    BIDDING,
    EXCHANGE,
    NO_BID,
    PLAYING,
    Table,
    Tables,
    blank_tables,
    unpack_rules,
)
from spades_env._core.moves import (
    LOOK_BID,
    legal_bids,
    legal_cards,
    make_bid,
    pass_card,
    play_card,
)
from spades_env.cards import SUIT_NAMES, suit_of
from spades_env.errors import SpadesError
from spades_env.game import View, illegal_reason, view_of
from spades_env.game_start import GameStart, card_slot
from spades_env.notation import parse_card
from spades_env.past_hands import hand_bytes
from spades_env.position import card_names
from spades_env.rules import Rules
from spades_env.wording import Seats

Slots = Sequence[int]

_CACHED_HANDS = 4096
_NUMBERED_SEATS = Seats(tuple(f"seat {seat}" for seat in range(4)))


def _card_name(table: Table, card: int) -> str:
    return card_names(table, 1 << card)[0]


def _bitboard(table: Table, name: str, slots: Slots) -> int:
    if len(set(slots)) < len(slots):
        twice = max(set(slots), key=slots.count)
        raise SpadesError(f"{name} holds {_card_name(table, twice)} twice")
    return sum(1 << slot for slot in slots)


def _replay_bids(
    table: Table,
    seat: int,
    dealt: int,
    bids: Sequence[int | None],
    blind: Sequence[bool],
    seats: Seats,
) -> Iterator[str]:
    rules = unpack_rules(table["rules"].item())
    for _ in range(sum(bid is not None for bid in bids)):
        bidder = int(table["turn"])
        bid, name = bids[bidder], seats.name(bidder)
        if table["phase"] != BIDDING:
            raise broken_rules.bids_in_first_hand(rules)
        if bid is None:
            raise SpadesError(f"{seats.whose(bidder)} bid is missing, and later seats have bid")
        if blind[bidder] and table["looked"][bidder]:
            raise broken_rules.illegal_blind_nil(rules, f"{name} may not bid blind nil")
        if not blind[bidder] and not table["looked"][bidder]:
            make_bid(table, LOOK_BID)
        # Whiz and Mirror check the bidder's trumps, so give another seat as many as it bid.
        trumps = sum(1 << slot for slot in range(SLOTS - bid, SLOTS))
        table["hands"][bidder] = dealt if bidder == seat else trumps
        if not legal_bids(table) >> bid & 1:
            raise broken_rules.illegal_bid(rules, bid).after(f"{name} may not bid {bid or 'nil'}")
        make_bid(table, bid)
        table["hands"][seat] = dealt
        yield f"{seats.whose(bidder)} bid of {bid}"
    if any(flag and bid is None for flag, bid in zip(blind, bids, strict=True)):
        raise SpadesError("a seat that has not bid cannot have bid blind")


def _replay_exchange(
    table: Table, seat: int, passed: Slots, received: Slots, seats: Seats
) -> Iterator[str]:
    left = {seat: list(passed), seat ^ 2: list(received)}
    if (passed or received) and table["phase"] == PLAYING:
        rules, cards = unpack_rules(table["rules"].item()), max(len(passed), len(received))
        raise broken_rules.cards_passed_unasked(rules, table["bids"].tolist(), cards)
    while table["phase"] == EXCHANGE:
        giver = int(table["turn"])
        if giver not in left:
            pass_card(table, 0)  # any card will do, because the viewer does not see it
            continue
        if not left[giver]:
            break
        card = left[giver].pop(0)
        if bool(table["hands"][seat] >> card & 1) != (giver == seat):
            raise SpadesError(f"passed and received do not fit the hand: {_card_name(table, card)}")
        pass_card(table, card)
        yield f"{seats.whose(giver)} pass of {_card_name(table, card)}"
    if any(left.values()):
        raise SpadesError("passed and received hold more cards than have been exchanged")


def _why_not_held(view: View, player: int, name: str, seats: Seats) -> str | None:
    """Why a seat other than the viewer's cannot hold a card, unless an early spade is the cause."""
    plays, deck = view.plays, view.rules.deck
    if name in (card for _, card in plays):
        return "it has been played already"
    if name in (view.hand or []):
        return f"{seats.name(view.seat)} {seats.verb(view.seat, 'hold', 'holds')} it"
    if name in view.passed and player != view.seat ^ 2:
        return f"it was passed to {seats.name(view.seat ^ 2)}"
    suit = suit_of(name, deck)
    for place, (seat, card) in enumerate(plays):
        led = suit_of(plays[place - place % 4][1], deck)
        if seat == player and led == suit != suit_of(card, deck):
            return (
                f"a player must follow suit, and {seats.name(player)} showed out of "
                f"{SUIT_NAMES[suit]} with {card} in trick {place // 4 + 1}"
            )
    return None


def _blame_early_spade(view: View, seats: Seats, otherwise: str) -> SpadesError:
    """A spade that was played too early shows a hand of nothing else, which may not fit."""
    cards = [card for _, card in view.plays]
    if (place := broken_rules.first_early_spade(view.rules, cards)) is None:
        return SpadesError(otherwise)
    words = f"{seats.name(view.plays[place][0])} cannot have played {cards[place]}"
    return broken_rules.early_spade(view.rules, cards[:place]).after(words)


def _illegal_card(view: View, player: int, name: str, seats: Seats) -> SpadesError:
    words, deck = f"{seats.name(player)} cannot have played {name}", view.rules.deck
    if player != view.seat:
        if cause := _why_not_held(view, player, name, seats):
            return SpadesError(f"{words}: {cause}")
        return _blame_early_spade(view, seats, f"{words} after showing a hand of only spades")
    held = {suit_of(card, deck) for card in view.hand or []}
    must_follow = view.trick and suit_of(view.trick[0][1], deck) in held
    if must_follow or name not in (view.hand or []):
        return SpadesError(f"{words}: {illegal_reason(view, parse_card(name))}")
    return broken_rules.early_spade(view.rules, [card for _, card in view.plays]).after(words)


def _replay_plays(
    tables: Tables, seat: int, plays: Sequence[tuple[int, int]], seats: Seats
) -> Iterator[str]:
    table = tables[0]
    for player, card in plays:
        name = _card_name(table, card)
        if table["phase"] < PLAYING:
            raise SpadesError(
                f"{name} cannot be played before the bids and the exchange are over"
                + ": give the cards passed and received" * (int(table["phase"]) == EXCHANGE)
            )
        if table["phase"] > PLAYING:
            raise SpadesError(f"the hand was over before {name}")
        if player != table["turn"]:
            turn = seats.whose(table["turn"])
            raise SpadesError(f"{name} was {turn} to play, not {seats.whose(player)}")
        if player != seat:
            shown_elsewhere = table["hands"][seat] | table["lacks"][player] | table["played"]
            given_to_partner = table["passed"][seat] if player != seat ^ 2 else 0
            table["hands"][player] = 1 << card & ~(shown_elsewhere | given_to_partner)
        if not legal_cards(table) >> card & 1:
            raise _illegal_card(view_of(tables, seat), player, name, seats)
        play_card(table, card)
        yield f"{seats.whose(player)} {name}"


def _dealt_cards(held: int, passed: int, received: int) -> int:
    """The 13 cards that the seat held before the exchange. `held` includes those since played."""
    both_ways = passed & received
    # A card that went both ways was dealt to whoever holds it now.
    dealt = (held | passed) & ~received | both_ways & held
    if count(dealt) != 13:
        raise SpadesError(f"the hand, with its plays, makes {count(dealt)} cards, not 13")
    return dealt


def _some_deal_fits(view: View) -> bool:
    return count_deals(view._table, view.seat, empty_deal_counts()) > 0


def build_view(
    start: GameStart,
    seat: int,
    hand: Slots | None,
    bids: Sequence[int | None],
    blind: Sequence[bool],
    plays: Sequence[tuple[int, int]] = (),
    passed: Slots = (),
    received: Slots = (),
    hand_number: int = 0,
    seats: Seats = _NUMBERED_SEATS,
) -> View:
    """The view of `seat`, which is to move. Cards are slots, and `hand` is None before looking.

    `seats` has what an error calls each seat.
    """

    def replay() -> tuple[Tables, Iterator[str]]:
        tables = start.deal()
        table, dealt = tables[0], 0
        table["hand_number"], table["hands"] = hand_number, 0
        open_bidding(table)
        if hand is not None:
            ours = [*hand, *(card for player, card in plays if player == seat)]
            held = _bitboard(table, "hand or plays", ours)
            given = _bitboard(table, "passed", passed)
            dealt = _dealt_cards(held, given, _bitboard(table, "received", received))
        table["hands"][seat] = dealt
        return tables, chain(
            _replay_bids(table, seat, dealt, bids, blind, seats),
            _replay_exchange(table, seat, passed, received, seats),
            _replay_plays(tables, seat, plays, seats),
        )

    tables, moves = replay()
    table, made = tables[0], list(moves)
    if table["turn"] != seat or table["phase"] > PLAYING:
        raise SpadesError(f"it is not {seats.whose(seat)} turn")
    if hand is None and table["looked"][seat]:
        raise SpadesError(
            "a hand is unseen only while its side is 100 behind, and may bid blind nil"
        )
    if hand is not None and table["hands"][seat] != _bitboard(table, "hand", hand):
        raise SpadesError("passed and received do not fit the hand")
    table["looked"][seat] = hand is not None
    if _some_deal_fits(view := view_of(tables, seat)):
        return view
    # Replay again, a move at a time, to find the first one after which no deal fits.
    tables, moves = replay()
    tables["looked"][0, seat] |= hand is not None and not blind[seat]
    impossible = (move for move in moves if not _some_deal_fits(view_of(tables, seat)))
    words = f"no deal fits these bids and plays after {next(impossible, made[-1])}"
    if start.rules.bidding in ("whiz", "mirror") and not tables[0]["play_count"]:
        raise broken_rules.illegal_bid(start.rules, 1).after(words)
    raise _blame_early_spade(view_of(tables, seat), seats, words)


@lru_cache(maxsize=_CACHED_HANDS)  # every request of a match repeats its past hands
def build_past_hand(
    rules: Rules,
    dealer: int,
    bids: tuple[int | None, ...],
    blind: tuple[bool, ...],
    plays: tuple[tuple[int, str], ...],
    points: tuple[int, int],
) -> bytes:
    """A finished hand as a view keeps it. Its 52 plays are checked by replaying them.

    Which bids were allowed, and what they scored, depend on a score that is not given.
    """
    if None in bids and not (rules.first_hand_bids_itself and bids == (None,) * 4):
        raise SpadesError("bids: every seat has bid in a finished hand")
    if any(flag and bid != 0 for flag, bid in zip(blind, bids, strict=True)):
        raise SpadesError("blind: only a nil can be blind")
    tables = blank_tables(1, rules)
    table, slots = tables[0], [card_slot(rules, card) for _, card in plays]
    _bitboard(table, "plays", slots)
    table["dealer"], table["turn"], table["phase"] = dealer, (dealer + 1) & 3, PLAYING
    table["bids"], table["blind"] = [NO_BID if bid is None else bid for bid in bids], blind
    for (player, _), card in zip(plays, slots, strict=True):
        table["hands"][player] |= 1 << card
    for (player, name), card in zip(plays, slots, strict=True):
        if player != table["turn"]:
            raise SpadesError(f"plays: {name} was seat {table['turn']}'s to play, not {player}'s")
        if not legal_cards(table) >> card & 1:
            raise SpadesError(
                f"plays: seat {player} cannot have played {name} with its later cards"
            )
        play_card(table, card)
    table["points"] = points
    return hand_bytes(tables)
