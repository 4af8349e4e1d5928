"""Worker processes and users' executors: the same result, or a clear error, and nothing left."""

import json
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest

from spades_env import SpadesError
from spades_env.agents import (
    Agent,
    AgentError,
    evaluate,
    evaluate_crossplay,
    evaluate_hands,
    evaluate_ladder,
    load_agent,
)
from spades_env.agents.arena import executors
from spades_env.agents.arena.workers import _should_use_processes
from spades_env.cli import main
from tests.agents.external.test_programs import FIRST_LEGAL, program

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses signals")

PATIENCE = 240  # seconds, after which a test that would hang fails instead
SHORT = {"pairs": 12, "rules": "max_hands=1"}
BOTS = """
import ctypes, os, pathlib, subprocess

def first(view): return view.legal_actions[0]
def broken(view): return 1 / 0

def crashes_once(view):
    pathlib.Path(f"pid-{os.getpid()}").touch()
    try:
        os.unlink("trigger")
    except FileNotFoundError:
        return first(view)
    os._exit(1)

def hangs(view):
    os.write(2, b"%d %d\\n" % (os.getpid(), subprocess.Popen(["sleep", "600"]).pid))
    ctypes.PyDLL(None).sleep(600)  # which holds the GIL
"""


@pytest.fixture(autouse=True)
def _own_bots(tmp_path, monkeypatch):
    (tmp_path / "worker_bots.py").write_text(BOTS)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("worker_bots", None)


class First(Agent):
    def act(self, views, luck):
        return [view.legal_actions[0] for view in views]


class Locked(First):
    def __init__(self):
        self.lock = threading.Lock()


class Inline(Executor):
    """It is not a thread pool, so it is sent pickles, as a cluster is."""

    def __init__(self, forgetful=False):
        self.forgetful, self.tasks_with_agents = forgetful, 0

    def submit(self, function, key, data, chunk):
        self.tasks_with_agents += data is not None
        if self.forgetful:  # as if each task met a new worker
            executors._latest_work.clear()
        future = Future()
        try:
            future.set_result(function(key, data, chunk))
        except Exception as error:
            future.set_exception(error)
        return future


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(
    ("name", "by_default", "if_asked"),
    [
        ("champion", False, False),
        ("easy+champion-search", True, True),
        ("worker_bots:first", False, True),
        ("bids=python(timeout=9):worker_bots:first,cards=champion-search", False, True),
        (f"{__name__}:First", False, True),
        ("worker_bots:first+cmd:cat", False, False),
    ],
)
def test_which_agents_get_processes(name, by_default, if_asked):
    with load_agent(name) as agent:
        found = [_should_use_processes([agent], asked) for asked in (False, True)]
    assert found == [by_default, if_asked]


@pytest.mark.slow
def test_processes_give_the_same_bytes_and_records_although_one_dies(tmp_path, capsys):
    def run(workers):
        command = "eval worker_bots:crashes_once+champion-search:2 rookie-1 --pairs 3 --json"
        flags = f"--rules max_hands=1 --workers {workers} --records kept-{workers}"
        assert main([*command.split(), *flags.split()]) == 0
        records = {path.name: path.read_bytes() for path in Path(f"kept-{workers}").iterdir()}
        return capsys.readouterr().out, records

    alone = run(1)
    Path("trigger").touch()
    assert run(2) == alone
    assert (json.loads(alone[0])["matches"], len(alone[1])) == (6, 6)
    workers = {int(path.name[4:]) for path in tmp_path.glob("pid-*")} - {os.getpid()}
    assert len(workers) >= 2
    assert not Path("trigger").exists()
    assert not any(map(is_running, workers))


def test_processes_that_keep_dying_are_an_error(monkeypatch):
    class Broken(Executor):
        def submit(self, *_):
            raise BrokenExecutor

    monkeypatch.setattr(executors, "_process_pool", lambda _: Broken())
    with pytest.raises(AgentError, match="a worker process died 3 times"):
        evaluate("worker_bots:first", "easy", workers=2, **SHORT)


@pytest.mark.slow
def test_a_script_needs_no_guard_and_ctrl_c_ends_its_hung_workers_and_their_children():
    Path("script.py").write_text(
        "import signal, spades_env.cli\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell may ignore it\n"
        "raise SystemExit(spades_env.cli.main())\n"
    )
    command = [sys.executable, "script.py", "eval", "worker_bots:hangs", "easy", "--workers", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as process:
        try:
            lines = (line.split() for line in process.stderr if line[:1].isdigit())
            pids = [int(pid) for pid in next(lines) + next(lines)]
            os.killpg(process.pid, signal.SIGINT)  # as a terminal sends it
            _, errors = process.communicate(timeout=PATIENCE)
        finally:
            process.kill()
    assert (process.returncode, errors) == (130, b"spades: interrupted by SIGINT\n")
    assert not any(map(is_running, pids))


def test_a_bot_that_a_worker_cannot_import_stays_in_this_process(monkeypatch, caplog):
    """That is so for a function that a script or a notebook names as `__main__:move`."""
    agent, expected = load_agent("worker_bots:first"), evaluate(First(), "easy", **SHORT)
    monkeypatch.delattr("worker_bots.first")
    monkeypatch.setattr(executors, "_process_pool", lambda _: Inline())
    assert evaluate(agent, "easy", workers=2, **SHORT).pair_results == expected.pair_results
    assert "using threads: the agents cannot be loaded in another process" in caplog.text


def test_an_agent_that_cannot_be_pickled_stays_in_this_process(caplog):
    expected = evaluate(First(), "easy", workers=1, **SHORT)
    assert evaluate(Locked(), "easy", workers=2, **SHORT) == expected
    assert "using threads: the agents cannot be pickled" in caplog.text
    with ThreadPoolExecutor(2) as threads:
        assert evaluate(Locked(), "easy", executor=threads, **SHORT) == expected
    with pytest.raises(AgentError, match=r"cannot be pickled.*lock"):
        evaluate(Locked(), "easy", executor=Inline(), **SHORT)


@pytest.mark.parametrize(
    "measure",
    [
        lambda **how: evaluate("standard", "easy", pairs=500, sprt=(0, 200), **how),
        lambda **how: evaluate_hands("noisy", "easy", hands=9, rules="target=99", **how),
        lambda **how: evaluate_ladder(["easy", "noisy", "random"], pairs=3, **how),
        lambda **how: evaluate_crossplay(["easy", "noisy"], pairs=3, **how),
    ],
)
def test_every_measurement_gives_the_same_result_on_an_executor(measure):
    assert measure(executor=Inline()) == measure(workers=1)


def test_the_agents_are_sent_only_to_a_worker_that_lacks_them():
    keeps, forgets = Inline(), Inline(forgetful=True)
    results = [
        evaluate("worker_bots:first", "easy", workers=1, executor=executor, **SHORT)
        for executor in (keeps, forgets, None)
    ]
    assert results[0] == results[1] == results[2]
    assert (keeps.tasks_with_agents, forgets.tasks_with_agents) == (1, 3)


def test_an_executors_worker_keeps_no_outside_program_running():
    before = set(psutil.Process().children())
    result = evaluate(program(FIRST_LEGAL), "easy", executor=Inline(), **SHORT)
    assert result.pair_results == evaluate(First(), "easy", **SHORT).pair_results
    assert set(psutil.Process().children()) <= before


def test_a_failure_on_an_executor_names_its_cause():
    with pytest.raises(AgentError, match=r"ZeroDivisionError.*match \d+, hand 1, at seat \d"):
        evaluate("worker_bots:broken", "easy", executor=Inline(), **SHORT)
    with ThreadPoolExecutor() as closed:
        pass
    with pytest.raises(AgentError, match=r"the executor failed: .* after shutdown"):
        evaluate("easy", "easy", executor=closed)
    with pytest.raises(SpadesError, match="executor must be an Executor, not 4"):
        evaluate("easy", "easy", executor=4)


@pytest.mark.slow
def test_dask_gives_the_same_result_although_a_worker_dies():
    if not find_spec("distributed"):
        pytest.skip("needs the dask extra")
    # In a process of its own, because importing Dask changes how every exception is pickled.
    example = Path(__file__).parents[3] / "examples" / "dask_cluster.py"
    printed = subprocess.check_output([sys.executable, example], text=True)
    assert "a worker died: True" in printed
    assert "the same result: True" in printed
