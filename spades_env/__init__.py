"""Spades for reinforcement learning.

The names in `__all__`, here and in `spades_env.agents`, are the public surface.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from spades_env.errors import IllegalActionError, SpadesError
from spades_env.rules import Rules

if TYPE_CHECKING:
    from spades_env.game import Game
    from spades_env.view import View

__all__ = ["Game", "IllegalActionError", "Rules", "SpadesError", "View"]

# Loaded on first use, so that `spades --help` does not wait for Numba.
_LAZY = {"Game": "game", "View": "view"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'spades_env' has no attribute {name!r}")
    return getattr(import_module(f"spades_env.{_LAZY[name]}"), name)
