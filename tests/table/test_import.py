"""The first start imports the files of earlier releases whole, and leaves them untouched."""

import json
import shutil
import subprocess
import sys
from dataclasses import asdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spades_env.record import read_record
from spades_env.table.lobby import Lobby
from spades_env.table.match import COUNTED_MODES, Handover
from spades_env.table.profile import Profile
from tests.compat.test_release_2_table import RELEASE, copy_home
from tests.engine.test_record import spoilt
from tests.table.support import (
    FILES,
    one_hand_match,
    open_lobby,
    play_on,
    stored_career,
    stored_matches,
    type_in,
)

PLACES = {
    "save-v1.jsonl": "saves/old.jsonl",
    "friends-v2.jsonl": "tables/old.jsonl",
    "career-v1.json": "career.json",
    "settings-v1.json": "settings.json",
    "settings-v2.json": "settings.json",
    "logbook-v1.json": "logbook.json",
}
# The process dies without any cleaning up, after some of the matches have been stored.
KILLED_IMPORT = """
import os
from spades_env.table.profile import Profile
from spades_env.table.store.matches import MatchStore

add, added = MatchStore.add_imported, []
def mortal_add(*arguments, **options):
    added.append(add(*arguments, **options))
    if len(added) == 2:
        os._exit(9)
MatchStore.add_imported = mortal_add
Profile()
"""


@pytest.fixture(params=["release-1", "release-2"])
def old_home(request, folder):
    if request.param == "release-2":
        return copy_home(folder)
    return shutil.copytree(RELEASE.with_name("release-1") / "home", folder)


def old_files(folder):
    paths = folder.rglob("*.json*")
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}


def put(folder, name, data=None):
    path = folder / PLACES[name]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes((FILES / name).read_bytes() if data is None else data)
    return path


def assert_imported_whole(folder):
    old = json.loads((folder / "career.json").read_text())
    paths = [path for path in folder.glob("*/*.jsonl") if path.parent.name != "puzzles"]
    with Profile() as profile:
        assert not profile.notices.take()
        career = json.loads(json.dumps(asdict(profile.careers.read())))
        assert career == {key: old[key] for key in career}
        stored = sorted(match.game.actions for match in profile.matches.newest_first())
    assert stored == sorted(read_record(path).game.actions for path in paths)


def test_every_match_and_the_career_are_imported_once_and_no_old_file_changes(old_home):
    before = old_files(old_home)
    for _ in range(2):
        assert_imported_whole(old_home)
    with open_lobby() as lobby:
        lobby.set_option("pace", "slow")
        play_on(lobby.resume(next(lobby.saved_matches())), lambda game: len(game.history) == 3)
    assert before.items() <= old_files(old_home).items()


@pytest.mark.slow
def test_an_import_that_is_killed_half_way_is_made_again(old_home):
    before = old_files(old_home)
    assert subprocess.run([sys.executable, "-c", KILLED_IMPORT]).returncode == 9
    assert_imported_whole(old_home)
    assert old_files(old_home) == before


@pytest.mark.parametrize("left", [b"not a database", b"", None])
def test_a_lost_database_is_named_and_brings_back_no_old_token_or_finished_match(left, folder):
    copy_home(folder)
    old_token = json.loads((folder / "web/host.json").read_text())["token"]
    with open_lobby() as lobby, lobby.profile as profile:
        play_on(lobby.start("career"))
        career, matches = profile.careers.read(), len(stored_matches())
    path = folder / "spades.sqlite3"
    path.unlink() if left is None else path.write_bytes(left)
    with open_lobby() as lobby:
        assert str(path) in lobby.notices.take()[0]
        assert lobby.profile.player.token() != old_token
        assert not lobby.profile.friends_tables.all()
        assert (lobby.profile.careers.read(), len(stored_matches())) == (career, matches)
        assert lobby.start("career").game.actions == []


def test_a_daily_deal_that_was_moved_to_the_records_goes_on_at_its_second_hand(folder, monkeypatch):
    copy_home(folder)
    monkeypatch.setattr("spades_env.table.match.today", lambda: "2026-12-21")
    with open_lobby() as lobby:
        assert lobby.start("daily").game.hand_number == 1
        play_on(lobby.session, lambda game: len(game.history) == 2)
        assert lobby.profile.careers.read().totals["hands"] == 23 + 1


def test_a_finished_match_and_its_unfinished_replay_are_both_kept_and_count_once(folder):
    copy_home(folder)
    with open_lobby() as lobby:
        replay, first = (m for m in stored_matches() if m.info.origin == "1a388a9ffd06")
        assert (replay.game.over, first.game.over) == (False, True)
        before = lobby.profile.careers.read()
        play_on(lobby.resume(replay))
        assert lobby.profile.careers.read() == before
    assert len(list(folder.glob("records/*practice*"))) == 5


def test_two_running_career_matches_are_both_kept_and_must_both_be_played(folder):
    text = put(folder, "save-v1.jsonl").read_text()
    (folder / "saves/twin.jsonl").write_text(text.replace("5f0c2a9e41b7", "0123456789ab"))
    with open_lobby() as lobby:
        for _ in range(2):
            session = lobby.start("career")
            assert session.game.hand_number == 1
            session.profile.matches.save(finished(session.match))
        assert lobby.start("career").game.hand_number == 0


def finished(match):
    while not match.game.over:
        match.game.step(match.game.legal_actions[-1])
    return match


def test_a_hand_that_a_kill_left_uncounted_is_counted(folder):
    put(folder, "save-v1.jsonl")
    career = Profile().careers.read()
    assert (career.totals["hands"], career.points) == (1, 3 * 64)


def test_the_first_release_had_one_person_in_the_south_and_no_tutor(folder):
    put(folder, "save-v1.jsonl"), put(folder, "settings-v1.json")
    assert stored_matches()[0].people == (0,)
    assert (Profile().preferences.tutor, Profile().preferences.opponents) == ("off", "expert")


def test_a_match_with_friends_keeps_who_left_which_seat(folder):
    put(folder, "friends-v2.jsonl")
    (match,) = stored_matches()
    assert (match.info.hidden, match.people) == (True, (0, 2))
    assert match.handovers == [Handover(1, 2, "Bo", True)]


def test_the_logbook_gives_the_page_of_skill(folder):
    put(folder, "logbook-v1.json")
    assert open_lobby().skill_page().blocks[1].rows == [
        ["2030-01-01", "1", "4.00%", "0.50%", "+10.0%"],
        ["2030-01-02", "1", "0.00%", "0.10%", "-4.0%"],
        ["All", "2", "2.00%", "0.30%", "+3.0%"],
    ]


def test_a_logbook_that_outgrew_its_own_size_limit_opens(folder):
    coach = "/модели" * 20
    book = json.loads((FILES / "logbook-v1.json").read_text())
    hand = book["hands"]["0123456789ab-1"] | {"coach": coach}
    book |= {"hands": {f"{n:012x}-1": hand for n in range(3000)}, "puzzles": {}}
    assert put(folder, "logbook-v1.json", json.dumps(book).encode()).stat().st_size > 1 << 20
    assert Profile().logbook.totals_by_day(coach)["2030-01-01"].hands == 3000


@pytest.mark.parametrize("harm", ["damaged", "newer"])
@pytest.mark.parametrize("name", PLACES)
def test_a_bad_file_is_named_and_left_and_stops_no_game(name, harm, folder):
    data = (FILES / name).read_bytes()
    data = data[:70] if harm == "damaged" else data.replace(b'"version": ', b'"version": 9')
    path = put(folder, name, data)
    told = type_in(open_lobby(), "set pace fast")
    assert f"was not imported, and is left as it is: {path}" in told
    assert ("newer" in told.replace(str(path), "")) == (harm == "newer")
    assert "Hand 1." in told
    assert path.read_bytes() == data


def everything_stored(profile):
    matches = {match.info.id: match.game.actions for match in profile.matches.newest_first()}
    tables = {
        token: (seating.guests, matches.get(seating.match))
        for token, seating in profile.friends_tables.all().items()
    }
    logbook = profile.puzzles.waiting(), profile.logbook.totals_by_day("champion")
    return sorted(matches.values()), tables, logbook, profile.careers.read(), profile.preferences


@pytest.mark.parametrize(
    "pattern",
    ["settings*", "career*", "logbook*", "saves/*l", "tables/*l", "puzzles/*l", "web/[0-9a-f]*n"],
)
def test_a_file_that_is_mended_later_gives_what_a_sound_one_would_have(pattern, folder, tmp_path):
    def play_a_little(home):
        with Profile(folder=home) as profile:
            profile.player.set_option("boston", "on")
            profile.matches.save(one_hand_match(won=True))

    play_a_little(sound := copy_home(tmp_path / "sound"))
    originals = {path: path.read_bytes() for path in copy_home(folder).glob(pattern)}
    for path, data in originals.items():
        path.write_bytes(data[:70])
    play_a_little(folder)
    with Profile(folder=sound) as expected, Profile() as profile:
        assert not profile.notices.take()  # a bad file is named only once
        assert everything_stored(profile) != everything_stored(expected)
    for path, data in originals.items():
        path.write_bytes(data)
    with Profile(folder=sound) as expected, Profile() as profile:
        assert not profile.notices.take()
        assert everything_stored(profile) == everything_stored(expected)


def test_old_files_that_are_copied_in_after_the_first_start_are_imported(folder, tmp_path):
    Profile().close()
    shutil.copytree(copy_home(tmp_path / "old"), folder, dirs_exist_ok=True)
    with Profile() as profile, Profile(folder=tmp_path / "old") as expected:
        assert everything_stored(profile) == everything_stored(expected)


def test_a_lost_career_is_rebuilt_from_old_records_alone(folder):
    copy_home(folder)
    Profile().close()
    for path in set(folder.rglob("*.*")) - {*folder.glob("records/*"), *folder.glob(".*")}:
        path.unlink()
    hands = sum(
        len(match.game.history) for match in stored_matches() if match.info.mode in COUNTED_MODES
    )
    assert stored_career().totals["hands"] == hands > 0


def test_old_settings_cannot_name_a_program(folder):
    data = (FILES / "settings-v1.json").read_bytes().replace(b'"expert"', b'"planted:act"')
    put(folder, "settings-v1.json", data)
    profile = Profile()
    assert "names a program" in profile.notices.take()[0]
    assert profile.preferences.opponents == "champion"


def import_and_use(name, folder, data):
    """Whatever the file holds, the database is created, and everything in it can be shown."""
    shutil.rmtree(folder, ignore_errors=True)
    put(folder, name, data)
    with Profile({"coach": "standard"}, folder) as profile, Lobby(profile) as lobby:
        assert not profile.database.in_memory_because
        assert all(str(folder) in notice for notice in profile.notices.take())
        lobby.menu(), lobby.statistics_page(), lobby.skill_page()
        list(profile.matches.newest_first())
        assert not profile.notices.take()


@pytest.mark.slow
@pytest.mark.parametrize("name", PLACES)
def test_no_value_in_any_place_breaks_the_import(name, folder):
    text = (FILES / name).read_text()
    first, *rest = text.splitlines() if "jsonl" in name else [text]
    for changed in spoilt(json.loads(first)):
        import_and_use(name, folder, "\n".join([json.dumps(changed), *rest]).encode())


@pytest.mark.parametrize("name", PLACES)
@settings(max_examples=15)
@given(place=st.integers(0, 2000), cut=st.integers(0, 30), junk=st.binary(max_size=6))
def test_no_splice_of_bytes_breaks_the_import(name, tmp_path_factory, place, cut, junk):
    data, folder = (FILES / name).read_bytes(), tmp_path_factory.mktemp("home")
    place %= len(data)
    import_and_use(name, folder, data[:place] + junk + data[place + cut :])
