"""Colours, suit symbols and their fallbacks, and a grid of characters to draw on."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.color import Color
from textual.filter import LineFilter
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from spades_env.errors import printable
from spades_env.wording import CARD

FELT, DARK_FELT, PANEL = "#17603f", "#0f452d", "#14211b"
TEXT, DIM_TEXT, GOLD, ALARM = "#f4f1e4", "#a9c7b4", "#ffd45e", "#ff9482"
CARD_FACE, GREYED, EDGE = "#fbfaf4", "#b4bfb5", "#7d857f"

# A suit's colour on a card, and in a sentence on a dark background. J is a joker.
_BLACK, _RED = ("#16161a", "#ffffff"), ("#c81e2b", "#ff9482")
_TWO_COLOURS = {"S": _BLACK, "H": _RED, "D": _RED, "C": _BLACK, "J": ("#7b2fa3", "#dcb0f5")}
_FOUR_COLOURS = _TWO_COLOURS | {"D": ("#1558c0", "#8fc0ff"), "C": ("#0d7a35", "#8be6a5")}
_ASCII_FOR = {
    "╭╮╰╯┌┐└┘┏┓┗┛╔╗╚╝├┤": "+", "─▔▁": "-", "━═": "=", "│┃║▏▕▊▎▌▐": "|", "■█▉▇▆▅▄▃▂▀": "#",
    "░▒·○": ".", "●★": "*", "▶▸►→": ">", "◀◂←": "<", "▲↑": "^", "▼↓": "v", "…": "~",
    "♠": "S", "♥♡": "H", "♦♢": "D", "♣": "C",
}  # fmt: skip
_TO_ASCII = str.maketrans({char: plain for chars, plain in _ASCII_FOR.items() for char in chars})


@dataclass(frozen=True)
class Appearance:
    """How cards are drawn, given the options and what the terminal can show."""

    ascii_only: bool = False
    four_colours: bool = False
    colourless: bool = False

    def pip(self, suit: str) -> str:
        if suit == "J":
            return "★"
        # With no colour, the red suits are told from the black by being hollow.
        pips = "SHDC" if self.ascii_only else "♠♡♢♣" if self.colourless else "♠♥♦♣"
        return pips["SHDC".index(suit)]

    def suit_colour(self, suit: str, *, on_dark: bool = False) -> str:
        return (_FOUR_COLOURS if self.four_colours else _TWO_COLOURS)[suit][on_dark]

    def text(self, sentence: str, style: str = "") -> Text:
        """A sentence with its cards in suit symbols and colours. None of it is read as markup."""
        text, done, sentence = Text(style=style), 0, printable(sentence)
        for found in CARD.finditer(sentence):
            card, suit = found[0], found[0][1]
            text.append(sentence[done : found.start()])
            name = card if suit == "J" else rank_of(card) + self.pip(suit)
            text.append(name, f"bold {self.suit_colour(suit, on_dark=True)}")
            done = found.end()
        return text.append(sentence[done:])

    def page(self, lines: list[str]) -> Text:
        return Text("\n").join(map(self.text, lines))


def rank_of(card: str) -> str:
    return card if card[1] == "J" else card[0].replace("T", "10")


class AsciiOnly(LineFilter):
    """Applied to all that is drawn, so that Textual's own borders and bars are covered too."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [s if s.text.isascii() else s._replace(text=_as_ascii(s.text)) for s in segments]


def _as_ascii(text: str) -> str:
    cells = (c if c.isascii() else "?" * Segment(c).cell_length for c in text.translate(_TO_ASCII))
    return "".join(cells)


def cell_style(colour: str, background: str, *, bold: bool = False, dim: bool = False) -> Style:
    return Style(color=colour, bgcolor=background, bold=bold, dim=dim)


class Canvas:
    """Every character is one cell wide. What falls outside is dropped."""

    def __init__(self, width: int, height: int, background: str) -> None:
        self.width, self.height = width, height
        self._cells = [[(" ", cell_style(TEXT, background))] * width for _ in range(height)]
        self.targets: dict[tuple[int, int], int] = {}  # the action that a click on a cell means

    def put(self, x: int, y: int, text: str, style: Style, action: int | None = None) -> int:
        """Returns the column after the text."""
        for column, char in enumerate(text, x):
            if 0 <= column < self.width and 0 <= y < self.height:
                self._cells[y][column] = (char, style)
                self.targets.pop((column, y), None)
                if action is not None:
                    self.targets[column, y] = action
        return x + len(text)

    def centre(self, x: int, y: int, text: str, style: Style) -> None:
        self.put(x - len(text) // 2, y, text, style)

    def line(self, y: int) -> Strip:
        runs = groupby(self._cells[y], key=lambda cell: cell[1])
        return Strip([Segment("".join(char for char, _ in run), style) for style, run in runs])


class Drawing(Widget):
    """Shows whatever `draw` puts on a canvas of the widget's size."""

    ALLOW_SELECT = False

    class Clicked(Message):
        def __init__(self, action: int) -> None:
            super().__init__()
            self.action = action

    def __init__(self, draw: Callable[[Canvas], None], background: str, id: str) -> None:
        super().__init__(id=id)
        self._draw, self._ground = draw, background
        self._canvas: Canvas | None = None

    @property
    def canvas(self) -> Canvas:
        if self._canvas is None or (self._canvas.width, self._canvas.height) != self.size:
            self._canvas = Canvas(*self.size, self._ground)
            self._draw(self._canvas)
        return self._canvas

    def redraw(self) -> None:
        self._canvas = None
        self.refresh()

    def render_line(self, y: int) -> Strip:
        return self.canvas.line(y) if y < self.size.height else Strip.blank(self.size.width)

    def on_click(self, event: events.Click) -> None:
        action = self.canvas.targets.get((event.x, event.y))
        if action is not None and event.button == 1:
            event.stop()
            self.post_message(self.Clicked(action))
