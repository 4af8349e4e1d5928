"""A position from a real table. The player sits South, and the order of play tells who dealt."""

import re
from collections import Counter
from collections.abc import Sequence

from spades_env._core.bits import beating
from spades_env.agents.coach.notation import BLIND_NIL, read_bids, read_cards, read_hand, read_pair
from spades_env.agents.coach.wording import COMPASS, YOU, Seats
from spades_env.agents.external.protocol import read_view
from spades_env.errors import SpadesError
from spades_env.rules import Rules
from spades_env.start import card_slot
from spades_env.view import View

NAMES = (YOU, *COMPASS[1:])
FACE_DOWN = "unseen"

_SEAT = re.compile(r"seat ([0-3])('s)?")


def _players(rules: Rules, cards: Sequence[str]) -> list[int]:
    """Who played each card and, last, who is to play, counted from the first to bid."""
    players, best, taker = [0], 0, 0
    for place, card in enumerate(cards):
        slot = card_slot(rules, card)
        if place % 4 == 0 or beating(best) >> slot & 1:
            best, taker = slot, players[-1]
        players.append(taker if place % 4 == 3 else (players[-1] + 1) % 4)
    return players


def _passer(rules: Rules, bids: Sequence[int], has_received: bool) -> int | None:
    """Who is to pass a card, counted from the first to bid; None if there is no exchange."""
    sizes = {0: rules.nil_exchange, BLIND_NIL: rules.blind_nil_exchange}
    starters = {place % 2: place for place in reversed(range(4)) if bids[place] in sizes}
    passers = [place for place in starters.values() if sizes[bids[place]]]
    if len(passers) > 1:
        raise SpadesError("both sides exchange cards: say who dealt, with --dealer")
    return (passers[0] + 2 * has_received) % 4 if passers else None


def _own_place(
    rules: Rules, bids: Sequence[int], played: Sequence[str], passed: int, received: int
) -> int:
    """How many seats bid before the player, who is to move."""
    if not played and len(bids) < 4:
        return len(bids)
    if not played and not passed == received > 0:
        return _passer(rules, bids, received > passed) or 0
    return _players(rules, played)[-1]


def _held(hand: list[str], plays: Sequence[tuple[int, str]], exchanged: int) -> list[str]:
    """The cards still held, from those or from all thirteen."""
    own = [card for seat, card in plays if seat == 0]
    if len(hand) == 13:
        hand = [card for card in hand if card not in own]
    for card, times in Counter(hand).items():
        if times > 1:
            raise SpadesError(f"{card} is in your hand twice")
    for place, (seat, card) in enumerate(plays):
        if card in hand:
            raise SpadesError(f"{card} is in your hand, but seat {seat} played it")
        if any(card == earlier for _, earlier in plays[:place]):
            raise SpadesError(f"{card} was played twice")
    if len(hand) != (due := 13 + exchanged - len(own)):
        after = f", after playing {' '.join(own)}" if own else ""
        raise SpadesError(f"you should hold {due} cards{after}, not {len(hand)}: {' '.join(hand)}")
    return hand


def _by_name(found: re.Match[str]) -> str:
    seats, seat = Seats(NAMES), int(found[1])
    return seats.whose(seat) if found[2] else seats.name(seat)


def typed_view(
    hand: str,
    *,
    bids: str = "",
    played: str = "",
    score: str = "0,0",
    bags: str = "0,0",
    rules: str = "",
    passed: str = "",
    received: str = "",
    dealer: int | None = None,
) -> View:
    """South's view. `bids` and `played` are in the order made; an error names the one at fault."""
    house, made, cards = Rules.parse(rules), read_bids(bids), read_cards(played)
    given, taken = read_cards(passed), read_cards(received)
    scores = read_pair("the score", score)
    bids_itself = house.first_hand_bids_itself and not made and bool(cards or not any(scores))
    if cards and len(made) < 4 and not bids_itself:
        raise SpadesError(f"{cards[0]} was played, so all four bids are needed, not {len(made)}")
    if dealer is None:
        dealer = 3 - _own_place(house, made, cards, len(given), len(taken))
    seats = [(dealer + 1 + player) % 4 for player in _players(house, cards)]
    plays = list(zip(seats, cards, strict=False))
    by_seat = dict(zip(((dealer + 1 + place) % 4 for place in range(4)), made, strict=False))
    try:
        is_seen = hand.strip().lower() != FACE_DOWN
        request = {
            "seat": 0,
            "dealer": dealer,
            "hand": _held(read_hand(hand), plays, len(taken) - len(given)) if is_seen else None,
            "bids": [max(by_seat[seat], 0) if seat in by_seat else None for seat in range(4)],
            "blind": [by_seat.get(seat) == BLIND_NIL for seat in range(4)],
            "plays": plays,
            "scores": scores,
            "hand_number": int(house.first_hand_bids_itself and not bids_itself),
            "bags": read_pair("the count of bags", bags),
            "rules": house.changes(),
            "passed": given,
            "received": taken,
        }
        return read_view(request)
    except SpadesError as error:
        words = _SEAT.sub(_by_name, str(error))
        raise SpadesError(words.replace("hand is null", f"a hand is {FACE_DOWN}")) from None
