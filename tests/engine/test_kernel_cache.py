"""Compiled kernels on disk: the cache saves time, and any damage to it costs only time."""

import errno
import importlib
import os
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest
from numba.core import event

from spades_env._core import kernel_cache
from spades_env._core.jit import _FirstCompile

SOURCE = """
from spades_env._core.jit import kernel

@kernel
def scaled(number):
    return {factor} * number

@kernel
def total(numbers):
    return scaled(numbers[0]) + scaled(2) + scaled(len(numbers))
"""
NUMBERS = np.array([4], np.int8)


def clear_memoised():
    for remembered in (kernel_cache._fingerprint, kernel_cache._folder, kernel_cache._prune):
        remembered.cache_clear()


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Runs two small kernels as a new process would. Returns the result, and what was compiled."""
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(tmp_path)

    def run(factor=3, name="small_kernels"):
        clear_memoised()
        (source := tmp_path / f"{name}.py").write_text(SOURCE.format(factor=factor))
        importlib.invalidate_caches()
        with event.install_recorder("numba:compile") as recorder:
            result = importlib.import_module(name).total(NUMBERS)
        del sys.modules[name]
        source.unlink()
        names = [each.data["dispatcher"].__name__ for _, each in recorder.buffer if each.is_end]
        return result, [name for name in names if name in ("scaled", "total")]

    yield run
    clear_memoised()


def entries(folder, name="*"):
    return list(folder.glob(f"kernels/*/{name}-*"))


def test_a_kernel_is_compiled_once_for_all_integers_and_again_when_its_source_changes(start):
    assert start() == (21, ["scaled", "total"])
    assert start() == (21, [])
    assert start(factor=5) == (35, ["scaled", "total"])


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[: len(data) // 2], lambda data: data[:-9] + bytes(9)],
    ids=["empty", "cut short", "overwritten"],
)
def test_damaged_entries_are_compiled_and_stored_again(start, tmp_path, damage):
    start()
    for path in entries(tmp_path):
        path.write_bytes(damage(path.read_bytes()))
    assert start() == (21, ["scaled", "total"])
    assert start() == (21, [])


def test_a_caller_is_built_from_stored_callees(start, tmp_path):
    start()
    entries(tmp_path, "total")[0].unlink()
    assert start() == (21, ["total"])


def test_a_renamed_module_does_not_trip_on_its_old_entries(start):
    start()
    assert start(name="renamed_kernels")[0] == 21


def test_a_read_only_cache_is_still_read(start, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    start()
    monkeypatch.setattr(os, "utime", refuse)
    monkeypatch.setattr(Path, "mkdir", refuse)
    assert start() == (21, [])
    assert start(factor=5) == start(factor=5) == (35, ["scaled", "total"])


def test_a_file_in_the_caches_place_costs_only_time(start, tmp_path):
    (tmp_path / "kernels").write_text("mine")
    assert start() == (21, ["scaled", "total"])
    assert (tmp_path / "kernels").read_text() == "mine"


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs ulimit")
def test_a_process_that_may_write_no_byte_still_runs(tmp_path):
    (tmp_path / "small.py").write_text(SOURCE.format(factor=3) + "print(scaled(7))")
    command = ["sh", "-c", 'ulimit -f 0; exec "$0" -B "$1"', sys.executable, tmp_path / "small.py"]
    settings = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    ended = subprocess.run(command, env=settings, capture_output=True, timeout=300)
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, b"21\n", b"")
    assert not list(tmp_path.glob("kernels/*/*"))


def test_only_our_own_folders_that_have_long_gone_unused_are_pruned(start, tmp_path):
    start(factor=1)
    (used,) = (tmp_path / "kernels").iterdir()
    stale, recent, foreign = (used.with_name(name) for name in ("a" * 16, "b" * 16, "notes"))
    for folder in (stale, recent, foreign):
        folder.mkdir()
    for folder in (used, stale, foreign):
        os.utime(folder, (0, 0))
    assert start(factor=1) == (7, [])
    start(factor=2)
    assert [folder.exists() for folder in (used, stale, recent, foreign)] == [1, 0, 1, 1]


def test_the_notice_is_for_our_kernels_and_not_a_users_own(start):
    told = []
    with event.install_listener("numba:compile", _FirstCompile(lambda: told.append("once"))):
        assert numba.njit(lambda number: number + 1)(1) == 2
        assert not told
        start()
        start(factor=5)
    assert told == ["once"]
