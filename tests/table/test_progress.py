"""Getting better: puzzles and their schedule, leaks, and the rating."""

import random
import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import replace

import pytest

from spades_env import SpadesError
from spades_env.agents import load_agent
from spades_env.agents.coach.judge import Judge
from spades_env.agents.coach.techniques import TECHNIQUES
from spades_env.cards import NIL, action_name
from spades_env.notation import parse_action
from spades_env.table.leaks import leaks_page
from spades_env.table.match import Assistance
from spades_env.table.profile import DATABASE_NAME, Profile
from spades_env.table.puzzle_set import shipped_puzzles
from spades_env.table.puzzles import practised_techniques
from spades_env.table.rating import RatedMatch, Rating
from spades_env.table.store.logbook import TechniqueUse
from spades_env.table.store.puzzle_book import OwnPuzzle
from tests.table.support import (
    blundered,
    one_hand_match,
    open_lobby,
    play_on,
    run_loop,
    seated,
    type_in,
    words_of,
)


def try_move(table, move):
    table.move(0, move)
    return next(event.page for event in reversed(run_loop(table)) if event.page)


def wrong_move(table):
    answers = set(map(parse_action, table.puzzle.answers))
    return next(action for action in table.game.legal_actions if action not in answers)


def a_year_passes(lobby):
    lobby.profile.database.execute("UPDATE puzzle_cards SET due = date(due, '-1 year')")


def test_the_shipped_puzzles_are_many_varied_and_legal():
    puzzles = shipped_puzzles().values()
    assert len(puzzles) >= 500
    assert min(Counter(puzzle.difficulty for puzzle in puzzles).values()) >= 30
    assert len(practised_techniques()) >= 25
    for puzzle in puzzles:
        game = puzzle.game()
        assert game.turn == 0 and puzzle.technique in TECHNIQUES
        assert set(puzzle.answers) < set(map(action_name, game.legal_actions))


@pytest.mark.slow
def test_the_coach_still_gives_the_shipped_answers():
    coach, same = Judge(load_agent("champion")), 0
    for puzzle in random.Random(0).sample(list(shipped_puzzles().values()), 12):
        hint = coach.hint(puzzle.game().view())
        assert action_name(hint.action) in puzzle.answers
        same += hint.technique == puzzle.technique
    assert same >= 10  # Another processor rounds otherwise, and so may draw other deals.


def test_a_mistake_becomes_a_puzzle_that_comes_back_tomorrow_after_a_second_try():
    with seated(blundered()) as lobby:
        list(lobby.judge_past_hands())
        assert not list(lobby.judge_past_hands())
        ((cost,),) = lobby.profile.database.execute("SELECT cost FROM puzzles WHERE move = 0")
        (day,) = lobby.profile.logbook.totals_by_day("standard").values()
        assert day.bid_loss == cost
        waiting, table = lobby.puzzles_waiting, lobby.open("puzzle:avoid-nil")
        best = str(lobby.coach.analyse(table.game.view()).action - NIL)
    with open_lobby() as lobby:
        told = type_in(lobby, "puzzle avoid nil", "nil", "undo", best)
        for words in ("you made then. Nil is too risky", "in a puzzle every", "back tomorrow"):
            assert words in told
        assert lobby.puzzles_waiting == waiting - 1
        a_year_passes(lobby)
        assert lobby.open("puzzle:avoid-nil").puzzle.id == table.puzzle.id


def test_a_solved_puzzle_comes_back_later_and_a_failed_one_sooner():
    with open_lobby() as lobby:
        first = lobby.open("puzzle:cover-nil")
        assert "It comes back in 8 days." in words_of(try_move(first, first.puzzle.answers[0]))
        second = lobby.open("again")
        assert (first.puzzle.difficulty, second.puzzle.difficulty) == (0, 1)
        assert second.puzzle.technique == "cover-nil"
        refusal = try_move(second, wrong_move(second))
        assert refusal.title == "Not that"
        assert not set(second.puzzle.answers) & set(words_of(refusal).split())
        assert lobby.open("again").puzzle.difficulty == 0
        assert lobby.puzzles_waiting == 0
        a_year_passes(lobby)
        assert lobby.puzzles_waiting == 2
        assert lobby.open("puzzle").puzzle == second.puzzle


def test_a_technique_runs_out_of_puzzles_with_a_message():
    with open_lobby() as lobby:
        for puzzle in shipped_puzzles().values():
            if puzzle.technique == "ruff":
                lobby.profile.puzzles.record(puzzle, is_solved=True)
        with pytest.raises(SpadesError, match='no new puzzle for "Ruff"'):
            lobby.open("puzzle:ruff")
        with pytest.raises(SpadesError, match="did you mean 'ruff'"):
            lobby.open("puzzle:ruf")


def test_a_short_lesson_explains_and_then_sets_a_move():
    with open_lobby() as lobby:
        table = lobby.open("lesson:third-hand-high")
        pages = [words_of(event.page) for event in run_loop(table) if event.kind == "lesson"]
        assert pages == [f"{TECHNIQUES['third-hand-high'].lesson} Now try it."]
        assert try_move(table, table.puzzle.answers[0]).title == "Solved"
        assert lobby.open("again").puzzle != table.puzzle
        assert lobby.open("puzzle:cover-a-nil").puzzle.technique == "cover-nil"


@pytest.mark.parametrize("had_help", [False, True])
def test_a_leak_names_the_technique_unless_the_move_had_help(had_help):
    with seated(blundered()) as lobby:
        if had_help:
            lobby.profile.matches.add_assistance(lobby.session.match, Assistance("advice", 0))
        list(lobby.judge_past_hands())
        page = words_of(lobby.leaks_page())
        (day,) = lobby.profile.logbook.totals_by_day("standard").values()
    assert page.startswith("Avoid a bad nil Missed 1 of 1 chance") != had_help
    assert ("type puzzle avoid-nil" in page) != had_help
    assert day.bids == (not had_help)


def test_a_leak_has_a_trend():
    with Profile() as profile:
        for move, is_missed in enumerate([True, True, False, True, False, False, True, False]):
            use = TechniqueUse("2030-01-01", "ruff", is_missed, 0.02 * is_missed)
            profile.logbook.add_technique_use("champion", "0" * 12, move, use)
        assert words_of(leaks_page(profile.logbook, "champion", [])).startswith(
            "Ruff Missed 4 of 8 chances, which cost 8% of a match in all. "
            "Getting better: 1 of the last 4, after 3 of the 4 before."
        )


def test_only_a_match_without_help_against_a_level_is_rated():
    with Profile() as profile:
        helped = one_hand_match(True, mode="practice")
        profile.matches.add_assistance(helped, Assistance("advice", 0))
        for match in (helped, one_hand_match(True, "random", "practice")):
            profile.matches.save(match)
        assert profile.careers.rating() == Rating()
        profile.matches.save(one_hand_match(True, "expert"))
        won = profile.careers.rating()
        profile.matches.save(one_hand_match(False, "easy"))
        assert won.value > Rating.value > profile.careers.rating().value
    with open_lobby() as lobby:
        assert "after 2 matches, still provisional. For an even" in words_of(
            lobby.statistics_page()
        )


def test_a_match_on_a_seed_played_before_or_with_new_opponents_is_not_rated():
    with open_lobby(preset="target=100") as lobby:
        for _ in range(2):
            play_on(lobby.start("practice", 7))
        assert len(lobby.profile.careers.rated_matches()) == 1
        play_on(lobby.start("practice", 8), lambda game: game.plays)
    with open_lobby(opponents="easy") as lobby:
        play_on(lobby.resume_newest())
        assert len(lobby.profile.careers.rated_matches()) == 1


@pytest.mark.parametrize(("true", "level"), [(800, "beginner"), (1740, "expert")])
def test_a_rating_finds_a_players_level(true, level):
    rng, matches = random.Random(0), []
    for _ in range(400):
        table = Rating.after(matches[-150:]).next_level.rating
        chance = 1 / (1 + 10 ** ((table - true) / 2 / 400))
        matches.append(RatedMatch("", table, table, 500, rng.random() < chance))
    ratings = [Rating.after(matches[:count]).value for count in range(100, 400, 10)]
    assert replace(Rating(), value=sum(ratings) / len(ratings)).next_level.name == level


def test_a_database_of_version_2_keeps_its_puzzles(folder):
    with seated(blundered()) as lobby:
        list(lobby.judge_past_hands())
        lobby.profile.puzzles.add(OwnPuzzle(lobby.session.match.cut_off(40)), 0.1)
        lobby.profile.database.execute("UPDATE puzzles SET is_solved = 1 WHERE move = 39")
        waiting = lobby.puzzles_waiting - 1
        lobby.profile.close()
    with closing(sqlite3.connect(folder / DATABASE_NAME)) as file:
        file.executescript(
            "DROP TABLE puzzle_cards; DROP TABLE technique_uses; DROP TABLE rated_matches;"
            "PRAGMA user_version = 2"
        )
    with open_lobby() as lobby:
        assert lobby.puzzles_waiting == waiting > 0
        table = lobby.open("puzzle")
        assert try_move(table, lobby.coach.analyse(table.game.view()).action).title == "Solved"
        assert lobby.puzzles_waiting == waiting - 1
