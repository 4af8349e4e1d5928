"""Threads change how soon a batch's work is done, and nothing else."""

import copy
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from spades_env import Batch, IllegalActionError, threads
from tests.engine.test_batch import run, same


@pytest.fixture(autouse=True)
def eight_cores(monkeypatch):
    monkeypatch.setattr(threads, "usable_cores", lambda: 8)
    for least in ("_OBSERVATIONS_PER_THREAD", "_STEPS_PER_THREAD", "_PICKS_PER_THREAD"):
        monkeypatch.setattr(f"spades_env.batch.{least}", 100)


def started(size, count, observe=False):
    batch = Batch(size, "nil_exchange=1", episode="hand", observe=observe, threads=count)
    batch.reset(2)
    return batch


@pytest.mark.parametrize("count", [1, 2, 3, 8])
@pytest.mark.parametrize("size", [0, 5, 1001])
def test_each_row_is_done_once(size, count):
    done = []
    threads.in_slices(lambda start, stop: done.extend(range(start, stop)), size, count)
    assert sorted(done) == list(range(size))


def test_another_thread_works_while_the_caller_does():
    meeting = threading.Barrier(2, timeout=60)
    threads.in_slices(lambda *_: meeting.wait(), 10, 2)


def test_an_error_in_another_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        threads.in_slices(lambda start, stop: 1 / (10 - stop), 10, 2)


@pytest.mark.parametrize("count", [2, 5, 256])
@pytest.mark.parametrize(("size", "observe"), [(3001, False), (700, True)])
def test_a_batch_plays_the_same_on_any_number_of_threads(size, observe, count):
    assert same(run(started(size, 1, observe), 130), run(started(size, count, observe), 130))


def test_the_first_illegal_action_is_named_and_no_table_moves():
    batch = started(4000, 4)
    twin = copy.deepcopy(batch)
    for wrong in ([3999], [3000, 1500], [0, 3999]):
        actions = np.full(4000, 57)
        actions[wrong] = 5
        with pytest.raises(IllegalActionError, match=f"action 5 at table {min(wrong)}:"):
            batch.step(actions)
    assert same(run(batch, 5), run(twin, 5))


def test_several_threads_may_each_step_a_batch():
    expected = run(started(3000, 1), 60)
    with ThreadPoolExecutor(3) as callers:
        runs = list(callers.map(lambda _: run(started(3000, 2), 60), range(3)))
    assert same(runs, [expected] * 3)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_plays_on_with_threads_of_its_own():
    expected, batch = run(started(3000, 1), 20), started(3000, 2)
    if (child := os.fork()) == 0:
        try:
            os._exit(not same(run(batch, 20), expected) or threading.active_count() < 2)
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0


@pytest.mark.slow
def test_python_exits_while_a_background_thread_is_stepping():
    program = """
import threading
from spades_env import Batch
def step_on():
    batch = Batch(10_000, observe=False, threads=2)
    batch.reset(0)
    while True:
        batch.step(batch.random_actions())
        stepping.set()
stepping = threading.Event()
threading.Thread(target=step_on, daemon=True).start()
stepping.wait()
"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=300)
    assert (ended.returncode, ended.stderr) == (0, b"")
