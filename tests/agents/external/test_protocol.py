"""The line protocol, from both ends."""

import io
import json
import re
import shlex
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spades_env import Game
from spades_env.agents import AgentError, evaluate, load_agent
from spades_env.agents.external.protocol import MAX_LINE_BYTES, answer, describe, read_view, serve
from spades_env.files import json_object
from tests.support import positions

STANDARD = load_agent("standard")
REQUEST = {
    "seat": 1,
    "dealer": 3,
    "hand": "2C 5C 9C 3D 7D JD KD QH 2S 4S 8S TS AS".split(),  # noqa: SIM905
    "bids": [3, 0, 4, 2],
    "plays": [[0, "5H"]],
    "scores": [120, 95],
    "bags": [0, 5],
}
LINE = json.dumps(REQUEST).encode()


def served(data):
    replies = io.StringIO()
    serve(STANDARD, io.BytesIO(data), replies)
    return [json.loads(line) for line in replies.getvalue().splitlines()]


@settings(max_examples=300)
@given(game=positions)
def test_a_view_survives_the_trip(game):
    assert read_view(json.loads(json.dumps(describe(game.view())))) == game.view()


def test_the_manuals_request_is_answered():
    manual = (Path(__file__).parents[3] / "docs" / "protocol.md").read_text()
    assert served(re.search(r"```json\n(.*?)```", manual, re.DOTALL)[1].encode()) == [
        {"action": "QH"}
    ]


def test_lines_as_people_write_them():
    sloppy = LINE.replace(b'"QH"', '" q♥"'.encode()).replace(b'"TS"', b'"10s"')
    sloppy = sloppy.replace(b"120", b"120.0")
    assert served(b"\xef\xbb\xbf" + LINE + b"\r\n\r\n  \n" + sloppy) == [{"action": "QH"}] * 2


def test_looking_and_bidding_are_spelt_as_the_protocol_says():
    game = Game(seed=1, dealer=3, scores=[0, 100])
    assert describe(game.view())["hand"] is None
    assert served(json.dumps(describe(game.view())).encode()) == [{"action": "look"}]
    game.step("look")
    assert isinstance(served(json.dumps(describe(game.view())).encode())[0]["action"], int)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seat": 4}, "seat must be"),
        ({"seat": 2}, "cannot have|not seat 2's turn"),
        ({"dealer": None}, "dealer must be"),
        ({"hand": ["2C", "QH"]}, "2 cards, not 13"),
        ({"hand": ["2C"] * 13}, "twice"),
        ({"hand": None}, "null only"),
        ({"hand": ["BJ"]}, "not in the standard deck"),
        ({"bids": [3, None, 4, 2]}, "seat 1 must bid before"),
        ({"bids": [3, 0, 4, 14]}, "bids"),
        ({"bids": [3, 0, 4, None]}, "before the bids"),
        ({"blind": [False, True, False, False]}, "may not bid blind"),
        ({"plays": [[2, "5H"]]}, "seat 0's to play"),
        ({"plays": [[0, "QH"]]}, "cannot have played QH"),
        ({"bags": [0, 10]}, "bags"),
        ({"rules": {"blind_nill": False}}, "did you mean 'blind_nil'"),
        ({"rules": {"bidding": "mirror"}}, "may not bid 0"),
        ({"rules": {"bidding": "whiz"}}, "no deal fits"),
        ({"passed": ["2C"]}, "passed|cards"),
    ],
)
def test_an_impossible_position_gets_an_error_and_the_server_goes_on(change, message):
    bad, good = served(json.dumps(REQUEST | change).encode() + b"\n" + LINE)
    assert re.search(message, bad["error"])
    assert good == {"action": "QH"}


@pytest.mark.parametrize(
    "line", [b"hello", b"[]", b"{}", b"\xff\xfe", b"[" * 20_000, b" " * MAX_LINE_BYTES * 3 + LINE],
    ids=["word", "list", "empty", "binary", "deep", "long"],
)  # fmt: skip
def test_a_line_that_is_no_request_gets_one_error(line):
    assert [list(reply) for reply in served(line + b"\n" + LINE)] == [["error"], ["action"]]


junk = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-2, 15)
    | st.floats()
    | st.sampled_from(["AS", "2C", ""]),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=5,
)


@settings(max_examples=300)
@given(game=positions, data=st.data())
def test_a_damaged_request_gets_an_error_or_a_legal_move(game, data):
    request = json.loads(json.dumps(describe(game.view())))
    holder, key = request, data.draw(st.sampled_from(sorted(request)))
    while isinstance(holder[key], list) and holder[key] and data.draw(st.booleans()):
        holder, key = holder[key], data.draw(st.integers(0, len(holder[key]) - 1))
    holder[key] = data.draw(junk)
    line = json.dumps(request)
    reply = answer(load_agent("expert:2"), line.encode())
    assert "error" in reply or reply["action"] in describe(read_view(json_object(line)))["legal"]


def program(code):
    return "cmd:" + shlex.join([sys.executable, "-c", code])


def test_a_served_agent_plays_as_it_does_in_process():
    served_name = "cmd:" + shlex.join([sys.executable, "-m", "spades_env", "serve", "standard"])
    how = {"pairs": 2, "rules": "jjdd,nil_exchange=2,target=200"}
    assert evaluate(served_name, "easy", **how).sides == evaluate("standard", "easy", **how).sides


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("raise SystemExit(3)", r"ended without answering \(exit status 3\)"),
        ("import time; time.sleep(99)", "no answer in"),
        ("input(); print('hello')", "answered 'hello'"),
        ('input(); print(\'{"error": "stumped"}\')', "stumped"),
        ('input(); print(\'{"action": "AS"}\')', "'AS' is illegal: it is time to bid"),
        ("input(); print('{\"action\": 14}')", "from 0 to 13"),
        ("input()\nwhile True: print('x' * 9999, end='')", "longer than the limit"),
    ],
)
def test_a_failing_program_is_named(code, message, monkeypatch):
    monkeypatch.setenv("SPADES_CMD_TIMEOUT", "0.2" if "sleep" in code else "10")
    with pytest.raises(AgentError, match=f"agent .cmd:.*{message}"):
        evaluate(program(code), "easy", pairs=1)


def test_a_users_function_plays_and_its_failures_are_named(tmp_path, monkeypatch):
    (tmp_path / "my_own_bots.py").write_text(
        "def first(view): return view.legal_actions[0]\n"
        "def broken(view): return 1 / 0\n"
        "def cheat(view): return 'AS'\n"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    assert evaluate("my_own_bots:first", "standard", pairs=1).sides["a"]["mean_contract"] == 0
    with pytest.raises(AgentError, match=r"broken.*ZeroDivisionError.*line 2"):
        evaluate("my_own_bots:broken", "easy", pairs=1)
    with pytest.raises(AgentError, match=r"cheat.*illegal"):
        evaluate("my_own_bots:cheat", "easy", pairs=1)
