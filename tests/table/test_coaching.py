"""The tutor, lessons, reviews, puzzles and the measure of skill, which all read one analysis."""

import json
import shutil
import subprocess
from importlib.resources import files
from typing import get_args

import pytest

from spades_env import Game, SpadesError
from spades_env.cards import NIL, parse_card
from spades_env.record import write_record
from spades_env.table import advice
from spades_env.table.lessons import LESSONS
from spades_env.table.lobby import KEYS_OF_PAGES
from spades_env.table.match import LessonName
from spades_env.table.narration import cards_recap
from spades_env.wording import COMPASS, percent
from tests.support import play
from tests.table.support import (
    PLAYERS,
    follow_hints,
    open_lobby,
    played,
    run_loop,
    seated,
    sit,
    top_spades,
    type_in,
    words_of,
)


def blundered():
    return played(play(top_spades("max_hands=1"), "nil"))


def test_the_tutor_is_off_until_asked_for_and_then_stops_a_costly_move_once():
    table = seated(top_spades()).session
    table.move(0, "nil")
    assert table.game.actions == [NIL]
    told = type_in(lobby := seated(top_spades()), "set tutor on", "nil")
    assert "Think again.\nNil costs" in told
    assert lobby.session.game.actions == []
    assert "You bid nil." in type_in(lobby, "nil")


def test_whoever_follows_every_hint_is_never_stopped_or_marked_and_ties_with_the_coach():
    with seated(Game("max_hands=1", 6), tutor="on") as lobby:
        assert len(follow_hints(lobby.session)) == 14
        review = lobby.session.review(0)
        list(review.judge([0]))
        verdicts = {frame.verdict for frame in review.frames(0) if frame.seat == 0}
        assert verdicts == {"The coach agrees.", "Forced."}
        assert "That is a tie." in words_of(review.comparison(0))
        list(lobby.judge_past_hands())
        assert lobby.skill_page().blocks[1].rows[-1][:4] == ["All", "1", "0.00%", "0.00%"]
        assert not lobby.puzzles_waiting


def test_bid_advice_says_that_a_nil_with_the_top_trump_never_survives():
    hint = seated(top_spades()).session.hint(0)()
    assert hint.line == f"Suggested bid: {hint.action - NIL}."
    assert "Nil never survives. The danger: AS" in words_of(hint.reasons)


SHARES = {0: "0%", 0.004: "<1%", 0.01: "1%", 0.5: "50%", 0.99: "99%", 299 / 300: ">99%", 1: "100%"}


def test_nothing_is_rounded_to_0_or_100_percent():
    assert {share: percent(share) for share in SHARES} == SHARES


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_the_page_writes_a_share_as_the_terminal_does():
    source = files("spades_env.table.web").joinpath("static/js/percent.js").read_text()
    cases = [[share, decimals] for share in (*SHARES, 0.0001, 0.9999) for decimals in (0, 1)]
    script = f"{source} console.log({cases}.map((both) => percent(...both)).join(' '))"
    said = subprocess.check_output(["node", "--input-type=module", "-e", script], text=True)
    assert said.split() == [percent(*both) for both in cases]


def test_a_review_leaves_out_the_hand_in_progress_and_plots_the_rest():
    game = played(Game("classic", 1), lambda game: game.history and game.plays)
    review = seated(game).session.review(0)
    assert review.hands == 1
    with pytest.raises(SpadesError):
        review.frames(1)
    ours, theirs = review.chances(), seated(game, seat=1).session.review(1).chances()
    assert len(ours) == 15
    assert ours[-1].chance + theirs[-1].chance == pytest.approx(1)
    assert (ours[-1].chance > 0.5) == (game.scores[0] > game.scores[1])


def test_a_mistake_comes_back_as_a_puzzle_until_it_is_solved_unaided():
    with seated(blundered()) as lobby:
        with pytest.raises(SpadesError, match="no puzzle"):
            lobby.open("puzzle")
        list(lobby.judge_past_hands())
        assert not list(lobby.judge_past_hands())
        ((cost,),) = lobby.profile.database.execute("SELECT cost FROM puzzles WHERE move = 0")
        (day,) = lobby.profile.logbook.totals_by_day("standard").values()
        assert day.bid_loss == cost
        waiting = lobby.puzzles_waiting
        best = str(lobby.coach.analyse(top_spades("max_hands=1").view()).action - NIL)
    with open_lobby() as lobby:
        told = type_in(lobby, "puzzle", "nil", "undo", best)
    for words in ("the move that you made then", "in a puzzle every", "This one will come back"):
        assert words in told
    assert open_lobby().puzzles_waiting == waiting


def test_a_puzzle_solved_at_once_is_done():
    with seated(blundered()) as lobby:
        list(lobby.find_puzzle())
        waiting = lobby.puzzles_waiting
        table = lobby.open("puzzle")
        table.move(0, lobby.coach.analyse(table.game.view()).action)
        assert "That one is done" in words_of(run_loop(table)[-1].page)
        assert lobby.puzzles_waiting == waiting - 1


def test_a_puzzle_recalls_the_cards_gone_and_who_showed_out():
    game = play(LESSONS["first"].game(), "3 2 1 4 AD 2D 7D 5D 3D 4D TD 2C KD")
    assert cards_recap(game.view(2), COMPASS) == [
        "Gone: 2C, AD TD 7D 5D 4D 3D 2D.",
        "South is out of diamonds.",
    ]


@pytest.mark.slow
def test_the_drawn_table_has_the_puzzles_the_tutor_and_why():
    lobby = seated(blundered())

    async def script(you):
        await you.see("Match over")
        await you.press("v", "w")
        await you.see("Why did you do that?")
        await you.press("escape", "escape", "n")
        await you.see("Retry my mistakes")
        await you.press(*["down"] * 5, "enter")
        await you.see("Find a")
        await you.press("0", "enter")
        await you.see("Not that")
        await you.press("enter")
        await you.settle()
        await you.press("h")
        await you.see("Suggested bid")
        await you.press(*str(you.table.hinted - NIL), "enter")
        await you.see("Solved")
        await you.press("n", "up", "enter")
        await you.see("Cost per bid")

    sit(lobby, script)


@pytest.mark.parametrize("name", LESSONS)
def test_each_lesson_plays_to_its_closing_words(name):
    with open_lobby() as lobby:
        table = lobby.open(f"lesson:{name}")
        assert "{" not in run_loop(table)[-1].scene.lesson
        follow_hints(table)
        (end,) = run_loop(table)
        assert end.page.blocks[1].text == LESSONS[name].closing(
            table.game.history[0], table.names(0)
        )
        table.replay(0)
        assert table.game.actions == LESSONS[name].game().actions
        assert lobby.profile.careers.read().totals == {}
    assert tuple(LESSONS) == get_args(LessonName)


@pytest.mark.parametrize(
    ("lesson", "moves", "card", "tip", "other"),
    [
        ("nil", "nil 3C KC 6C", "QC", advice.NIL_HIGHEST_LOSER, "7C"),
        ("cover", "5 3D 9D 6D", "AD", advice.COVER_OVERTAKE, "5D"),
        ("first", "4 3C AC 7C", "2C", advice.PARTNER_HAS_IT, "KC"),
        ("set", "4 3C 4C JC", "QC", advice.WIN_CHEAPLY, "2C"),
    ],
)
def test_a_tip_goes_only_with_the_card_that_it_describes(lesson, moves, card, tip, other):
    game = LESSONS[lesson].game()
    view = play(game if game.actions else play(game, "3 2 1"), moves).view()
    assert advice.tip(view, parse_card(card)) == tip
    assert advice.tip(view, parse_card(other)) is None


def test_every_entry_of_the_menu_opens_something():
    with seated(blundered()) as lobby:
        list(lobby.find_puzzle())
        lobby.start("practice", 1)
        lobby.start("daily")
        for entry in lobby.menu():
            assert entry.key in KEYS_OF_PAGES or lobby.open(entry.key) is lobby.session


def test_review_gives_json_and_nothing_else(spades, tmp_path):
    write_record(tmp_path / "r.jsonl", blundered(), PLAYERS)
    status, told = spades("review", tmp_path / "r.jsonl", "--coach", "standard", "--json")
    report = json.loads(told)
    assert status == 0
    assert 1 < report["decisions"] <= 14
    assert (report["mistakes"][0]["action"], report["mistakes"][0]["seat"]) == (0, 0)
