"""The loops that are timed: random legal play in our environments, and in other people's.

Another environment gets the fastest loop that we found for it. The functions for those return loops
by name, and leave out whatever is not installed.
"""

import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from random import random
from typing import Any

import gymnasium
import numpy as np

from spades_env import GYMNASIUM_ID, observation
from spades_env._core.deal import start_match
from spades_env._core.jit import kernel
from spades_env._core.layout import Tables, blank_tables
from spades_env.agents import evaluate
from spades_env.batch import Batch
from spades_env.rules import Rules

Loop = Callable[[], int]  # does some work, deals included, and returns how many steps it made

_MOVES_PER_HAND = 56
_OWN_MOVES_PER_HAND = 14
_CONTROL_DEALS = 100_000
_CONTROL_GAP = 64  # the threads' tables are this many rows apart, so that they share no memory page
_OPEN_SPIEL_HANDS = 20
_PETTINGZOO_GAMES = (
    "leduc_holdem_v4",
    "texas_holdem_v4",
    "texas_holdem_no_limit_v6",
    "gin_rummy_v4",
    "hanabi_v5",
)


def batch_loop(size: int, *, observe: bool, threads: int = 1) -> Loop:
    batch = Batch(size, episode="hand", observe=observe, threads=threads)
    batch.reset(0)

    def loop() -> int:
        for _ in range(_MOVES_PER_HAND):
            # Like a trainer, hold each result until the next one has been made.
            step = batch.step(batch.random_actions())
        return _MOVES_PER_HAND * len(step.seats)

    return loop


def views_loop(size: int) -> Loop:
    """Get everything that a user's agent needs for a move, halfway through a hand."""
    batch = Batch(size, episode="hand", observe=False)
    batch.reset(0)
    for _ in range(_MOVES_PER_HAND // 2):
        batch.step(batch.random_actions())

    def loop() -> int:
        views = batch.views()
        _held = observation.observe(views), views.history()
        return len(views)

    return loop


@kernel
def _deal_often(tables: Tables, row: int) -> None:
    for seed in range(_CONTROL_DEALS):
        start_match(tables[row], seed)


def dealing_loop(threads: int) -> Loop:
    """The control: threads that share nothing, and so show the most that a second one can gain."""
    tables = blank_tables(_CONTROL_GAP * threads, Rules())
    pool = ThreadPoolExecutor(threads)

    def loop() -> int:
        list(pool.map(lambda index: _deal_often(tables, _CONTROL_GAP * index), range(threads)))
        return threads * _CONTROL_DEALS

    return loop


def aec_loop(env: Any, episodes: int = 5) -> Loop:
    """A loop for any PettingZoo game. The closing `step(None)` calls do not count as steps."""

    def loop() -> int:
        steps = 0
        for _ in range(episodes):
            env.reset()
            for _ in env.agent_iter():
                observation, _, terminated, truncated, _ = env.last()
                if terminated or truncated:
                    env.step(None)
                    continue
                legal = observation["action_mask"].nonzero()[0]
                env.step(legal[int(random() * len(legal))])
                steps += 1
        return steps

    return loop


def vector_loop(size: int) -> Loop:
    """Counts the learner's moves only; `standard-v1` makes three more for each."""
    envs = gymnasium.make_vec(
        GYMNASIUM_ID, size, episode="hand", opponents="standard-v1", autoreset_mode="SameStep"
    )
    masks = envs.reset(seed=0)[0]["action_mask"]
    rng = np.random.default_rng(0)

    def loop() -> int:
        nonlocal masks
        for _ in range(_OWN_MOVES_PER_HAND):
            actions = (masks + rng.random(masks.shape, np.float32)).argmax(axis=1)
            masks = envs.step(actions)[0]["action_mask"]
        return _OWN_MOVES_PER_HAND * size

    return loop


def match_loop(pairs: int) -> Loop:
    """Counts whole matches."""
    return lambda: evaluate("standard-v1", "standard-v1", pairs=pairs, workers=1).matches


def open_spiel_loops(*, observe: bool) -> dict[str, Loop]:
    """OpenSpiel gives an observation as a list, or much faster into one buffer by `set_from`."""
    if not find_spec("pyspiel"):
        return {}
    pyspiel = import_module("pyspiel")
    game = pyspiel.load_game("spades")
    if not observe:
        return {"OpenSpiel spades": _open_spiel_loop(game, None)}
    set_from = import_module("open_spiel.python.observation").make_observation(game).set_from
    return {
        "OpenSpiel, Observation.set_from": _open_spiel_loop(game, set_from),
        "OpenSpiel, observation_tensor": _open_spiel_loop(game, pyspiel.State.observation_tensor),
    }


def _open_spiel_loop(game: Any, observe: Callable[[Any, int], object] | None) -> Loop:
    """For speed, shuffle once in place of 52 `chance_outcomes` calls, and ask for no mask."""
    rng = np.random.default_rng(0)

    def loop() -> int:
        steps = 0
        for _ in range(_OPEN_SPIEL_HANDS):
            state = game.new_initial_state()
            apply, legal_actions = state.apply_action, state.legal_actions
            mover = state.current_player
            for card in rng.permutation(52).tolist():
                apply(card)
            while legal := legal_actions():
                if observe:
                    observe(state, mover())
                apply(legal[int(random() * len(legal))])
                steps += 1
        return steps

    return loop


def open_spiel_rl_loops() -> dict[str, Loop]:
    if not find_spec("pyspiel"):
        return {}
    env = import_module("open_spiel.python.rl_environment").Environment("spades")

    def loop() -> int:
        steps, now = 0, env.reset()
        while not now.last():
            legal = now.observations["legal_actions"][now.observations["current_player"]]
            now = env.step([legal[int(random() * len(legal))]])
            steps += 1
        return steps

    return {"OpenSpiel rl_environment, spades": loop}


def pettingzoo_loops() -> dict[str, Loop]:
    """The games run without their wrappers, which cost them up to half their speed."""
    loops = {}
    for name in _PETTINGZOO_GAMES:
        with suppress(ImportError), warnings.catch_warnings(action="ignore"):
            env = import_module(f"pettingzoo.classic.{name}").raw_env()
            loops[f"PettingZoo {name}"] = aec_loop(env)
    return loops


def rlcard_loops() -> dict[str, Loop]:
    """RLCard has no Spades; Bridge is its nearest game."""
    try:
        env = import_module("rlcard").make("bridge")
    except ImportError:
        return {}

    def loop() -> int:
        steps, (state, _) = 0, env.reset()
        while not env.is_over():
            legal = list(state["legal_actions"])
            state, _ = env.step(legal[int(random() * len(legal))])
            steps += 1
        return steps

    return {"RLCard bridge": loop}
