"""Nothing is lost: kills, two tables, bad files and bad disks. And the career adds up."""

import errno
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pexpect
import pytest

from spades_env import Game, SpadesError
from spades_env.record import read_record, rewound
from spades_env.table.storage.career import Career, update_career
from spades_env.table.storage.home import Home
from spades_env.table.storage.saves import Save, Ticket
from spades_env.table.wording.career import statistics
from tests.support import ONE_SUIT_EACH, play
from tests.table.support import (
    BOTS,
    FILES,
    SPADES,
    open_lobby,
    play_on,
    played,
    seated,
    type_in,
    words_of,
    your_moves,
)


def one_hand_match(won: bool, level="standard", mode="career") -> Save:
    """Worth 103 points to you if won, and -20 if lost."""
    hands = ONE_SUIT_EACH[::-1] if won else [ONE_SUIT_EACH[suit] for suit in (0, 3, 1, 2)]
    game = play(Game("target=100", 0, hands=hands, dealer=3), "9 1 1 1" if won else "1 9 1 1")
    return Save(Path(), Ticket.issue(mode), played(game), ("you", level, "easy", level))


@pytest.mark.parametrize(
    ("level", "factor"), [("easy", 1), ("Medium", 2), ("expert", 3), ("champion", 4)]
)
def test_a_career_multiplies_hands_and_wins_by_the_level(level, factor):
    career = Career()
    career.count(one_hand_match(True, level))
    assert (career.points, career.lives) == (factor * (103 + 200), 3)


def test_lives_come_and_go_and_the_best_run_is_kept():
    career, lives = Career(), []
    for won in (False, False, True, False, False, False, False, False):
        career.count(one_hand_match(won))
        lives.append(career.lives)
    assert lives == [2, 1, 2, 1, 3, 2, 1, 3]
    assert (career.best_run, career.last_run, career.points) == (2 * (303 - 80), -120, 0)


def test_practice_feeds_the_statistics_but_not_the_career():
    career = Career()
    for won in (True, False, False):
        career.count(one_hand_match(won, mode="practice"))
    assert (career.points, career.lives) == (0, 3)
    page = words_of(statistics(career))
    for row in ("You took more 1 of 3", "was set 2 of 3", "Bags a hand 3 in 3", "standard 1 of 3"):
        assert row in page


def test_an_unfinished_career_match_cannot_be_walked_away_from():
    with open_lobby() as lobby:
        first = lobby.start("career").ticket
        for _ in range(8):
            play_on(lobby.start("practice"), lambda game: game.plays)
        assert lobby.start("career").ticket == first


@pytest.mark.parametrize(("bid_on", "still_open", "archived"), [(8, 5, 3), (1, 2, 0)])
def test_old_matches_move_to_the_records_and_unplayed_deals_are_dropped(
    folder, bid_on, still_open, archived
):
    with open_lobby() as lobby:
        for number in range(8):
            match = lobby.start("practice")
            if number < bid_on:
                play_on(match, lambda game: game.plays)
            os.utime(match.record_path, (number, number))
    assert len(open_lobby().store.unfinished()) == still_open
    assert len(list(folder.glob("records/*.jsonl"))) == archived


class Killed(BaseException):
    pass


def test_a_kill_before_any_write_loses_no_move_and_counts_no_hand_twice(monkeypatch, tmp_path):
    expected, rename = played(Game("target=50", 2)), Path.replace
    nearly_over = len(expected.actions) - 2

    def career_after_kill(renames_allowed):
        monkeypatch.setenv("SPADES_HOME", str(tmp_path / str(renames_allowed)))
        left = [None] * renames_allowed

        def mortal_rename(source, target):
            if not left:
                raise Killed
            left.pop()
            return rename(source, target)

        with (
            suppress(Killed),
            seated(rewound(expected, nearly_over), "career") as lobby,
            monkeypatch.context() as patch,
        ):
            patch.setattr(Path, "replace", mortal_rename)
            play_on(lobby.table)
        with open_lobby() as lobby:
            if lobby.store.unfinished():
                assert len(lobby.resume().match.game.actions) == nearly_over + min(
                    renames_allowed, 2
                )
                play_on(lobby.table)
            assert len(list(lobby.store.records.iterdir())) == 1
            return lobby.career().points, lobby.career().totals

    unharmed = career_after_kill(4)  # two moves, the career, and the move to the records
    assert unharmed[1]["hands"] == len(expected.history)
    assert all(career_after_kill(renames) == unharmed for renames in range(4))


def test_a_killed_process_continues_to_the_same_end(folder):
    expected = played(Game("target=200", 9))
    moves, command = your_moves(expected), [*SPADES, "play", *BOTS]
    start = [*command, "--seed", "9", "--rules", "target=200"]
    with subprocess.Popen(start, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as table:
        print("\n".join(moves[:-1]), file=table.stdin, flush=True)
        next(line for line in table.stdout if "Hand 1 is over" in line)
        assert open_lobby().store.unfinished() == []  # it belongs to the running table
        table.kill()
    with open_lobby() as lobby:
        match = lobby.resume().match
        assert match.game.history
        type_in(lobby, *moves[len(your_moves(match.game)) :])
        assert match.game.actions == expected.actions
        assert lobby.career().totals["hands"] == len(expected.history)
    assert not list(folder.glob("saves/*"))


def test_a_real_terminal_gets_the_drawn_table_and_is_handed_back(folder):
    arguments = [*SPADES[1:], "play", *BOTS, "--seed", "1"]
    environment = os.environ | {"TERM": "xterm-256color", "PYTHONIOENCODING": "utf-8"}
    table = pexpect.spawn(SPADES[0], arguments, env=environment, dimensions=(24, 80), timeout=300)
    table.expect_exact("\x1b[?1049h")  # the alternate screen
    table.expect("Suggested")
    table.send("5\r")
    table.expect("0 of 5")
    table.send("q")
    table.expect_exact("\x1b[?1049l")
    table.expect(pexpect.EOF)
    table.close()
    assert table.exitstatus == 0
    assert read_record(next(folder.glob("saves/*.jsonl"))).game.bids[0] == 5


def test_tables_that_finish_together_all_count():
    matches = [one_hand_match(True) for _ in range(24)]
    with ThreadPoolExecutor(6) as tables:
        list(tables.map(lambda save: update_career(Home(), save), matches))
    assert update_career(Home()).points == 24 * 2 * 303


def test_a_match_is_played_at_one_table_at_a_time():
    with open_lobby() as first, open_lobby() as second:
        first.start("practice")
        listed = first.table.match.save
        with pytest.raises(SpadesError, match="open at another table"):
            second.resume(listed)


PLACES = {
    "saves/old.jsonl": "save-v1.jsonl",
    "career.json": "career-v1.json",
    "settings.json": "settings-v1.json",
}


@pytest.mark.parametrize("harm", ["damaged", "newer"])
@pytest.mark.parametrize("place", PLACES)
def test_a_bad_file_is_named_and_kept_and_stops_no_game(place, harm, folder):
    text = (FILES / PLACES[place]).read_text()
    text = text[:70] if harm == "damaged" else text.replace('"version": 1', '"version": 9')
    (folder / "saves").mkdir(parents=True)
    (folder / place).write_text(text)
    with open_lobby() as lobby:
        told = type_in(lobby, "set pace fast")
        play_on(lobby.table, lambda game: game.history)
        told += type_in(lobby)
    assert str(folder / place) in told
    assert harm in told
    (kept,) = folder.glob(f"{place}.damaged-*" if harm == "damaged" else place)
    assert kept.read_text() == text


def test_a_full_disk_is_told_once_and_made_good_when_there_is_room(monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with open_lobby() as lobby:
        match = lobby.start("career")
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", full)
            play_on(match, lambda game: game.history)
            told = type_in(lobby)
        assert told.count("The match is not being saved") == 1
        assert "No space left" in told
        assert "Saved." not in told
        assert read_record(match.record_path).game.actions == []
        play_on(match, lambda game: len(game.history) == 2)
        assert "being saved again" in type_in(lobby)
        assert lobby.career().totals["hands"] == 2


def test_a_folder_that_cannot_be_written_still_gives_a_game(folder):
    folder.write_text("a file, where the folder should be")
    with open_lobby(preset="max_hands=1") as lobby:
        told = type_in(lobby, "stats", "set pace fast")
        play_on(lobby.table)
    assert "The match is not being saved: cannot write" in told
    assert "The options hold only until you quit" in told


def test_a_program_named_in_a_save_runs_only_if_it_is_named_again(folder, tmp_path, monkeypatch):
    (tmp_path / "planted.py").write_text("open(__file__ + '.ran', 'w').close()\nact = print\n")
    monkeypatch.syspath_prepend(tmp_path)
    save = (FILES / "save-v1.jsonl").read_text()
    (folder / "saves").mkdir(parents=True)
    (folder / "saves/a.jsonl").write_text(save.replace('"easy"', '"planted:act"'))
    (folder / "settings.json").write_text(
        (FILES / "settings-v1.json").read_text().replace('"expert"', '"planted:act"')
    )
    with pytest.raises(SpadesError, match=r"--partner.*only if you name it on the command line"):
        open_lobby().resume()
    assert not (tmp_path / "planted.py.ran").exists()
    with open_lobby(partner="planted:act") as lobby:
        assert lobby.resume().match.save.players[2] == "planted:act"
