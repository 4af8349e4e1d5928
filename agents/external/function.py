"""`module:callable`: somebody's Python bot as an agent."""

import inspect
from collections.abc import Callable
from functools import partial
from threading import Lock
from typing import Any

import numpy as np

from spades_env._core.layout import Ints
from spades_env.agents.base import Agent, AgentError, checked
from spades_env.agents.external.answers import blamed, legal_action
from spades_env.agents.user_code import import_object, users_code
from spades_env.errors import SpadesError, quote
from spades_env.game import as_action
from spades_env.view import View, Views

Arguments = dict[str, Any] | None  # None if the name has no brackets


class Function(Agent):
    """Calls a function for each move, never from two threads at once, and checks the answer."""

    _useful_batch = 1

    def __init__(self, function: Callable[[View], object], source: tuple[str, Arguments]) -> None:
        self._function, self._source = function, source
        self._lock = Lock()
        self._closings = 0

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is loaded by name again, so a lambda or a closure is no obstacle."""
        return load_callable, self._source, {"name": self.name}

    def act(self, views: Views, luck: Ints) -> Ints:
        views, luck = checked(views, luck)
        actions, closings = np.empty(len(views), np.int64), self._closings
        for index, view in enumerate(views):
            with blamed(self, index), self._lock:
                if self._closings != closings:
                    raise SpadesError("it was closed")
                with users_code("it raised"):
                    move = self._function(View(view._tables.copy()))
                actions[index] = legal_action(view, move, as_action(move))
        return actions

    def close(self) -> None:
        """Calls under way on other threads give up. Later ones work as before."""
        self._closings += 1


def _takes_no_more(function: Callable[..., object], arguments: dict[str, Any]) -> bool:
    try:
        inspect.signature(function).bind(**arguments)
    except TypeError:
        inspect.signature(function).bind(None, **arguments)  # raises if a view does not fit either
        return False
    return True


def load_callable(name: str, arguments: Arguments = None) -> Agent:
    """A function from a view to a move, an `Agent`, or something to call that returns either."""
    found = import_object(name)
    with users_code(f"cannot load {quote(name)}"):
        if isinstance(found, type) and (issubclass(found, Agent) or arguments is not None):
            found = found(**arguments or {})
        elif arguments is not None:
            if not callable(found):
                raise AgentError(f"{quote(name)} takes no arguments")
            is_factory = _takes_no_more(found, arguments)
            found = found(**arguments) if is_factory else partial(found, **arguments)
    if isinstance(found, Agent):
        return found
    if not callable(found):
        raise AgentError(f"{quote(name)} is neither a function nor an Agent")
    return Function(found, (name, arguments))
