"""What the two terminal front ends share: the streams, and a page as lines of text."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from spades_env.errors import SpadesError, printable
from spades_env.table.scene import Block, Grid, Link, Page, Text
from spades_env.table.store.database import Notices

_WIDTH = 74  # what is left of 80 columns inside a box


def has_screen() -> bool:
    streams = (sys.stdin, sys.stdout)
    return all(s is not None and s.isatty() for s in streams) and os.environ.get("TERM") != "dumb"


def has_unicode() -> bool:
    try:
        "♠╭█".encode(sys.stdout.encoding or "ascii")
    except (UnicodeError, LookupError):
        return False
    return True


@contextmanager
def safe_streams(notices: Notices) -> Iterator[None]:
    """Replace bytes that cannot be decoded or encoded, and escape control characters in errors.

    Notices that no front end has shown are printed at the end.
    """
    sys.stdin = sys.stdin or io.StringIO()
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace", newline=None)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        yield
    except SpadesError as error:
        raise SpadesError(printable(str(error))) from None
    finally:
        for notice in notices.take():
            print(notice, file=sys.stderr)


def page_lines(page: Page, *, spaced: bool = False) -> list[str]:
    """A page as text, in which the rows of a grid start with a space.

    `spaced` sets paragraphs apart, but not the items that follow a heading. A link becomes the
    words to type for it.
    """
    lines: list[str] = []
    listing = False
    for block in page.blocks:
        listing = listing and isinstance(block, Text) and block.kind == "text"
        if spaced and lines and not listing:
            lines.append("")
        lines += _block_lines(block)
        listing = listing or block.kind == "heading"
    return lines


def _block_lines(block: Block) -> list[str]:
    if isinstance(block, Link):
        return [f"{block.text}: type {block.key.replace(':', ' ')}"]
    return block.text.split("\n") if isinstance(block, Text) else _grid_lines(block)


def _grid_lines(grid: Grid) -> list[str]:
    rows = [grid.head, *grid.rows] if grid.head else grid.rows
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    gap = min(max((_WIDTH - 1 - first - sum(widths)) // len(widths), 1), 3)
    widths = [width + gap for width in widths]
    lines = [f" {row[0]:<{first}}" + "".join(map(str.rjust, row[1:], widths)) for row in rows]
    for total in reversed(grid.totals[:-1]):  # each sum but the last is followed by a gap
        lines.insert(total + bool(grid.head) + 1, "")
    return [line.rstrip() for line in lines]
