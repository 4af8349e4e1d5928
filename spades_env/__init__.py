"""Spades for reinforcement learning.

Only the names in `__all__` are public: here, and in `agents`, `agents.teacher` and `record`.
Importing the package registers its environments with Gymnasium and PettingZoo.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spades_env.cards import action_name
from spades_env.errors import IllegalActionError, SpadesError
from spades_env.registry import register_environments
from spades_env.rules import Rules

if TYPE_CHECKING:
    from spades_env.aec import env, raw_env
    from spades_env.batch import Batch
    from spades_env.game import Game
    from spades_env.observation import blocks, observe
    from spades_env.parallel import parallel_env
    from spades_env.view import View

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
    "observe",
    "parallel_env",
    "raw_env",
]

# Loaded on first use, so that `spades --help` does not wait for Numba.
_LAZY = {
    "Batch": "batch",
    "Game": "game",
    "View": "view",
    "blocks": "observation",
    "env": "aec",
    "observe": "observation",
    "parallel_env": "parallel",
    "raw_env": "aec",
}

# A clone keeps agents/, models/ and training/ beside this package, and links to them from inside
# it. Windows and source archives have no such links.
_PACKAGE = Path(__file__).parent
if not (_PACKAGE / "agents").is_dir():
    __path__.append(str(_PACKAGE.parent))

register_environments()


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'spades_env' has no attribute {name!r}")
    return getattr(import_module(f"spades_env.{_LAZY[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
