"""A grid of characters to draw on, and the widget that shows one and reports clicks on it."""

from collections.abc import Callable
from itertools import groupby

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from spades_env.table.tui.look import CHALK, pen


class Canvas:
    """Every character is one cell wide. What falls outside is dropped."""

    def __init__(self, width: int, height: int, ground: str) -> None:
        self.width, self.height = width, height
        self._cells = [[(" ", pen(CHALK, ground))] * width for _ in range(height)]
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

    def __init__(self, draw: Callable[[Canvas], None], ground: str, id: str) -> None:
        super().__init__(id=id)
        self._draw, self._ground = draw, ground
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
