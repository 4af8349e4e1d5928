"""Colours and symbols, and the fallbacks for terminals that lack them."""

from dataclasses import dataclass

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.color import Color
from textual.filter import LineFilter

from spades_env.errors import printable
from spades_env.table.spelling import CARD

FELT, SHADE, CHALK, FAINT, GOLD = "#17603f", "#0f452d", "#f4f1e4", "#a9c7b4", "#ffd45e"
NIGHT, ALARM, PAPER, GREYED, EDGE = "#14211b", "#ff9482", "#fbfaf4", "#b4bfb5", "#7d857f"

# A suit's colour on a card, and in a sentence on a dark ground. J is a joker.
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
class Look:
    ascii_only: bool = False
    four_colours: bool = False
    colourless: bool = False

    def pip(self, suit: str) -> str:
        if suit == "J":
            return "★"
        # With no colour, the red suits are told from the black by being hollow.
        pips = "SHDC" if self.ascii_only else "♠♡♢♣" if self.colourless else "♠♥♦♣"
        return pips["SHDC".index(suit)]

    def ink(self, suit: str, *, on_dark: bool = False) -> str:
        return (_FOUR_COLOURS if self.four_colours else _TWO_COLOURS)[suit][on_dark]

    def text(self, sentence: str, style: str = "") -> Text:
        """A sentence with its cards dressed. Nothing in it is read as markup."""
        text, done, sentence = Text(style=style), 0, printable(sentence)
        for found in CARD.finditer(sentence):
            card, suit = found[0], found[0][1]
            text.append(sentence[done : found.start()])
            name = card if suit == "J" else rank_of(card) + self.pip(suit)
            text.append(name, f"bold {self.ink(suit, on_dark=True)}")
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


def pen(colour: str, ground: str, *, bold: bool = False, dim: bool = False) -> Style:
    return Style(color=colour, bgcolor=ground, bold=bold, dim=dim)
