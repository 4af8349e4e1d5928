"""The line protocol: a view as one JSON object, and an action as another. docs/protocol.md."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, Any
from zlib import crc32

from spades_env.agents.base import Agent
from spades_env.agents.external.position import build_view
from spades_env.agents.seating import choice_of
from spades_env.agents.user_code import users_code
from spades_env.cards import CARD_NAMES, LOOK, NIL, parse_action
from spades_env.errors import SpadesError, items, quote, whole_number
from spades_env.files import json_object
from spades_env.rules import FIELDS, RANGES
from spades_env.start import MAX_SEED, Start, card_slot
from spades_env.view import View

MAX_LINE_BYTES = 2**16
_SENT_SEEDS = 2**31 - 1  # any language's generator takes these
_FARTHEST_SCORE = 500_000_000  # play can go well past the scores that a game may start from
_LAST_HAND = RANGES["max_hands"][1] - 1
_LONGEST_REPORT = 300
_REQUIRED = ("seat", "dealer", "hand", "bids", "plays", "scores", "bags")


def spell_action(action: int) -> str | int:
    if action == LOOK:
        return "look"
    return CARD_NAMES[action] if action < NIL else action - NIL


def read_action(value: object) -> int:
    """The action for a card's name, a bid, or "look"."""
    if isinstance(value, str):
        return parse_action(value)
    return NIL + whole_number("a bid", value, 0, 13)


def _position(view: View) -> dict[str, Any]:
    """The protocol's first keys. `answer` seeds from their text, which may therefore not change."""
    request: dict[str, Any] = {
        "seat": view.seat,
        "dealer": view.dealer,
        "hand": view.hand,
        "bids": view.bids,
        "blind": view.blind,
        "plays": view.plays,
        "scores": view.scores,
        "bags": view.bags,
        "rules": view.rules.changes(),
        "legal": [spell_action(action) for action in view.legal_actions],
    }
    if view.rules.nil_exchange or view.rules.blind_nil_exchange:
        request |= {"phase": view.phase, "passed": view.passed, "received": view.received}
    return request


def describe(view: View, luck: int | None = None) -> dict[str, Any]:
    """The request for a view's move."""
    request = _position(view) | {
        "phase": view.phase,
        "tricks": view.tricks,
        "hand_number": view.hand_number,
        "all_rules": {name: getattr(view.rules, name) for name in FIELDS},
    }
    return request if luck is None else request | {"seed": luck & _SENT_SEEDS}


def read_view(request: dict[str, Any]) -> View:
    """Keys that it does not know are ignored, and so are those that follow from the rest."""
    for key in _REQUIRED:
        if key not in request:
            raise SpadesError(f"the key {key!r} is missing")
    seat, dealer = (whole_number(key, request[key], 0, 3) for key in ("seat", "dealer"))
    rules = request.get("rules", request.get("all_rules"))
    scores = tuple(
        whole_number("scores", score, -_FARTHEST_SCORE, _FARTHEST_SCORE)
        for score in items("scores", request["scores"], 2)
    )
    start = replace(Start.checked(rules, 0, None, dealer, None, request["bags"]), scores=scores)

    def slots(key: str) -> list[int]:
        return [card_slot(start.rules, card) for card in items(key, request.get(key, []))]

    bids = [
        None if bid is None else whole_number("each of bids", bid, 0, 13)
        for bid in items("bids", request["bids"], 4)
    ]
    blind = items("blind", request.get("blind", [False] * 4), 4)
    if not all(isinstance(flag, bool) for flag in blind):
        raise SpadesError(f"blind must hold true or false for each seat, not {quote(blind)}")
    plays = [
        (whole_number("a play's seat", player, 0, 3), card_slot(start.rules, card))
        for player, card in (items("a play", play, 2) for play in items("plays", request["plays"]))
    ]
    hand = None if request["hand"] is None else slots("hand")
    flags = [flag is True for flag in blind]
    has_bidding = hand is None or bids != [None] * 4 or request.get("phase") == "bidding"
    unsaid = int(start.rules.first_hand_bids_itself and has_bidding)
    number = whole_number("hand_number", request.get("hand_number", unsaid), 0, _LAST_HAND)
    exchanged = slots("passed"), slots("received")
    return build_view(start, seat, hand, bids, flags, plays, *exchanged, number)


def _read_line(line: bytes) -> dict[str, Any]:
    if len(line) > MAX_LINE_BYTES:
        raise SpadesError(f"the line is longer than the limit of {MAX_LINE_BYTES:,} bytes")
    return json_object(line.decode("utf-8-sig", errors="replace"))


def read_request(line: bytes) -> View:
    return read_view(_read_line(line))


def read_answer(line: bytes) -> tuple[object, int]:
    """A bot's move as it gave it, and as an action."""
    try:
        reply = _read_line(line)
        if "action" in reply:
            return reply["action"], read_action(reply["action"])
        if "error" not in reply:
            raise SpadesError('it has no "action"')
    except SpadesError as error:
        text = line.decode(errors="replace").strip()
        raise SpadesError(f"it answered {quote(text)}: {error}") from None
    raise SpadesError(f"it reported the error {str(reply['error'])[:_LONGEST_REPORT]!r}")


def answer(agent: Agent, line: bytes, seed: int = 0) -> dict[str, Any]:
    """The reply to one line. The same position and seed always get the same one."""
    try:
        request = _read_line(line)
        view, sent = read_view(request), request.get("seed", 0)
        luck = seed ^ whole_number("seed", sent, 0, MAX_SEED)
        luck ^= crc32(json.dumps(_position(view)).encode())
        reply = {"action": spell_action(choice_of(agent, view, luck))}
        with users_code(f"agent {quote(agent.name)} failed"):
            caveat = agent.caveat(view.rules)
    except SpadesError as error:
        return {"error": str(error)}
    return reply | {"warning": caveat} if caveat else reply


def read_lines(stream: IO[bytes]) -> Iterator[bytes]:
    """The lines that are not blank. Of one past the limit, only enough is kept to show that."""
    while line := stream.readline(MAX_LINE_BYTES + 1):
        if line.strip() or len(line) > MAX_LINE_BYTES:
            yield line
        while line and not line.endswith(b"\n"):
            line = stream.readline(MAX_LINE_BYTES)
