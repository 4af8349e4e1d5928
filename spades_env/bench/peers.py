"""Other card environments, each in the fastest loop that we found for it.

Each function returns loops by name, and leaves out what is not installed.
"""

import warnings
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from random import random
from typing import Any

import numpy as np

from spades_env.bench.loops import aec_loop
from spades_env.bench.timing import Loop

_HANDS = 20
_PETTINGZOO_GAMES = (
    "leduc_holdem_v4",
    "texas_holdem_v4",
    "texas_holdem_no_limit_v6",
    "gin_rummy_v4",
    "hanabi_v5",
)


def open_spiel(*, observe: bool) -> dict[str, Loop]:
    """Its tensor comes two ways: as a list, or much faster through `set_from`, into one buffer."""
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
    """One shuffle stands in for 52 `chance_outcomes` calls, and a list of actions for the mask."""
    rng = np.random.default_rng(0)

    def loop() -> int:
        steps = 0
        for _ in range(_HANDS):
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


def open_spiel_rl() -> dict[str, Loop]:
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


def pettingzoo_games() -> dict[str, Loop]:
    """Without their wrappers, which cost them up to half their speed."""
    loops = {}
    for name in _PETTINGZOO_GAMES:
        with suppress(ImportError), warnings.catch_warnings(action="ignore"):
            env = import_module(f"pettingzoo.classic.{name}").raw_env()
            loops[f"PettingZoo {name}"] = aec_loop(env)
    return loops


def rlcard() -> dict[str, Loop]:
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
