"""Users' files: limits, encodings, and atomic writes."""

import errno
import os
import subprocess
import sys
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from spades_env import SpadesError
from spades_env.errors import printable
from spades_env.files import json_object, read_bytes, read_text, write_atomically


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_text_is_read_as_editors_save_it(tmp_path, encoding):
    (tmp_path / "a").write_bytes("q♥\r\nnil\r".encode(encoding))
    assert read_text(tmp_path / "a", 100) == "q♥\nnil\n"


def test_a_file_that_cannot_be_used_is_named(tmp_path):
    path = tmp_path / "deal.txt"
    with pytest.raises(SpadesError, match=r"cannot read .*deal\.txt"):
        read_bytes(path, 3)
    path.write_bytes(b"\xff\x00\x80")
    assert len(read_bytes(path, 3)) == 3
    with pytest.raises(SpadesError, match="limit of 2 bytes"):
        read_bytes(path, 2)
    with pytest.raises(SpadesError, match="not UTF-8"):
        read_text(path, 3)


@pytest.mark.parametrize(
    "text", ["", "{", "[1]", "[" * 100_000, '{"a": ' + "9" * 5000 + "}"], ids=lambda text: text[:8]
)
def test_what_is_no_json_object_is_refused(text):
    with pytest.raises(SpadesError, match="JSON"):
        json_object(text)


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    path = tmp_path / "new" / "save"
    write_atomically(path, b"old")

    def full_disk(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(SpadesError, match="No space left"):
        write_atomically(path, b"new")
    assert [file.read_bytes() for file in path.parent.iterdir()] == [b"old"]


def test_a_file_in_the_place_of_a_folder_is_named(tmp_path):
    (tmp_path / "records").write_text("kept")
    with pytest.raises(SpadesError, match="records is a file, not a folder"):
        write_atomically(tmp_path / "records" / "match", b"new")
    assert (tmp_path / "records").read_text() == "kept"


def test_a_read_takes_the_files_size_in_memory_and_not_the_limits(tmp_path):
    (tmp_path / "a").write_bytes(data := os.urandom(3 << 20))
    tracemalloc.start()
    try:
        assert read_bytes(tmp_path / "a", 4 << 30) == data
        assert tracemalloc.get_traced_memory()[1] < 2 * len(data)
    finally:
        tracemalloc.stop()


@pytest.mark.skipif(not Path("/dev/zero").exists(), reason="needs a file without end")
def test_a_file_without_end_is_refused():
    with pytest.raises(SpadesError, match="larger than the limit"):
        read_bytes(Path("/dev/zero"), 1 << 21)


def test_a_write_clears_the_drafts_that_killed_writes_of_that_file_left(tmp_path):
    killed = "import os, sys, pathlib; from spades_env.files import write_atomically\n"
    killed += (
        "os.fsync = lambda _: os._exit(0); write_atomically(pathlib.Path(sys.argv[1]), b'half')"
    )
    subprocess.run([sys.executable, "-c", killed, tmp_path / "save[1]"], check=True)
    (tmp_path / "other").write_text("kept")
    assert b"half" in [file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()]
    write_atomically(tmp_path / "save[1]", b"new")
    assert {file.name for file in tmp_path.iterdir()} == {"save[1]", "other"}


def test_a_write_does_not_list_the_files_folder(tmp_path, monkeypatch):
    listed = []

    def noting(list_folder):
        return lambda folder: listed.append(os.stat(folder).st_ino) or list_folder(folder)  # noqa: PTH116

    with monkeypatch.context() as patch:
        patch.setattr(os, "listdir", noting(os.listdir))
        patch.setattr(os, "scandir", noting(os.scandir))
        write_atomically(tmp_path / "save", b"new")
    assert tmp_path.stat().st_ino not in listed


def test_concurrent_writes_all_succeed_and_leave_one_whole_file(tmp_path):
    path, versions = tmp_path / "save", [bytes([number]) * 10_000 for number in range(200)]
    with ThreadPoolExecutor(8) as writers:
        seen = writers.map(lambda data: write_atomically(path, data) or path.read_bytes(), versions)
        assert set(seen) <= set(versions)
    assert list(tmp_path.iterdir()) == [path]


def test_a_write_that_another_overtakes_does_not_fail(tmp_path, monkeypatch):
    def overtake(_):
        monkeypatch.undo()
        write_atomically(tmp_path / "save", b"later")

    monkeypatch.setattr(os, "fsync", overtake)
    write_atomically(tmp_path / "save", b"earlier")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"later"]


def test_a_write_waits_for_a_windows_reader_but_not_for_ever(tmp_path, monkeypatch):
    def held(*_):
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr(Path, "replace", held)
    monkeypatch.setattr(time, "sleep", lambda _: None)
    with pytest.raises(SpadesError, match="Access is denied"):
        write_atomically(tmp_path / "save", b"new")
    monkeypatch.setattr(time, "sleep", lambda _: monkeypatch.undo())
    write_atomically(tmp_path / "save", b"new")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"new"]


def test_printable_text_has_no_control_characters():
    assert printable("Zoë ♠\x1b[2J\n\ud800") == "Zoë ♠\\x1b[2J\\n\\ud800"
