"""Reading bids, cards played, voids and scores, each of which may be labelled with seats.

Where a function takes `names`, they are the players' names by seat, from South clockwise. `me` is
the seat of whoever wrote the text, to which `you`, `partner`, `left` and `right` refer.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from spades_env.cards import LOOK, NIL, SUITS
from spades_env.errors import SpadesError, quote, unknown
from spades_env.notation.cards import LONGEST_MOVE, card_action, in_four_groups, read_cards
from spades_env.notation.words import NUMBER_WORDS, RANK_OF, SUIT_OF, cleaned

_COMPASS = ("south", "west", "north", "east")
_FROM_ME = ("you me i", "left lho", "partner", "right rho")
_SIDES = {"us": 0, "we": 0, "ours": 0, "them": 1, "they": 1, "theirs": 1}

_NUMBERS = {word: n for n, spelled in enumerate(NUMBER_WORDS) for word in (str(n), spelled)}
_NUMBER = r"[^\W\d_]+|\d+(?:\.\d+)?"
_BID = re.compile(
    rf"""(?:bids?\s*)?
    (?: no\ bid
      | (?:took|won)\s*(?P<only_taken>{_NUMBER})
      | (?P<taken_first>{_NUMBER})\ of\ (?P<bid_last>{_NUMBER})
      | (?P<blind>blind)(?:[ -]*(?P<blind_bid>(?!took|won)(?:{_NUMBER})))?
      | (?P<bid>-?(?:{_NUMBER}))
    )
    (?:\ tricks?)?
    (?:[\s,(]*(?:and\ )?(?:took|won)\s*(?P<taken>{_NUMBER})(?:\ tricks?)?)?""",
    re.VERBOSE,
)
_BETWEEN_BIDS = re.compile(r"(?:[\s,;/|.:=()\[\]\"']|and\b|by\b|(?<=\w)-|-(?![\d]))*")
_BIDS_LABEL = re.compile(r"^(bids?|bidding|tricks( won)?) *:", re.IGNORECASE)
_PLAYS_LABEL = re.compile(
    r"^ *((last )?tricks? *#?\d* *[:.)-]|trick \d+|(played?|passed|gone|on the table) *:"
    r"|\d\d? *[.):](?!\d\.))",
    re.IGNORECASE | re.MULTILINE,
)
# Sentences that the table prints, and that only repeat what the bids or the cards already say.
_COMMENTARY = re.compile(
    r"\b(\w+ looks? at the cards|bid \d+ of 13, [^.]*|spades are broken|"
    r"my(?= partner| left| right)|\w+('s)? nil fails)\.?",
    re.IGNORECASE,
)
_PLAY_VERB = re.compile(r"^[\s:=-]*((leads?|led|play(s|ed)?|pass(es|ed)?)\b)?|\bby\s*$", re.I)
_TAKES_IT = re.compile(r"^[\s:,.()]*((takes?|took|wins?|won)( (the trick|it))?\b|$)", re.IGNORECASE)
_VERB = re.compile("leads?|led|play(s|ed)?|pass(es|ed)?|takes?|took|wins?|won", re.IGNORECASE)
_OUT_OF = re.compile(r"\b(is|are|was|out of|void( in)?|(has|have) no|no|and)\b", re.IGNORECASE)
_NAMES_SIDES = re.compile(r"\b(us|we|ours|[a-z]+ (and|&) [a-z]+)\b", re.IGNORECASE)
_PAIR = re.compile(r"([-+]?\d{1,9})(?:\s*(?:[,:/;]|to|and)\s*|\s+|-|\s+-\s+)([-+]?\d{1,9})\.?")
# A hyphen that touches the side's name, as in `us-120`, is no minus sign.
_SIDE_NUMBER = re.compile(r"-?(?:[\s:=,;/.&]|and|- )*([-+]?\d{1,9})?[\s,;/.]*")


class WrittenBid(NamedTuple):
    seat: int | None  # None if the text does not say
    bid: int | None  # 0 is nil. None where only the tricks taken are given
    is_blind: bool = False
    taken: int | None = None  # as in `West 3 (took 2)`


class WrittenCount(NamedTuple):
    seat: int | None  # None if the text does not say
    won: int


class WrittenPlay(NamedTuple):
    seat: int | None  # None if the text does not say
    card: str
    taker: int | None = None  # the seat that is said to have taken the trick that this card ends


def parse_action(text: object) -> int:
    """The action for a typed card, a bid (`4`, `four`, `nil`) or `look`."""
    action = _action(text) if isinstance(text, str) and len(text) <= LONGEST_MOVE else None
    if action is None:
        raise SpadesError(
            f"{quote(text)} is not a move: write a card like QH, a bid from 0 to 13, nil or look"
        )
    return action


@lru_cache(1024)
def _action(text: str) -> int | None:
    if cleaned(text).lower() == "look":
        return LOOK
    with suppress(SpadesError):
        match _bids_in(cleaned(text)):
            case [WrittenBid(bid=int(bid), taken=None)]:
                return NIL + bid
    return card_action(text)


# Seats


def _seat_words(names: Sequence[str], me: int | None) -> dict[str, int]:
    words = {word: seat for seat, name in enumerate(_COMPASS) for word in (name, name[0])}
    if me is not None:
        words |= {word: (me + n) % 4 for n, each in enumerate(_FROM_ME) for word in each.split()}
    return words | {cleaned(name).lower(): seat for seat, name in enumerate(names) if name.strip()}


def read_seat(text: str, names: Sequence[str] = (), me: int | None = 0) -> int:
    """The seat for `West`, `w`, `partner` or a player's name."""
    words, word = _seat_words(names, me), re.sub("^(dealer *: *|my )", "", cleaned(text).lower())
    seat = words.get(word, words.get(word.removesuffix(".")))
    if seat is None:
        raise unknown("seat", text.strip(), dict.fromkeys([*map(str.lower, names), *_COMPASS]))
    return seat


def hands_by_seat(text: str) -> dict[int, str]:
    """The text of each hand in `West: ...`, or in a PBN deal like `N:AKQ2.T93.8.J7654 - - -`.

    A hand with no seat is South's.
    """
    text = re.sub(r'^\[deal\s+"(.*)"\]$', r"\1", cleaned(text), flags=re.IGNORECASE)
    label, colon, rest = (part.strip() for part in text.partition(":"))
    seat = _seat_words((), 0).get(label.lower()) if colon else None
    if seat is None or (label.lower() == "s" and not _is_without_suits(rest)):
        return {0: text}  # `S:` is the heading for spades
    hands = rest.split()
    if len(hands) == 4 and all(hand == "-" or hand.count(".") == 3 for hand in hands):
        return {(seat + n) % 4: hand for n, hand in enumerate(hands) if hand != "-"}
    return {seat: rest}


def _is_without_suits(hand: str) -> bool:
    """Whether the text is one hand in four groups, or a PBN deal of several."""
    if ":" not in hand:
        with suppress(SpadesError):
            return hand.count(".") >= 3 or len(in_four_groups(hand)) == 13
    return False


def _by_seat(text: str, words: dict[str, int], *, has_cards: bool) -> list[tuple[int | None, str]]:
    """Each seat that is named, with the text that follows it. The first part has no seat."""
    options = sorted(words, key=len, reverse=True)
    pattern = "|".join(f"({re.escape(word)})" for word in options)
    parts: list[tuple[int | None, str]] = []
    seat, start = None, 0
    for found in re.finditer(rf"(?<!\w)(?:{pattern})(?![^\W\d])", text, re.IGNORECASE):
        if has_cards and _is_part_of_a_card(
            found[0], text[start : found.start()], text[found.end() :]
        ):
            continue
        parts.append((seat, text[start : found.start()]))
        seat, start = words[options[(found.lastindex or 1) - 1]], found.end()
    return [*parts, (seat, text[start:])]


def _is_part_of_a_card(word: str, before: str, after: str) -> bool:
    """Whether a word like `S`, `Jack` or `JD`, which can also name a seat, does not do so here."""
    if word.lower() in SUIT_OF:  # It is a seat in `S 2H` and `S: 2H`, but not in `2 S` or `S: A K`.
        follows_rank = (before.split() or [""])[-1].lower() in RANK_OF.keys() - {"bj", "lj"}
        return follows_rank or not _starts_a_play(after.lstrip(" :"))
    if after.lstrip().startswith((":", ")")):  # `JD: 2H` and `2H (Jack)`
        return False
    # `Jack 2H` has a seat, but `jack of hearts` and `JD 2D` have none.
    return not _starts_a_play(after) if word.lower() in RANK_OF else card_action(word) is not None


def _starts_a_play(text: str) -> bool:
    words = re.split(r"[,;.\n]", text[:LONGEST_MOVE])[0].split()
    has_card = any(card_action(" ".join(words[:length])) is not None for length in (1, 2, 3))
    return has_card or bool(words and _VERB.fullmatch(words[0]))


# Bids


def read_bids(text: str, names: Sequence[str] = (), me: int | None = 0) -> list[WrittenBid]:
    """Up to four bids, in the order written: `3 nil 4`, or `West 3 (took 2), North blind nil`."""
    text = _COMMENTARY.sub("", _BIDS_LABEL.sub("", cleaned(text)))
    labelled = _by_seat(text, _seat_words(names, me), has_cards=False)
    seats, parts = [seat for seat, _ in labelled], [_bids_in(part) for _, part in labelled]
    if len(parts) > 1 and not parts[-1] and all(len(part) == 1 for part in parts[:-1]):
        seats = [*seats[1:], None]  # each seat follows its bid
    bids = []
    for seat, part in zip(seats, parts, strict=True):
        if seat is not None and not part:
            raise SpadesError(f"in {quote(text.strip())}, a seat has no number beside it")
        bids += [bid._replace(seat=None if n else seat) for n, bid in enumerate(part)]
    if len(bids) > 4:
        raise SpadesError(f"there are four bids in a hand: {quote(str(bids[4].bid))} is a fifth")
    if any(bid == WrittenBid(None, None) for bid in bids):
        raise SpadesError("'no bid' is not a bid: nobody passes in Spades. Write nil for no tricks")
    return [bid for bid in bids if (bid.bid, bid.taken) != (None, None)]


def _bids_in(text: str) -> list[WrittenBid]:
    text, bids, place = text.lower(), [], 0
    while (gap := _BETWEEN_BIDS.match(text, place)) and gap.end() < len(text):
        if (found := _BID.match(text, gap.end())) is None:
            raise _not_a_bid(text[gap.end() :].split()[0])
        bids.append(_written_bid(found))
        place = found.end()
    return bids


def _written_bid(found: re.Match[str]) -> WrittenBid:
    bid = found["bid"] or found["bid_last"] or (found["blind"] and (found["blind_bid"] or "nil"))
    taken = found["taken"] or found["taken_first"] or found["only_taken"]
    written = WrittenBid(None, _number(bid), bool(found["blind"]), _number(taken))
    if written.is_blind and written.bid:
        raise SpadesError(
            f"{quote(found[0])} is not played here: only a nil can be blind. For a blind nil and "
            f"then another bid, write: blind nil, {written.bid}"
        )
    return written


def _number(word: str | None) -> int | None:
    if word is not None and word not in ("nil", "none", *_NUMBERS):
        raise _not_a_bid(word)
    return None if word is None else _NUMBERS.get(word, 0)


def _not_a_bid(word: str) -> SpadesError:
    return SpadesError(f"{quote(word)} is not a bid or a seat: write 0 to 13, nil or blind nil")


# Cards played


def read_plays(text: str, names: Sequence[str] = (), me: int | None = 0) -> list[WrittenPlay]:
    """Cards in the order played: `2H 5H`, `North 2H, East 5H`, or `North leads 2H.`"""
    text = _COMMENTARY.sub("", _PLAYS_LABEL.sub("", cleaned(text)))
    labelled = _by_seat(text, _seat_words(names, me), has_cards=True)
    seats = [seat for seat, _ in labelled]
    parts = [_cards_by_line(_PLAY_VERB.sub("", _TAKES_IT.sub("", part))) for _, part in labelled]
    if len(parts) > 1 and not parts[-1] and all(len(part) == 1 for part in parts[:-1]):
        pairs = zip(seats[1:], parts, strict=False)  # each seat follows its card
        return [WrittenPlay(seat, card) for seat, (card,) in pairs]
    plays: list[WrittenPlay] = []
    for (seat, part), cards in zip(labelled, parts, strict=True):
        if seat is not None and _TAKES_IT.match(part):
            if not plays or len(plays) % 4:
                raise SpadesError(f"in {quote(text.strip())}, a seat has no card beside it")
            plays[-1], seat = plays[-1]._replace(taker=seat), None
        plays += [WrittenPlay(None if n else seat, card) for n, card in enumerate(cards)]
    return plays


def _cards_by_line(text: str) -> list[str]:
    return [card for line in re.split("[\n;/|]", text) for card in read_cards(line)]


def read_voids(text: str, names: Sequence[str] = (), me: int | None = 0) -> list[tuple[int, int]]:
    """Each seat, and a suit that it is out of, from `West hearts, North and East ♣ ♦`."""
    text, voids, seats = re.sub(r"(?i)^voids? *:", "", cleaned(text)), [], []
    error = SpadesError(f"write voids like West hearts, East clubs: not {quote(text)}")
    for seat, part in _by_seat(text, _seat_words(names, me), has_cards=True):
        seats += [] if seat is None else [seat]
        words = re.findall(r"\w+|[^\s\w,;.:/&]", _OUT_OF.sub("", part).lower())
        if words and not (seats and SUIT_OF.keys() >= set(words)):
            raise error
        voids += [(each, SUITS.index(SUIT_OF[word])) for each in seats for word in words]
        seats = [] if words else seats
    if seats:
        raise error
    return voids


# Numbers for each seat or side


def read_tricks(text: str, names: Sequence[str] = (), me: int = 0) -> list[WrittenCount]:
    """The tricks won. Two counts without seats are those of the two sides, `me`'s first."""
    with suppress(SpadesError):
        if _NAMES_SIDES.search(text):
            return [WrittenCount(None, count) for count in read_pair("", text, names, me)]
    try:
        numbers = read_bids(text, names, me)  # `West 2 of 3`, as the table prints it, has both
    except SpadesError:
        raise SpadesError(
            f"write the tricks won like you 2, West 3, North 1, East 2: not {quote(text)}"
        ) from None
    return [
        WrittenCount(each.seat, (each.bid or 0) if each.taken is None else each.taken)
        for each in numbers
    ]


def read_pair(what: str, text: str, names: Sequence[str] = (), me: int = 0) -> list[int]:
    """Two numbers, with the side of `me` first: `120,95`, `120 to -40` or `them 95, us 120`."""
    numbers = read_sides(what, text, names, me)
    if len(numbers) != 2:
        raise _not_a_pair(what, text)
    return [numbers[0], numbers[1]]


def read_sides(what: str, text: str, names: Sequence[str] = (), me: int = 0) -> dict[int, int]:
    """Like `read_pair`, but a side that is named may stand alone. The side of `me` is 0."""
    text = re.sub(r"(?i)^(scores?|bags|tricks) *:", "", cleaned(text)).strip()
    if found := _PAIR.fullmatch(text.lower()):
        return {0: int(found[1]), 1: int(found[2])}
    sides = {word: (me + side) % 4 for word, side in _SIDES.items()} | {"ns": 0, "ew": 1}
    numbers: dict[int, int] = {}
    for seat, part in _by_seat(text, sides | _seat_words(names, me), has_cards=False):
        if not (found := _SIDE_NUMBER.fullmatch(part.lower())):
            raise _not_a_pair(what, text)
        if found[1]:
            if seat is None or (seat - me) % 2 in numbers:
                raise _not_a_pair(what, text)
            numbers[(seat - me) % 2] = int(found[1])
    if not numbers:
        raise _not_a_pair(what, text)
    return numbers


def _not_a_pair(what: str, text: str) -> SpadesError:
    return SpadesError(f"{what} is two numbers, yours first, like 120,95: not {quote(text)}")
