"""Threads change how soon a batch's work is done, and nothing else."""

import copy
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from spades_env import Batch, IllegalActionError, threads
from spades_env._core.batch.crew import share
from spades_env._core.batch.native import job_maker, pause, publish, read
from spades_env._core.jit import kernel
from tests.engine.test_batch import run, same


@pytest.fixture(autouse=True)
def eight_cores(monkeypatch):
    monkeypatch.setattr(threads, "usable_cores", lambda: 8)
    monkeypatch.setattr(threads, "_crews", threads._Crews())


def started(size, count, observe=False):
    batch = Batch(size, "nil_exchange=1", episode="hand", observe=observe, threads=count)
    batch.reset(2)
    return batch


@kernel
def _add(start, stop, totals, amount):
    for index in range(start, stop):
        totals[index] += amount


@kernel
def _meet(start, stop, met, size):
    """The first range waits for the last, so one thread alone cannot do both."""
    if stop == size:
        publish(met, 0, 1)
        if met[2]:
            raise IndexError
    if start == 0:
        for _ in range(10**9):
            pause()
            if read(met, 0):
                met[1] = 1
                return


_adding, _meeting = job_maker(_add), job_maker(_meet)


@kernel
def add_all(board, totals, amount):
    share(board, len(totals), _adding((totals, amount)))


@kernel
def meet_all(board, met):
    share(board, 1000, _meeting((met, 1000)))


def meet(met):
    """With a helper that is sure to be there, however slowly this machine runs."""
    board, done = threads.new_board(2, threads._yield_address()), threading.Event()

    def keep_helping():
        while not done.is_set():
            threads.help_out(board, 1, np.ones(2, np.uint8))

    with ThreadPoolExecutor(1) as pool:
        pool.submit(keep_helping)
        try:
            meet_all(board, met)
        finally:
            done.set()


@pytest.mark.parametrize("count", [1, 2, 3, 8])
def test_each_place_is_done_once_in_job_after_job(count):
    totals, expected = np.zeros((2, 5000), np.int64)
    for amount, size in enumerate(np.random.default_rng(0).integers(0, 5001, 5000)):
        add_all(threads.watched_board(count), totals[:size], amount)
        expected[:size] += amount
    assert np.array_equal(totals, expected)


def test_a_helper_works_while_the_caller_does():
    met = np.zeros(3, np.int64)
    meet(met)
    assert met[1]


def test_an_error_in_a_helper_reaches_the_caller():
    with pytest.raises(IndexError):
        meet(np.array([0, 0, 1]))


@pytest.mark.parametrize("count", [2, 5, 256])
@pytest.mark.parametrize(("size", "observe"), [(9001, False), (700, True)])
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


def test_a_step_does_not_wait_for_a_helper_that_never_comes(monkeypatch):
    monkeypatch.setattr(threads, "help_out", lambda *_: None)
    assert same(run(started(600, 2), 5), run(started(600, 1), 5))


def test_helpers_sleep_when_the_steps_stop_and_wake_for_the_next(monkeypatch):
    batch, woken = started(2000, 3), []
    crew, deadline = threads._crews.by_size[3], time.monotonic() + 60
    while any(crew.awake[1:]) and time.monotonic() < deadline:
        time.sleep(0.01)
    monkeypatch.setattr(crew._pool, "submit", lambda _, board, thread, flags: woken.append(thread))
    run(batch, 3)
    assert woken == [1, 2]


def test_several_threads_may_each_step_a_batch():
    expected = run(started(3000, 1), 60)
    with ThreadPoolExecutor(3) as callers:
        runs = list(callers.map(lambda _: run(started(3000, 2), 60), range(3)))
    assert same(runs, [expected] * 3)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_plays_on_with_helpers_of_its_own():
    expected, batch = run(started(3000, 1), 20), started(3000, 2)
    if (child := os.fork()) == 0:
        try:
            os._exit(not same(run(batch, 20), expected) or threading.active_count() != 2)
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0


def test_python_exits_while_a_background_thread_is_stepping():
    program = """
import threading
from spades_env import Batch
def step_on():
    batch = Batch(1000, observe=False, threads=2)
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
