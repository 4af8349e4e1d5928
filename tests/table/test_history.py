"""Past matches: listing, downloading and deleting them."""

import json

import pytest

from spades_env import Game, SpadesError
from spades_env.record import read_record
from spades_env.table import history
from spades_env.table.profile import Profile
from spades_env.table.store.puzzle_book import OwnPuzzle
from tests.table.support import (
    new_match,
    one_hand_match,
    open_lobby,
    played,
    run_loop,
    seated,
    stored_career,
    stored_matches,
)

SEED = 987654321


def into_hand_two():
    return played(Game("jokers", SEED), lambda game: game.history and game.plays and game.turn == 0)


def test_past_matches_come_a_page_at_a_time_with_dates_and_results(monkeypatch):
    monkeypatch.setattr(history, "MATCHES_A_PAGE", 2)
    game = into_hand_two()
    shown = [one_hand_match(True), one_hand_match(False, "easy"), new_match(game)]
    with Profile() as profile:
        for match in (*shown, new_match(Game()), new_match(game, "friends")):
            profile.matches.save(match)
        first = history.past_matches(profile)
        profile.matches.delete(shown[1])  # the one that ends a page still marks the place
        (last,) = history.past_matches(profile, first[-1].id)
        assert history.past_matches(profile, last.id) == []
    assert [(each.result, each.details, each.hands) for each in (*first, last)] == [
        ("Hand 2, at {} to {}".format(*game.scores), "Against Standard. Jokers, to 500.", 1),
        ("Lost -20 to 103", "Against Easy. Classic, to 100.", 1),
        ("Won 103 to -20", "Against Standard. Classic, to 100.", 1),
    ]
    assert (last.id, last.day) == (shown[0].info.id, shown[0].info.day)


@pytest.mark.parametrize(
    ("mode", "is_over"), [("practice", False), ("career", False), ("daily", False), ("daily", True)]
)
def test_a_download_gives_away_no_card_that_is_still_to_be_played(mode, is_over, tmp_path):
    game = played(Game("max_hands=2", SEED)) if is_over else into_hand_two()
    download = history.download(Profile(), new_match(game, mode))
    assert str(SEED) not in download.text
    _, *hands = map(json.loads, download.text.splitlines())
    assert [hand["scores"] for hand in hands] == [list(result.scores) for result in game.history]
    (tmp_path / download.name).write_text(download.text)
    opened = read_record(tmp_path / download.name).game
    assert (opened.seed, opened.scores, opened.over) == (None, game.scores, is_over)
    assert [hand.plays for hand in opened.history] == [hand.plays for hand in game.history]
    assert is_over or opened.hands != game.hands


def test_a_finished_match_and_an_earlier_daily_deal_are_downloaded_whole(monkeypatch):
    game = played(Game("max_hands=1", SEED))
    matches = [new_match(game, mode) for mode in ("practice", "daily")]
    monkeypatch.setattr("spades_env.table.match.today", lambda: "2999-01-01")
    assert all(str(SEED) in history.download(Profile(), match).text for match in matches)
    with pytest.raises(SpadesError, match="no finished hand"):
        history.download(Profile(), new_match(Game()))


@pytest.mark.parametrize("won", [True, False])
def test_deleting_a_match_leaves_its_result(won):
    with Profile() as profile:
        profile.matches.save(match := one_hand_match(won))
        before = profile.careers.read()
        assert profile.matches.record_path(match).exists()
        profile.puzzles.add(OwnPuzzle(match.cut_off(1)), 0.1)
        profile.matches.delete(match)
        assert profile.puzzles.waiting() == 0
        assert not profile.matches.record_path(match).exists()
    assert (stored_matches(), stored_career()) == ([], before)


def test_deleting_an_unfinished_career_match_costs_one_life():
    with seated(into_hand_two(), "career") as lobby:
        match, profile = lobby.session.match, lobby.profile
        assert "costs a life" in history.past_matches(profile)[0].warning
        profile.matches.delete(match)
        with pytest.raises(SpadesError):
            profile.matches.delete(match)
        assert profile.careers.read().lives == 2
        assert lobby.start("career").match.info.id != match.info.id


def test_the_first_try_at_a_daily_deal_stands_when_it_is_deleted():
    with seated(into_hand_two(), "daily") as lobby:
        first, profile = lobby.session.match, lobby.profile
        assert "will stand as your first try" in history.past_matches(profile)[0].warning
        profile.matches.delete(first)
        profile.matches.save(one_hand_match(True, mode="daily"))
        assert profile.careers.daily_result(first.info.day) == first.scores


def test_another_window_cannot_bring_a_deleted_match_back():
    with seated(into_hand_two()) as lobby, open_lobby() as other:
        table = lobby.session
        other.profile.matches.delete(other.stored_match(table.match.info.id))
        table.sync()
        with pytest.raises(SpadesError, match="has been deleted"):
            table.move(0, run_loop(table)[-1].scene.choices[0].action)
        with pytest.raises(SpadesError, match="no such saved match"):
            lobby.open(f"continue:{table.match.info.id}")
    assert stored_matches() == []


@pytest.mark.parametrize("was_damaged", [False, True])
def test_a_later_import_neither_brings_a_deleted_match_back_nor_counts_it(was_damaged, folder):
    match = new_match(into_hand_two(), "career")
    path = folder / "saves" / match.file_name
    if was_damaged:
        path.parent.mkdir(parents=True)
        path.write_text("damaged")
    with Profile() as profile:
        profile.matches.save(match)
        profile.matches.delete(match)
        before = profile.careers.read()
    played(match.game)
    match.write_record(path)
    assert (stored_matches(), stored_career()) == ([], before)
