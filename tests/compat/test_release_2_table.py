"""A well-used data folder that commit 21a553b wrote, and the table's documented flags and words.

Everything under release-2/home was written by that commit. Never write it again with later code.
"""

import io
import json
import os
import shutil
from pathlib import Path

import pytest

from spades_env.cli import main
from tests.table.web.support import Server

RELEASE = Path(__file__).parent / "release-2"
FACTS = json.loads((RELEASE / "home.json").read_text())


def copy_home(folder):
    """Git keeps no modification times, and they said which match was played last."""
    shutil.copytree(RELEASE / "home", folder)
    for time, name in enumerate(FACTS["oldest_first"], 1_700_000_000):
        os.utime(folder / name, (time, time))
    return folder


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("SPADES_HOME", str(tmp_path / "home"))
    return copy_home(tmp_path / "home")


@pytest.fixture
def play(home, monkeypatch, capsys):
    def run(*lines, flags=()):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(line + "\n" for line in lines)))
        assert main(["play", "--plain", *flags]) == 0
        return " ".join(capsys.readouterr().out.split())

    return run


@pytest.mark.parametrize(
    ("word", "answer"),
    [
        ("help", "A move is a card"),
        ("hint", "Hints are off in a career"),
        ("last", "took it"),
        ("score", "Hand 1. You and North -40"),
        ("rules", "a side reaches 300"),
        ("table", "Your cards: QS JS 6S 3S, AC QC 7C 4C, QD TD"),
        ("claim", "lead"),
        ("undo", "every move stands"),
        ("replay", "every move stands"),
        ("why north bid", "Bidding: North bids"),
        ("new", "Practice (Jokers, to 300, nil worth 50)"),
        ("daily", "Daily deal 20"),
        ("guide", "Guided hand"),
        ("lesson nil", "Lesson: nil"),
        ("continue 1", "You and North 105"),
        ("set target 200", "Play to: 200"),
    ],
)
def test_the_documented_words_are_understood(play, word, answer):
    before = play(flags=["--continue"]).removesuffix("Saved. To go on: spades play --continue")
    assert answer in play(word, flags=["--continue"]).removeprefix(before)


def test_a_hint_in_practice_comes_with_its_reasons(play):
    said = play("continue 2", "hint", "figures")
    assert said.index("Hint: play") < said.index("Plan: ") < said.index("Chance to win")


def test_the_career_and_statistics_are_whole(play):
    said = play("stats")
    for fact in (
        "Career: -80 points, 3 of 3 lives.",
        "just what you bid 9 of 23",
        "Bags a hand 40 in 23",
        "Wins against Easy 1 of 2",
        "Wins against Standard 1 of 2",
        "Daily deal 2026-12-20 527 to 463",
    ):
        assert fact in said


def test_the_options_are_whole(play):
    said = play("options")
    for fact in ("Partner: Standard", "Cards: Four colours", "Pace: Fast", "Deck: Jokers"):
        assert fact in said


def test_the_saved_matches_go_on_and_no_hand_is_counted_again(play):
    said = play("career", "stats")
    assert "Saved match 1: Career against Standard. Hand 2, at -40 to 73." in said
    assert "Saved match 2: Practice against Easy. Hand 3, at 105 to 101." in said
    assert "On the table: North KH, East TH." in said
    assert "Career: -80 points" in said
    assert "40 in 23" in said


def test_the_puzzles_come_back_in_order(play):
    said = play("puzzle", "puzzle")
    assert (
        "Your cards: KS 6S 3S, QH 8H 5H, JC TC 8C 4C 3C, AD 7D Puzzle. On 2026-12-21 you made"
        in said
    )
    assert said.index("On 2026-12-21 you made") < said.index("On 2026-12-20 you made")


@pytest.mark.slow
def test_the_logbook_is_whole(play, monkeypatch):
    # The page first judges newer hands. Ctrl-C at its first word leaves what the logbook held.
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("spades_env.agents.coach.judge.Judge.verdict", interrupted)
    said = play("skill")
    assert "2026-12-20 4 7.84% 0.00% +13.2%" in said
    assert "2026-12-21 3 10.12% 0.17% -16.7%" in said


def test_the_host_and_the_friends_come_back_to_their_match(home):
    server = Server(home)
    try:
        assert server.token == FACTS["host"]
        for friend in FACTS["friends"]:
            scene = server.guest(FACTS["table"], friend["token"]).settle()
            assert [held["card"] for held in scene["hand"]] == friend["hand"]
            assert [side["score"] for side in scene["sides"]] == friend["scores"]
            assert [seat["agent"] for seat in scene["seats"]] == [""] * 4
    finally:
        server.stop()
