"""Spades for reinforcement learning.

The public names are those in `__all__`, here and in `agents`, `agents.teacher`, `record` and
`training.hooks`.
Importing the package registers its environments with Gymnasium and PettingZoo.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gymnasium
import pettingzoo

from spades_env.cards import action_name
from spades_env.errors import IllegalActionError, SpadesError
from spades_env.migrations.pickles import install_old_module_finder as _install_old_module_finder
from spades_env.pickling import from_state
from spades_env.rules import Rules

if TYPE_CHECKING:
    from spades_env.batch import Batch
    from spades_env.game import Game, View
    from spades_env.observation import blocks, observe
    from spades_env.pettingzoo_envs import env, parallel_env, raw_env

__all__ = [
    "Batch",
    "Game",
    "IllegalActionError",
    "Rules",
    "SpadesError",
    "View",
    "action_name",
    "blocks",
    "env",
    "from_state",
    "observe",
    "parallel_env",
    "raw_env",
]

# These are loaded on first use, so that `spades --help` does not wait for Numba.
_LAZY = {
    "Batch": "batch",
    "Game": "game",
    "View": "game",
    "blocks": "observation",
    "env": "pettingzoo_envs",
    "observe": "observation",
    "parallel_env": "pettingzoo_envs",
    "raw_env": "pettingzoo_envs",
}

# A clone keeps agents/, models/ and training/ beside this package, and links to them from inside
# it. Windows and source archives have no such links.
_PACKAGE = Path(__file__).parent
if not (_PACKAGE / "agents").is_dir():
    __path__.append(str(_PACKAGE.parent))

_install_old_module_finder()

# The version in these ids changes when an observation, a reward or a deal does.
GYMNASIUM_ID = "Spades-v0"
_PETTINGZOO_ID = "spades_v0"

# The entry points are strings, so nothing is imported until an environment is made. Gymnasium
# copies them into each environment's `spec`, which users store, so they must keep working.
if GYMNASIUM_ID not in gymnasium.registry:
    gymnasium.register(
        GYMNASIUM_ID,
        entry_point="spades_env.gym.one_seat:OneSeatEnv",
        vector_entry_point="spades_env.gym.vector:OneSeatVectorEnv",
    )
if hasattr(pettingzoo, "register"):  # older releases have no registry
    pettingzoo.register("aec", _PETTINGZOO_ID, entry_point="spades_env.pettingzoo_envs:env")
    pettingzoo.register(
        "parallel", _PETTINGZOO_ID, entry_point="spades_env.pettingzoo_envs:parallel_env"
    )


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'spades_env' has no attribute {name!r}")
    return getattr(import_module(f"spades_env.{_LAZY[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
