"""The line protocol: what a request says, and how it is answered."""

import io
import json
import random
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spades_env import Game, Rules
from spades_env.agents import load_agent
from spades_env.agents.external.protocol import (
    MAX_LINE_BYTES,
    answer,
    describe,
    read_lines,
    read_request,
    read_view,
)
from spades_env.files import json_object
from tests.support import positions, random_move, random_options, rules_strategy, seeds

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
HAND = REQUEST["hand"]
NO_QUEEN = [card for card in HAND if card != "QH"]
TRICK = [[0, "5H"], [1, "QH"], [2, "3C"], [3, "2H"]]
LINE = json.dumps(REQUEST).encode()


def served(data):
    return [answer(STANDARD, line) for line in read_lines(io.BytesIO(data))]


def sent(view, without=()):
    request = {key: value for key, value in describe(view, 1).items() if key not in without}
    return json.dumps(request).encode()


@pytest.mark.slow
@settings(max_examples=50)
@given(rules=rules_strategy, seed=seeds)
def test_any_state_that_play_reaches_survives_a_request(rules, seed):
    rng = random.Random(seed)
    options = random_options(rules, rng) | {"dealer": rng.choice([None, 0, 1, 2, 3])}
    options["scores"] = rng.choice([options["scores"], [10**6] * 2, [-(10**6), 50 - 10**6]])
    game = Game(rules, seed, **options)
    while not game.over and game.hand_number < 3:
        if game.phase != "playing" or rng.random() < 0.1:
            asked = game.redeal(game.turn, seed) if rng.random() < 0.1 else game
            assert read_request(sent(asked.view())) == asked.view()
        game.step(random_move(game, rng))


def test_scores_past_any_start_survive_a_request():
    game = Game("losing_score=none", 1, scores=[-(10**6)] * 2)
    while game.hand_number == 0:
        game.step(game.legal_actions[-1])
    assert min(game.scores) < -(10**6)
    assert read_request(sent(game.view())) == game.view()


def test_a_request_says_where_the_hand_stands_and_every_rule():
    game = Game("jokers,nil_points=50", 1)
    while game.hand_number < 1 or len(game.plays) < 9:
        game.step(STANDARD.choose(game.view()))
    request = describe(game.view(), game.luck)
    assert (request["phase"], request["hand_number"], sum(request["tricks"])) == ("playing", 1, 2)
    assert request["rules"] == {"deck": "jokers", "nil_points": 50}
    assert Rules(**request["all_rules"]) == game.rules
    assert request["all_rules"]["target"] == 500
    assert 0 <= request["seed"] < 2**31
    assert read_request(sent(game.view(), without=["rules"])) == game.view()


def test_without_its_number_a_hand_that_has_bids_is_not_the_one_that_bids_itself():
    game = Game("first_hand_bids_itself=true", 1)
    assert read_request(sent(game.view(), without=["hand_number"])) == game.view()
    while game.hand_number == 0:
        game.step(game.legal_actions[0])
    assert read_request(sent(game.view(), without=["hand_number"])) == game.view()


def test_a_random_answer_depends_on_the_position_and_both_seeds_and_nothing_else():
    agent, opening = load_agent("random"), REQUEST | {"seat": 0, "bids": [None] * 4, "plays": []}

    def bids(request):
        return [answer(agent, json.dumps(request).encode(), seed)["action"] for seed in range(6)]

    assert bids(opening) == bids(opening | {"hand": HAND[::-1], "note": "ignored"})
    assert len(set(bids(opening))) > 1
    assert bids(opening) != bids(opening | {"seed": 99})
    assert bids(opening) != bids(opening | {"scores": [0, 0]})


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
        ({"hand": ["2C"] * 13}, "2C twice"),
        ({"hand": None}, "unseen only"),
        ({"hand": ["BJ"]}, "not in the standard deck"),
        ({"bids": [3, None, 4, 2]}, "seat 1's bid is missing"),
        ({"bids": [3, 0, 4, 14]}, "bids"),
        ({"bids": [3, 0, 4, None]}, "before the bids"),
        ({"blind": [False, True, False, False]}, "may not bid blind"),
        ({"plays": [[2, "5H"]]}, "seat 0's to play"),
        ({"plays": [[0, "QH"]]}, "cannot have played QH: seat 1 holds it"),
        ({"bags": [0, 10]}, "bags"),
        ({"rules": {"blind_nill": False}}, "did you mean 'blind_nil'"),
        ({"rules": {"bidding": "mirror"}}, "may not bid nil: in Mirror"),
        ({"rules": {"bidding": "whiz"}}, "no deal fits.*seat 3's bid of 2"),
        ({"plays": [[0, "3S"]]}, "seat 0 cannot have played 3S: .*lead_spades_anytime"),
        ({"plays": [*TRICK[:1], [1, "2C"]], "hand": HAND[1:]}, "2C: you must follow suit"),
        ({"plays": [*TRICK, [0, "6H"]], "hand": NO_QUEEN}, "6H was seat 1's"),
        ({"plays": [*TRICK, [1, "2C"], [2, "5H"]], "hand": NO_QUEEN[1:]}, "played already"),
        ({"plays": [*TRICK, [1, "2C"], [2, "6H"]], "hand": NO_QUEEN[1:]}, "out of hearts with 3C"),
        ({"rules": {"first_hand_bids_itself": True}, "hand_number": 0}, "first hand has none"),
        ({"hand_number": -1}, "hand_number must be"),
        ({"seed": "x"}, "seed must be"),
        ({"scores": [120]}, "scores must be a list of 2"),
        ({"blind": [0, 0, 0, 0]}, r"blind\[0\] must be true or false"),
        ({"plays": [[4, "5H"]]}, r"plays\[0\]\[0\] must be a whole number from 0 to 3"),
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


@pytest.mark.slow
@settings(max_examples=150)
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
