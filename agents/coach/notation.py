"""Reading cards, bids, scores and whole positions, as people write them down at a real table.

The player who types a position sits South, and the order of play tells who dealt.
"""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from spades_env._core.bits import beating
from spades_env.agents.external.protocol import read_view
from spades_env.cards import CARD_NAMES, parse_card
from spades_env.errors import SpadesError, quote, whole_number
from spades_env.game import View
from spades_env.game_start import card_slot
from spades_env.rules import Rules
from spades_env.wording import COMPASS, YOU, Seats

LONGEST_TEXT = 2000
BLIND_NIL = -1
FACE_DOWN = "unseen"
SEAT_NAMES = (YOU, *COMPASS[1:])

_INVISIBLE = re.compile("[\ufeff\ufe0e\ufe0f]")  # a BOM, and emoji style marks
_SEPARATORS = r"\s,;/|"
_VOID = r"void|none|[-–—]"
_RANK = r"[bl]j|10|[2-9tjqka]"
_SUIT = r"spades?|hearts?|diamonds?|clubs?|[shdc♠♥♦♣♤♡♢♧]"
_LABEL = re.compile(rf"({_SUIT})\s*:?", re.IGNORECASE)
_COLON_LABEL = re.compile(rf"({_SUIT})\s*:", re.IGNORECASE)
_RUN = re.compile(rf"((?:{_RANK})+)({_SUIT})", re.IGNORECASE)  # AKQ♠
_BARE = re.compile(rf"(?:{_RANK})+|{_VOID}", re.IGNORECASE)  # ranks with no suit
_HOLDING = re.compile(rf"({_RANK})|{_VOID}|[{_SEPARATORS}]|([^{_SEPARATORS}]+)", re.IGNORECASE)
_PAIR = re.compile(r"([-+]?\d{1,9})(?:\s*(?:[,:/]|to)\s*|\s+|-|\s+-\s+)([-+]?\d{1,9})")
_SEAT_NUMBER = re.compile(r"seat ([0-3])('s)?")
_BIDS = {str(bid): bid for bid in range(14)} | {"nil": 0, "blind": BLIND_NIL}


def _clean(text: str) -> str:
    if len(text) > LONGEST_TEXT:
        raise SpadesError(f"{quote(text)} is longer than the limit of {LONGEST_TEXT:,} characters")
    return _INVISIBLE.sub("", text).strip()


def _words(text: str) -> list[str]:
    return re.findall(f"[^{_SEPARATORS}]+", text)


def _holding(ranks: str, suit: str) -> list[str]:
    """One suit's cards, from `AK102` or `A K 10 2`."""
    cards = []
    for rank, stray in _HOLDING.findall(ranks):
        if stray:
            raise SpadesError(f"{quote(stray)} in {quote(ranks.strip())} is not a card's rank")
        if rank:
            is_joker = rank.upper() in ("BJ", "LJ")
            cards.append(CARD_NAMES[parse_card(rank if is_joker else rank + suit)])
    return cards


def _take_cards(words: list[str]) -> list[str]:
    """Remove the next card from `words`, such as `ace of spades`, or the next run: `AKQ♠`."""
    for length in (1, 2, 3):
        with suppress(SpadesError):
            card = parse_card(" ".join(words[:length]))
            del words[:length]
            return [CARD_NAMES[card]]
    word = words.pop(0)
    if _RUN.sub("", word):
        parse_card(word)  # This raises, with the best message.
    return [card for ranks, suit in _RUN.findall(word) for card in _holding(ranks, suit)]


def read_cards(text: str) -> list[str]:
    """A list of cards, in order, each in any spelling that the table takes."""
    words, cards = _words(_clean(text)), []
    while words:
        cards += _take_cards(words)
    return cards


def _labelled(text: str, label: re.Pattern[str]) -> list[str]:
    before, *parts = label.split(text)
    suits = zip(parts[::2], parts[1::2], strict=True)
    return read_cards(before) + [card for suit, ranks in suits for card in _holding(ranks, suit)]


def read_hand(text: str) -> list[str]:
    """`AKQ2.T93.8.J7654` (spades first), `S: A K Q 2 H: 10 9 3`, `♠AKQ2 ♥T93`, or a list."""
    text = _clean(text)
    if _COLON_LABEL.search(text):
        return _labelled(text, _COLON_LABEL)
    if len(words := _words(text)) == 4 and all(map(_BARE.fullmatch, words)):
        text = ".".join(words)
    if "." in text:
        if text.count(".") != 3:
            raise SpadesError(
                f"{quote(text)} needs three dots, between spades, hearts, diamonds and clubs"
            )
        suits = zip(text.split("."), "SHDC", strict=True)
        return [card for ranks, suit in suits for card in _holding(ranks, suit)]
    try:
        return read_cards(text)
    except SpadesError:
        if not _LABEL.match(text):
            raise
    return _labelled(text, _LABEL)


def read_bids(text: str) -> list[int]:
    """`3 nil 4`, in order. A nil is 0, and a blind nil is BLIND_NIL."""
    words = _words(re.sub(r"blind[\s-]*nil", "blind", _clean(text).lower()))
    for word in words:
        if word not in _BIDS:
            raise SpadesError(
                f"{quote(word)} is not a bid: write 0 to 13, nil or blind nil, in the order made"
            )
    if len(words) > 4:
        raise SpadesError(f"there are four bids in a hand: {quote(words[4])} is a fifth")
    return [_BIDS[word] for word in words]


def read_pair(name: str, text: str) -> list[int]:
    """Ours and theirs, from `120,95`, `120-95` or `120 to -40`."""
    found = _PAIR.fullmatch(_clean(text).lower().replace("−", "-").replace("–", "-"))
    if found is None:
        raise SpadesError(f"{name} is two numbers, yours first, like 120,95: not {quote(text)}")
    return [int(found[1]), int(found[2])]


# A whole position


def _players(rules: Rules, cards: Sequence[str]) -> list[int]:
    """Who played each card, and then who is to play. The first seat to bid is counted as 0."""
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


def _place_in_bidding(
    rules: Rules, bids: Sequence[int], played: Sequence[str], passed: int, received: int
) -> int:
    """How many seats bid before the player, who is to move."""
    if not played and len(bids) < 4:
        return len(bids)
    if not played and not passed == received > 0:
        return _passer(rules, bids, received > passed) or 0
    return _players(rules, played)[-1]


def _held(hand: list[str], plays: Sequence[tuple[int, str]], exchanged: int) -> list[str]:
    """The cards still held. `hand` may be just those, or all thirteen as they were dealt."""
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


def _seat_by_name(found: re.Match[str]) -> str:
    seats, seat = Seats(SEAT_NAMES), int(found[1])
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
    hands_played: int | None = None,
) -> View:
    """South's view of a position that was typed in. docs/coach.md describes each text.

    Raises:
        SpadesError: The position is impossible. The message names the card or bid at fault.
    """
    parsed_rules, made, cards = Rules.parse(rules), read_bids(bids), read_cards(played)
    given, taken = read_cards(passed), read_cards(received)
    scores = read_pair("the score", score)
    if hands_played is None:
        looks_unbid = not made and bool(cards or not any(scores))
        hands_played = int(parsed_rules.first_hand_bids_itself and not looks_unbid)
    whole_number("the count of hands played", hands_played, 0, parsed_rules.max_hands - 1)
    bids_itself = parsed_rules.first_hand_bids_itself and not hands_played
    if cards and len(made) < 4 and not bids_itself:
        raise SpadesError(f"{cards[0]} was played, so all four bids are needed, not {len(made)}")
    if dealer is None:
        dealer = 3 - _place_in_bidding(parsed_rules, made, cards, len(given), len(taken))
    seats = [(dealer + 1 + player) % 4 for player in _players(parsed_rules, cards)]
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
            "hand_number": hands_played,
            "bags": read_pair("the count of bags", bags),
            "rules": parsed_rules.changes(),
            "passed": given,
            "received": taken,
        }
        return read_view(request)
    except SpadesError as error:
        # The protocol's errors are for programmers, and number the seats.
        words = _SEAT_NUMBER.sub(_seat_by_name, str(error))
        raise SpadesError(words.replace("hand is null", f"a hand is {FACE_DOWN}")) from None
