"""The career, the statistics, and the matches that wait to be continued."""

from dataclasses import replace

import pytest

from spades_env import Game
from spades_env.record import read_record
from spades_env.table.match import LEVELS, MatchInfo
from spades_env.table.profile import Profile
from tests.table.support import (
    career_after,
    new_match,
    one_hand_match,
    open_lobby,
    play_on,
    played,
    stored_career,
    stored_matches,
    type_in,
    words_of,
    your_turn,
)


@pytest.mark.parametrize(
    ("level", "factor"), [("easy", 1), ("Medium", 2), ("expert", 3), ("champion", 4)]
)
def test_a_career_multiplies_hands_and_wins_by_the_level(level, factor):
    career = career_after(one_hand_match(True, level))
    assert (career.points, career.lives) == (factor * (103 + 200), 3)


def test_a_new_level_scores_as_the_nearest_old_one_below_it():
    old, factor = {"easy": 1, "standard": 2, "expert": 3, "champion": 4}, None
    for level, multiplier in LEVELS.items():
        factor = old.pop(level, factor)
        assert multiplier == factor
    assert not old


def test_a_career_match_of_one_hand_costs_a_life_if_it_ends_behind():
    game = played(Game("max_hands=1", 1))
    assert game.winner is None
    ahead = int(game.scores[1] > game.scores[0])
    assert career_after(new_match(game, "career", seat=ahead)).lives == 3
    assert career_after(new_match(game, "practice", seat=1 - ahead)).lives == 3
    assert career_after(new_match(game, "career", seat=1 - ahead)).lives == 2


def test_lives_come_and_go_and_the_best_run_is_kept():
    results = (False, False, True, False, False, False, False, False)
    careers = [career_after(one_hand_match(won)) for won in results]
    assert [career.lives for career in careers] == [2, 1, 2, 1, 3, 2, 1, 3]
    last = careers[-1]
    assert (last.best_run, last.last_run, last.points) == (2 * (303 - 80), -120, 0)


def test_practice_feeds_the_statistics_but_not_the_career():
    for won in (True, False, False):
        career = career_after(one_hand_match(won, mode="practice"))
    assert (career.points, career.lives) == (0, 3)
    page = words_of(open_lobby().statistics_page())
    for row in ("You took more 1 of 3", "was set 2 of 3", "Bags a hand 3 in 3", "Standard 1 of 3"):
        assert row in page


def test_the_first_try_at_a_daily_deal_stands():
    for won in (False, True):
        career_after(match := one_hand_match(won, mode="daily"))
    assert Profile().careers.daily_result(match.info.day)[0] == -20


@pytest.mark.parametrize("mode", ["career", "daily"])
def test_an_unfinished_match_that_counts_comes_back_after_any_number_of_others(mode):
    with open_lobby() as lobby:
        first = lobby.start(mode)
        play_on(first, lambda game: game.history)
        for _ in range(12):
            play_on(lobby.start("practice"), lambda game: game.plays)
        again = lobby.start(mode)
    assert (again.match.info, again.game.hand_number) == (first.match.info, 1)
    assert stored_career().totals["hands"] == 1


@pytest.mark.slow
def test_a_career_match_left_open_across_thousands_of_others_counts_once():
    with open_lobby() as lobby:
        play_on(session := lobby.start("career"), lambda game: game.history)
        other = one_hand_match(True, mode="practice")
        with lobby.profile.database.transaction():
            for _ in range(3001):
                match = replace(other, info=MatchInfo.new("practice"))
                lobby.profile.matches.add_imported(match, has_record=True)
        play_on(session := lobby.start("career"), lambda game: len(game.history) == 2)
    career = stored_career()
    assert (career.totals["hands"], career.points) == (3003, 2 * session.game.scores[0])


@pytest.mark.slow
def test_replaying_a_finished_match_keeps_it_and_its_record_and_counts_nothing_again():
    with open_lobby(preset="max_hands=1") as lobby:
        play_on(session := lobby.start("practice", 1))
        finished, path, before = session.match, session.record_path, stored_career()
        list(lobby.judge_past_hands())
        session.replay(0)
        play_on(session, your_turn)
        session.move(0, "13")
        play_on(session)
        assert not list(lobby.judge_past_hands())
    replayed, first = stored_matches()
    assert first.game.actions == read_record(path).game.actions == finished.game.actions
    assert replayed.game.history[0].bids[0] == 13
    assert stored_career() == before


def test_no_match_is_dropped_and_the_menu_leaves_out_deals_that_were_never_played():
    with open_lobby() as lobby:
        for number in range(24):
            session = lobby.start("practice")
            if number % 2 == 0:
                play_on(session, lambda game: game.plays)
    assert len(stored_matches()) == 24
    assert len(list(open_lobby().saved_matches())) == 13  # the newest deal is offered all the same
    assert "Practice (Classic, to 500)" in type_in(open_lobby(), "continue 13")
