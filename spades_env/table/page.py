"""A page as data: paragraphs and grids, which each face lays out in its own way."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Text:
    text: str
    kind: Literal["text", "heading", "note"] = "text"


@dataclass(frozen=True)
class Grid:
    """The first cell of a row names it. `groups` share the other columns evenly between them."""

    head: list[str]  # empty if the rows speak for themselves
    rows: list[list[str]]
    groups: list[str] = field(default_factory=list)
    kind: Literal["grid"] = "grid"


Block = Text | Grid


@dataclass(frozen=True)
class Page:
    title: str
    blocks: list[Block]

    @classmethod
    def of(cls, title: str, *blocks: Block | str) -> "Page":
        return cls(title, [Text(block) if isinstance(block, str) else block for block in blocks])


@dataclass(frozen=True)
class Progress:
    """How far a slow job has come."""

    done: int
    total: int
