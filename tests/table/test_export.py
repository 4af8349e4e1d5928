"""`spades export` writes stored matches as records."""

import pytest

from spades_env import Game
from spades_env.record import read_record
from spades_env.table.match import Occupant
from tests.table.support import (
    new_match,
    open_lobby,
    played,
    seated,
    stored_matches,
)


@pytest.mark.parametrize("flags", [[], ["--no-seeds"]])
def test_export_writes_every_match_as_a_record(flags, spades, tmp_path):
    for until in (lambda game: False, lambda game: game.history and game.plays):
        seated(played(Game("max_hands=2", 5), until)).close()
    assert spades("export", tmp_path / "out", *flags) == (
        0,
        f"Wrote 2 records to {tmp_path}/out.\n",
    )
    for match in stored_matches():
        record = read_record(tmp_path / "out" / match.file_name)
        assert (record.game.actions, record.game.hands) == (match.game.actions, match.game.hands)
        assert (record.game.seed, record.people) == (None if flags else 5, (0,))


@pytest.mark.parametrize("mode", ["friends", "career", "daily"])
def test_an_unfinished_contest_gives_only_its_finished_hands(mode, spades, tmp_path):
    with open_lobby() as lobby:
        for hands in (0, 1):
            game = played(Game("classic", 5), lambda g, n=hands: g.hand_number == n and g.plays)
            match = new_match(game, mode)
            if mode == "friends":
                match.occupants[1] = Occupant("Ann", True)
            lobby.profile.matches.save(match)
    assert "Wrote 1 record " in spades("export", tmp_path / "out")[1]
    path = tmp_path / "out" / match.file_name
    record = read_record(path).game
    assert (record.seed, record.scores, record.plays) == (None, game.scores, [])
    assert len(path.read_text().splitlines()) == 2


def test_export_names_what_stops_it(spades, folder, tmp_path):
    assert "no match to export" in spades("export", tmp_path / "out")[1]
    seated(Game("classic", 1)).close()
    (tmp_path / "file").touch()
    assert "is a file, not a folder" in spades("export", tmp_path / "file")[1]
    assert "the table's own folders" in spades("export", folder / "saves")[1]
