"""A page as lines of text, for both terminal faces. A line that starts with a space is a row."""

from spades_env.table.page import Block, Grid, Page, Text

_WIDTH = 74  # what is left of 80 columns inside a box


def page_lines(page: Page, *, spaced: bool = False) -> list[str]:
    """`spaced` sets paragraphs apart, but not the items that follow a heading."""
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
    return block.text.split("\n") if isinstance(block, Text) else _grid_lines(block)


def _grid_lines(grid: Grid) -> list[str]:
    rows = [grid.head, *grid.rows] if grid.head else grid.rows
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    gap = min(max((_WIDTH - 1 - first - sum(widths)) // len(widths), 1), 3)
    widths = [width + gap for width in widths]
    lines = [f" {row[0]:<{first}}" + "".join(map(str.rjust, row[1:], widths)) for row in rows]
    if grid.groups:
        span = len(widths) // len(grid.groups)
        spans = (sum(widths[start : start + span]) for start in range(0, len(widths), span))
        lines.insert(0, " " * (1 + first) + "".join(map(str.rjust, grid.groups, spans)))
    return [line.rstrip() for line in lines]
