"""The first start: the kernels that a table needs are compiled at once, in the background.

Numba compiles on one core and holds the GIL, so other processes fill the cache with the rest. They
only save time: whatever they fail to leave there is compiled here.
"""

import atexit
import sys
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from subprocess import DEVNULL, Popen
from threading import Thread

import numpy as np

from spades_env._core import kernel_cache
from spades_env._core.jit import on_first_compile
from spades_env._core.layout import Ints
from spades_env.agents.base import Agent
from spades_env.agents.calling import legal_choice
from spades_env.agents.coach.claim import why_no_claim
from spades_env.agents.coach.judge import Judge
from spades_env.agents.coach.review import Review
from spades_env.agents.names import load_agent
from spades_env.cards import LOOK, NIL
from spades_env.game import Game
from spades_env.table.match import UNNAMED, Occupant, level_of
from spades_env.table.narration import SceneBuilder
from spades_env.table.pages import hand_words
from spades_env.threads import usable_cores
from spades_env.views import Views
from spades_env.wording import COMPASS

NOTICE = "Getting the players ready. This happens once, and takes about a minute."

# Agents, in parts that share few kernels, so that processes can compile them side by side.
PARTS = {
    "network": ("champion", "champion-search:1"),
    "search": (),
    "bots": ("easy", "standard", "expert:1"),
}

_PLAYOUTS = 1
_OPENING = (LOOK, NIL, NIL + 3, LOOK, NIL + 4, NIL + 3)  # face-down cards, then an exchange
_CARDS_PLAYED = (0, 1, 7, 45)  # a lead, a follow, a last card; and late, where every deal is tried
_POLL_SECONDS = 0.2  # on Windows, Ctrl-C does not end an untimed wait
_LATE_NOTICE = "Getting another player ready. It is slow only this once."


class _Precompiler:
    """Compiles, in a thread, the parts that `agents` need; with None, every part.

    `agents` is called again after each part, because the options may change meanwhile.
    """

    def __init__(self, agents: Callable[[], Iterable[str]] | None) -> None:
        self.ready: Future[None] = Future()  # done when the agents can play
        self.compiling: Future[None] = Future()  # done when a kernel is not found in the cache
        self._agents = agents
        self._processes: dict[str, Popen[bytes]] = {}
        self._done = {part for part in PARTS if _is_compiled(part)}
        if self._parts_due():
            self.ready.set_running_or_notify_cancel()
            on_first_compile(self._on_compile)
            Thread(target=self._work, name="precompile", daemon=True).start()
        else:
            self._finish()

    def _parts_due(self) -> list[str]:
        levels = {level_of(name) for name in self._agents()} if self._agents else {None}
        needed = ["network"] if levels <= {"champion", "champion-search"} else PARTS
        return [part for part in needed if part not in self._done]

    def _on_compile(self) -> None:
        if not self.ready.done():
            self.compiling.set_result(None)
            first, *others = self._parts_due() or PARTS
            spare = [part for part in PARTS if part != first][: usable_cores() - 1]
            self._start_processes([*spare, *others] if spare else [])

    def _work(self) -> None:
        try:
            while due := self._parts_due():
                if process := self._processes.get(due[0]):
                    process.wait()
                if not _is_compiled(due[0]):
                    _compile(due[0])
                self._done.add(due[0])
        except Exception as error:  # whatever needs the same thing later will say what is wrong
            self.ready.set_exception(error)
        else:
            self._finish()

    def _finish(self) -> None:
        """The remaining parts are left to other processes, where they do not slow the table."""
        self._start_processes(PARTS)
        self.ready.set_result(None)

    def _start_processes(self, parts: Iterable[str]) -> None:
        with suppress(OSError):
            for part in parts:
                if part not in self._done and part not in self._processes:
                    command = [sys.executable, "-P", "-m", __name__, part]
                    process = Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL)
                    self._processes[part] = process
                    atexit.register(process.kill)


def precompile_all(notice: Callable[[str], object]) -> "Future[None]":
    """Compile for every level. If anything must compile, another thread calls `notice`."""
    job = _Precompiler(None)
    job.compiling.add_done_callback(lambda _: notice(NOTICE))
    return job.ready


def precompile_for(agents: Callable[[], Iterable[str]]) -> "Future[None] | None":
    """Compile for `agents`.

    Returns None if the cache had everything. Otherwise it returns as soon as compiling begins, with
    a future that is done when the agents are ready.
    """
    job = _Precompiler(agents)
    wait_for(job.ready, job.compiling)
    return None if job.ready.done() else job.ready


def on_late_compile(notice: Callable[[str], object]) -> None:
    """Call `notice` if a level is chosen before another process has finished compiling it."""
    on_first_compile(lambda: notice(_LATE_NOTICE))


def wait_for(*any_of: "Future[None]") -> None:
    while not wait(any_of, _POLL_SECONDS, FIRST_COMPLETED).done:
        pass


def _is_compiled(part: str) -> bool:
    """An empty cache entry marks a part as done. It expires with the kernels."""
    return kernel_cache.read_entry(kernel_cache.entry_path(call_every_kernel, part)) is not None


def _compile(part: str) -> None:
    call_every_kernel([part])
    kernel_cache.write_entry(kernel_cache.entry_path(call_every_kernel, part), b"")


class _FirstLegalAgent(Agent):
    """As a coach, it makes the judge search without a network. It has no kernel itself."""

    def act(self, views: Views, luck: Ints) -> Ints:
        return np.array([view.legal_actions[0] for view in views])


def call_every_kernel(parts: Collection[str] = PARTS) -> None:
    """Play one hand unseen, asking as little as will still call every kernel that a table can."""
    agents = [load_agent(name) for part in parts for name in PARTS[part]]
    judges = [Judge(load_agent("champion"), _PLAYOUTS)] if "network" in parts else []
    judges += [Judge(_FirstLegalAgent(), _PLAYOUTS)] if "search" in parts else []
    game = Game("nil_exchange=1", 0, episode="hand", dealer=3, scores=(0, 100))
    while not game.over:
        move = len(game.actions)
        why_no_claim(game.view())
        playing = game.phase == "playing" and len(game.plays) in _CARDS_PLAYED
        if playing or move in (0, len(_OPENING) - 1, len(_OPENING)):
            _ask_everyone(game, agents, judges)
        game.step(_OPENING[move] if move < len(_OPENING) else game.legal_actions[0])
    hand_words(game.history[0], COMPASS)
    game.view(0)  # only a view with a finished hand calls the kernel for past hands
    for judge in judges:
        review = Review(judge, game)
        review.chances_between_hands()
        review.luck(0, 0)
    _ask_everyone(Game("first_hand_bids_itself=true", 0), agents, judges)


def _ask_everyone(game: Game, agents: list[Agent], judges: list[Judge]) -> None:
    view = game.view()
    SceneBuilder(view.seat, "", "", COMPASS, [Occupant(UNNAMED)] * 4).turn_scene(view, None)
    for agent in agents:
        legal_choice(agent, view, game.luck)
    for judge in judges:
        judge.win_chance(game.view(view.seat ^ 1))
        (judge.bid_advice if view.phase == "bidding" else judge.hint)(view)
        for action in view.legal_actions:
            judge.verdict(view, action)
            judge.why(view, action)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        _compile(name)
