"""Agents by name: the one spelling that every command and environment accepts."""

import os
import re
from pathlib import Path

from spades_env import models
from spades_env.agents.base import MOST_DEALS, Agent, AgentError, Partnership, Spliced
from spades_env.agents.bots.players import RULE_BOTS, Expert, RuleBot
from spades_env.errors import SpadesError, quote, unknown, whole_number

CHAMPION = Path(models.__file__).with_name("champion.safetensors")
NAMES = (
    *RULE_BOTS,
    "expert",
    "champion",
    "champion-search",
    "standard-v1",
    "expert-v1",
    "champion-v1",
)

ALIASES = {"medium": "standard", "hard": "expert"}
# A versioned name keeps its moves for good. A bare name is the newest version.
_VERSIONED = {"standard-v1": "standard", "expert-v1": "expert", "champion-v1": "champion"}
_SHIPPED = ("champion", "champion-v1")
_LONGEST_NAME = 4096
_SPLICE = re.compile(r"bids\s*=(.+?),\s*cards\s*=(.+)", re.IGNORECASE | re.DOTALL)
_BUDGET = re.compile(r"(expert|expert-v1|.+-search):([0-9]{1,9})", re.IGNORECASE)
_CALLABLE = re.compile(r"[A-Za-z_][\w.]*:[A-Za-z_][\w.]*")


def load_agent(name: str | Agent) -> Agent:
    """The agent called `name`. Close it, or use it in a `with`, if it may be a `cmd:`."""
    if isinstance(name, Agent):
        return name
    if not isinstance(name, str) or not name.strip() or len(name) > _LONGEST_NAME:
        raise AgentError(f"an agent's name is a short text, not {quote(name)}")
    if "\0" in name or name.partition("cmd:")[0].lower().count("bids=") > 2:
        raise AgentError(f"{quote(name)} is not an agent's name")
    agent = _build(name.strip())
    agent.name = name.strip()
    return agent


def runs_code(name: str) -> bool:
    """Whether loading `name` might import a module or start a program."""
    return ":" in re.sub(r":[0-9]+(?=$|[+,\s])", "", name)


def _build(name: str) -> Agent:
    if name.lower().startswith("cmd:"):
        from spades_env.agents.external.players import Program

        return Program(name[4:])
    key = ALIASES.get(name.lower(), name.lower())
    key = _VERSIONED.get(key, key)
    if key in RULE_BOTS:
        return RuleBot(key)
    if key == "expert":
        return Expert()
    if key == "champion" or _exists(name):
        return _network(name, search=False)
    splice = _SPLICE.fullmatch(name)
    if splice and "+" not in name.partition("cmd:")[0]:
        return Spliced(load_agent(splice[1]), load_agent(splice[2]))
    if "+" in name:
        first, _, second = name.partition("+")
        if "+" in second.partition("cmd:")[0]:
            raise AgentError(f"a side has two partners, not more: {quote(name)}")
        return Partnership(load_agent(first), load_agent(second))
    return _single(name)


def _single(name: str) -> Agent:
    if budget := _BUDGET.fullmatch(name):
        deals = whole_number("the number of deals", int(budget[2]), 1, MOST_DEALS)
        if budget[1].lower() in ("expert", "expert-v1"):
            return Expert(deals)
        return _network(budget[1][: -len("-search")], search=True, deals=deals)
    if name.lower().endswith("-search"):
        return _network(name[: -len("-search")], search=True)
    if _CALLABLE.fullmatch(name):
        from spades_env.agents.external.players import load_callable

        return load_callable(name)
    return _network(name, search=False)


def _looks_like_a_path(name: str) -> bool:
    return "/" in name or "\\" in name or name.lower().endswith(".safetensors")


def _exists(name: str) -> bool:
    try:
        return model_path(name).is_file()
    except OSError:
        return False


def model_path(name: str) -> Path:
    """The file for `champion`, a model's path, or a run's folder."""
    if name.lower() in _SHIPPED:
        return CHAMPION
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path's own raises for an unknown user)
    return path / "model.safetensors" if os.path.isdir(path) else path  # noqa: PTH112


def _network(name: str, *, search: bool, deals: int | None = None) -> Agent:
    if name.lower() not in _SHIPPED and not _exists(name) and not _looks_like_a_path(name):
        raise AgentError(str(unknown("agent", name, NAMES)))
    from spades_env.agents.neural.model import load_model
    from spades_env.agents.neural.player import NetworkPlayer
    from spades_env.agents.search.searcher import Searcher

    try:
        model = load_model(model_path(name))
    except SpadesError as error:
        raise AgentError(str(error)) from None
    return Searcher(model, deals) if search else NetworkPlayer(model)
