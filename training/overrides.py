"""The settings that a user gives: a TOML file or an installed recipe, flags and `--set`."""

import os
import tomllib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from functools import reduce
from pathlib import Path

from spades_env import models
from spades_env.agents.neural.architecture import Architecture
from spades_env.errors import SpadesError, one_of, quote, unknown
from spades_env.files import read_text
from spades_env.training.config import BUDGET_SETTINGS, Config, RawSettings, Shares, config_from
from spades_env.validation import validate

_MAX_CONFIG_BYTES = 2**16
_SHIPPED_CONFIGS = Path(models.__file__).parent
_MODULE_SETTINGS = ("arguments", "all_rules")
_SHARE_SETTINGS = ("rules", "partners", "opponents")
_CASE_INSENSITIVE_SETTINGS = ("learn", "optimizer", "device", "partner_per")


def read_settings(path: Path) -> RawSettings:
    """The settings that a TOML file names. A fault is reported with the file's name.

    Where there is no such file, `NAME` or `models/NAME.toml` is one of the installed recipes.
    """
    text = read_text(_config_file(path), _MAX_CONFIG_BYTES)
    try:
        settings = _normalised(tomllib.loads(text))
        config_from(settings)
    except (ValueError, RecursionError) as error:
        raise SpadesError(f"{path}: {error}") from None
    return settings


def _config_file(path: Path) -> Path:
    recipes = {file.stem: file for file in sorted(_SHIPPED_CONFIGS.glob("*.toml"))}
    if os.path.isfile(path) or path.parent not in (Path(), Path("models")):  # noqa: PTH113
        return path
    name = path.name.removesuffix(".toml").lower()
    if name not in recipes and not path.suffix and not os.path.exists(path):  # noqa: PTH110
        raise unknown("config file or recipe", str(path), recipes)
    return recipes.get(name, path)


@dataclass(frozen=True)
class Overrides:
    """The settings that a user gave. Flags override the file, and `--set` overrides both."""

    file: RawSettings = field(default_factory=dict)
    flags: RawSettings = field(default_factory=dict)
    assignments: Sequence[str] = ()  # each is KEY=VALUE

    def on_command_line(self) -> set[str]:
        """The names of the settings that were given by a flag or by `--set`."""
        return {*self.flags, *map(_assigned_name, self.assignments)}

    def without_module_settings(self) -> Config:
        """What the user gave, before it is known whether `start_from` brings a module."""
        file = {name: value for name, value in self.file.items() if name not in _MODULE_SETTINGS}
        kept = [each for each in self.assignments if _assigned_name(each) not in _MODULE_SETTINGS]
        return Overrides(file, self.flags, kept).applied_to({})

    def applied_to(self, base: RawSettings) -> Config:
        """The config that results when these override `base`, and `base` the defaults."""
        _refuse_repeats(self.assignments)
        file = ({"hands": 0} if "minutes" in self.file else {}) | self.file
        if "network" in base and _lists_default_widths(file):
            del file["network"]  # a copy of the manual's listing asks nothing of a trained model
        settings = reduce(_assign, self.assignments, base | file | self.flags)
        if "network" in base and isinstance(settings["network"], dict):
            settings["network"] = base["network"] | settings["network"]
        config = config_from(settings)
        budgets = self.on_command_line().intersection(BUDGET_SETTINGS)
        if len(budgets) > 1 and config.hands:
            raise SpadesError("a run has one budget: give hands or minutes, not both")
        return replace(config, hands=0) if budgets == {"minutes"} else config


def _refuse_repeats(assignments: Sequence[str]) -> None:
    """Raise if a `--set` would replace all that an earlier one gave. It may change an entry."""
    given: dict[tuple[str, ...], str] = {}
    for assignment in assignments:
        keys, source = _split_assignment(assignment)[0], f"--set {assignment}"
        for earlier_keys, earlier in given.items():
            if earlier_keys[: len(keys)] == keys:
                raise SpadesError(f"{'.'.join(keys)} is set twice, by {earlier} and by {source}")
        given[keys] = source


def _normal_name(key: str) -> str:
    return key.strip().lower().replace("-", "_")


def _normalised(typed: RawSettings) -> RawSettings:
    """Accept settings as people type them, such as `Learning-Rate` or `optimizer = "Adam"`."""
    settings = {}
    for key, value in typed.items():
        name = _normal_name(key)
        if name in settings:
            raise SpadesError(f"{name} is set twice")
        if name in _CASE_INSENSITIVE_SETTINGS and isinstance(value, str):
            value = value.strip().lower()
        elif name == "network" and isinstance(value, dict):
            value = _normalised(value)
        settings[name] = value
    return settings


def _assigned_name(assignment: str) -> str:
    """The top-level setting that `KEY=VALUE` changes."""
    if "=" not in assignment:
        raise SpadesError(f"--set takes KEY=VALUE, such as clip=0.1, not {quote(assignment)}")
    name = _normal_name(assignment.partition("=")[0].partition(".")[0])
    return one_of("setting", name, [setting.name for setting in fields(Config)])


def _lists_default_widths(settings: RawSettings) -> bool:
    is_complete = len(settings.get("network", {})) == len(fields(Architecture))
    return is_complete and config_from(settings).network == Architecture()


def _split_assignment(assignment: str) -> tuple[tuple[str, ...], str]:
    """The setting's name followed by the keys of any entry within it, and the value as text."""
    name = _assigned_name(assignment)
    key, _, text = assignment.partition("=")
    if "." not in key:
        return (name,), text
    if name in _SHARE_SETTINGS:
        # These entries are paths or rules, which may themselves hold dots and equals signs.
        entry, _, text = assignment.partition(".")[2].rpartition("=")
        return (name, entry.strip().strip("\"'")), text
    entry = key.partition(".")[2].strip()
    if name == "network":
        return (name, _normal_name(entry)), text
    if name == "arguments":
        return (name, *entry.split(".")), text
    raise SpadesError(f"{name} is not a table, so {quote(key)} names no setting")


def _assign(settings: RawSettings, assignment: str) -> RawSettings:
    """Apply `KEY=VALUE`. A dotted key changes one entry of a table, and keeps the rest."""
    (name, *keys), text = _split_assignment(assignment)
    default = asdict(Config())[name]
    if not keys:
        return _normalised(settings | {name: _parse_value(text, like=default)})

    table = settings.get(name, default)
    if name in _SHARE_SETTINGS:
        shares = validate(dict[str, Shares], {name: table})[name]
        [entry], share = keys, _parse_value(text)
        if share == 0:  # a default entry may be gone already, if the command is being repeated
            one_of(f"entry of {name}", entry, shares | default)
        table = shares | {entry: share}
    elif name == "network":
        # The other widths are left out, because a model that the run starts from has its own.
        table = _with_entry(settings.get(name), keys, _parse_value(text, like=(0,)))
    else:
        table = _with_entry(table, keys, _parse_value(text))
    return settings | {name: table}


def _with_entry(table: object, keys: list[str], value: object) -> RawSettings:
    """A copy of `table` in which the nested entry at `keys` is `value`."""
    table = table if isinstance(table, dict) else {}
    first, *rest = keys
    return table | {first: _with_entry(table.get(first), rest, value) if rest else value}


def _parse_value(text: str, like: object = None) -> object:
    """Read a TOML value. If it is `like` a text it needs no quotes, and if a tuple no brackets."""
    text = text.strip()
    if isinstance(like, tuple) and not text.startswith("["):
        return [_parse_value(item, like[0]) for item in text.split(",") if item.strip()]
    try:
        value = tomllib.loads(f"value = {text.lower() if text.isalpha() else text}")["value"]
    except (ValueError, RecursionError):
        return text
    return text if isinstance(like, str) and not isinstance(value, str) else value
