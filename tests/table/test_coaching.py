"""The tutor, lessons, reviews, puzzles and the measure of skill, which all read one analysis."""

import json
import random
import re
import shutil
import subprocess
from importlib.resources import files
from typing import get_args

import pytest

from spades_env import Game, SpadesError
from spades_env.agents import load_agent
from spades_env.cards import NIL
from spades_env.record import write_record
from spades_env.table.lessons import LESSONS
from spades_env.table.lobby import KEYS_OF_PAGES
from spades_env.table.match import LessonName, Match, MatchInfo, occupants_of
from spades_env.table.narration import cards_recap
from spades_env.wording import COMPASS, percent
from tests.support import play
from tests.table.support import (
    PLAYERS,
    blundered,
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


def test_the_tutor_is_off_until_asked_for_and_then_stops_a_costly_move_once():
    table = seated(top_spades()).session
    table.move(0, "nil")
    assert table.game.actions == [NIL]
    told = type_in(lobby := seated(top_spades()), "set tutor on", "nil")
    assert "Think again.\nNil is too risky: AS must take a trick. It costs about" in told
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
        assert lobby.skill_page().blocks[1].rows[-1][:4] == ["All", "1", "-", "-"]  # all helped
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
    ours, theirs = review.chances(), review.chances(1)
    assert len(ours) == 15
    assert ours[-1].chance + theirs[-1].chance == pytest.approx(1)
    assert (ours[-1].chance > 0.5) == (game.scores[0] > game.scores[1])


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
        await you.see("Puzzles")
        await you.press(*["down"] * 6, "enter")
        await you.see("Find a")
        await you.press("0", "enter")
        await you.see("Not that")
        await you.press("h")
        await you.see("Suggested bid")
        await you.press(*str(you.table.hinted - NIL), "enter")
        await you.see("Solved")
        await you.press("n", "up", "up", "enter")
        await you.see("Cost per bid")
        await you.press("enter", "up", "enter")
        await you.see("Practise this: press 1")
        await you.press("1")
        await you.see("Find ")
        assert lobby.session.technique in words_of(lobby.leaks_page()).split("type puzzle ")[1]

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


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_says_only_what_is_so_however_it_is_played(name):
    lesson, bot = LESSONS[name], load_agent("standard")
    for seed in range(60):
        rng, game = random.Random(seed), lesson.game()
        while not game.over:
            view = game.view()
            if view.seat == 0:
                check_lesson_text(lesson.text(view, COMPASS), view)
            is_random = view.seat == 0 or (seed % 2 and game.phase == "playing")
            moves = [NIL, *range(NIL, NIL + 8)] if game.phase == "bidding" else game.legal_actions
            game.step(rng.choice(moves) if is_random else bot.choose(view, game.luck))
        check_closing(name, lesson.closing(game.history[0], COMPASS), game.history[0])


def check_lesson_text(text, view):
    left = len(view.hand)
    ours, theirs = (view.contracts[side] - view.counted_tricks[side] for side in range(2))
    claims = {
        r"Your side needs (\d+)": lambda n: int(n) == ours <= left,
        r"The opponents need (\d+) of the last (\d+)": lambda n, m: (
            int(n) == theirs <= int(m) == left
        ),
        "has made its contract": lambda: ours <= 0 < view.contracts[0],
        "Your side is set": lambda: ours > left,
        "The opponents are set": lambda: theirs > left,
        "Your nil is alive": lambda: view.bids[0] == view.tricks[0] == 0,
        "Your nil has failed": lambda: view.bids[0] == 0 < view.tricks[0],
        "North's nil is alive": lambda: view.bids[2] == view.tricks[2] == 0,
        "you may (?:play any card|lead any suit)": lambda: len(view.legal_actions) == left,
    }
    for claim, holds in claims.items():
        assert not (found := re.search(claim, text)) or holds(*found.groups()), text


def check_closing(name, text, result):
    (ours, theirs), is_nil = result.sides, result.bids[0] == 0
    assert ("was set" in text) == ours.was_set or (name, is_nil) == ("nil", False), text
    assert ("Your nil failed" in text) == (is_nil and result.tricks[0] > 0), text
    assert ("You made your nil" in text) == (is_nil and not result.tricks[0]), text
    assert ("You set them" in text) == (name == "set" and theirs.was_set), text
    is_covered = not result.tricks[2] and ours.tricks >= ours.contract > 0
    assert ("full cover" in text) == (name == "cover" and is_covered), text
    assert ("clear of the penalty" in text) == (name == "bags" and not ours.bag_points), text
    assert name != "first" or "bags cost 100" in text


@pytest.mark.parametrize("name", ["set", "bags"])
def test_after_a_lesson_the_coach_is_compared_on_the_same_bids(name):
    with open_lobby() as lobby:
        table = lobby.open(f"lesson:{name}")
        follow_hints(table)
        assert "That is a tie." in words_of(table.review(0).comparison(0))


def test_the_chance_of_winning_allows_for_the_levels_but_not_in_a_hidden_study():
    def chance(**flags):
        with seated(Game("classic", 4101), **flags) as lobby:
            return int(re.search(r"(\d+)%", lobby.session.chance(0)())[1])

    assert chance(opponents="easy", partner="champion") >= 97
    assert chance(opponents="champion", partner="easy") <= 3
    game = played(Game("classic", 1), lambda game: game.history)
    with open_lobby() as lobby:
        plots = [
            lobby.attach(
                Match(
                    MatchInfo.new("friends", hidden=hidden),
                    game,
                    occupants_of(["Ada", level, "easy", level], [0]),
                )
            )
            .review(0)
            .chances()
            for hidden in (True, False)
            for level in ("easy", "master")
        ]
    assert plots[0] == plots[1]
    assert plots[2][0].chance > plots[0][0].chance > plots[3][0].chance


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
