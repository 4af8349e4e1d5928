"""The things that lie on any table: cards, a trick, and the scoreboard above them."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.style import Style

from spades_env.cards import PROMOTED
from spades_env.table.scene import Play, Scene
from spades_env.table.tui.canvas import Canvas
from spades_env.table.tui.look import (
    ALARM,
    CHALK,
    EDGE,
    FAINT,
    GOLD,
    GREYED,
    NIGHT,
    PAPER,
    Look,
    pen,
    rank_of,
)

_SIDE_NAME = 11
_LIT = "#ffe9a3"
# On the largest cards: how many pips stand in each of five rows, and in which columns.
_PIPS = {
    "2": "10001", "3": "10101", "4": "20002", "5": "20102", "6": "20202",
    "7": "21202", "8": "21212", "9": "22122", "10": "22222",
}  # fmt: skip
_PIP_COLUMNS = ((), (0,), (-2, 2))


class CardSize(NamedTuple):
    width: int
    height: int


CARD_SIZES = (CardSize(13, 9), CardSize(9, 7), CardSize(7, 5), CardSize(5, 3))


class Dealer:
    """Lays cards of one size and deck on a canvas."""

    def __init__(self, canvas: Canvas, look: Look, size: CardSize, deck: str) -> None:
        self.canvas, self.look, self.size, self.deck = canvas, look, size, deck

    def face(
        self,
        card: str,
        x: int,
        y: int,
        *,
        lit: bool = False,
        greyed: bool = False,
        covered: bool = False,
        action: int | None = None,
    ) -> None:
        (width, height), put = self.size, self.canvas.put
        ground = _LIT if lit else GREYED if greyed else PAPER
        faded = greyed and self.look.colourless
        edge = pen("#16161a" if lit else EDGE, ground, dim=faded)
        self._frame(x, y, " ", edge, "┏━┓┃┗┛" if lit else "╭─╮│╰╯", action)
        ink = pen(self.look.ink(card[1]), ground, bold=not faded, dim=faded)
        rank, pip = rank_of(card), self.look.pip(card[1])
        if height < 5:
            put(x + 1, y, rank, ink, action)
            put(x + 1, y + 1, pip, ink, action)
            return
        put(x + 1, y + 1, rank, ink, action)
        if covered or height > 5:
            put(x + 1, y + 2, pip, ink, action)
        if card in PROMOTED[self.deck]:
            put(x + 1, y + 3, self.look.pip("S"), pen(self.look.ink("S"), ground), action)
        if height == CARD_SIZES[0].height:
            for row, pips in enumerate(_PIPS.get(rank, "00100"), y + 2):
                for column in _PIP_COLUMNS[int(pips)]:
                    put(x + width // 2 + column, row, pip, ink, action)
        elif not covered:
            put(x + width // 2, y + height // 2, pip, ink, action)
        if not covered:
            put(x + width - 1 - len(rank), y + height - 2, rank, ink, action)

    def back(self, x: int, y: int) -> None:
        self._frame(x, y, "░", pen("#c9d6f2", "#2f4c8f"), "╭─╮│╰╯", None)

    def trick(self, plays: Sequence[Play], nearest: int, x: int, y: int, lit: int | None) -> None:
        """Around the column `x`, in two cards' height from the row `y`, as `nearest` sees it."""
        width, height = self.size
        left, middle = x - width // 2, y + height // 2 + 1
        places = (
            (left, y + height),
            (left - width - 1, middle),
            (left, y),
            (left + width + 1, middle),
        )
        for play in plays:
            self.face(play.card, *places[(play.seat - nearest) % 4], lit=play.seat == lit)

    def _frame(
        self, x: int, y: int, fill: str, style: Style, lines: str, action: int | None
    ) -> None:
        top_left, across, top_right, down, bottom_left, bottom_right = tuple(lines)
        inner = self.size.width - 2
        rows = [down + fill * inner + down] * (self.size.height - 2)
        rows = [
            top_left + across * inner + top_right,
            *rows,
            bottom_left + across * inner + bottom_right,
        ]
        for offset, row in enumerate(rows):
            self.canvas.put(x, y + offset, row, style, action)


def draw_scoreboard(canvas: Canvas, scene: Scene) -> None:
    """Two rows, a side each and yours first, with the state of the hand to their right."""
    plain, faint, strong = pen(CHALK, NIGHT), pen(FAINT, NIGHT), pen(GOLD, NIGHT, bold=True)
    alarm = pen(ALARM, NIGHT, bold=True)
    sides = scene.sides[:: -1 if scene.seat % 2 else 1]
    names = [narrow(side.name.replace(" and ", "+"), _SIDE_NAME) for side in sides]
    for row, side in enumerate(sides):
        x = canvas.put(1, row, names[row].ljust(max(map(len, names))), plain)
        x = canvas.put(x, row, f"{side.score:>5}  ", strong)
        if side.bags is not None:
            x = canvas.put(x, row, f"bags {side.bags}  ", alarm if side.bag_alarm else faint)
        if scene.phase in ("playing", "over"):
            owed = "" if scene.bid_total is None else f"/{side.contract}"
            canvas.put(x, row, f"took {side.tricks}{owed}", plain)
    right, x = canvas.width - 1, max(canvas.width // 2 - 2, 38)
    broken = "Spades broken" if scene.spades_broken else "Spades not broken"
    stage, total = f"Hand {scene.hand_number + 1}, to {scene.target}", scene.bid_total
    canvas.put(right - len(broken), 0, broken, strong if scene.spades_broken else faint)
    roomy = x + len(stage + broken) < right  # in a narrow window, the rest matters more
    if roomy:
        canvas.put(x, 0, stage, faint)
    if total is None:
        canvas.put(x, 1, scene.outlook.capitalize(), faint)
        return
    if roomy:
        x = canvas.put(x, 1, "■" * min(total, 13), alarm if total > 13 else strong)
        x = canvas.put(x, 1, "·" * (13 - total), faint)
    x = canvas.put(x, 1, f" Bid {total} of 13", plain)
    canvas.put(x, 1, f", {scene.outlook}", alarm if total > 13 else faint)


def narrow(name: str, width: int) -> str:
    """On a canvas every character must be one cell wide."""
    return "".join(char if cell_len(char) == 1 else "?" for char in name[:width])
