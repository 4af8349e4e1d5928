"""A second Ctrl-C or SIGTERM ends a command and its outside programs, whatever a bot is doing."""

import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform == "win32", reason="no SIGTERM")]

PATIENCE = 240  # seconds, after which a test that would hang fails instead
# It holds the command's standard error, so that pipe ends only when the program has.
PROGRAM = "cmd:sleep 600"
# A bot signals its own process, so that each signal arrives at a known point.
BOTS = """
import atexit, ctypes, multiprocessing, os, signal, sys, threading, time
from contextlib import suppress
from spades_env import watchdog

signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell may have ignored it

def swallow(number):
    with suppress(KeyboardInterrupt):
        signal.raise_signal(number)

def swallows(number):
    swallow(number), swallow(number), time.sleep(600)

def holds_the_gil(number):
    signal.signal(number, lambda *_: None)  # as training and the server install their own
    twice = f"kill -{number} $PPID; sleep 0.5; kill -{number} $PPID"
    ctypes.PyDLL(None).system(f"{twice}; while kill -0 $PPID; do sleep 0.1; done".encode())

def hangs_at_exit(number):
    atexit.register(lambda: (swallow(signal.SIGINT), time.sleep(600)))
    signal.raise_signal(number)

def leaves_a_thread(number):
    def linger():
        threading.main_thread().join()
        os.kill(os.getpid(), signal.SIGTERM), time.sleep(600)
    threading.Thread(target=linger).start()
    signal.raise_signal(number)

def goes_on(number):
    swallow(number), watchdog.forget_signals(), swallow(number)
    child = multiprocessing.get_context("fork").Process(target=swallow, args=[number])
    child.start(), child.join()
    time.sleep(2 * watchdog._SECONDS_TO_EXIT)
    return lambda view: view.legal_actions[0]
"""


@contextmanager
def serving(bot, number, folder):
    (folder / "bots.py").write_text(BOTS)
    agent = f"bids={PROGRAM},cards=bots:{bot}(number={int(number)})"
    command = [sys.executable, "-m", "spades_env", "serve", agent]
    with subprocess.Popen(
        command, cwd=folder, stdin=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("bot", "number", "ended_by"),
    [
        ("swallows", signal.SIGTERM, signal.SIGKILL),
        ("swallows", signal.SIGINT, signal.SIGKILL),
        ("holds_the_gil", signal.SIGTERM, signal.SIGKILL),
        ("hangs_at_exit", signal.SIGTERM, signal.SIGKILL),
        ("leaves_a_thread", signal.SIGTERM, signal.SIGTERM),
    ],
)
def test_a_second_signal_ends_the_command_and_its_programs(bot, number, ended_by, tmp_path):
    with serving(bot, number, tmp_path) as process:
        assert process.wait(PATIENCE) == -ended_by
        process.communicate(timeout=PATIENCE)


def test_a_forgotten_signal_and_a_forked_childs_do_not_count(tmp_path):
    with serving("goes_on", signal.SIGINT, tmp_path) as process:
        _, errors = process.communicate(timeout=PATIENCE)
        assert process.returncode == 0, errors
