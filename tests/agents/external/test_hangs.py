"""Python bots that hang: time limits, closing, and the threads that are left."""

import copy
import io
import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import gymnasium
import pytest

from spades_env import Game
from spades_env.agents import Agent, AgentError, evaluate, load_agent
from spades_env.agents.external.bot_threads import BotThreads
from spades_env.agents.external.protocol import describe
from spades_env.cli import main

VIEW, OTHER_VIEW = (Game(seed=1, dealer=dealer).view() for dealer in (3, 0))
KINDS = ["hangs", "Hangs"]
PATIENCE = 120  # seconds, after which a test that would hang fails instead
release, began, callers = threading.Event(), threading.Semaphore(0), []


def block():
    callers.append(threading.current_thread())
    began.release()
    release.wait(PATIENCE)


def hangs(view):
    if view.seat == 0:
        block()
    return view.legal_actions[0]


class Hangs(Agent):
    def act(self, views, luck):
        return [hangs(view) for view in views]


class HangsWhenBuilt(Hangs):
    def __init__(self):
        block()


class HangsWhenClosed(Hangs):
    def close(self):
        block()


def spins(view):
    callers.append(threading.current_thread())
    began.release()
    while not release.is_set():
        pass


def with_own_timeout(view, timeout):
    return view.legal_actions[timeout]


def limited(bot, seconds=0.02):
    return f"python(timeout={seconds}):{__name__}:{bot}"


@pytest.fixture(autouse=True)
def _end_the_calls():
    yield
    release.set()
    for thread in threading.enumerate():
        if thread.name == "python-bot":
            thread.join()
    release.clear(), callers.clear()
    while began.acquire(blocking=False):
        pass


@pytest.fixture
def loaded_at_once(monkeypatch):
    """Load a bot outside its short limit, which a busy machine could use up."""

    def call(self, question, work):
        return work() if question == "load" else original(self, question, work)

    original = BotThreads.call
    monkeypatch.setattr(BotThreads, "call", call)


@pytest.mark.usefixtures("loaded_at_once")
@pytest.mark.parametrize("bot", KINDS)
def test_a_limit_ends_an_evaluation_and_names_the_move(bot):
    with pytest.raises(AgentError, match=r"no answer in [\d.]+ seconds.*match \d.*seat \d"):
        evaluate(limited(bot), "easy", pairs=2)


@pytest.mark.usefixtures("loaded_at_once")
@pytest.mark.parametrize("bot", KINDS)
def test_the_variable_limits_gymnasiums_opponents(bot, monkeypatch):
    monkeypatch.setenv("SPADES_PYTHON_TIMEOUT", "0.02")
    env = gymnasium.make("Spades-v0", opponents=f"{__name__}:{bot}", seat=1)
    with pytest.raises(AgentError, match=r"no answer in 0\.12 seconds"):
        env.reset(seed=1, options={"dealer": 3})


@pytest.mark.usefixtures("loaded_at_once")
@pytest.mark.parametrize("bot", KINDS)
def test_a_copy_keeps_the_limit(bot):
    with pytest.raises(AgentError, match="no answer in"):
        copy.deepcopy(load_agent(limited(bot))).choose(VIEW)


def test_a_limit_covers_importing_and_building(tmp_path, monkeypatch):
    (tmp_path / "slow_import.py").write_text(f"import {__name__} as test; test.block()")
    monkeypatch.syspath_prepend(tmp_path)
    for name in ("python(timeout=0.02):slow_import:move", limited("HangsWhenBuilt")):
        with pytest.raises(AgentError, match=r"cannot load .* no answer in"):
            load_agent(name)


@pytest.mark.usefixtures("loaded_at_once")
def test_a_loop_that_runs_out_of_time_is_ended():
    with pytest.raises(AgentError, match="no answer in"):
        load_agent(limited("spins")).choose(VIEW)
    for thread in callers:
        thread.join(PATIENCE)
        assert not thread.is_alive()


def test_a_servers_bot_has_a_limit_although_none_is_named(monkeypatch):
    monkeypatch.setattr("spades_env.agents.external.adapters._DEFAULT_TIMEOUT", 0.05)
    agent = load_agent(f"{__name__}:spins", cancel=threading.Event())
    with pytest.raises(AgentError, match=r"no answer in 0.3 seconds .*timeout=SECONDS"):
        agent.choose(VIEW)
    callers[0].join(PATIENCE)
    assert not callers[0].is_alive()


def test_a_loop_that_nobody_waits_for_is_ended(monkeypatch):
    monkeypatch.setattr("spades_env.agents.external.bot_threads._ABANDONED_SECONDS", 0.02)
    agent = load_agent(f"{__name__}:spins", cancel=threading.Event())
    with ThreadPoolExecutor() as pool:
        pool.submit(agent.choose, VIEW)
        assert began.acquire(timeout=PATIENCE)
        agent.close()
    callers[0].join(PATIENCE)
    assert not callers[0].is_alive()


def test_the_limit_takes_no_argument_from_the_bot():
    agent = load_agent(f"easy+{limited('with_own_timeout(timeout=4)', PATIENCE)}").parts[1]
    assert agent.choose(VIEW) == VIEW.legal_actions[4]


def test_without_a_limit_a_bot_runs_on_its_callers_thread():
    release.set()
    assert isinstance(load_agent(f"{__name__}:Hangs"), Hangs)
    load_agent(f"{__name__}:hangs").choose(VIEW)
    assert callers == [threading.current_thread()]


@pytest.mark.parametrize("bot", KINDS)
def test_closing_frees_the_caller_and_asking_again_adds_no_thread(bot):
    def load():
        return load_agent(f"{__name__}:{bot}+easy", cancel=threading.Event())

    with ThreadPoolExecutor() as pool:
        for page_load in range(4):
            agent = load()
            waiting = pool.submit(agent.choose, VIEW)
            assert began.acquire(timeout=PATIENCE if page_load == 0 else 0.2) == (page_load == 0)
            agent.close()
            with pytest.raises(AgentError, match="it was closed"):
                waiting.result(PATIENCE)
        assert load().choose(OTHER_VIEW) == OTHER_VIEW.legal_actions[0]
        waiting = pool.submit(load().choose, VIEW)
        release.set()
        assert waiting.result(PATIENCE) == VIEW.legal_actions[0]


def test_cancelling_frees_whoever_loads_a_bot():
    cancel = threading.Event()
    with ThreadPoolExecutor() as pool:
        loading = pool.submit(load_agent, f"{__name__}:HangsWhenBuilt", cancel=cancel)
        assert began.acquire(timeout=PATIENCE)
        cancel.set()
        with pytest.raises(AgentError, match=r"cannot load .* closed"):
            loading.result(PATIENCE)


def test_a_close_that_hangs_is_left_behind(monkeypatch):
    monkeypatch.setattr("spades_env.agents.external.adapters._SECONDS_TO_EXIT", 0.02)
    load_agent(f"{__name__}:HangsWhenClosed", cancel=threading.Event()).close()
    assert threading.current_thread() not in callers


def test_serve_keeps_what_a_bot_prints_between_requests_out_of_the_answers(monkeypatch, capfd):
    class Requests(io.BytesIO):
        def readline(self, size):
            print("from the bot's own thread")
            return super().readline(size)

    request = json.dumps(describe(OTHER_VIEW)).encode()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(Requests(request)))
    assert main(["serve", limited("hangs", PATIENCE)]) == 0
    assert capfd.readouterr().out == '{"action": 0}\n'
