"""Agents by name: the one spelling that every command and environment accepts."""

import os
import re
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from spades_env.agents.base import MOST_DEALS, Agent, AgentError, Partnership, Spliced
from spades_env.agents.bots.players import BOTS, EXPERTS
from spades_env.agents.neural.shipped import SHIPPED
from spades_env.agents.spelling import CALLABLE, MODEL, PROGRAM, arguments_of, split
from spades_env.errors import SpadesError, quote, unknown, whole_number

if TYPE_CHECKING:
    from spades_env.agents.neural.model import Model

NAMES = (*BOTS, *SHIPPED, "champion-search")
ALIASES = {"medium": "standard", "hard": "expert"}
_LONGEST_NAME = 4096


def load_agent(name: str | Agent) -> Agent:
    """The agent called `name`. Close it, or use it in a `with`, if it may be a `cmd:`."""
    if isinstance(name, Agent):
        return name
    if not isinstance(name, str) or not name.strip() or len(name) > _LONGEST_NAME:
        raise AgentError(f"an agent's name is a short text, not {quote(name)}")
    if "\0" in name:
        raise AgentError(f"{quote(name)} is not an agent's name")
    agent = _build(name.strip())
    agent.name = name.strip()
    return agent


def plain_name(name: str) -> str:
    """A built-in agent's name as NAMES spells it."""
    key = name.strip().lower()
    return ALIASES.get(key, key)


def runs_code(name: str) -> bool:
    """Whether loading `name` might import a module or start a program."""
    return bool(re.search(r"cmd[:(]|:[^\W\d]", name, re.IGNORECASE))


def model_path(name: str) -> Path:
    """The file for a shipped model's name, a model's path, or a run's folder."""
    if name.lower() in SHIPPED:
        return SHIPPED[name.lower()]
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path's own raises for an unknown user)
    return path / "model.safetensors" if os.path.isdir(path) else path  # noqa: PTH112


def model_from_name(name: str) -> "Model":
    """The model of a shipped name, a path, or `PATH@module:Class`."""
    from spades_env.agents.neural.model import load_model

    path, module, _, _ = _model_parts(name)
    try:
        return load_model(model_path(path), module=module)
    except SpadesError as error:
        raise AgentError(str(error)) from None


def _build(name: str) -> Agent:
    if plain_name(name) in BOTS:
        return BOTS[plain_name(name)]()
    if not PROGRAM.match(name) and _is_model(name):
        return _network(name)
    if parts := split(name, _is_model):
        with ExitStack() as on_failure:
            first, second = (on_failure.enter_context(load_agent(part)) for part in parts[1:])
            on_failure.pop_all()
        return (Partnership if parts[0] == "+" else Spliced)(first, second)
    return _single(name)


def _single(name: str) -> Agent:
    if program := PROGRAM.fullmatch(name):
        from spades_env.agents.external.program import Program

        return Program(program["command"], arguments_of(program["arguments"]))
    expert, _, deals = name.partition(":")
    if plain_name(expert) in EXPERTS and re.fullmatch("[0-9]{1,9}", deals):
        return EXPERTS[plain_name(expert)](_deals(deals))
    if found := CALLABLE.fullmatch(name):
        from spades_env.agents.external.function import load_callable

        arguments = arguments_of(found["arguments"]) if found["arguments"] else None
        return load_callable(found["object"], arguments)
    path = _model_parts(name)[0]
    if not ("/" in path or "\\" in path or path.lower().endswith(".safetensors")):
        raise AgentError(str(unknown("agent", path, NAMES)))
    return _network(name)


def _deals(text: str) -> int:
    return whole_number("the number of deals", int(text), 1, MOST_DEALS)


def _exists(path: str) -> bool:
    return os.path.isfile(model_path(path))  # noqa: PTH113 (Path's own raises for a long name)


def _model_parts(name: str) -> tuple[str, str | None, str | None, str | None]:
    """Its path, its class, `-search`, and the deals. A file that has the whole name comes first."""
    found = MODEL.fullmatch(name)
    if not found or _exists(name):
        return name, None, None, None
    return found["path"], found["module"], found["search"], found["deals"]


def _is_model(name: str) -> bool:
    return _exists(_model_parts(name)[0])


def _network(name: str) -> Agent:
    from spades_env.agents.search.players import network_player
    from spades_env.agents.search.searcher import Searcher

    _, _, search, deals = _model_parts(name)
    if search:
        budget = _deals(deals) if deals else None
        return Searcher(model_from_name(name), budget)
    return network_player(name.lower(), model_from_name(name))
