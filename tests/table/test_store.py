"""Nothing is lost or counted twice: several tables at once, kills, bad disks and bad files."""

import random
import resource
import shutil
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from threading import Barrier

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spades_env import Game
from spades_env.record import read_record, rewound
from spades_env.table.lessons import LESSONS
from spades_env.table.match import Handover, Match, MatchInfo, occupants_of
from spades_env.table.profile import DATABASE_NAME, Profile
from spades_env.table.store.career import CareerStore
from spades_env.table.store.database import Database, StorageError
from spades_env.table.store.matches import StaleMatchError, decode_match, encode_match
from tests.support import random_move, random_options, rules_strategy, seeds
from tests.table.support import (
    BOTS,
    SPADES,
    career_after,
    full_disk,
    new_match,
    one_hand_match,
    open_lobby,
    play_on,
    played,
    run_loop,
    seated,
    sound_move,
    stored_career,
    stored_matches,
    type_in,
    your_moves,
    your_turn,
)

# Several tables at once


@pytest.mark.parametrize("mode", ["career", "daily"])
def test_tables_that_start_together_in_a_new_folder_get_the_same_match(mode):
    ready = Barrier(4)

    def start(_):
        ready.wait()
        lobby = open_lobby()
        ready.wait()
        session = lobby.start(mode)
        assert session.is_saved
        return session.match.info.id

    with ThreadPoolExecutor(4) as tables:
        assert len(set(tables.map(start, range(4)))) == len(stored_matches()) == 1


def test_tables_that_finish_together_all_count():
    with ThreadPoolExecutor(6) as tables:
        list(tables.map(career_after, [one_hand_match(True) for _ in range(24)]))
    assert stored_career().points == 24 * 2 * 303


def test_a_move_from_a_window_that_is_behind_is_refused_and_the_window_catches_up():
    first, second = seated(Game("classic", 1, dealer=3)).session, open_lobby().resume_newest()
    run_loop(second)
    first.move(0, "3")
    run_loop(first)
    with pytest.raises(StaleMatchError):
        second.move(0, "5")
    assert [event.move for event in run_loop(second)][:1] == ["3"]
    assert second.game.actions == first.game.actions == stored_matches()[0].game.actions


def test_the_plain_table_says_so_and_shows_the_new_position():
    behind = seated(Game("classic", 1, dealer=3))
    open_lobby().resume_newest().move(0, "3")
    told = type_in(behind, "5")
    assert "This match has moved on in another window.\nYou bid 3." in told
    assert "You 0 of 3" in told


@pytest.mark.parametrize("seed", range(3))
def test_two_windows_that_take_random_turns_play_one_match_and_count_it_once(seed):
    rng, expected = random.Random(seed), played(Game("max_hands=2", seed))
    windows = [seated(Game("max_hands=2", seed), "career").session, open_lobby().start("career")]
    while not all(window.is_over for window in windows):
        window = rng.choice(windows)
        if rng.random() < 0.2:
            window.sync()
        if run_loop(window)[-1].kind == "turn" and rng.random() < 0.7:
            with suppress(StaleMatchError):
                window.move(0, sound_move(window.game))
    assert all(window.game.actions == expected.actions for window in windows)
    assert stored_career().totals["hands"] == len(expected.history)


# Kills


class Killed(BaseException):
    pass


def test_a_kill_between_storing_a_move_and_counting_it_stores_neither(monkeypatch):
    def killed(*_, **__):
        raise Killed

    expected = played(Game("target=50", 2))
    lobby = seated(rewound(expected, len(expected.actions) - 1), "career")
    before = stored_career()
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(CareerStore, "mark_counted", killed)
        play_on(lobby.session)
    assert (stored_career(), stored_matches()[0].game.over) == (before, False)
    play_on(open_lobby().resume_newest())
    assert stored_career().totals["hands"] == len(expected.history)


def test_a_record_that_a_kill_prevented_is_written_with_the_next_move(folder, monkeypatch):
    def killed(*_, **__):
        raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Match, "write_record", killed)
        career_after(one_hand_match(True))
    play_on(open_lobby().start("practice"), lambda game: game.actions)
    assert [read_record(path).game.over for path in folder.glob("records/*")] == [True]


@pytest.mark.slow
def test_a_killed_process_has_lost_no_move_that_it_told():
    expected = played(Game("target=200", 9))
    moves = your_moves(expected)
    start = [*SPADES, "play", *BOTS, "--seed", "9", "--rules", "target=200"]
    with subprocess.Popen(start, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as table:
        print("\n".join(moves[:-1]), file=table.stdin, flush=True)
        next(line for line in table.stdout if "Hand 1 is over" in line)
        table.kill()
    with open_lobby() as lobby:
        session = lobby.resume_newest()
        assert session.game.history
        type_in(lobby, *moves[len(your_moves(session.game)) :])
    assert session.game.actions == expected.actions
    assert stored_career().totals["hands"] == len(expected.history)


# Bad disks


def test_a_full_disk_is_told_once_and_made_good_when_there_is_room():
    with open_lobby() as lobby:
        session = lobby.start("career")
        with full_disk(lobby.profile):
            play_on(session, lambda game: game.history)
            told = type_in(lobby)
            lobby.start("practice")
            assert lobby.start("career").game.actions == session.game.actions
        assert told.count("The match is not being saved") == 1
        assert "disk is full" in told
        assert "Saved." not in told
        assert stored_matches()[0].game.actions == []
        assert "being saved again" in type_in(lobby)
    assert len(stored_matches()) == 2
    assert stored_career().totals["hands"] == 1


def test_unsaved_moves_that_another_window_has_overtaken_are_not_dropped_in_silence():
    lobby = seated(Game("classic", 1, dealer=3))
    with full_disk(lobby.profile):
        lobby.session.move(0, "3")
        lobby.start("practice")
    open_lobby().resume_newest().move(0, "5")
    play_on(lobby.session, lambda game: game.actions)
    assert any("are dropped" in notice for notice in lobby.notices.take())


def test_a_finished_match_that_is_unsaved_is_an_error_on_exit():
    lobby = seated(Game("max_hands=1", 1))
    with full_disk(lobby.profile), pytest.raises(StorageError, match="could not be saved"):
        play_on(lobby.session)
        lobby.profile.matches.require_saved()


def test_writes_that_the_system_refuses_are_made_good_too():
    """The size limit makes the real writes fail, wherever in a transaction they come."""
    session, limits = open_lobby().start("career"), resource.getrlimit(resource.RLIMIT_FSIZE)
    play_on(session, your_turn)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1, limits[1]))
    try:
        play_on(session, lambda game: game.history)
        with pytest.raises(StorageError, match="could not be saved"):
            session.profile.matches.require_saved()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    session.sync()
    assert stored_matches()[0].game.actions == session.game.actions
    assert stored_career().totals["hands"] == 1


def test_a_folder_that_cannot_be_written_still_gives_a_game(folder):
    folder.write_text("a file, where the folder should be")
    with open_lobby(preset="max_hands=1") as lobby:
        told = type_in(lobby, "stats", "set pace fast")
        play_on(lobby.session)
    assert "The match is not being saved: cannot write" in told
    assert "The new pace holds only until you quit" in told
    assert lobby.session.is_over


def test_a_database_that_cannot_be_written_can_still_be_read_and_exported(
    spades, tmp_path, monkeypatch
):
    def refuse(self):
        raise sqlite3.OperationalError("attempt to write a readonly database")

    career_after(one_hand_match(True))
    monkeypatch.setattr(Database, "_prepare", refuse)
    assert stored_career().points == 2 * 303
    assert "Wrote 1 record to" in spades("export", tmp_path / "out")[1]


# Bad files


@pytest.mark.parametrize("start", [0, 4096], ids=["header", "tables"])
def test_a_damaged_database_is_named_and_kept_and_stops_no_game(start, folder):
    career_after(one_hand_match(True))
    path = folder / DATABASE_NAME
    damaged = path.read_bytes()[:start].ljust(path.stat().st_size, b"\xff")
    path.write_bytes(damaged)
    with open_lobby() as lobby:
        told = type_in(lobby, "set pace fast")
    (kept,) = folder.glob("*.damaged-??????")
    assert f"{path} is damaged" in told
    assert kept.name in told
    assert kept.read_bytes() == damaged
    assert Profile().preferences.pace == "fast"
    assert stored_matches()[-1].game.over  # from its record, as is the career
    assert stored_career().points == 2 * 303


def damage_table(folder, name):
    path = folder / DATABASE_NAME
    with closing(sqlite3.connect(path)) as database:
        ((page,),) = database.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [name])
    with path.open("r+b") as file:
        file.seek(4096 * (page - 1))
        file.write(b"\xff" * 4096)


@pytest.mark.parametrize("table", ["judged_hands", "careers", "counted", "players"])
def test_damage_to_one_table_loses_nothing_else_and_counts_nothing_twice(table, folder):
    career_after(one_hand_match(True))
    with open_lobby(preset="max_hands=1") as lobby, lobby.profile:
        lobby.set_option("pace", "slow")
        play_on(lobby.start("practice", 1))
        lobby.session.replay(0)
        play_on(lobby.session)
        play_on(lobby.start("daily"), lambda game: game.plays)
    career, matches = stored_career(), [match.game.actions for match in stored_matches()]
    damage_table(folder, table)
    with Profile() as profile:
        profile.database.execute(f"SELECT * FROM {table}")
        assert "is damaged" in profile.notices.take()[0]
        assert (profile.careers.read(), profile.preferences.pace) == (career, "slow")
    assert [match.game.actions for match in stored_matches()] == matches


def test_a_bad_page_costs_only_the_matches_that_were_on_it(folder):
    with Profile() as profile, profile.database.transaction():
        ids = [profile.matches.add(new_match(Game(seed=seed))).info.id for seed in range(200)]
    profile.close()
    data = bytearray((folder / DATABASE_NAME).read_bytes())
    start = data.index(f'"origin": "{ids[50]}"'.encode()) // 4096 * 4096
    page, data[start : start + 4096] = bytes(data[start : start + 4096]), bytes(4096)
    (folder / DATABASE_NAME).write_bytes(data)
    stored_matches()
    kept = {match.info.id for match in stored_matches()}
    assert kept >= {match_id for match_id in ids if match_id.encode() not in page}
    assert 180 < len(kept) < 200


@pytest.mark.parametrize("byte", [b"\xff", b"X"])
@pytest.mark.parametrize("text", [b'"lives"', b', "lives"', b'"slow"', b'"occupants"'])
def test_one_bad_byte_in_a_row_is_named_and_stops_no_game(text, byte, folder):
    with open_lobby() as lobby, lobby.profile as profile:
        profile.matches.save(one_hand_match(True))
        lobby.set_option("pace", "slow")
    path = folder / DATABASE_NAME
    path.write_bytes(path.read_bytes().replace(text, text[:2] + byte + text[3:]))
    with open_lobby() as lobby, lobby.profile:
        list(lobby.profile.matches.newest_first())
        assert "is damaged" in type_in(lobby, "set cards words", "stats")
    assert (stored_career().points, Profile().preferences.cards) == (2 * 303, "words")


def test_a_table_whose_database_has_been_replaced_or_deleted_saves_to_the_new_one(folder):
    session = seated(Game("classic", 1, dealer=3)).session
    shutil.rmtree(folder)
    session.move(0, "3")
    assert stored_matches()[0].game.actions == session.game.actions


def test_a_database_from_a_newer_release_is_left_alone(folder, spades):
    career_after(one_hand_match(True))
    path = folder / DATABASE_NAME
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 9")
    before = path.read_bytes()
    _, told = spades("play", *BOTS, "--seed", 1, typed="3\nset pace fast\n")
    assert f"{path} was written in format 9 by a newer spades-env" in told
    assert "You bid 3." in told
    assert spades("export", folder / "out")[0] == 2
    assert path.read_bytes() == before


def test_a_damaged_row_is_named_and_hides_no_other_match():
    good, bad = (seated(Game("classic", seed)).session for seed in (1, 2))
    play_on(good, lambda game: game.plays)
    bad.profile.database.execute(
        "UPDATE matches SET actions = x'0000', is_begun = 1 WHERE id = ?", [bad.match.info.id]
    )
    told = type_in(open_lobby())
    assert f"Match {bad.match.info.id} in " in told
    assert told.count("Saved match") == 1


def test_only_its_owner_can_read_the_database(folder):
    with Profile():
        assert {path.stat().st_mode & 0o777 for path in folder.glob("spades.*")} == {0o600}


@given(rules_strategy, seeds, st.integers(0, 150))
def test_any_state_that_play_reaches_survives_being_stored(rules, seed, moves):
    rng = random.Random(seed)
    game = Game(rules, seed, **random_options(rules, rng))
    while len(game.actions) < moves and not game.over:
        game.step(random_move(game, rng))
    info = MatchInfo.new("friends", rng.choice(list(LESSONS)), hidden=rng.random() < 0.5)
    occupants = occupants_of(["a", "you", "\udcff", "é"], rng.sample(range(4), rng.randint(0, 4)))
    match = Match(info, game, occupants, [Handover(rng.randrange(4), moves // 2, "Zoë", True)])
    again = decode_match(*encode_match(match))
    assert vars(again) | {"game": game} == vars(match)
    assert (again.game.hands, again.game.actions) == (game.hands, game.actions)
    assert all(again.game.view(seat) == game.view(seat) for seat in range(4))


def test_a_database_of_version_1_gains_the_tables_of_version_2(folder):
    career = career_after(one_hand_match(won=True))
    with closing(sqlite3.connect(folder / DATABASE_NAME)) as old:
        for table in ("accounts", "site_secret", "participants", "assistance", "daily_board"):
            old.execute(f"DROP TABLE {table}")
        old.execute("PRAGMA user_version = 1")
    with Profile() as profile:
        profile.player.set_consent(True)
        assert profile.player.account().consents
        assert (profile.careers.read(), profile.notices.take()) == (career, [])
