"""A bot that is slow, hangs or fails holds up nothing but its own move."""

import threading
from threading import Event

import pytest

from spades_env import Game
from spades_env.agents.base import AgentError
from spades_env.agents.names import load_agent
from spades_env.table.lobby import Lobby
from spades_env.table.profile import Profile
from tests.table.support import new_match
from tests.table.web.support import QUICK, TIMEOUT, last_choice, play, polling


def seat_an_expert(server):
    """It partners Ann, and so has to bid before she can play a card."""
    host, ann = server.friends_table("Ann", begin=False)
    host.ask("choose_agent", seat=2, agent="expert")
    host.ask("begin")
    message = ann.until(lambda m: m.get("event", {}).get("kind") == "deal")
    if message["event"]["scene"]["dealer"] in (2, 3):
        ann.change("move", action=last_choice(ann.settle()))
    return host, ann


def test_a_thinking_bot_holds_up_no_other_table_nor_a_question_at_its_own(serve, monkeypatch):
    thinking, release = Event(), Event()

    def ponder(self, views, seeds):
        thinking.set()
        release.wait(TIMEOUT)
        return load_agent("easy").act(views, seeds)

    monkeypatch.setattr(type(load_agent("expert")), "act", ponder)
    server = serve({"preset": "max_hands=1"})
    _, ann = seat_an_expert(server)
    assert thinking.wait(TIMEOUT)
    assert ann.ask("rules")["blocks"]
    play(server.friends_table("Ben")[1:])
    assert server.record().players[0] == "Ben"
    release.set()
    assert ann.settle()["choices"]


HUNG, RELEASE, BUILT = Event(), Event(), Event()


@pytest.fixture(autouse=True)
def _end_the_calls():
    HUNG.clear(), RELEASE.clear()
    yield
    RELEASE.set()
    next(_ for _ in polling() if not threads("python-bot"))


def threads(name):
    return sum(thread.name == name for thread in threading.enumerate())


def hangs_once(view):
    return view.legal_actions[0] if HUNG.is_set() else hanging_bot(view)


def hanging_bot(view):
    HUNG.set()
    RELEASE.wait(TIMEOUT)
    return view.legal_actions[0]


def test_reloading_a_page_leaves_no_thread_behind_while_a_python_bot_hangs(serve):
    name = f"{__name__}:hanging_bot"
    with Lobby(Profile(QUICK | {"opponents": name})) as terminal:
        terminal.profile.matches.add(new_match(Game(seed=1, dealer=0), agent=name))
    server = serve({"opponents": name})
    try:
        for _ in range(5):
            with server.host() as you:
                assert HUNG.wait(TIMEOUT)
                assert you.ask("rules")["blocks"]
            next(_ for _ in polling() if not threads("background"))
        assert threads("python-bot") == 1
    finally:
        RELEASE.set()
    assert server.host().settle()["choices"]


def test_a_failed_bot_can_be_tried_again_and_only_the_host_learns_why(serve, monkeypatch):
    def fail(self, views, seeds):
        raise AgentError("/private/bot.py broke")

    with monkeypatch.context() as patch:
        patch.setattr(type(load_agent("expert")), "act", fail)
        host, ann = seat_an_expert(server := serve())
        for client in (host, ann):
            while not any('"failure"' in text for text in client.traffic):
                client.receive()
            assert ("bot.py" in "".join(client.traffic)) == (client is host)
        reloaded = server.host(host.table)
        assert "bot.py" in str(reloaded.until(lambda message: message.get("news") == "failure"))
    ann.ask("retry")
    assert ann.settle()["choices"]


def test_a_hung_bot_does_not_hold_up_the_next_match(serve):
    name = f"{__name__}:hangs_once"
    with Profile() as profile:
        profile.matches.add(new_match(Game(seed=1, dealer=0), agent=name))
    you = serve({"opponents": name}).host()
    assert HUNG.wait(TIMEOUT)
    you.ask("open", key="practice")
    assert play([you], until=lambda scene: scene["phase"] == "playing")


def hangs_when_built_again():
    if BUILT.is_set():
        hanging_bot(Game().view())
    BUILT.set()
    return lambda view: view.legal_actions[0]


def test_a_bot_that_hangs_as_it_loads_holds_up_only_its_own_move(serve):
    name = f"{__name__}:hangs_when_built_again()"
    BUILT.clear()
    with Profile() as profile:
        profile.matches.add(new_match(Game(seed=1, dealer=0), agent=name))
    server = serve({"opponents": name})
    you = server.host()
    assert HUNG.wait(TIMEOUT)
    assert you.ask("menu")["playing"]
    assert server.host().ask("rules")["blocks"]
    assert not any("failure" in text for text in you.traffic)


def test_a_page_that_leaves_takes_its_question_to_a_hung_coach_with_it(serve):
    server = serve({"coach": f"{__name__}:hanging_bot"})
    other_tab = server.host()
    other_tab.ask("open", key="practice")
    other_tab.settle()
    for _ in range(3):
        with server.host() as you:
            you.send("hint")
            you.ask("options")
            assert HUNG.wait(TIMEOUT)
        next(_ for _ in polling() if not threads("background"))
    assert threads("python-bot") == 1
