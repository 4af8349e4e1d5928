"""Loading an agent from its name. Every command, config and environment takes the same names."""

import ast
import hashlib
import os
import re
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from itertools import product
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple

from spades_env import models
from spades_env.agents.base import MOST_DEALS, Agent, AgentError, Combined, Partnership, Spliced
from spades_env.agents.bots.rule_bots import BOTS, EXPERTS
from spades_env.agents.external.adapters import ProgramBot, load_callable
from spades_env.agents.model_players import (
    BaitingPlayer,
    NetworkPlayer,
    ReadablePlayer,
    SearchPlayer,
)
from spades_env.agents.neural.model import MAX_MODEL_BYTES, Model, load_model
from spades_env.errors import SpadesError, quote, unknown, whole_number
from spades_env.files import read_bytes

_MODELS_FOLDER = Path(models.__file__).parent
SHIPPED = {
    "champion": _MODELS_FOLDER / "champion-v2.safetensors",
    "champion-v1": _MODELS_FOLDER / "champion.safetensors",
    "champion-v2": _MODELS_FOLDER / "champion-v2.safetensors",
    "rookie-1": _MODELS_FOLDER / "rookie-1.safetensors",
    "rookie-2": _MODELS_FOLDER / "rookie-2.safetensors",
    "rookie-1-v1": _MODELS_FOLDER / "rookie-1.safetensors",
    "rookie-2-v1": _MODELS_FOLDER / "rookie-2.safetensors",
}
# The suites' partners. Before one of these bots changes, its `-v1` needs a copy of today's code.
_FROZEN_BOTS = {"bold-v1": "bold", "bag-shy-v1": "bag-shy"}
# The levels that are one agent's bids with another's cards.
_SPLICED_LEVELS = {"advanced": ("expert", "standard"), "master": ("standard", "champion")}
NAMES = (*BOTS, *_FROZEN_BOTS, *_SPLICED_LEVELS, *SHIPPED, "champion-search", "baiter")
ALIASES = {"medium": "standard", "hard": "expert", "grandmaster": "champion-search"}
_LONGEST_NAME = 4096
_MOST_SEPARATORS = 32

_QUOTED = r"'[^']*'" + r'|"[^"]*"'
_ARGUMENTS = rf"""\((?:[^()'"]|{_QUOTED}|\([^()]*\))*\)"""
_OBJECT = r"[A-Za-z_][\w.]*:[A-Za-z_][\w.]*"
_CMD_PREFIX = rf"cmd(?P<arguments>{_ARGUMENTS})?:"
_PROGRAM = re.compile(rf"{_CMD_PREFIX}(?P<command>.*)", re.IGNORECASE | re.DOTALL)
_CALLABLE = re.compile(
    rf"(?:(?i:python)(?P<options>{_ARGUMENTS}):)?(?P<object>{_OBJECT})(?P<arguments>{_ARGUMENTS})?"
)
_MODEL = re.compile(
    rf"(?P<path>.+?)(?:@(?P<module>{_OBJECT}))?(?P<search>-search(?::(?P<deals>[0-9]{{1,9}}))?)?",
    re.IGNORECASE | re.DOTALL,
)
_SPLICE = re.compile(r"bids\s*=(.+?),\s*cards\s*=(.+)", re.IGNORECASE | re.DOTALL)


def load_agent(name: str | Agent, *, cancel: Event | None = None) -> Agent:
    """Load an agent by name.

    Args:
        name: Such as "standard", "champion-search:64", "runs/first", "my_bot:move",
            "cmd:./my_program" or "easy+champion". docs/agents.md lists every form.
            An `Agent` is returned as it is.
        cancel: For a server, which must be able to give up on a Python bot that hangs. The bot
            then runs on other threads. Setting the event, or closing the agent, makes whatever
            waits for the bot raise `AgentError`, this function included. The bot's time limit
            is then 10 seconds by default.

    Returns:
        The agent. If it may be a `cmd:`, close it or use it in a `with`.

    Raises:
        SpadesError: The name is unknown or malformed, or what it names cannot be loaded.
    """
    if isinstance(name, Agent):
        return name
    if callable(name):
        raise AgentError(
            f"{quote(name)} is not an agent: name a function as 'module:function', or pass an "
            "instance of a subclass of Agent"
        )
    if not isinstance(name, str) or not name.strip() or len(name) > _LONGEST_NAME:
        raise AgentError(f"an agent's name is a short text, not {quote(name)}")
    if "\0" in name:
        raise AgentError(f"{quote(name)} is not an agent's name")
    agent = _build(name.strip(), cancel)
    agent.name = name.strip()
    return agent


def plain_name(name: str) -> str:
    """A built-in agent's name as NAMES spells it."""
    key = name.strip().lower()
    return ALIASES.get(key, key)


def resolved_name(name: str) -> str:
    """A single agent's name without aliases, and with a model's file in place of its folder."""
    base, colon, deals = name.partition(":")
    if plain_name(base) in NAMES and (not colon or deals.isdecimal()):
        return plain_name(base) + colon + deals
    if _PROGRAM.match(name) or not _is_model(name):
        return name
    path = _parse_model_name(name).path
    file = path.lower() if path.lower() in SHIPPED else model_path(path).as_posix()
    return file + name[len(path) :]


def runs_code(name: str) -> bool:
    """Whether loading `name` might import a module or start a program."""
    return bool(re.search(r"cmd[:(]|:[^\W\d]", name, re.IGNORECASE))


def _build(name: str, cancel: Event | None) -> Agent:
    name = ALIASES.get(name.lower(), name)
    if plain_name(name) in BOTS:
        return BOTS[plain_name(name)]()
    if plain_name(name) in _FROZEN_BOTS:
        return BOTS[_FROZEN_BOTS[plain_name(name)]]()
    if plain_name(name) in _SPLICED_LEVELS:
        return Spliced(*map(load_agent, _SPLICED_LEVELS[plain_name(name)]))
    if plain_name(name) == "baiter":
        return _load_player("champion-v1", BaitingPlayer)
    if not _PROGRAM.match(name) and _is_model(name):
        return _model_player(name)
    if combined := _split(name):
        kind, *names = combined
        with ExitStack() as on_failure:
            first, second = (on_failure.enter_context(load_agent(n, cancel=cancel)) for n in names)
            on_failure.pop_all()
        return kind(first, second)
    if program := _PROGRAM.fullmatch(name):
        return ProgramBot(program["command"], _parse_arguments(program["arguments"]))
    expert, _, deals = name.partition(":")
    if plain_name(expert) in EXPERTS and re.fullmatch("[0-9]{1,9}", deals):
        return EXPERTS[plain_name(expert)](_parse_deals(deals))
    if found := _CALLABLE.fullmatch(name):
        arguments = _parse_arguments(found["arguments"]) if found["arguments"] else None
        return load_callable(found["object"], arguments, _parse_arguments(found["options"]), cancel)
    path = _parse_model_name(name).path
    if "/" in path or "\\" in path or path.lower().endswith(".safetensors"):
        return _model_player(name)  # The file is missing, and loading it gives the right error.
    if re.match(r"python[(:]", name, re.IGNORECASE):
        raise AgentError(f"write python(timeout=5):module:callable, not {quote(name)}")
    if plain_name(path) in (*BOTS, *_FROZEN_BOTS, *_SPLICED_LEVELS, "baiter"):
        raise AgentError(f"{quote(path)} is not a model, so it takes no {quote(name[len(path) :])}")
    raise AgentError(str(unknown("agent", path, NAMES)))


# Models


class _ModelName(NamedTuple):
    """The parts of `PATH@module:Class-search:DEALS`."""

    path: str
    module: str | None = None
    search: str | None = None
    deals: str | None = None


def model_path(name: str) -> Path:
    """The file for a shipped model's name, a model's path, or a run's folder."""
    if name.lower() in SHIPPED:
        return SHIPPED[name.lower()]
    # `os.path` is used here and below because `Path` raises for an unknown user or a long name.
    path = Path(os.path.expanduser(name))  # noqa: PTH111
    return path / "model.safetensors" if os.path.isdir(path) else path  # noqa: PTH112


def model_from_name(name: str) -> Model:
    """Load the model of a shipped name, a path, or `PATH@module:Class`."""
    parts = _parse_model_name(name)
    try:
        return load_model(model_path(parts.path), module=parts.module)
    except SpadesError as error:
        raise AgentError(str(error)) from None


def _model_exists(path: str) -> bool:
    return os.path.isfile(model_path(path))  # noqa: PTH113


def _parse_model_name(name: str) -> _ModelName:
    found = _MODEL.fullmatch(name)
    if not found or _model_exists(name):  # A file's own name may end in "-search".
        return _ModelName(name)
    return _ModelName(**found.groupdict())


def _is_model(name: str) -> bool:
    return _model_exists(_parse_model_name(name).path)


def _model_player(name: str) -> Agent:
    parts = _parse_model_name(name)
    if parts.search:
        deals = _parse_deals(parts.deals) if parts.deals else None
        return _load_player(name, partial(SearchPlayer, deals=deals))
    # Only `champion` may change between releases. Every other model must keep its moves.
    return _load_player(name, ReadablePlayer if name.lower() == "champion" else NetworkPlayer)


def _load_player(name: str, kind: Callable[[Model], NetworkPlayer]) -> NetworkPlayer:
    """Load a model's player, which remembers the hash of the file for the results that it gets."""

    def file_hash() -> str:
        try:
            data = read_bytes(model_path(_parse_model_name(name).path), MAX_MODEL_BYTES)
        except SpadesError as error:
            raise AgentError(str(error)) from None
        return hashlib.sha256(data).hexdigest()

    while True:  # A run that is still training may replace the file meanwhile.
        before, player = file_hash(), kind(model_from_name(name))
        player.sha256 = file_hash()
        if player.sha256 == before:
            return player


# Two agents in one name


def _split(name: str) -> tuple[type[Combined], str, str] | None:
    """The kind and the two names in `A+B` or `bids=A,cards=B`. None for a single agent."""
    masked = _mask_false_separators(name)
    if masked.count("+") > 1:
        raise AgentError(f"a side has two partners, not more: {quote(name)}")
    if "+" in masked:
        return Partnership, name[: masked.index("+")], name[masked.index("+") + 1 :]
    if splice := _SPLICE.fullmatch(masked):
        if _SPLICE.fullmatch(splice[2].strip()):
            raise AgentError(f"{quote(name)} gives bids= and cards= twice")
        return Spliced, name[slice(*splice.span(1))], name[slice(*splice.span(2))]
    return None


def _mask_false_separators(name: str) -> str:
    """`name` with underscores over any `+` or `cards=` inside arguments, a path or a command."""

    def mask(found: re.Match[str]) -> str:
        return "_" * len(found[0])

    program = re.search(rf"(?:^|(?<=[+=]))\s*{_CMD_PREFIX}", name, re.IGNORECASE)
    head, command = (name[: program.start()], name[program.start() :]) if program else (name, "")
    head = re.sub(rf"(?<=\w){_ARGUMENTS}", mask, head)
    command = re.sub(rf"{_QUOTED}|\+(?!\s*{_CMD_PREFIX})", mask, command, flags=re.IGNORECASE)
    # A path may hold a plus, so try every stretch between separators as a model's name.
    starts = [found.end() for found in re.finditer(r"(?i)^|\+|(?:bids|cards)\s*=", head)]
    ends = [found.start() for found in re.finditer(r"(?i)\+|,\s*cards\s*=|$", head)]
    if len(starts) > _MOST_SEPARATORS:
        raise AgentError(f"{quote(name)} is not an agent's name")
    for start, end in product(starts, ends):
        if "+" in head[start:end] and _is_model(name[start:end].strip()):
            head = head[:start] + "_" * (end - start) + head[end:]
    return head + command


# Arguments


def _parse_deals(text: str) -> int:
    return whole_number("the number of deals", int(text), 1, MOST_DEALS)


def _parse_arguments(text: str | None) -> dict[str, Any]:
    """The values in `(depth=3, style="bold")`. They are literals, so reading them runs no code."""
    try:
        call = ast.parse(f"call{text or '()'}", mode="eval").body
        if not isinstance(call, ast.Call) or call.args or not all(k.arg for k in call.keywords):
            raise ValueError
        values = {str(keyword.arg): _literal(keyword.value) for keyword in call.keywords}
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        raise AgentError(
            f"write arguments as (name=value, ...), with text in quotes, not {quote(text)}"
        ) from None
    names = [keyword.arg for keyword in call.keywords]
    if twice := [name for name in values if names.count(name) > 1]:
        raise AgentError(f"the argument {quote(twice[0])} is given twice")
    return values


def _literal(node: ast.expr) -> object:
    if isinstance(node, ast.Name):  # A bare word is text, since a shell often removes the quotes.
        return {"true": True, "false": False, "none": None}.get(node.id.lower(), node.id)
    return ast.literal_eval(node)
