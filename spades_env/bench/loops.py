"""Random legal play through this package's own doors."""

from concurrent.futures import ThreadPoolExecutor
from random import random
from typing import Any

import gymnasium
import numpy as np

from spades_env import observation
from spades_env._core.deal import start_match
from spades_env._core.jit import kernel
from spades_env._core.layout import Tables, blank_tables
from spades_env.batch import Batch
from spades_env.bench.timing import Loop
from spades_env.registry import GYMNASIUM_ID
from spades_env.rules import Rules

_MOVES_A_HAND = 56
_OWN_MOVES_A_HAND = 14
_CONTROL_DEALS = 100_000
_CONTROL_GAP = 64  # tables between two threads' own, so that they share no page


def batch_loop(size: int, *, observe: bool, threads: int = 1) -> Loop:
    batch = Batch(size, episode="hand", observe=observe, threads=threads)
    batch.reset(0)

    def loop() -> int:
        for _ in range(_MOVES_A_HAND):
            step = batch.step(batch.random_actions())  # held through the next, as a trainer would
        return _MOVES_A_HAND * len(step.seats)

    return loop


def views_loop(size: int) -> Loop:
    """All that an agent of one's own needs to choose, halfway through a hand."""
    batch = Batch(size, episode="hand", observe=False)
    batch.reset(0)
    for _ in range(_MOVES_A_HAND // 2):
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
    """Long stretches of arithmetic on one table each: the most that a second thread can gain."""
    tables = blank_tables(_CONTROL_GAP * threads, Rules())
    pool = ThreadPoolExecutor(threads)

    def loop() -> int:
        list(pool.map(lambda index: _deal_often(tables, _CONTROL_GAP * index), range(threads)))
        return threads * _CONTROL_DEALS

    return loop


def aec_loop(env: Any, episodes: int = 5) -> Loop:
    """The same loop for any PettingZoo game. The closing `step(None)` calls are not decisions."""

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
        for _ in range(_OWN_MOVES_A_HAND):
            actions = (masks + rng.random(masks.shape, np.float32)).argmax(axis=1)
            masks = envs.step(actions)[0]["action_mask"]
        return _OWN_MOVES_A_HAND * size

    return loop
