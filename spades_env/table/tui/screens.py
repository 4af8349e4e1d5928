"""What every screen shares, and the page that most answers are shown on."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING, ClassVar, TypeVar, cast

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.await_complete import AwaitComplete
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.screen import ModalScreen, Screen
from textual.widgets import Static

from spades_env.errors import SpadesError
from spades_env.table.lobby import Lobby
from spades_env.table.narration import sentence
from spades_env.table.tui.canvas import Canvas, Drawing
from spades_env.table.tui.look import FELT, GOLD, Look

if TYPE_CHECKING:
    from spades_env.table.tui.app import BaseApp

Result = TypeVar("Result")


def key(letter: str, action: str, label: str, *, show: bool = True) -> Binding:
    """A letter's binding, with Caps Lock on or off."""
    return Binding(f"{letter},{letter.upper()}", action, label, show, key_display=letter.upper())


# Not asyncio's own pool, which is waited for before a hung outside program can be closed.
_THINKERS = ThreadPoolExecutor(thread_name_prefix="thinking")


async def in_thread(work: Callable[[], Result]) -> Result:
    return await asyncio.wrap_future(_THINKERS.submit(work))


def spaced(paragraphs: Sequence[str]) -> list[str]:
    return [line for paragraph in paragraphs for line in ("", paragraph)][1:]


class Seated(Screen[Result]):
    @property
    def lobby(self) -> Lobby:
        return cast("BaseApp", self.app).lobby

    @property
    def look(self) -> Look:
        return cast("BaseApp", self.app).look

    def dismiss(self, result: Result | None = None) -> AwaitComplete:
        self.workers.cancel_node(self)  # their results would find nothing left to draw on
        return super().dismiss(result)

    def give_notices(self) -> None:
        if notices := self.lobby.home.take_notices():
            self.app.push_screen(Page("Please note", spaced(notices)))


class Choice(Static):
    """A key and its meaning, which can also be clicked."""

    def __init__(self, pressed: str, label: str) -> None:
        super().__init__(Text.assemble((pressed.capitalize(), f"bold {GOLD}"), f" {label}"))
        self.pressed = pressed

    def on_click(self, event: events.Click) -> None:
        event.stop()
        self.app.simulate_key(self.pressed)


class Page(Seated[str], ModalScreen[str]):
    """Lines of text in a box. It closes with the key of the choice made: `enter` by default."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,space", "dismiss('enter')"),
        key("q", "app.quit", "Quit"),
    ]

    def __init__(
        self,
        title: str,
        lines: Sequence[str] | Callable[[], list[str]],
        choices: dict[str, str] | None = None,
        draw: Callable[[Canvas], None] | None = None,
    ) -> None:
        """`lines` may be a slow function, which is run while the page is already up."""
        super().__init__()
        self.heading, self.lines, self._draw = title, lines, draw
        self.choices = choices or {"enter": "Close"}
        self.is_closed = False  # a slow function can watch this, and give up

    def compose(self) -> ComposeResult:
        with Vertical(classes="box") as box:
            box.border_title = self.heading
            with VerticalScroll():
                if self._draw:
                    yield Drawing(self._draw, FELT, "picture")
                yield Static("Thinking...", id="lines")
            with Horizontal(classes="choices"):
                yield from (Choice(pressed, label) for pressed, label in self.choices.items())

    def on_mount(self) -> None:
        if callable(self.lines):
            self.run_worker(partial(self._work_out, self.lines))  # type: ignore[arg-type]
        else:
            self._fill(list(self.lines))

    def on_unmount(self) -> None:
        self.is_closed = True

    async def _work_out(self, slow: Callable[[], list[str]]) -> None:
        try:
            self._fill(await in_thread(slow))
        except SpadesError as error:
            self._fill([sentence(error)])

    def _fill(self, lines: list[str]) -> None:
        self.lines = lines
        rows = max((len(line) for line in lines if line.startswith(" ")), default=0)
        self.query_one(".box").styles.width = max(rows + 6, 68)
        self.query_one("#lines", Static).update(self.look.page(lines))

    def on_key(self, event: events.Key) -> None:
        if event.key.lower() in self.choices and self.is_active:
            event.stop()
            self.dismiss(event.key.lower())
