"""A bad, repeated or out-of-turn message changes nothing, and each limit says what it is."""

import json
from contextlib import suppress
from inspect import signature
from itertools import product

import pytest
from websockets.exceptions import ConnectionClosedError

from spades_env.table.web.friend_handlers import FRIENDS_HANDLERS
from spades_env.table.web.solo import SOLO_HANDLERS
from spades_env.validation import Bool, Int
from tests.table.web.support import Refused, last_choice, play


def test_bad_and_out_of_turn_messages_change_nothing(serve):
    server = serve()
    host, *friends = server.friends_table("Ann", "Ben")
    mover = play(friends, until=lambda scene: scene["phase"] == "playing")
    (other,) = set(friends) - {mover}
    kept, card, state_id = server.stored(), last_choice(mover.scene), mover.state_id
    for text in ("", "[]", "{", "[" * 2000, b"{}", '{"id": true, "do": "last"}', '{"id": 9e9}'):
        mover.socket.send(text)
        with pytest.raises(Refused):
            mover.reply()
    for client, fields, words in (
        (
            other,
            {"action": other.scene["hand"][0]["action"], "state_id": state_id},
            "not your turn",
        ),
        (host, {"action": card, "state_id": state_id}, "no seat"),
        (mover, {"action": other.scene["hand"][0]["action"], "state_id": state_id}, "do not hold"),
        (mover, {"action": card, "state_id": "stale"}, "moved on"),
        (mover, {"action": card}, "(?i)state_id is missing"),
        (mover, {"action": card, "state_id": state_id, "seat": 1}, "Unknown field 'seat'"),
        (mover, {"action": 10**30, "state_id": state_id}, "run from 0"),
        (mover, {"action": True, "state_id": state_id}, "whole number"),
        (mover, {"action": [card], "state_id": state_id}, "whole number"),
    ):
        with pytest.raises(Refused, match=words):
            client.ask("move", **fields)
    assert server.stored() == kept
    mover.ask("move", action=card, state_id=state_id)
    assert server.stored() != kept


def test_a_repeated_message_is_done_once(serve):
    server = serve()
    you = server.host()
    you.ask("open", key="practice")
    play([you], until=lambda scene: len(scene["hand"]) == 10)
    state_id = you.state_id
    you.ask("undo", state_id=state_id)
    you.settle()
    kept = server.stored()
    with pytest.raises(Refused, match="moved on"):
        you.ask("undo", state_id=state_id)
    you.socket.send(json.dumps({"id": you.last_id, "do": "open", "key": "practice"}))
    with pytest.raises(Refused, match="seen already"):
        you.reply()
    assert server.stored() == kept


def test_no_field_of_any_command_makes_a_fault(serve):
    """The `serve` fixture fails on any fault that the server logs."""
    server = serve({"preset": "max_hands=1"})
    you, (host,) = server.host(), server.friends_table(begin=False)
    you.ask("open", key="practice")
    play([you])
    you.ask("review")
    odd = {Int: [-1, 99, 2**70], str: ["", "continue:", "lesson:..", "\0", "\ud800"], Bool: [True]}
    for client, commands in ((you, SOLO_HANDLERS), (host, FRIENDS_HANDLERS.of_the_owner)):
        for name, command in commands.items():
            fields = [p for p in signature(command).parameters.values() if p.kind is p.KEYWORD_ONLY]
            choices = [odd.get(field.annotation, odd[str]) for field in fields]
            for values in product(*choices) if fields else ():
                with suppress(Refused):
                    client.ask(name, **{f.name: v for f, v in zip(fields, values, strict=True)})


def test_a_long_message_ends_the_connection(serve):
    you = serve().host()
    you.send("open", key="x" * 3000)
    with pytest.raises(ConnectionClosedError, match="too big"):
        you.reply()


def test_too_many_messages_are_refused(serve):
    you = serve(burst=3, messages_a_second=0.001).host()
    for _ in range(3):
        you.ask("options")
    with pytest.raises(Refused, match=r"limit is 0\.001 a second"):
        you.ask("open", key="practice")


def test_tables_and_pages_have_limits(serve):
    server = serve(host_tables=1, spectators=2, connections=6)
    you = server.host()
    table = you.ask("invite")
    with pytest.raises(Refused, match="limit: close one"):
        you.ask("invite")
    ann = server.guest(table)
    ann.sit(0, "Ann")
    server.guest(table), server.guest(table)
    with pytest.raises(Refused, match="2 are watching"):
        server.guest(table)
    assert server.guest(table, ann.token).welcome  # onlookers cannot keep a player out
    server.host(table).ask("close_table")
    assert you.ask("invite") != table


def test_the_server_has_a_limit_too(serve):
    server = serve(connections=1)
    server.host()
    assert "the limit" in json.loads(server.socket().recv())["text"]


def test_a_silent_connection_is_ended(serve):
    assert "hello" in json.loads(serve(hello_seconds=0.01).socket().recv())["text"]
