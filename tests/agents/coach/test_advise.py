"""`spades advise`, for a person and as an agent."""

import io
import json
import re
import sys

from spades_env import Game
from spades_env.agents.coach.techniques import TECHNIQUES
from spades_env.agents.external.protocol import describe
from spades_env.cli import main

KEYS = "actions win_chance points contract_made opponents_set our_nil_made their_nil_made bags"


def advise(capsys, *arguments):
    status = main(["advise", *arguments, "--coach", "standard"])
    return status, *capsys.readouterr()


def test_a_person_gets_the_position_back_with_the_advice(capsys):
    flags = "--bids", "3 nil 4 4", "--played", "2h, five of hearts", "--score", "-50,20"
    status, out, _ = advise(capsys, "S:", "AKQ2", "H:", "10", "9", "3", "D: 8 C: J7654", *flags)
    assert status == 0
    assert "Bids:  North 3, East nil, you 4, West 4\nTrick: North 2H, East 5H\n" in out
    assert re.search(r"Play (.H)\.\n.*East's nil.*\nPlan: Your side needs 7 more", out)
    assert "Their nil" in out
    assert "Our nil" not in out


def test_json_holds_every_legal_bid_once(capsys):
    answer = json.loads(advise(capsys, "AKQ2.T93.8.J7654", "--json")[1])
    assert sorted(bid for option in answer["options"] for bid in option["actions"]) == [*range(14)]
    assert answer["options"][0]["actions"] == [answer["action"]]
    assert answer["theme"] in (None, *TECHNIQUES)
    assert answer["plan"].startswith(f"You need {answer['action']} tricks: count on AS, KS and QS")
    assert all(each.keys() == {"statement", "probability"} for each in answer["inferences"])
    assert all(option.keys() >= set(KEYS.split()) for option in answer["options"])


def test_with_no_hand_it_answers_requests_and_outlives_a_bad_one(capsys, monkeypatch):
    request = describe(Game("whiz", 3).view())
    lines = f"{{}}\r\n\n{json.dumps(request)}\n".encode()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(lines)))
    refusal, answer = map(json.loads, advise(capsys, "--json")[1].splitlines())
    assert "missing" in refusal["error"]
    assert answer["action"] in request["legal"]


def test_the_table_has_no_false_certainty_and_no_forecast_from_a_few_deals(capsys):
    out = advise(capsys, "AKQ2.T93.8.J7654", "--score", "490,-190")[1]
    assert re.search(r"^\d+ +>99% ", out, re.MULTILINE)
    assert re.search(r"^nil .* 0% ", out, re.MULTILINE)
    assert re.search(r"^13 .* <1/10 ", out, re.MULTILINE)
    assert "100%" not in out


def test_in_the_last_hand_a_side_that_needs_its_contract_wins_no_more_often_than_it_makes_it(
    capsys,
):
    position = "AKQ2.T93.8.J7654", "--bids", "3 3 3", "--score", "440,450", "--rules", "max_hands=1"
    for option in json.loads(advise(capsys, *position, "--json")[1])["options"]:
        if option["our_nil_made"] is None:
            assert option["win_chance"] <= option["contract_made"] + 1e-6


def test_the_count_of_hands_played_reaches_the_forecast(capsys):
    position = "AKQ2.T93.8.J7654", "--rules", "max_hands=20,losing_score=none"
    first, last = (
        json.loads(advise(capsys, *position, "--json", "--hands-played", hands)[1])["options"]
        for hands in ("0", "19")
    )
    assert first[0]["win_chance"] > 0.4
    assert {option["win_chance"] for option in last} == {0}
    assert "from 0 to 19" in advise(capsys, *position, "--hands-played", "20")[2]


def test_bad_input_is_one_line_and_a_status(capsys):
    for arguments, words in (([], "give your hand"), (["AKK2.T93.8.J7654"], "KS")):
        status, out, error = advise(capsys, *arguments)
        assert (status, out) == (2, "")
        assert words in error


def test_even_a_hopeless_option_is_measured_in_twenty_deals(capsys):
    options = json.loads(advise(capsys, "AKQ2.T93.8.J7654", "--json")[1])["options"]
    assert min(option["deals"] for option in options) == 20


def test_tricks_in_several_flags_are_joined_and_the_echo_shows_them(capsys):
    played = "--played", "AH 3H 2H 4H", "--played", "AD"
    out = advise(capsys, "AKQ2.T93.8.J7654", "--bids", "3 3 3 3", *played, "--score", "424,449")[1]
    assert "Trick 1: East AH, you 3H, West 2H, North 4H\n" in out
    assert "Trick: East AD\nScore: 424 to 449\nBags:  4 to 9\n" in out
    assert "Assumed: The bags are 4 and 9" in out


def test_a_ruff_on_the_first_trick_names_the_rules_that_allow_it(capsys):
    position = "AKQ2.T93.8.J7654", "--bids", "3 3 3 3", "--played", "AH 5H 3S"
    status, _, error = advise(capsys, *position)
    assert status == 2
    assert "first trick" in error
    assert "--rules casual" in error
    assert advise(capsys, *position, "--rules", "casual")[0] == 0


def test_late_in_a_hand_the_json_says_what_was_guessed(capsys):
    late = "--bids", "West 3 (took 3), North 2 (took 1), East 4 (took 2), you 3 (took 2)"
    flags = "--trick", "9H JH", "--voids", "West clubs", "--spades", "broken", "--json"
    answer = json.loads(advise(capsys, "KS 9S QH 4H 7C", *late, *flags)[1])
    assert (answer["action"], answer["understood"]["Voids"]) == ("QH", "West clubs")
    assert "guess 32 of the 32 cards" in answer["doubts"][0]
