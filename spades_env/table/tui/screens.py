"""What every screen shares, and the page that most answers are shown on."""

import asyncio
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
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
from spades_env.table.lines import page_lines
from spades_env.table.lobby import Lobby
from spades_env.table.page import Page, Progress
from spades_env.table.tui.canvas import Canvas, Drawing
from spades_env.table.tui.look import FELT, GOLD, Look
from spades_env.table.wording.words import sentence

if TYPE_CHECKING:
    from spades_env.table.tui.app import BaseApp

Result = TypeVar("Result")

_BAR = 20


def key(letter: str, action: str, label: str, *, show: bool = True) -> Binding:
    """A letter's binding, with Caps Lock on or off."""
    return Binding(f"{letter},{letter.upper()}", action, label, show, key_display=letter.upper())


# Not asyncio's own pool, which is waited for before a hung outside program can be closed.
_THINKERS = ThreadPoolExecutor(thread_name_prefix="thinking")


async def in_thread(work: Callable[[], Result]) -> Result:
    return await asyncio.wrap_future(_THINKERS.submit(work))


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
            self.app.push_screen(Sheet(Page.of("Please note", *notices)))


class Choice(Static):
    """A key and its meaning, which can also be clicked."""

    def __init__(self, pressed: str, label: str) -> None:
        super().__init__(Text.assemble((pressed.capitalize(), f"bold {GOLD}"), f" {label}"))
        self.pressed = pressed

    def on_click(self, event: events.Click) -> None:
        event.stop()
        self.app.simulate_key(self.pressed)


class Sheet(Seated[str], ModalScreen[str]):
    """A page in a box. It closes with the key of the choice made: `enter` by default."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,space", "dismiss('enter')"),
        key("q", "app.quit", "Quit"),
    ]

    def __init__(
        self,
        page: Page,
        choices: dict[str, str] | None = None,
        draw: Callable[[Canvas], None] | None = None,
    ) -> None:
        super().__init__()
        self.page, self._draw = page, draw
        self.choices = choices or {"enter": "Close"}

    def compose(self) -> ComposeResult:
        with Vertical(classes="box"):
            with VerticalScroll():
                if self._draw:
                    yield Drawing(self._draw, FELT, "picture")
                yield Static(id="lines")
            with Horizontal(classes="choices"):
                yield from (Choice(pressed, label) for pressed, label in self.choices.items())

    def on_mount(self) -> None:
        self.fill(self.page)

    def fill(self, page: Page) -> None:
        self.page, lines, box = page, page_lines(page, spaced=True), self.query_one(".box")
        rows = max((len(line) for line in lines if line.startswith(" ")), default=0)
        box.border_title, box.styles.width = self.look.text(page.title), max(rows + 6, 68)
        self.query_one("#lines", Static).update(self.look.page(lines))

    def on_key(self, event: events.Key) -> None:
        if event.key.lower() in self.choices and self.is_active:
            event.stop()
            self.chosen(event.key.lower())

    def chosen(self, pressed: str) -> None:
        self.dismiss(pressed)


class SlowSheet(Sheet):
    """It is up at once, and filled from another thread. Closing it stops the `job`.

    Without `make` it is only there to show the job's progress, and closes itself with `done`.
    """

    def __init__(
        self, title: str, make: Callable[[], Page] | None, job: Iterable[Progress] = ()
    ) -> None:
        super().__init__(Page.of(title, "Thinking..."))
        self._make, self._job = make, iter(job)

    def on_mount(self) -> None:
        self.run_worker(self._work_out)  # type: ignore[arg-type]

    async def _work_out(self) -> None:
        title = self.page.title
        try:
            while progress := await in_thread(lambda: next(self._job, None)):
                so_far = (await in_thread(self._make)).blocks if self._make else []
                self.fill(Page.of(title, progress_words(progress), *so_far))
            if self._make:
                self.fill(await in_thread(self._make))
            elif self.is_active:
                self.dismiss("done")
        except SpadesError as error:
            self.fill(Page.of(title, sentence(error)))


def progress_words(progress: Progress) -> str:
    filled = _BAR * progress.done // progress.total
    return f"{'█' * filled}{'░' * (_BAR - filled)} {progress.done} of {progress.total} moves judged"
