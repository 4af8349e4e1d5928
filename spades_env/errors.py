"""The errors that bad input raises, and the shared checks of Python arguments."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from numbers import Integral
from typing import Any, TypeVar

from spades_env.pickling import reduce_to_call

Name = TypeVar("Name", bound=str)

_LONGEST_QUOTE = 60


class SpadesError(ValueError):
    """Bad input. The message names the cause and is fit to show to a user."""

    def __reduce__(self) -> tuple[Any, ...]:
        return reduce_to_call(type(self), self.args, vars(self))


class IllegalActionError(SpadesError):
    """A move that the rules do not allow now. The game is unchanged."""


def quote(value: object) -> str:
    """A user's value, escaped and cut short, for a message."""
    try:
        text = repr(value)
    except (ValueError, RecursionError):  # an enormous number, or very deep nesting
        return f"an oversized {type(value).__name__}"
    return text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 3] + "..."


def printable(text: str) -> str:
    """Text from a user or a file, with any control characters written as escapes."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def unknown(kind: str, name: object, known: Iterable[str]) -> SpadesError:
    """The error for a name that is not one of `known`. It suggests the nearest match."""
    choices = list(known)
    typed = name[:_LONGEST_QUOTE].lower() if isinstance(name, str) else ""
    near = get_close_matches(typed, choices, n=1)
    advice = f"did you mean {near[0]!r}?" if near else "choose from " + ", ".join(choices)
    return SpadesError(f"unknown {kind} {quote(name)}: {advice}")


def one_of(kind: str, value: Name, known: Collection[Name]) -> Name:
    """Return `value` if it is one of the `known` names, and otherwise raise."""
    if not isinstance(value, str) or value not in known:
        raise unknown(kind, value, known)
    return value


def whole_number(name: str, value: object, low: int, high: int) -> int:
    """Return `value` as an int if it is from `low` to `high`, and otherwise raise."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise SpadesError(f"{name} must be a whole number from {low} to {high}, not {quote(value)}")
    return int(value)


def true_or_false(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise SpadesError(f"{name} must be True or False, not {quote(value)}")
    return value


def items(name: str, value: object, length: int | None = None) -> list[object]:
    """Return `value` as a list if it is a sequence or array of `length` items, or else raise."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if not isinstance(value, list | tuple) or length not in (None, len(value)):
        shape = "a list" if length is None else f"a list of {length}"
        raise SpadesError(f"{name} must be {shape}, not {quote(value)}")
    return list(value)
