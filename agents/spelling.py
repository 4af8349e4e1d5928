"""The grammar of agents' names: where one splits in two, and what it passes as arguments."""

import ast
import re
from collections.abc import Callable
from itertools import product
from typing import Any

from spades_env.agents.base import AgentError
from spades_env.errors import quote

_QUOTED = r"'[^']*'" + r'|"[^"]*"'
_ARGUMENTS = rf"""\((?:[^()'"]|{_QUOTED}|\([^()]*\))*\)"""
_OBJECT = r"[A-Za-z_][\w.]*:[A-Za-z_][\w.]*"
_PROGRAM = rf"cmd(?P<arguments>{_ARGUMENTS})?:"

PROGRAM = re.compile(rf"{_PROGRAM}(?P<command>.*)", re.IGNORECASE | re.DOTALL)
CALLABLE = re.compile(rf"(?P<object>{_OBJECT})(?P<arguments>{_ARGUMENTS})?")
MODEL = re.compile(
    rf"(?P<path>.+?)(?:@(?P<module>{_OBJECT}))?(?P<search>-search(?::(?P<deals>[0-9]{{1,9}}))?)?",
    re.IGNORECASE | re.DOTALL,
)
_SPLICE = re.compile(r"bids\s*=(.+?),\s*cards\s*=(.+)", re.IGNORECASE | re.DOTALL)
_MOST_SEPARATORS = 32


def _blanked(text: str, start: int, end: int) -> str:
    return text[:start] + "_" * (end - start) + text[end:]


def _blank(found: re.Match[str]) -> str:
    return "_" * len(found[0])


def _outline(name: str, is_model: Callable[[str], bool]) -> str:
    """`name` with all that merely looks like a separator blanked: in arguments, paths, commands."""
    program = re.search(rf"(?:^|(?<=[+=]))\s*{_PROGRAM}", name, re.IGNORECASE)
    head, command = (name[: program.start()], name[program.start() :]) if program else (name, "")
    head = re.sub(rf"(?<=\w){_ARGUMENTS}", _blank, head)
    command = re.sub(rf"{_QUOTED}|\+(?!\s*{_PROGRAM})", _blank, command, flags=re.IGNORECASE)
    starts = [found.end() for found in re.finditer(r"(?i)^|\+|(?:bids|cards)\s*=", head)]
    ends = [found.start() for found in re.finditer(r"(?i)\+|,\s*cards\s*=|$", head)]
    if len(starts) > _MOST_SEPARATORS:
        raise AgentError(f"{quote(name)} is not an agent's name")
    for start, end in product(starts, ends):
        if "+" in head[start:end] and is_model(name[start:end].strip()):
            head = _blanked(head, start, end)
    return head + command


def split(name: str, is_model: Callable[[str], bool]) -> tuple[str, str, str] | None:
    """`("+", A, B)` for two partners, `("bids", A, B)` for a splice, or None for one player."""
    outline = _outline(name, is_model)
    if outline.count("+") > 1:
        raise AgentError(f"a side has two partners, not more: {quote(name)}")
    if "+" in outline:
        return "+", name[: outline.index("+")], name[outline.index("+") + 1 :]
    if splice := _SPLICE.fullmatch(outline):
        return "bids", name[slice(*splice.span(1))], name[slice(*splice.span(2))]
    return None


def arguments_of(text: str | None) -> dict[str, Any]:
    """The values of `(depth=3, style="bold")`. They are literals, so reading them runs no code."""
    try:
        call = ast.parse(f"call{text or '()'}", mode="eval").body
        if not isinstance(call, ast.Call) or call.args or not all(k.arg for k in call.keywords):
            raise ValueError
        return {str(keyword.arg): _literal(keyword.value) for keyword in call.keywords}
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        raise AgentError(
            f"write arguments as (name=value, ...), with text in quotes, not {quote(text)}"
        ) from None


def _literal(node: ast.expr) -> object:
    """A bare word is text, since a shell often takes the quotes away."""
    if isinstance(node, ast.Name):
        return {"true": True, "false": False, "none": None}.get(node.id.lower(), node.id)
    return ast.literal_eval(node)
