"""The menu of matches, and of lessons."""

from functools import partial
from itertools import groupby
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import OptionList

from spades_env.errors import SpadesError
from spades_env.table.menu import Entry, menu
from spades_env.table.page import Page
from spades_env.table.tui.canvas import Canvas, Drawing
from spades_env.table.tui.listing import Listing, row
from spades_env.table.tui.look import ALARM, FELT
from spades_env.table.tui.options_screen import Options
from spades_env.table.tui.pieces import CARD_SIZES, Dealer
from spades_env.table.tui.screens import Choice, Seated, Sheet, SlowSheet, key
from spades_env.table.wording.words import sentence

_LESSONS = Entry("lessons", "Lessons", "nil, covering, setting, bags", "One hand each.")


async def open_puzzle(screen: Seated[Any]) -> bool:
    """False if there is none, or the search for one was given up."""
    lobby, wait = screen.lobby, screen.app.push_screen_wait
    try:
        search = SlowSheet("Looking for a puzzle", None, lobby.find_puzzle())
        if not lobby.puzzles_waiting and await wait(search) != "done":
            return False
        lobby.open("puzzle")
    except SpadesError as error:
        await wait(Sheet(Page.of("Puzzles", sentence(error))))
        return False
    return True


class Chooser(Listing):
    """Closes with True once the lobby has another match open."""

    keys: ClassVar[dict[str, str]] = {"enter": "Choose", "escape": "Back", "q": "Quit"}
    entries: list[Entry]

    def offer(self, entries: list[Entry], highlighted: int) -> None:
        self.entries = entries
        self.options.set_options(row(entry.label, entry.detail) for entry in entries)
        self.options.highlighted = highlighted

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        self.note(self.entries[event.option_index].note)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if self.is_active:
            self.action_open(self.entries[event.option_index].key)

    def action_open(self, entry: str) -> None:
        try:
            self.lobby.open(entry)
        except SpadesError as error:
            self.note(sentence(error), ALARM)
        else:
            self.dismiss(True)


class Lessons(Chooser):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss(False)")]

    heading = "Lessons"

    def on_mount(self) -> None:
        self.offer([entry for entry in menu(self.lobby) if _is_lesson(entry)], 0)


class Menu(Chooser):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back"),
        key("n", "open('practice')", "New"),
        key("t", "open('daily')", "Daily"),
        key("o", "open('options')", "Options"),
    ]

    heading = "Spades"

    def compose(self) -> ComposeResult:
        yield Drawing(self._draw_banner, FELT, "banner")
        yield from super().compose()

    def _draw_banner(self, canvas: Canvas) -> None:
        dealer = Dealer(canvas, self.look, CARD_SIZES[2], "standard")
        for place, rank in enumerate("AKQJT"):
            dealer.face(f"{rank}S", canvas.width // 2 - 19 + 8 * place, 0)

    def on_screen_resume(self) -> None:
        runs = groupby(menu(self.lobby), _is_lesson)
        entries = [entry for lessons, run in runs for entry in ([_LESSONS] if lessons else run)]
        first = next(place for place, entry in enumerate(entries) if entry.usual)
        if self.options.highlighted is not None and entries[first].key == "guided":
            first = 0  # back from the options, a newcomer means to play with them
        self.offer(entries, first)
        self.query(Choice)[1].display = self.lobby.table is not None
        self.query_one("#banner").display = len(entries) + 14 <= self.app.size.height
        self.give_notices()

    def action_open(self, entry: str) -> None:
        lobby = self.lobby
        if entry == "options":
            self.app.push_screen(Options())
        elif entry == "statistics":
            self.app.push_screen(SlowSheet("Statistics", lobby.statistics))
        elif entry == "skill":
            self.app.push_screen(SlowSheet("Skill", lobby.skill, lobby.catch_up()))
        elif entry in ("puzzle", "lessons"):
            self.run_worker(partial(self._open_by_way_of, entry), exclusive=True)  # type: ignore[arg-type]
        else:
            super().action_open(entry)

    async def _open_by_way_of(self, entry: str) -> None:
        if await (open_puzzle(self) if entry == "puzzle" else self.app.push_screen_wait(Lessons())):
            self.dismiss(True)

    def action_back(self) -> None:
        if self.lobby.table:
            self.dismiss(False)


def _is_lesson(entry: Entry) -> bool:
    return entry.key.startswith("lesson:")
