"""The first start compiles everything once, and a person has something to do meanwhile."""

import io
import subprocess
import sys
import threading
from concurrent.futures import Future
from types import SimpleNamespace

import pytest

from spades_env.table import warmup
from spades_env.table.plain.prompt import PlainTable
from spades_env.table.rehearsal import PARTS
from spades_env.table.tui.app import SpadesApp
from spades_env.table.warmup import NOTICE
from tests.table.support import open_lobby, sit

# In a process of its own, where no other test has called a kernel. One that is read from the
# cache counts as well: on a first start it would have been compiled.
WHOLE_HANDS = """
from functools import partial
from spades_env._core.kernel_cache import KernelCache
from spades_env.table import rehearsal, roster
from tests.table.support import Game, follow_hints, seated

roster.Judge = partial(roster.Judge, playouts=4)
rehearsal.rehearse()
load = KernelCache.load_overload
KernelCache.load_overload = lambda cache, *rest: print(cache._function) or load(cache, *rest)
for rules, coach, opponents, partner in (
    ("suicide,deck=jjdd,nil_exchange=1", "champion", "champion", "champion-search:4"),
    ("first_hand_bids_itself=on", "standard", "easy", "expert:2"),
):
    game = Game(f"{rules},max_hands=1", 5)
    with seated(game, coach=coach, opponents=opponents, partner=partner, tutor="on") as lobby:
        follow_hints(lobby.table)
        study = lobby.table.study(0)
        study.chances(), study.comparison(0), study.why(0, 30), study.frames(0)
        list(lobby.catch_up(hands=1))
print("done")
"""


def test_nothing_is_left_to_compile_after_the_warm_up():
    done = subprocess.run([sys.executable, "-c", WHOLE_HANDS], capture_output=True, text=True)
    assert done.stdout == "done\n", done.stderr


@pytest.mark.parametrize(
    ("agents", "helped_at_once", "compiled_here"),
    [(["champion"], ["search"], ["network"]), (["easy"], ["search", "bots"], list(PARTS))],
)
def test_a_first_start_waits_only_for_its_own_players_and_is_not_repeated(
    agents, helped_at_once, compiled_here, monkeypatch, tmp_path
):
    listeners, helped, rehearsed, go = [], [], [], threading.Event()

    def rehearse(parts):
        if not rehearsed:
            listeners[0]()  # as the first kernel does that is not in the cache
            assert helped == helped_at_once
        go.wait()
        rehearsed.extend(parts)

    def idle_helper(command, **streams):
        helped.append(command[-1])
        return SimpleNamespace(wait=list, kill=list)

    monkeypatch.setattr(warmup, "rehearse", rehearse)
    monkeypatch.setattr(warmup, "Popen", idle_helper)
    monkeypatch.setattr(warmup, "usable_cores", lambda: 2)
    monkeypatch.setattr(warmup, "on_first_compile", listeners.append)
    monkeypatch.setattr(warmup.kernel_cache, "entry", lambda _, part: tmp_path / part)
    ready = warmup.under_way(lambda: agents)
    go.set()
    ready.result()
    assert helped == ["search", "bots"]
    assert warmup.under_way(lambda: agents) is None
    assert rehearsed == compiled_here


def test_the_drawn_table_offers_rules_and_options_and_then_deals_under_them():
    lobby, ready = open_lobby(), Future()

    async def script(you):
        await you.see("This happens once")
        await you.press("escape", "r")
        await you.see("Rules: classic")
        await you.press("escape", "o", *["down"] * 7, "right")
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
