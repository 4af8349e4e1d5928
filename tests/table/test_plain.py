"""The table in lines of text, and the commands around it."""

import io
import re

import pytest

from spades_env import Game
from spades_env.agents.levels import LADDER
from spades_env.cli import main
from spades_env.record import read_record, write_record
from spades_env.rules import PRESETS
from spades_env.table.match import agent_title
from tests.support import ONE_SUIT_EACH, deal, play
from tests.table.support import (
    BOTS,
    FILES,
    follow_hints,
    open_lobby,
    played,
    seated,
    stored_matches,
    type_in,
    your_moves,
)


@pytest.mark.parametrize("preset", PRESETS)
def test_a_seeded_match_asks_for_nothing_but_moves(preset, spades, folder):
    rules = f"{preset},target=100,nil_exchange=1"
    expected = played(Game(rules, 7))
    typed = "\n".join(your_moves(expected))
    status, told = spades("play", *BOTS, "--seed", 7, "--rules", rules, typed=typed)
    assert status == 0
    assert "the match, {} to {}.".format(*expected.scores) in told
    (record,) = folder.glob("records/*")
    assert read_record(record).game.actions == expected.actions
    assert [match.game.over for match in stored_matches()] == [True]


def test_the_champion_is_everyone_by_default_and_the_end_of_input_quits(spades):
    status, told = spades("play", "--seed", 1, typed="hint\nchance\n")
    assert status == 0
    partner, level = agent_title("champion-search"), agent_title("champion")
    assert f"North ({partner}) against West and East ({level})" in told
    assert re.search(r"Suggested bid: .*winning the match is \d+%.*Saved", told, re.DOTALL)


class Interrupted(io.StringIO):
    def readline(self, limit):
        if line := super().readline(limit):
            return line
        raise KeyboardInterrupt


def test_a_stop_exits_0_only_if_the_match_is_saved(spades, tmp_path, monkeypatch):
    monkeypatch.setattr("sys.stdin", Interrupted("3\n"))
    assert main(["play", *BOTS, "--seed", "1"]) == 0
    assert stored_matches()[0].game.bids[0] == 3
    (tmp_path / "file").touch()
    monkeypatch.setenv("SPADES_HOME", str(tmp_path / "file"))
    status, told = spades("play", *BOTS, "--seed", 1, typed="quit\n")
    assert status == 2
    assert "the match could not be saved" in told


def test_advice_changes_neither_the_deal_nor_the_bots():
    expected = played(Game("max_hands=1", 4))
    with seated(Game("max_hands=1", 4), coach="expert") as lobby:
        type_in(lobby, *(line for move in your_moves(expected) for line in ("hint", "table", move)))
        assert lobby.session.game.actions == expected.actions


@pytest.mark.parametrize(
    "typed",
    [
        b"\xef\xbb\xbf3\r\n\r\n  ac \r\n",
        "bid 3\n♣A\n".encode(),
        b"3\rAce of Clubs",
        b"\xff\xfe\n3\n" + b"x" * 20_000 + b"\nPlay AC\n",
    ],
    ids=["windows", "symbols", "words", "rubbish"],
)
def test_moves_work_as_people_type_them(typed, spades):
    with seated(Game("classic", 0, hands=deal("AC"), dealer=3)):
        pass
    status, told = spades("play", "--continue", *BOTS, typed=typed)
    assert status == 0
    assert "You bid 3." in told
    assert "You lead AC." in told


def test_a_wrong_move_gets_its_reason_and_another_try():
    lobby = seated(Game("classic", 0, hands=deal("AS 2C"), dealer=3))
    told = type_in(lobby, "14", "2C", "blind nil", "3", "AS", "KS", "4", "hnt", "claim", "2C")
    reasons = (
        "'14' is not a move", "It is time to bid", "nil cannot be blind", "Spades are not broken",
        "You do not hold KS", "The bidding is over", "did you mean hint?", "You lead 2C",
    )  # fmt: skip
    assert re.search(".*".join(map(re.escape, reasons)), told, re.DOTALL)


def test_a_claim_is_offered_with_its_bags_and_scores_the_hand():
    lobby = seated(play(Game("classic", 1, hands=ONE_SUIT_EACH[::-1], dealer=3), "9 1 1 1"))
    told = type_in(lobby, "claim", "score")
    assert "You can claim the last 13 tricks, with 3 more bags." in told
    assert "Hand 1 is over. You set them!" in told
    assert "You and North +103: bid 10, took 13, made +103; 3 bags." in told
    assert "West and East -20: bid 2, took 0, set -20." in told


def test_undo_and_replay_go_back_and_the_bots_answer_as_before():
    expected = played(Game("max_hands=2", 5))
    moves = your_moves(expected)
    with seated(Game("max_hands=2", 5)) as lobby:
        type_in(lobby, moves[0], "undo", *moves[:14], "replay", *moves[:5], "replay", *moves)
        assert lobby.session.game.actions == expected.actions
        assert lobby.profile.careers.read().totals["hands"] == 2


@pytest.mark.parametrize("mode", ["career", "daily"])
def test_every_move_stands_outside_practice(mode, spades):
    _, told = spades("play", *BOTS, "--mode", mode, typed="3\nundo\nreplay\n")
    assert told.count("every move stands") == 2


def test_the_daily_deal_depends_on_the_day_alone(monkeypatch, tmp_path):
    def deals(day, place, **flags):
        monkeypatch.setattr("spades_env.table.match.today", lambda: day)
        monkeypatch.setenv("SPADES_HOME", str(tmp_path / place))
        with open_lobby(**flags) as lobby:
            return [
                sorted(result.plays) for result in played(lobby.start("daily").game).history[:2]
            ]

    here = deals("2030-01-01", "here")
    assert here == deals("2030-01-01", "there", opponents="easy", preset="jokers")
    assert here != deals("2030-01-02", "here")


def test_without_a_seed_the_saved_match_is_offered(spades):
    spades("play", *BOTS, "--seed", 1, typed="4\n")
    _, told = spades("play", *BOTS, typed="hint\ncontinue 9\ncontinue\n")
    assert "Saved match 1: Practice against Standard. Hand 1, at 0 to 0." in told
    assert "No match is open" in told
    assert "You 0 of 4" in told


def test_the_guide_gives_each_lesson_once(spades):
    with open_lobby() as lobby:
        table = lobby.start("guided")
        moves = follow_hints(table)
    _, told = spades("play", *BOTS, "--mode", "guided", typed="\n".join(moves))
    lessons = re.findall("Lesson: .*", told)
    assert len(lessons) == len(set(lessons)) >= 4
    assert "ready for a match" in told


def test_options_are_set_by_word_and_flags_are_not_remembered(spades):
    typed = "set Target=250\nset cards words\nset deck jokrs\nset oponents easy\nnew\n"
    _, told = spades("play", *BOTS, "--partner", "easy", typed=typed)
    for words in ("did you mean 'jokers'", "did you mean 'opponents'", "Classic, to 250"):
        assert words in told
    assert re.search(r"Your cards: (\w+ of \w+s, ){12}", told)
    settings = open_lobby().preferences
    assert (settings.rules.target, settings.partner) == (250, "same")


def test_options_show_a_players_words_and_what_to_type():
    lobby = seated(Game("classic", 1, dealer=3))
    top = LADDER[-1]
    told = type_in(lobby, "options", f"set opponents {top.title}", "set help after my move")
    for words in (
        f"set opponents {top.name}",
        top.style,
        "  Play to: 500. ",
        "jjdd (Joker Joker Deuce Deuce)",
        f"Level: {top.title}, from the next new match.",
        "Help: After my move.\n",
    ):
        assert words in told
    assert lobby.preferences.opponents == top.name


def test_a_typed_word_is_obeyed_at_once_and_says_what_it_dropped():
    game = played(Game("classic", 1), lambda game: game.history)
    told = type_in(seated(game), "replay", "set target 300", "set preset jokers", "3", "daily")
    assert "The hand is dealt again. This goes back into hand 1, and erases its score." in told
    assert "Game: Jokers, from the next new match. This also drops what you have chosen: to" in told
    assert "The match that you have left is saved." in told


@pytest.mark.parametrize(
    ("help", "before", "after", "asked"),
    [
        ("none", "", "", "Hints are off"),
        ("after", "", "was better than nil", "AS must take a trick.*Chance to win"),
        ("request", "", "", "Hint: play .*Plan: .*Chance to win"),
        ("always", "Suggested bid", "Hint: play", "Hint: play .*Plan: .*Chance to win"),
    ],
)
def test_the_coach_speaks_as_the_help_option_says(help, before, after, asked):
    lobby = seated(Game("classic", 1, hands=deal("AS KS QS"), dealer=3), help=help)
    turns = type_in(lobby, "nil", "hint", "figures").split("Choose:")
    spoken = [
        " ".join(re.findall("Suggested bid|was better than nil|Hint: play|%", t)) for t in turns
    ]
    assert spoken[:2] == [before, after]
    assert re.search(asked, turns[2] + turns[3], re.DOTALL)
    assert "Chance to win" not in turns[2]


def test_again_deals_another_match_at_the_end_of_one():
    seated(played(Game("max_hands=1", 1), lambda game: len(game.plays) >= 48)).close()
    last_card = your_moves(played(Game("max_hands=1", 1)))[-1]
    told = type_in(open_lobby(), "continue", last_card, "again")
    assert re.search(r"Type again, .*Practice \(Classic, to 500\)", told, re.DOTALL)


def test_review_prints_every_hand_open_and_compare_replays_one(spades):
    game = played(
        play(Game("classic", 1, hands=deal("AS KS QS"), dealer=3), "nil"), lambda g: g.history
    )
    told = type_in(seated(game), "review", "compare", "review 2", "why north bid", "why AS", "why")
    assert "! You bid nil. Better: a bid of" in told
    assert all(f"  {name}: " in told for name in ("You", "West", "North", "East"))
    assert "Standard comes out" in told
    assert re.search(r"Bidding: North bids .*Trick \d+: You \w+ AS.*why west 5", told, re.DOTALL)
    assert "from 1 to 1, not 2" in told
    assert "Trick 13: " in spades("review", "--coach", "standard")[1]


def test_review_judges_all_the_bots_of_a_record_and_never_runs_or_prints_their_names(
    spades, tmp_path
):
    names = [f"cmd:touch {tmp_path / 'ran'}", "\x1b[2J[red]x", "os:abort", "easy"]
    write_record(tmp_path / "r.jsonl", played(Game("max_hands=1", 1)), names)
    status, told = spades("review", tmp_path / "r.jsonl", "--coach", "standard")
    assert status == 0
    assert "West (\\x1b[2J[red]x)" in told
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["play", "--continue"], "no saved match"),
        (["play", "--continue", "--seed", "1"], "leave them out"),
        (["play", "--mode", "daily", "--seed", "1"], "--seed is for practice"),
        (["play", "--mode", "career", "--opponents", "random"], "a career is played against"),
        (["play", "--opponents", "expret"], "did you mean 'expert'"),
        (["play", "--rules", "target=0"], "target must be"),
        (["play", "--seed", "-1"], "seed must be"),
        (["review"], "no match yet"),
        (["review", "no\x1bwhere.jsonl"], "cannot read no\\x1bwhere.jsonl"),
        (["review", FILES / "record-v1.jsonl", "--hand", "9"], "--hand must be"),
    ],
)
def test_bad_flags_name_the_cause(arguments, cause, spades):
    status, told = spades(*arguments)
    assert status == 2
    assert cause in told
