"""The line protocol: a view as one JSON object, and an action as another. See docs/protocol.md."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import IO, Annotated, Any, TypeVar
from zlib import crc32

from pydantic import Field

from spades_env.agents.base import Agent
from spades_env.agents.calling import legal_choice, users_code
from spades_env.agents.external.view_builder import build_past_hand, build_view
from spades_env.cards import CARD_NAMES, LOOK, NIL
from spades_env.errors import SpadesError, quote
from spades_env.files import json_object
from spades_env.game import View
from spades_env.game_start import MAX_SEED, GameStart, card_slot
from spades_env.notation import parse_action
from spades_env.past_hands import read_hands
from spades_env.rules import FIELDS, RANGES, Rules
from spades_env.validation import Bool, Int, validate

MAX_LINE_BYTES = 2**16
MOST_PAST_HANDS = 80  # in a request that we send; with many more, a line could pass its limit
_SENT_SEED_MASK = 2**31 - 1  # every language's random generator accepts such a seed
_SCORE_BOUND = 500_000_000  # play can go far past the scores that a game may start from
_LONGEST_REPORTED_ERROR = 300

_Seat = Annotated[Int, Field(ge=0, le=3)]
_Bid = Annotated[Int, Field(ge=0, le=13)]
_Score = Annotated[Int, Field(ge=-_SCORE_BOUND, le=_SCORE_BOUND)]
_Points = Annotated[Int, Field(ge=-32_768, le=32_767)]
_BY_SEAT = Field(min_length=4, max_length=4)


@dataclass
class _PastHand:
    """The keys that are read from a past hand. Its `tricks` follow from its plays."""

    dealer: _Seat
    bids: Annotated[list[_Bid | None], _BY_SEAT]
    plays: Annotated[list[tuple[_Seat, str]], Field(min_length=52, max_length=52)]
    points: tuple[_Points, _Points]
    blind: Annotated[list[Bool], _BY_SEAT] = field(default_factory=lambda: [False] * 4)


@dataclass
class _Request:
    """The keys that are read from a request. The others follow from these, or are unknown."""

    seat: _Seat
    dealer: _Seat
    hand: list[str] | None
    bids: Annotated[list[_Bid | None], _BY_SEAT]
    plays: list[tuple[_Seat, str]]
    scores: tuple[_Score, _Score]
    bags: tuple[Int, Int]
    blind: Annotated[list[Bool], _BY_SEAT] = field(default_factory=lambda: [False] * 4)
    passed: list[str] = field(default_factory=list)
    received: list[str] = field(default_factory=list)
    rules: dict[str, Any] | str | None = None
    all_rules: dict[str, Any] | str | None = None
    phase: str | None = None
    hand_number: Annotated[Int, Field(ge=0, le=RANGES["max_hands"][1] - 1)] | None = None
    seed: Annotated[Int, Field(ge=0, le=MAX_SEED)] = 0
    past_hands: list[_PastHand] = field(default_factory=list)


@dataclass
class _Answer:
    action: str | _Bid


_Message = TypeVar("_Message", _Request, _Answer)


def spell_action(action: int) -> str | int:
    """An action as the protocol writes it: a card's name, a bid as a number, or "look"."""
    if action == LOOK:
        return "look"
    return CARD_NAMES[action] if action < NIL else action - NIL


def describe(
    view: View, seed: int | None = None, past_hands: int = MOST_PAST_HANDS
) -> dict[str, Any]:
    """The request for a view's move, with at most that many of its latest past hands."""
    rules = view.rules
    request: dict[str, Any] = {
        "seat": view.seat,
        "dealer": view.dealer,
        "hand": view.hand,
        "bids": view.bids,
        "blind": view.blind,
        "plays": view.plays,
        "scores": view.scores,
        "bags": view.bags,
        "rules": rules.changes(),
        "legal": [spell_action(action) for action in view.legal_actions],
        "phase": view.phase,
        "tricks": view.tricks,
        "hand_number": view.hand_number,
        "all_rules": {name: getattr(rules, name) for name in FIELDS},
        "past_hands": [vars(hand) for hand in read_hands(view._past, latest=past_hands)],
    }
    if rules.nil_exchange or rules.blind_nil_exchange:
        request |= {"passed": view.passed, "received": view.received}
    if seed is not None:
        request["seed"] = seed & _SENT_SEED_MASK
    return request


def read_view(message: dict[str, Any]) -> View:
    """The view that a parsed request describes."""
    return _view_of_request(_validate_known_keys(_Request, message))


def read_request(line: bytes) -> View:
    """The view that a line describes."""
    return read_view(_parse_line(line))


def read_answer(line: bytes) -> tuple[str | int, int]:
    """A bot's move as it wrote it, and as an action."""
    try:
        message = _parse_line(line)
        if "action" in message or "error" not in message:
            move = _validate_known_keys(_Answer, message).action
            return move, parse_action(move) if isinstance(move, str) else NIL + move
    except SpadesError as error:
        text = line.decode(errors="replace").strip()
        raise SpadesError(f"it answered {quote(text)}: {error}") from None
    raise SpadesError(f"it reported the error {str(message['error'])[:_LONGEST_REPORTED_ERROR]!r}")


def answer(agent: Agent, line: bytes, seed: int = 0) -> dict[str, Any]:
    """The agent's answer to one line. The same request and seed always get the same answer."""
    try:
        request = _validate_known_keys(_Request, _parse_line(line))
        view = _view_of_request(request)
        # The position is mixed in so that requests without a seed do not all make the same draws.
        seed ^= request.seed ^ crc32(view._tables.tobytes())
        reply = {"action": spell_action(legal_choice(agent, view, seed))}
        with users_code(f"agent {quote(agent.name)} failed"):
            caveat = agent.caveat(view.rules)
    except SpadesError as error:
        return {"error": str(error)}
    return reply | {"warning": caveat} if caveat else reply


def read_lines(stream: IO[bytes]) -> Iterator[bytes]:
    """The lines that are not blank. A line over the limit is cut off just after the limit."""
    while line := stream.readline(MAX_LINE_BYTES + 1):
        if line.strip() or len(line) > MAX_LINE_BYTES:
            yield line
        while line and not line.endswith(b"\n"):
            line = stream.readline(MAX_LINE_BYTES)


def _parse_line(line: bytes) -> dict[str, Any]:
    if len(line) > MAX_LINE_BYTES:
        raise SpadesError(f"the line is longer than the limit of {MAX_LINE_BYTES:,} bytes")
    return json_object(line.decode("utf-8-sig", errors="replace"))


def _validate_known_keys(kind: type[_Message], message: dict[str, Any]) -> _Message:
    """The protocol ignores other keys, so that either end can add some."""
    return validate(kind, message, ignore_unknown=True)


def _view_of_request(request: _Request) -> View:
    rules = request.all_rules if request.rules is None else request.rules
    start = GameStart.checked(rules, seed=0, dealer=request.dealer, bags=request.bags)

    def slots(cards: list[str]) -> list[int]:
        return [card_slot(start.rules, card) for card in cards]

    hand_number = request.hand_number
    if hand_number is None:
        # If the first hand bids itself, any sign of bidding means that this is a later hand.
        bidding = request.hand is None or request.bids != [None] * 4 or request.phase == "bidding"
        hand_number = int(start.rules.first_hand_bids_itself and bidding)
        hand_number = max(hand_number, len(request.past_hands))
    if len(request.past_hands) > hand_number:
        raise SpadesError(f"past_hands holds more hands than hand_number, which is {hand_number}")
    view = build_view(
        replace(start, scores=request.scores),
        request.seat,
        None if request.hand is None else slots(request.hand),
        request.bids,
        request.blind,
        [(seat, card_slot(start.rules, card)) for seat, card in request.plays],
        slots(request.passed),
        slots(request.received),
        hand_number,
    )
    return View(view._tables, _past_of_request(start.rules, request.past_hands))


def _past_of_request(rules: Rules, hands: list[_PastHand]) -> bytes:
    past = b""
    for index, hand in enumerate(hands):
        bids, blind, plays = tuple(hand.bids), tuple(hand.blind), tuple(hand.plays)
        try:
            past += build_past_hand(rules, hand.dealer, bids, blind, plays, hand.points)
        except SpadesError as error:
            raise SpadesError(f"past_hands[{index}]: {error}") from None
    return past
