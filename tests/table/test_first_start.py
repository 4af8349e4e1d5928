"""The first start compiles everything once, and a person has something to do meanwhile."""

import io
import subprocess
import sys
import threading
from concurrent.futures import Future
from types import SimpleNamespace

import pytest

from spades_env.table import precompile
from spades_env.table.plain.prompt import PlainTable
from spades_env.table.precompile import NOTICE, PARTS
from spades_env.table.tui.app import SpadesApp
from tests.table.support import open_lobby, sit

# In a process of its own, where no other test has called a kernel. One that is read from the
# cache counts as well: on a first start it would have been compiled.
WHOLE_HANDS = """
from functools import partial
from spades_env._core.jit import _MachineCodeCache as Cache
from spades_env.table import precompile, agent_pool
from tests.table.support import Game, follow_hints, seated

agent_pool.Judge = partial(agent_pool.Judge, playouts=4)
precompile.call_every_kernel()
load = Cache.load_overload
Cache.load_overload = lambda cache, *rest: print(cache._function) or load(cache, *rest)
for rules, coach, opponents, partner in (
    ("suicide,deck=jjdd,nil_exchange=1", "champion", "champion", "champion-search:4"),
    ("first_hand_bids_itself=on", "standard", "easy", "expert:2"),
):
    game = Game(f"{rules},max_hands=1", 5)
    with seated(game, coach=coach, opponents=opponents, partner=partner, tutor="on") as lobby:
        follow_hints(lobby.session)
        review = lobby.session.review(0)
        review.chances(), review.comparison(0), review.why(0, 30), review.frames(0)
        list(lobby.judge_past_hands(hands=1))
print("done")
"""


@pytest.mark.slow
def test_nothing_is_left_to_compile_after_the_first_start():
    done = subprocess.run([sys.executable, "-c", WHOLE_HANDS], capture_output=True, text=True)
    assert done.stdout == "done\n", done.stderr


@pytest.mark.parametrize(
    ("agents", "delegated_at_once", "compiled_here"),
    [(["champion"], ["search"], ["network"]), (["easy"], ["search", "bots"], list(PARTS))],
)
def test_a_first_start_waits_only_for_its_own_players_and_is_not_repeated(
    agents, delegated_at_once, compiled_here, monkeypatch, tmp_path
):
    listeners, delegated, compiled, go = [], [], [], threading.Event()

    def call_kernels(parts):
        if not compiled:
            listeners[0]()  # as the first kernel does that is not in the cache
            assert delegated == delegated_at_once
        go.wait()
        compiled.extend(parts)

    def idle_process(command, **streams):
        delegated.append(command[-1])
        return SimpleNamespace(wait=list, kill=list)

    monkeypatch.setattr(precompile, "call_every_kernel", call_kernels)
    monkeypatch.setattr(precompile, "Popen", idle_process)
    monkeypatch.setattr(precompile, "usable_cores", lambda: 2)
    monkeypatch.setattr(precompile, "on_first_compile", listeners.append)
    monkeypatch.setattr(precompile.kernel_cache, "entry_path", lambda _, part: tmp_path / part)
    ready = precompile.precompile_for(lambda: agents)
    go.set()
    ready.result()
    assert delegated == ["search", "bots"]
    assert precompile.precompile_for(lambda: agents) is None
    assert compiled == compiled_here


def test_the_drawn_table_offers_rules_and_options_and_then_deals_under_them():
    lobby, ready = open_lobby(), Future()

    async def script(you):
        await you.see("This happens once")
        await you.press("escape", "r")
        await you.see("Classic, to 500")
        await you.press("escape", "o", *["down"] * 8, "right")
        ready.set_result(None)
        await you.see("750")
        await you.press("escape")
        await you.see("Hand 1, to 750")

    sit(lobby, script, app=SpadesApp(lobby, lambda: lobby.start("practice", 1), ready))


def test_the_plain_table_offers_them_too():
    ready, out = Future(), io.StringIO()

    class Keyboard(io.StringIO):
        def isatty(self):
            return True

        def readline(self, limit):
            return super().readline(limit) or ready.set_result(None) or "\n"

    PlainTable(open_lobby(), Keyboard("set target 300\nrules\nhint\n"), out).wait_for(ready)
    for words in (NOTICE, "a side reaches 300", "Not ready yet", "Ready."):
        assert out.getvalue().count(words) == 1
