"""Settings as people give them: a TOML file, and `KEY=VALUE` on top of it."""

import tomllib
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from spades_env.agents.neural.architecture import Architecture
from spades_env.errors import SpadesError, one_of, quote
from spades_env.files import read_text
from spades_env.training.config import CHOICES, Config, check_shares

Table = dict[str, Any]  # some of the settings, by name

MAX_CONFIG_BYTES = 2**16
_SHARES = ("rules", "partners", "opponents")


def _name(kind: str, key: str, record: type) -> str:
    name = key.strip().lower().replace("-", "_")
    return one_of(kind, name, [setting.name for setting in fields(record)])


def _known(kind: str, table: object, record: type) -> Table:
    if not isinstance(table, dict):
        raise SpadesError(f"{kind}s must be in a table, not {quote(table)}")
    settings = {}
    for key, value in table.items():
        if (name := _name(kind, key, record)) in settings:
            raise SpadesError(f"{name} is set twice")
        settings[name] = value.strip().lower() if name in CHOICES and type(value) is str else value
    if "network" in settings:
        settings["network"] = _known("network setting", settings["network"], Architecture)
    return settings


def config_from(table: object) -> Config:
    settings = _known("setting", table, Config)
    network = Architecture(**settings.pop("network", {}))
    return Config(**settings, network=network)


def read_table(path: Path) -> Table:
    """The settings that a file names."""
    text = read_text(path, MAX_CONFIG_BYTES)
    try:
        table = _known("setting", tomllib.loads(text), Config)
        config_from(table)
    except (ValueError, RecursionError) as error:
        raise SpadesError(f"{path}: {error}") from None
    return table


def read_config(path: Path) -> Config:
    return config_from(read_table(path))


def _value(text: str, default: object) -> object:
    """A TOML value. A text needs no quotes, and a list no brackets."""
    text = text.strip()
    if isinstance(default, tuple) and not text.startswith("["):
        return [_value(item, default[0]) for item in text.split(",") if item.strip()]
    try:
        value = tomllib.loads(f"value = {text.lower() if text.isalpha() else text}")["value"]
    except (ValueError, RecursionError):
        return text
    return text if isinstance(default, str) and not isinstance(value, str) else value


def setting_name(assignment: str) -> str:
    """The top-level setting that `KEY=VALUE` changes."""
    if "=" not in assignment:
        raise SpadesError(f"--set takes KEY=VALUE, such as clip=0.1, not {quote(assignment)}")
    return _name("setting", assignment.partition("=")[0].partition(".")[0], Config)


def assigned(table: Table, assignment: str) -> Table:
    """`table` after `KEY=VALUE`. A dotted key changes one entry of a table, and keeps the rest."""
    name, defaults = setting_name(assignment), asdict(Config())
    key, _, text = assignment.partition("=")
    if "." not in key:
        return table | {name: _value(text, defaults[name])}
    inner, entry = table.get(name, defaults[name]), key.partition(".")[2].strip()
    if name in _SHARES:  # whose keys may hold dots and equals signs, as paths and rules do
        entry, _, text = assignment.partition(".")[2].rpartition("=")
        inner = check_shares(name, inner) | {entry.strip().strip("\"'"): _value(text, 0)}
    elif name == "network":
        entry = _name("network setting", entry, Architecture)
        inner = _known("network setting", inner, Architecture) | {entry: _value(text, (0,))}
    elif name == "arguments":
        inner = _nested(inner, entry.split("."), _value(text, None))
    else:
        raise SpadesError(f"{name} is no table, so {quote(key)} names no setting")
    return table | {name: inner}


def _nested(table: object, keys: list[str], value: object) -> Table:
    table = table if isinstance(table, dict) else {}
    first, *rest = keys
    return table | {first: _nested(table.get(first), rest, value) if rest else value}
