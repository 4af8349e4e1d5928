"""Drawing cards, the scoreboard and the table on a canvas."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.style import Style

from spades_env.cards import CARD_NAMES, PROMOTED, SUITS
from spades_env.table.reviewing import Frame
from spades_env.table.scene import Play, Scene
from spades_env.table.tui.canvas import (
    ALARM,
    CARD_FACE,
    DARK_FELT,
    DIM_TEXT,
    EDGE,
    FELT,
    GOLD,
    GREYED,
    PANEL,
    TEXT,
    Appearance,
    Canvas,
    cell_style,
    rank_of,
)
from spades_env.wording import HELD_ORDER, does

BIDS_ACROSS = 7

_PLATE = 13  # the width of the name plates to your left and right
_AGENT = 15  # the most of an agent's name that is shown
_TEN = 3  # how many columns it takes to show the edge and the rank of a ten
_HAND_WIDTH = 16
_CHOSEN = Style(bgcolor=GOLD, underline=True)
_HINT_MARK = "▼", cell_style(GOLD, FELT, bold=True)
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


class CardPainter:
    """Draws cards of one size and deck on a canvas."""

    def __init__(self, canvas: Canvas, appearance: Appearance, size: CardSize, deck: str) -> None:
        self.canvas, self.appearance, self.size, self.deck = canvas, appearance, size, deck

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
        background = _LIT if lit else GREYED if greyed else CARD_FACE
        faded = greyed and self.appearance.colourless
        edge = cell_style("#16161a" if lit else EDGE, background, dim=faded)
        self._frame(x, y, " ", edge, "┏━┓┃┗┛" if lit else "╭─╮│╰╯", action)
        ink = cell_style(
            self.appearance.suit_colour(card[1]), background, bold=not faded, dim=faded
        )
        rank, pip = rank_of(card), self.appearance.pip(card[1])
        if height < 5:
            put(x + 1, y, rank, ink, action)
            put(x + 1, y + 1, pip, ink, action)
            return
        put(x + 1, y + 1, rank, ink, action)
        if covered or height > 5:
            put(x + 1, y + 2, pip, ink, action)
        if card in PROMOTED[self.deck]:
            put(
                x + 1,
                y + 3,
                self.appearance.pip("S"),
                cell_style(self.appearance.suit_colour("S"), background),
                action,
            )
        if height == CARD_SIZES[0].height:
            for row, pips in enumerate(_PIPS.get(rank, "00100"), y + 2):
                for column in _PIP_COLUMNS[int(pips)]:
                    put(x + width // 2 + column, row, pip, ink, action)
        elif not covered:
            put(x + width // 2, y + height // 2, pip, ink, action)
        if not covered:
            put(x + width - 1 - len(rank), y + height - 2, rank, ink, action)

    def back(self, x: int, y: int) -> None:
        self._frame(x, y, "░", cell_style("#c9d6f2", "#2f4c8f"), "╭─╮│╰╯", None)

    def trick(self, plays: Sequence[Play], nearest: int, x: int, y: int, lit: int | None) -> None:
        """A trick centred on column `x`, from row `y` down. Seat `nearest` is at the bottom."""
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
    plain, faint, strong = (
        cell_style(TEXT, PANEL),
        cell_style(DIM_TEXT, PANEL),
        cell_style(GOLD, PANEL, bold=True),
    )
    alarm = cell_style(ALARM, PANEL, bold=True)
    sides = scene.sides[:: -1 if scene.seat % 2 else 1]
    names = [fit_cells(side.name.replace(" and ", "+"), _SIDE_NAME) for side in sides]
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
    roomy = x + len(stage + broken) < right  # in a narrow window, the target matters most
    if canvas.put(x, 0, stage if roomy else f"To {scene.target}", plain) < right - len(broken):
        canvas.put(right - len(broken), 0, broken, strong if scene.spades_broken else faint)
    if total is None:
        canvas.put(x, 1, scene.outlook.capitalize(), faint)
        return
    if roomy:
        x = canvas.put(x, 1, "■" * min(total, 13), alarm if total > 13 else strong)
        x = canvas.put(x, 1, "·" * (13 - total), faint)
    x = canvas.put(x, 1, f" Bid {total} of 13", plain)
    canvas.put(x, 1, f", {scene.outlook}", alarm if total > 13 else faint)


def fit_cells(name: str, width: int) -> str:
    """Cut a name to `width`, and replace any character that is not one cell wide."""
    return "".join(char if cell_len(char) == 1 else "?" for char in name[:width])


def draw_felt(
    canvas: Canvas, scene: Scene, cursor: int | None, hinted: int | None, appearance: Appearance
) -> None:
    """The table as its seat sees it, with the largest cards that fit.

    `cursor` is the move that the player has chosen, and `hinted` the one that the coach would make.
    """
    you = scene.seat
    canvas.put(
        1,
        0,
        scene.title.partition(":")[0] if scene.mode == "puzzle" else scene.mode.capitalize(),
        cell_style(DIM_TEXT, FELT),
    )
    if not scene.saved:
        canvas.put(1, 1, "NOT SAVED", cell_style(ALARM, FELT, bold=True))
    fitting = (
        size
        for size in CARD_SIZES
        if 3 * size.height + 4 <= canvas.height and 3 * size.width + 2 * _PLATE + 4 <= canvas.width
    )
    size = next(fitting, CARD_SIZES[-1])
    painter = CardPainter(canvas, appearance, size, scene.deck)
    spare = max(canvas.height - 3 * size.height - 3, 0)
    middle, top = canvas.width // 2, spare // 4
    hand_top = canvas.height - size.height - 1 - spare // 4
    trick_top = (top + hand_top) // 2 - size.height
    reach = min(middle - _PLATE // 2 - 1, 3 * size.width + _PLATE)
    _draw_line_plate(canvas, scene, you ^ 2, middle, top)
    for place, x in ((1, middle - reach), (3, middle + reach - 1 + canvas.width % 2)):
        _draw_side_plate(canvas, scene, (you + place) % 4, x, trick_top + size.height - 2)
    painter.trick(scene.trick, you, middle, trick_top, scene.taker)
    if scene.choices and scene.phase == "bidding":
        bids_top = min(trick_top + size.height + 3, hand_top - 3)
        _draw_bids(canvas, scene, cursor, hinted, middle, bids_top)
    _draw_hand(painter, scene, cursor, hinted, middle, hand_top)
    _draw_line_plate(canvas, scene, you, middle, hand_top + size.height)


def _plate(scene: Scene, seat: int) -> list[tuple[str, Style]]:
    """A seat's name plate: its name, its bid, a dot for each trick taken or owed, and its agent."""
    one, dealing = scene.seats[seat], seat == scene.dealer and scene.phase == "bidding"
    name = (does(one.name, "deal") if dealing else one.name), cell_style(TEXT, DARK_FELT, bold=True)
    if seat == (scene.turn if scene.taker is None else scene.taker):
        name = f"▶ {name[0]}", cell_style(DARK_FELT, GOLD, bold=True)
    failed = one.bid == 0 and one.tricks > 0
    return [
        name,
        (one.standing, cell_style(ALARM if failed else GOLD, DARK_FELT, bold=True)),
        ("●" * one.tricks + "○" * ((one.bid or 0) - one.tricks), cell_style(TEXT, DARK_FELT)),
        (fit_cells(one.agent[-_AGENT:], _AGENT), cell_style(DIM_TEXT, DARK_FELT)),
    ]


def _draw_line_plate(canvas: Canvas, scene: Scene, seat: int, middle: int, y: int) -> None:
    parts = [(f" {text} ", style) for text, style in _plate(scene, seat) if text]
    x = middle - sum(len(text) for text, _ in parts) // 2
    for text, style in parts:
        x = canvas.put(x, y, text, style)


def _draw_side_plate(canvas: Canvas, scene: Scene, seat: int, middle: int, y: int) -> None:
    for offset, (text, style) in enumerate(_plate(scene, seat)):
        canvas.centre(middle, y + offset, text[:_PLATE].center(_PLATE), style)


def _draw_bids(
    canvas: Canvas, scene: Scene, cursor: int | None, hinted: int | None, middle: int, top: int
) -> None:
    names = [choice.name for choice in scene.choices]
    width = max(*map(len, names), 3) + 2
    for first in range(0, len(names), BIDS_ACROSS):
        places = range(first, min(first + BIDS_ACROSS, len(names)))
        x, y = middle - (len(places) * (width + 1) - 1) // 2, top + 2 * first // BIDS_ACROSS
        for place in places:
            action = scene.choices[place].action
            lit = action == cursor
            style = cell_style(DARK_FELT, GOLD if lit else CARD_FACE, bold=True)
            canvas.put(x, y, names[place].center(width), style, action)
            if action == hinted:
                canvas.put(x + width // 2, y - 1, *_HINT_MARK)
            if lit:
                canvas.put(x - 1, y, "▶", cell_style(GOLD, FELT))
                canvas.put(x + width, y, "◀", cell_style(GOLD, FELT))
            x += width + 1


def _draw_hand(
    painter: CardPainter, scene: Scene, cursor: int | None, hinted: int | None, middle: int, y: int
) -> None:
    """The chosen card is raised, and the cards that may not be played are lowered."""
    count, width = 13 if scene.hand is None else len(scene.hand), painter.size.width
    room = (painter.canvas.width - width - 2 * (count < 15)) // max(count - 1, 1)
    step = max(min(room, width // 2 + 2), 2)
    if step < _TEN <= painter.canvas.width // max(count, 1):
        step = _TEN  # in an exchange, better that the last card runs off the edge
    x = max(middle - (step * (count - 1) + width) // 2, 0)
    for place in range(count):
        if scene.hand is None:
            painter.back(x + place * step, y)
            continue
        held = scene.hand[place]
        lit, barred = held.action == cursor, bool(scene.choices and held.illegal_reason)
        top = y - 1 if lit else y + 1 if barred else y
        left = x + place * step
        painter.face(held.card, left, top, lit=lit, greyed=barred, covered=True, action=held.action)
        if held.action == hinted:
            painter.canvas.put(left + 1, top - 1, *_HINT_MARK)
    painter.canvas.put(
        0, y + painter.size.height, " " * painter.canvas.width, cell_style(TEXT, FELT)
    )


def draw_open_hands(canvas: Canvas, frame: Frame, appearance: Appearance) -> None:
    """The table of a review, with all four hands face up."""
    scene = frame.scene
    fitting = (
        size
        for size in CARD_SIZES
        if 2 * size.height + 10 <= canvas.height
        and 3 * size.width + 2 * _HAND_WIDTH + 2 <= canvas.width
    )
    size, middle, centre = next(fitting, CARD_SIZES[-1]), canvas.width // 2, canvas.height // 2
    reach = min(middle, 2 * size.width + _HAND_WIDTH + 2)
    rise = min(centre, size.height + 6)
    column = middle - _HAND_WIDTH // 2
    corners = (
        (column, centre + rise - 5),
        (middle - reach, centre - 3),
        (column, centre - rise),
        (middle + reach - _HAND_WIDTH, centre - 3),
    )
    if scene.phase == "playing":
        trick = [*scene.trick, Play(frame.seat, CARD_NAMES[frame.action])]
        painter = CardPainter(canvas, appearance, size, scene.deck)
        painter.trick(trick, scene.seat, middle, centre - size.height, frame.seat)
    canvas.put(1, 0, scene.title, cell_style(DIM_TEXT, FELT))
    for place, (x, y) in enumerate(corners):
        _draw_open_hand(canvas, frame, appearance, (scene.seat + place) % 4, x, y)


def _draw_open_hand(
    canvas: Canvas, frame: Frame, appearance: Appearance, seat: int, x: int, y: int
) -> None:
    one, moving = frame.scene.seats[seat], seat == frame.seat
    room = _HAND_WIDTH - len(one.standing) - 1
    plate = (
        cell_style(DARK_FELT, GOLD, bold=True) if moving else cell_style(TEXT, DARK_FELT, bold=True)
    )
    canvas.put(x, y, f"{fit_cells('▶' * moving + one.name, room):<{room}} {one.standing}", plate)
    for row, suit in enumerate(HELD_ORDER, y + 1):
        cards = [held for held in frame.hands[seat] if held.suit == suit]
        ink = cell_style(appearance.suit_colour(SUITS[suit]), CARD_FACE, bold=True)
        canvas.put(x, row, f"{appearance.pip(SUITS[suit]):<{_HAND_WIDTH}}", ink)
        # A deuce of diamonds among the trumps keeps its own pip.
        names = [
            rank_of(c.card) + appearance.pip("D") * (c.card == "2D" and suit == 3) for c in cards
        ]
        gap, column = int(len(" ".join(names)) <= _HAND_WIDTH - 2), x + 2
        for held, label in zip(cards, names, strict=True):
            style = ink + _CHOSEN if moving and held.action == frame.action else ink
            column = canvas.put(column, row, label, style) + gap
