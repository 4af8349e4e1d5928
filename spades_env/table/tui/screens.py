"""What every screen of the drawn table is built on: the app, dialogs and lists."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, ClassVar, TypeVar, cast

from rich.text import Text
from textual import events
from textual.app import App, ComposeResult
from textual.await_complete import AwaitComplete
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.filter import LineFilter, NoColor
from textual.screen import ModalScreen, Screen
from textual.theme import Theme
from textual.widgets import OptionList, Static

from spades_env.errors import SpadesError
from spades_env.table.lobby import Lobby
from spades_env.table.scene import Highlight, Page, Progress
from spades_env.table.terminal import page_lines
from spades_env.table.tui.canvas import (
    ALARM,
    DARK_FELT,
    DIM_TEXT,
    FELT,
    GOLD,
    PANEL,
    TEXT,
    Appearance,
    AsciiOnly,
    Canvas,
    Drawing,
)
from spades_env.table.tui.repeats import Repeats
from spades_env.wording import sentence

Result = TypeVar("Result")

_BAR_CELLS = 20
_BOX_WIDTH = 68
_THEME = Theme(
    "felt",
    primary=GOLD,
    accent=GOLD,
    warning=GOLD,
    error=ALARM,
    foreground=TEXT,
    background=FELT,
    surface=PANEL,
    panel=DARK_FELT,
    variables={"footer-background": PANEL, "scrollbar": FELT, "scrollbar-background": PANEL},
)


def letter_binding(letter: str, action: str, label: str, *, show: bool = True) -> Binding:
    """A letter's binding, with Caps Lock on or off."""
    return Binding(f"{letter},{letter.upper()}", action, label, show, key_display=letter.upper())


# asyncio waits for its own pool on exit, before a hung outside program could be closed.
_WORKERS = ThreadPoolExecutor(thread_name_prefix="background")


async def in_thread(work: Callable[[], Result]) -> Result:
    return await asyncio.wrap_future(_WORKERS.submit(work))


class BaseApp(App[None]):
    TITLE = "Spades"
    CSS_PATH = "table.tcss"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", show=False, priority=True)]

    def __init__(self, lobby: Lobby, *, ascii_only: bool = False) -> None:
        super().__init__()
        self.lobby, self._ascii_only = lobby, ascii_only
        self._extra_filters = (AsciiOnly(), NoColor())
        self.keys, self.clicks = Repeats(), Repeats()
        self.register_theme(_THEME)
        self.theme = _THEME.name

    @property
    def appearance(self) -> Appearance:
        cards = self.lobby.preferences.cards
        return Appearance(
            self._ascii_only or cards == "ascii", cards == "four-colour", self.no_color
        )

    async def on_event(self, event: events.Event) -> None:
        """Presses are noted here because one that is repeated may reach several screens."""
        if isinstance(event, events.Key) and not event.is_forwarded:
            self.keys.note(event.key, event.time)
        elif isinstance(event, events.MouseDown) and not event.is_forwarded:
            self.clicks.note(event.screen_offset, event.time)
        await super().on_event(event)

    def spend_presses(self) -> None:
        self.keys.spend()
        self.clicks.spend()

    def get_line_filters(self) -> Sequence[LineFilter]:
        # Textual's own answer to NO_COLOR is shades of grey; the terminal's colours are wanted.
        ascii_only, no_colour = self._extra_filters
        filters = [no_colour] if self.no_color else super().get_line_filters()
        return [*filters, ascii_only] if self.appearance.ascii_only else filters

    def run_to_end(self) -> None:
        self.run()
        if self.return_code:
            raise SystemExit(self.return_code)

    def exit(self, *args: Any, **kwargs: Any) -> None:
        self.workers.cancel_all()  # or a bot's move might land on a table that is being cleared
        super().exit(*args, **kwargs)


class BaseScreen(Screen[Result]):
    @property
    def base_app(self) -> BaseApp:
        return cast(BaseApp, self.app)

    @property
    def lobby(self) -> Lobby:
        return self.base_app.lobby

    @property
    def appearance(self) -> Appearance:
        return self.base_app.appearance

    def dismiss(self, result: Result | None = None) -> AwaitComplete:
        self.workers.cancel_node(self)  # their results would find nothing left to draw on
        return super().dismiss(result)

    def ask_first(self, title: str, warning: str, yes: str, act: Callable[[], None]) -> None:
        """Do `act` at once if there is no warning, and otherwise if the player agrees."""
        if warning:
            question = Question(title, warning, yes)
            self.app.push_screen(question, lambda answer: act() if answer == "y" else None)
        else:
            act()

    def show_notices(self) -> None:
        if notices := self.lobby.notices.take():
            self.app.push_screen(Dialog(Page.of("Please note", *notices)))


class KeyButton(Static):
    """A key and its meaning, which can also be clicked."""

    def __init__(self, pressed: str, label: str) -> None:
        super().__init__(Text.assemble((pressed.capitalize(), f"bold {GOLD}"), f" {label}"))
        self.pressed = pressed

    def on_click(self, event: events.Click) -> None:
        event.stop()
        if not cast(BaseApp, self.app).clicks.is_repeat:
            self.app.simulate_key(self.pressed)


class Dialog(BaseScreen[str], ModalScreen[str]):
    """A page in a box. It closes with the key of the choice made: `enter` by default."""

    BINDINGS: ClassVar[list[BindingType]] = [letter_binding("q", "app.quit", "Quit")]

    def __init__(
        self,
        page: Page,
        choices: dict[str, str] | None = None,
        draw: Callable[[Canvas], None] | None = None,
    ) -> None:
        super().__init__()
        self.page, self._draw = page, draw
        self.choices = choices or {"enter": "Close"}
        self.synonyms = {"escape": "enter", "space": "enter"}  # other keys for those choices

    def compose(self) -> ComposeResult:
        with Vertical(classes="box"):
            with VerticalScroll():
                if self._draw:
                    yield Drawing(self._draw, FELT, "picture")
                yield Static(id="lines")
            with Horizontal(classes="choices"):
                yield from (KeyButton(pressed, label) for pressed, label in self.choices.items())

    def on_mount(self) -> None:
        self.fill(self.page)

    def fill(self, page: Page) -> None:
        self.page, lines, box = page, page_lines(page, spaced=True), self.query_one(".box")
        rows = max((len(line) for line in lines if line.startswith(" ")), default=0)
        buttons = sum(len(f" {key} {label} ") for key, label in self.choices.items())
        box.border_title = self.appearance.text(page.title)
        box.styles.width = max(rows + 6, buttons + 4, _BOX_WIDTH)
        self.query_one("#lines", Static).update(self.body(lines))

    def body(self, lines: list[str]) -> Text:
        return self.appearance.page(lines)

    def on_key(self, event: events.Key) -> None:
        pressed = self.synonyms.get(key := event.key.lower(), key)
        if pressed in self.choices and self.is_active:
            event.stop()
            if not self.base_app.keys.is_repeat:
                self.chosen(pressed)

    def chosen(self, pressed: str) -> None:
        self.dismiss(pressed)


class Question(Dialog):
    """Asks before something is discarded. Only Y agrees, so a habit of pressing Enter cannot."""

    def __init__(self, title: str, warning: str, yes: str) -> None:
        super().__init__(Page.of(title, warning), {"y": yes, "escape": "Cancel"})
        self.synonyms = {"n": "escape"}


class ResultDialog(Dialog):
    """A hand's score, under its highlights."""

    def __init__(self, page: Page, choices: dict[str, str], highlights: list[Highlight]) -> None:
        super().__init__(page, choices)
        self._highlights = highlights
        if "n" in choices:  # Escape leads to the menu, and does not begin a match
            self.synonyms["escape"] = "n"

    def body(self, lines: list[str]) -> Text:
        shown = [
            self.appearance.text(each.words, f"bold {ALARM if each.kind == 'setback' else GOLD}")
            for each in self._highlights
            if each.kind not in ("won", "lost")  # the title and the last line say so
        ]
        page = super().body(lines)
        return Text("\n\n").join([Text(" ").join(shown), page]) if shown else page

    def chosen(self, pressed: str) -> None:
        self.base_app.spend_presses()  # or a double click would also bid in the next hand
        super().chosen(pressed)


class SlowDialog(Dialog):
    """A dialog that shows the progress of `job`, and then the page that `make` returns.

    Both run in another thread, and closing the dialog stops the job. Without `make`, it closes
    itself with the result `done`.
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
    filled = _BAR_CELLS * progress.done // progress.total
    bar = "█" * filled + "░" * (_BAR_CELLS - filled)
    return f"{bar} {progress.done} of {progress.total} moves judged"


def row(name: str, value: str, name_width: int) -> Text:
    return Text(f" {name:<{name_width}}{value}", no_wrap=True, overflow="ellipsis")


class ListDialog(BaseScreen[bool], ModalScreen[bool]):
    """A list in a box, with a line of explanation under it."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "choose"),
        letter_binding("q", "app.quit", "Quit"),
    ]

    heading = ""
    keys: ClassVar[dict[str, str]] = {}

    def compose(self) -> ComposeResult:
        with Vertical(classes="box") as box:
            box.border_title = self.heading
            yield OptionList(markup=False, compact=True)
            yield Static(id="note")
            with Horizontal(classes="choices"):
                yield from (KeyButton(pressed, label) for pressed, label in self.keys.items())

    @property
    def options(self) -> OptionList:
        return self.query_one(OptionList)

    def note(self, words: str, colour: str = DIM_TEXT) -> None:
        self.query_one("#note", Static).update(self.appearance.text(words, colour))

    def action_choose(self) -> None:
        self.options.action_select()
