"""A scorepad is the match that was played, or an error that names the line and the card."""

import json
import random

import pytest

from spades_env import Game, SpadesError, action_name
from spades_env.record import read_record, write_record
from spades_env.scorepad import read_scorepad
from tests import handwriting
from tests.support import SCOREPAD, random_options, random_rules


def test_any_match_reads_back_from_a_scorepad_in_any_style(tmp_path):
    for seed in range(60):
        rng = random.Random(seed)
        rules = random_rules(rng)
        game, passed = Game(rules, seed, **random_options(rules, rng)), [[]]
        start = game.copy()
        while not game.over and len(game.history) < 3:
            action = rng.choice(game.legal_actions[: 5 if game.phase == "bidding" else 13])
            passed[-1] += [action_name(action)] * (game.phase == "exchange")
            passed += [[]] * (game.step(action) is not None)
        record = read_scorepad(handwriting.scorepad(rng, game, start, passed), "pad").record
        assert (record.game.actions, record.game.scores) == (game.actions, game.scores)
        assert record.players == ("Ada", "Bo", "Cy", "Di")
        write_record(tmp_path / "again.jsonl", record.game, record.players)
        assert read_record(tmp_path / "again.jsonl").game.view(0) == record.game.view(0)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Dealer: East", "dealer di"),
        ("Dealer: East\nBids: 3 nil 4 4", "Bids: Ada 3, Bo nil, Cy 4, Di 4"),
        ("Bids: 3 nil 4 4", "Bids: Di 4, Cy 4, Bo 0, Ada 3"),
        ("Hand 1\n", ""),
        ("Hand 1", "## Hand #1"),
        ("Hand 1", "--- HAND 1 ---"),
        ("Ada, Bo, Cy, Di", "Ada Bo Cy Di"),
        ("Ada, Bo, Cy, Di", "Ada, Bo, Cy and Di"),
        ("AH 2H 5H 9H", "AH 2H 5H 9H (Ada)  # a good start"),
        ("AH 2H 5H 9H\n", "Tricks:\n\n1) AH 2H 5H 9H; "),
    ],
)
def test_it_may_be_laid_out_in_other_ways(old, new):
    usual, changed = (read_scorepad(t, "pad") for t in (SCOREPAD, SCOREPAD.replace(old, new)))
    assert old in SCOREPAD
    assert changed.record.game.actions == usual.record.game.actions
    assert (changed.title, changed.record.players) == ("Sunday game", ("Ada", "Bo", "Cy", "Di"))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("AH 2H 5H 9H", "AH 2H 5H", "line 7: a trick has four cards"),
        ("AH 2H 5H 9H", "AH 2H 5H 9Z", "line 7: '9Z' is not a card"),
        ("AH 2H 5H 9H", "AH xH 5H 9H", "line 7: xH needs its rank"),
        ("kh 3h", "ah 3h", "line 8: AH was played already, on line 7. Never played: KH"),
        ("AH 2H 5H 9H\n", "", "line 4: this hand has 12 tricks.*Never played: 2H 5H 9H AH"),
        ("AH 2H 5H 9H", "Bo AH 2H 5H 9H", "line 7: AH is written as Bo's card, but it was Ada's"),
        ("AH 2H 5H 9H", "AH 2H 5H 9H. Cy won", "line 7: Ada took the trick"),
        (
            "TD JD 3D TC",
            "TD JD TC 3D",
            "line 10: Cy cannot have played 9S: .* follow suit.*3D later, on line 13",
        ),
        (
            "AH 2H 5H 9H\nkh 3h 10h 2s",
            "kh 3h 10h 2s\n9H AH 2H 5H",
            "line 7: Di cannot have played 2S: a player must follow suit",
        ),
        ("3 nil 4 4", "3 nil 4", "line 6: a hand needs a line Bids: with four bids, not 3"),
        ("3 nil 4 4", "3 blind nil 4 4", "line 6: Bo may not bid blind nil"),
        ("3 nil 4 4", "3 (took 9) nil 4 4", "line 6: the tricks below show that Ada took"),
        ("3 nil 4 4", "3 nil 4 4\nPassed: AS KS", "line 7: .* use Rules: nil_exchange=1"),
        ("Dealer: East\n", "", "line 4: the first hand needs a line like Dealer: East"),
        ("Dealer: East", "Dealer: Dee", "line 5: unknown seat 'Dee'"),
        ("Sunday game", "Rules: nil=off", "line 6: Bo may not bid nil.* use Rules: classic"),
        ("Sunday game", "Rules: jokers", "2[CD] is not in the jokers deck"),
        ("Sunday game", "Rules: nil_exchange=2", "line 4: this hand needs a line Passed:"),
        ("Sunday game", "Rulez: jokers", "line 1: 'rulez' is not known: did you mean Rules"),
        ("Sunday game", "Dealer: West", "line 1: Dealer: belongs below"),
        ("Sunday game", "House rules: jokers", "line 1: Rules: must be at the very start"),
        ("Sunday game", "Target: 300", "line 1: 'Target: 300' would be only a title"),
        ("Ada, Bo, Cy, Di", "Ada/Cy, Bo/Di", "line 2: Players: needs four names"),
        ("Ada, Bo, Cy, Di", "N: Cy, E: Di, S: Ada, W: Bo", "line 2: Players: needs four names"),
        ("AH 2H 5H 9H", "Tricks: 4 0 5 4", "line 7: a review needs the cards of each trick"),
        ("Cy, Di", "Cy", "line 2: Players: needs four names"),
        ("Cy, Di", "Cy, bo", "line 2: two players are called 'bo'"),
        (
            "Hand 1",
            "Hand 1\nScore: 10, 0",
            "line 5: Score: says '10, 0', but here Ada and Cy have 0",
        ),
        (SCOREPAD, "Dear diary", "neither a record nor a scorepad"),
        ("Sunday game", "score " * 9000, "line 1: it is over the limit"),
        (SCOREPAD, "a" * 200_000, "limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_slip_names_its_line_and_its_card(old, new, words):
    with pytest.raises(SpadesError, match=f"^pad.*{words}"):
        read_scorepad(SCOREPAD.replace(old, new), "pad")


def test_a_hand_after_the_end_of_the_match_is_refused():
    twice = "Rules: max_hands=1\n" + SCOREPAD + SCOREPAD[SCOREPAD.index("Hand 1") :]
    with pytest.raises(SpadesError, match="line 21: the match was over"):
        read_scorepad(twice, "pad")


def test_a_skipped_hand_is_refused_and_a_deal_out_of_turn_is_pointed_out():
    again = SCOREPAD[SCOREPAD.index("Hand 1") :]
    with pytest.raises(SpadesError, match="line 20: hand 2 is due here, not hand 3"):
        read_scorepad(SCOREPAD + again.replace("Hand 1", "Hand 3"), "pad")
    pad = read_scorepad(SCOREPAD + again.replace("Hand 1", "Hand 2"), "pad")
    assert pad.assumed == ["Di dealt hand 2, although it was Ada's turn."]


def test_bags_that_are_not_given_come_from_the_score_and_that_is_said():
    pad = read_scorepad("Score: 124, 59\n" + SCOREPAD, "pad")
    assert pad.record.game._start.bags == (4, 9)
    assert "4 and 9" in pad.assumed[0]


def test_a_record_takes_hands_and_seats_as_people_write_them(tmp_path):
    hands = [
        "AKQJT98765432...",
        "♥ A K Q J 10 9 8 7 6 5 4 3 2",
        "..AKQJT98765432.",
        "AKQJT98765432♣",
    ]
    pbn = "W:.AKQJT98765432.. ..AKQJT98765432. ...AKQJT98765432 AKQJT98765432..."
    for written in (hands, pbn):
        header = {"format": "spades-record", "version": 3, "players": ["Ada", "Bo", "Cy", "Di"]}
        line = {"hands": written, "dealer": "Di", "actions": ["thirteen", "nil"]}
        (tmp_path / "typed.jsonl").write_text(f"{json.dumps(header)}\n{json.dumps(line)}")
        game = read_record(tmp_path / "typed.jsonl").game
        assert ([hand[0] for hand in game.hands], game.bids[:2]) == (
            ["2S", "2H", "2D", "2C"],
            [13, 0],
        )
