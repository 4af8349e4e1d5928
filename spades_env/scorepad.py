"""Reading a scorepad: a match in plain text, with each hand's bids and tricks.

Thirteen tricks show who held every card, so the deal is worked out from them, and the hand is then
played through the rules. docs/real-table.md has the format.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import NamedTuple

from spades_env import broken_rules
from spades_env.broken_rules import BrokenRuleError
from spades_env.cards import CARD_NAMES, LOOK, NIL, SUIT_NAMES, suit_of
from spades_env.errors import SpadesError, printable, quote
from spades_env.game import Game
from spades_env.game_start import FixedDeal, GameStart, card_slot
from spades_env.notation import (
    WrittenBid,
    WrittenPlay,
    is_small,
    parse_card,
    read_bids,
    read_pair,
    read_plays,
    read_seat,
)
from spades_env.notation.words import LONGEST_TEXT
from spades_env.record import Record
from spades_env.rules import Rules, cards_left_out
from spades_env.wording import COMPASS, Seats, listed, plural, side_name
from spades_env.written_hand import (
    bags_in_scores,
    bids_by_seat,
    check_named_seats,
    named_leader,
    order_of_passes,
    order_of_play,
)

LONGEST_SCOREPAD = 100_000  # characters, which is over 400 hands

_LONGEST_NAME = 64
_HAND_HEADING = re.compile(
    r"[#*=\- ]*(hand|deal|round)[\s#]*(\d{1,5} ?)?[:.]?[*=\- ]{0,80}", re.IGNORECASE
)
_FIELD = re.compile(r"([a-z]+)\s*[:=\t]\s*(.*)", re.IGNORECASE)
_FIELD_WITHOUT_COLON = re.compile(
    r"(rules|players|dealer|bids|passed|bags|score(?= -?\d)) (?:- )?(.*)", re.IGNORECASE
)
_FIELD_IN_A_TITLE = re.compile(r"(rules|players|scores?|bags)\W{0,3}:", re.IGNORECASE)
_SETTING_IN_A_TITLE = re.compile(r"\b(target|play to|scores?|bags)\b.*\d", re.IGNORECASE)
_COMMENT = re.compile(r"(^|\s)#(?!\d).*|^[-=_*\s]+$")
_MATCH_FIELDS = ("rules", "score", "bags", "players")
_HAND_FIELDS = ("dealer", "bids", "passed", "score", "bags")
_SPELLINGS = {
    "rule": "rules",
    "scores": "score",
    "bid": "bids",
    "bidding": "bids",
    "pass": "passed",
}


class _Line(NamedTuple):
    number: int
    text: str


class _Card(NamedTuple):
    line: int
    play: WrittenPlay


@dataclass
class _Section:
    """The lines of one hand, or those above the first hand."""

    heading: _Line
    fields: dict[str, _Line] = field(default_factory=dict)  # each holds the text after its colon
    other_lines: list[_Line] = field(default_factory=list)  # the tricks, or the title


@dataclass(frozen=True)
class Scorepad:
    """What `read_scorepad` returns. `assumed` has a sentence for each thing that was not given."""

    record: Record
    title: str
    assumed: list[str]


def read_scorepad(text: str, source: str) -> Scorepad:
    """Read a scorepad, and check every bid and card in it.

    Args:
        text: The whole scorepad.
        source: What errors call it, such as the name of its file.

    Raises:
        SpadesError: The message names the line, and the bid or card at fault.
    """
    if len(text) > LONGEST_SCOREPAD:
        raise SpadesError(
            f"{source} is longer than a scorepad's limit of {LONGEST_SCOREPAD:,} characters"
        )
    try:
        header, *hands = _sections(text)
        reader = _Reader(header)
        for hand in hands:
            reader.add_hand(hand)
    except SpadesError as error:
        raise SpadesError(f"{source}, {error}") from None
    title = printable(" ".join(line.text for line in header.other_lines))
    return Scorepad(Record(reader.game, reader.names, None, (0, 1, 2, 3)), title, reader.assumed)


@contextmanager
def _on_line(number: int) -> Iterator[None]:
    try:
        yield
    except BrokenRuleError as error:
        raise SpadesError(f"line {number}: {error.with_remedy('Rules:')}") from None
    except SpadesError as error:
        raise SpadesError(f"line {number}: {error}") from None


def _sections(text: str) -> list[_Section]:
    texts = (re.sub(r"[^\S\t]+", " ", line).strip("\ufeff \t") for line in text.split("\n"))
    lines = [_Line(number, line) for number, line in enumerate(texts, 1)]
    for number, written in lines:
        if len(written) > LONGEST_TEXT:
            raise SpadesError(f"line {number}: it is over the limit of {LONGEST_TEXT:,} characters")
    has_headings = any(_HAND_HEADING.fullmatch(line.text) for line in lines)
    sections = [_Section(_Line(1, ""))]
    for number, written in lines:
        line = _Line(number, _COMMENT.sub("", written).strip())
        name, value = _field_of(line.text)
        is_header = len(sections) == 1
        if _HAND_HEADING.fullmatch(written) or _HAND_HEADING.fullmatch(line.text):
            sections.append(_Section(_Line(number, line.text or written)))
            continue
        if is_header and name in ("dealer", "bids") and not has_headings:  # a single hand
            sections.append(_Section(_Line(number, "Hand")))
            is_header = False
        with _on_line(number):
            if name in (_MATCH_FIELDS if is_header else _HAND_FIELDS):
                if name in sections[-1].fields:
                    raise SpadesError(f"{name.title()}: is given twice. Is a Hand line missing?")
                sections[-1].fields[name] = _Line(number, value)
            elif name in (*_MATCH_FIELDS, *_HAND_FIELDS):
                where = "below a line like Hand 1" if is_header else "above the first hand"
                raise SpadesError(f"{name.title()}: belongs {where}")
            elif near := get_close_matches(name, (*_MATCH_FIELDS, *_HAND_FIELDS), 1, 0.8):
                raise SpadesError(f"{quote(name)} is not known: did you mean {near[0].title()}:?")
            elif is_header and (found := _FIELD_IN_A_TITLE.search(line.text)):
                raise SpadesError(f"{found[1].title()}: must be at the very start of its line")
            elif is_header and _SETTING_IN_A_TITLE.search(line.text):
                raise SpadesError(
                    f"{quote(line.text)} would be only a title: write lines like Rules: target=300 "
                    "and Score: 120, 95"
                )
            elif re.match(r"(?i)(hand|round) #?\d", line.text):
                raise SpadesError(
                    "a Hand line holds only its number: put the rest on the next line"
                )
            elif line.text:
                sections[-1].other_lines.append(line)
    if len(sections) == 1:
        raise SpadesError(
            "line 1: this is neither a record nor a scorepad, in which each hand starts with a "
            "line like Hand 1"
        )
    return sections


def _field_of(text: str) -> tuple[str, str]:
    """The name before a line's colon, and the rest. The names that we know need no colon."""
    found = _FIELD.fullmatch(text) or _FIELD_WITHOUT_COLON.fullmatch(text)
    return (_SPELLINGS.get(found[1].lower(), found[1].lower()), found[2]) if found else ("", text)


def _read_names(text: str) -> tuple[str, ...]:
    between = r"[,;|\t]" if re.search(r"[,;|\t]", text) else r"\s"
    names = [name.strip() for name in re.split(between, text) if name.strip()]
    if len(names) == 3:  # as in "Ada, Bo, Cy and Di"
        names[2:] = re.split(r"\s+(?:and|&)\s+", names[2])
    if len(names) != 4 or re.search(r"[/:()=]|\bvs?\b", text):
        raise SpadesError(
            f"Players: needs four names and nothing else, clockwise from South, not {quote(text)}"
        )
    names[3] = names[3].removeprefix("and ")
    for place, name in enumerate(names):
        if len(name) > _LONGEST_NAME:
            raise SpadesError(f"{quote(name)} is longer than {_LONGEST_NAME} characters")
        if name.lower() in map(str.lower, names[:place]):
            raise SpadesError(f"two players are called {quote(name)}: add an initial")
    return tuple(names)


class _Reader:
    """Plays a scorepad's hands into `game`, one after another."""

    def __init__(self, header: _Section) -> None:
        self.names: tuple[str, ...] = COMPASS
        self.assumed: list[str] = []
        self._start = GameStart(Rules(), None, None, None, (0, 0), (0, 0))
        self._deals: list[FixedDeal] = []
        self._number: int | None = None  # of the latest hand, as its heading gave it
        self._read_header(header.fields)
        self._rules, self._seats = self._start.rules, Seats(self.names)
        self.game = Game._from_start(self._start, "match")

    def _read_header(self, fields: dict[str, _Line]) -> None:
        if line := fields.get("players"):
            with _on_line(line.number):
                self.names = _read_names(line.text)
        given: dict[str, object] = {}
        for name, argument in (("rules", "rules"), ("score", "scores"), ("bags", "bags")):
            if line := fields.get(name):
                with _on_line(line.number):
                    given[argument] = line.text if name == "rules" else self._pair(name, line)
                    self._start = replace(GameStart.checked(**given), seed=None)
        bags = bags_in_scores(self._start.rules, self._start.scores)
        if any(bags) and "bags" not in fields:
            self._start = replace(self._start, bags=tuple(bags))
            self.assumed.append(
                f"There is no Bags: line, so the bags were taken from the last digits of the "
                f"score: {bags[0]} and {bags[1]}."
            )

    def _pair(self, name: str, line: _Line) -> list[int]:
        return read_pair(f"{name.title()}:", line.text, self.names)

    def add_hand(self, hand: _Section) -> None:
        with _on_line(hand.heading.number):
            self._require_match_goes_on()
            self._check_number(hand.heading.text)
        cards, written_bids = self._read_tricks(hand), self._read_bids(hand)
        dealer = self._find_dealer(hand, written_bids, cards)
        if self._deals and dealer != self.game.dealer:
            due, number = self.names[self.game.dealer], self._number or len(self._deals) + 1
            self.assumed.append(
                f"{self.names[dealer]} dealt hand {number}, although it was {due}'s turn."
            )
        with _on_line(hand.fields.get("bids", hand.heading).number):
            bids = bids_by_seat(written_bids, dealer, self._seats)
        players = order_of_play(self._rules, [each.play.card for each in cards], (dealer + 1) % 4)
        hands: list[list[str]] = [[], [], [], []]
        for place, (line, play) in enumerate(cards):
            with _on_line(line):
                check_named_seats(play, players[place], players[place + 1], self._seats)
            hands[players[place]].append(play.card)
        passed = self._undo_exchange(hand, hands, bids, dealer)

        self._deals.append(FixedDeal(tuple(map(tuple, hands)), dealer))
        self.game._fix_deals(self._deals)
        self._check_totals(hand, range(cards[0].line))
        with _on_line(hand.fields.get("bids", hand.heading).number):
            self._make_bids(bids)
        for card in passed:
            self.game.step(card)
        for place in range(len(cards)):
            with _on_line(cards[place].line):
                self._play(cards[place:])
        self._check_totals(hand, range(cards[0].line, LONGEST_SCOREPAD))
        self._check_tricks_taken(hand, bids)

    def _require_match_goes_on(self) -> None:
        if self.game.over:
            ours, theirs = self.game.scores
            raise SpadesError(
                f"the match was over after the hand before, at {ours} to {theirs}. Start a new "
                "scorepad for a new match or, if you played on, add a line like Rules: target=1000"
            )

    def _check_number(self, heading: str) -> None:
        """A scorepad may start at any hand, but one that is skipped would misplace every dealer."""
        found, due = re.search(r"\d+", heading), self._number and self._number + 1
        self._number = int(found[0]) if found else due
        if due and self._number != due:
            raise SpadesError(f"hand {due} is due here, not hand {self._number}")

    def _read_tricks(self, hand: _Section) -> list[_Card]:
        cards: list[_Card] = []
        for number, text in hand.other_lines:
            with _on_line(number):
                if re.fullmatch(r"(?i)\D*(\d\d?\W+){3}\d\d?", text):
                    raise SpadesError("a review needs the cards of each trick, not just who won it")
                plays = read_plays(text, self.names)
                if len(plays) % 4:
                    raise SpadesError(f"a trick has four cards, and {quote(text)} has {len(plays)}")
                for play in plays:
                    if is_small(play.card):
                        raise SpadesError(f"{play.card} needs its rank, to work out the deal")
                    card_slot(self._rules, play.card)
            cards += [_Card(number, play) for play in plays]
        self._check_whole_deck(hand.heading, cards)
        return cards

    def _check_whole_deck(self, heading: _Line, cards: list[_Card]) -> None:
        first_lines: dict[str, int] = {}
        absent = {*cards_left_out(self._rules), *(each.play.card for each in cards)}
        missing = [card for card in CARD_NAMES if card not in absent]
        hint = f". Never played: {' '.join(missing)}" if 0 < len(missing) <= 4 else ""
        for line, play in cards:
            if play.card in first_lines:
                with _on_line(line):
                    first = first_lines[play.card]
                    raise SpadesError(f"{play.card} was played already, on line {first}{hint}")
            first_lines[play.card] = line
        if missing:
            with _on_line(heading.number):
                tricks = plural(len(cards) // 4, "trick")
                raise SpadesError(f"this hand has {tricks}, and needs all 13{hint}")

    def _read_bids(self, hand: _Section) -> list[WrittenBid]:
        line = hand.fields.get("bids", _Line(hand.heading.number, ""))
        with _on_line(line.number):
            bids = read_bids(line.text, self.names)
            made = sum(each.bid is not None for each in bids)
            if self._rules.first_hand_bids_itself and not self._deals:
                if made:
                    raise broken_rules.bids_in_first_hand(self._rules)
            elif made != 4:
                raise SpadesError(f"a hand needs a line Bids: with four bids, not {made}")
        return bids

    def _find_dealer(self, hand: _Section, bids: list[WrittenBid], cards: list[_Card]) -> int:
        if line := hand.fields.get("dealer"):
            with _on_line(line.number):
                return read_seat(line.text, self.names)
        if (leader := named_leader(self._rules, [each.play for each in cards])) is not None:
            return (leader - 1) % 4
        if self._deals:
            return self.game.dealer
        if bids and bids[0].seat is not None:
            dealer = (bids[0].seat - 1) % 4
            self.assumed.append(f"{self.names[dealer]} dealt hand 1, going by the order of bids.")
            return dealer
        with _on_line(hand.heading.number):
            raise SpadesError("the first hand needs a line like Dealer: East")

    def _undo_exchange(
        self, hand: _Section, hands: list[list[str]], bids: dict[int, WrittenBid], dealer: int
    ) -> list[str]:
        """Turn the hands that were played into those that were dealt. Returns the cards passed."""
        line = hand.fields.get("passed", _Line(hand.heading.number, ""))
        givers = order_of_passes(self._rules, bids, dealer)
        with _on_line(line.number):
            passed = [play.card for play in read_plays(line.text, self.names)]
            if passed and not givers:
                made, each_way = [bid.bid for bid in bids.values()], (len(passed) + 1) // 2
                raise broken_rules.cards_passed_unasked(self._rules, made, each_way)
            if len(passed) != len(givers):
                raise SpadesError(
                    f"this hand needs a line Passed: with the {len(givers)} cards that were "
                    f"passed, the nil bidder's first, not {len(passed)}"
                )
            for giver, card in reversed(list(zip(givers, passed, strict=True))):
                if card not in hands[giver ^ 2]:
                    raise SpadesError(
                        f"{card} was passed to {self._seats.name(giver ^ 2)}, who neither "
                        "played it nor passed it back"
                    )
                hands[giver ^ 2].remove(card)
                hands[giver].append(card)
        return passed

    def _make_bids(self, bids: dict[int, WrittenBid]) -> None:
        while self.game.phase == "bidding":
            seat = self.game.turn or 0
            bid, name = bids[seat].bid or 0, self._seats.name(seat)
            if bids[seat].is_blind and self.game.looked[seat]:
                raise broken_rules.illegal_blind_nil(self._rules, f"{name} may not bid blind nil")
            if not (bids[seat].is_blind or self.game.looked[seat]):
                self.game.step(LOOK)
            if NIL + bid not in self.game.legal_actions:
                error = broken_rules.illegal_bid(self._rules, bid)
                raise error.after(f"{name} may not bid {bid or 'nil'}")
            self.game.step(NIL + bid)

    def _play(self, cards: list[_Card]) -> None:
        """Play the first of the cards that are left."""
        game, card, deck = self.game, cards[0].play.card, self._rules.deck
        if parse_card(card) in game.legal_actions:
            game.step(card)
            return
        seat = game.turn or 0
        words = f"{self._seats.name(seat)} cannot have played {card}"
        if game.trick:
            led = suit_of(game.trick[0][1], deck)
            for line, (_, later, _) in cards:
                if later in game.hands[seat] and suit_of(later, deck) == led:
                    raise SpadesError(
                        f"{words}: a player must follow suit, {SUIT_NAMES[led]} were led, and "
                        f"{self._seats.name(seat)} played {later} later, on line {line}. If "
                        "both cards are right, a trick up to that line is out of order"
                    )
        raise broken_rules.early_spade(self._rules, [each for _, each in game.plays]).after(words)

    def _check_totals(self, hand: _Section, lines: range) -> None:
        """Check a hand's `Score:` and `Bags:`: those that stand on `lines`."""
        for name, totals in (("score", self.game.scores), ("bags", self.game.bags)):
            line = hand.fields.get(name)
            if line and line.number in lines:
                with _on_line(line.number):
                    if self._pair(name, line) != totals:
                        raise SpadesError(
                            f"{name.title()}: says {quote(line.text)}, but here "
                            f"{side_name(self.names, 0)} have {totals[0]} and "
                            f"{side_name(self.names, 1)} have {totals[1]}. Check the rules, or "
                            "leave the line out"
                        )

    def _check_tricks_taken(self, hand: _Section, bids: dict[int, WrittenBid]) -> None:
        tricks = self.game.history[-1].tricks
        wrong = [seat for seat, bid in bids.items() if bid.taken not in (None, tricks[seat])]
        if wrong:
            with _on_line(hand.fields["bids"].number):
                found = [f"{self._seats.name(seat)} took {tricks[seat]}" for seat in wrong]
                raise SpadesError(f"the tricks below show that {listed(found)}")
