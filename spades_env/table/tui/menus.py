"""The menu of matches, and the options."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.screen import ModalScreen
from textual.widgets import OptionList, Static

from spades_env.errors import SpadesError
from spades_env.table import pages
from spades_env.table.narration import sentence
from spades_env.table.seats import short_name
from spades_env.table.storage.career import LIVES, Career
from spades_env.table.storage.saves import Mode, today
from spades_env.table.storage.settings import OPTIONS
from spades_env.table.tui.canvas import Canvas, Drawing
from spades_env.table.tui.look import ALARM, FAINT, FELT
from spades_env.table.tui.pieces import CARD_SIZES, Dealer
from spades_env.table.tui.screens import Choice, Page, Seated, key

_NOTES = {
    "Continue": "Just where you left off.",
    "Practice match": "Undo and replay are allowed.",
    "Career match": "Points times the level. A lost match costs a life; a win gives one back.",
    "Daily deal": "The same cards for everyone today. Your first try is the one that counts.",
    "Guided first hand": "One hand, with a lesson at each step.",
    "Options": "They are remembered for next time.",
    "Statistics": "Your bids, nils, sets, bags and wins.",
}


class _Entry(NamedTuple):
    name: str
    detail: str
    act: Callable[[], object]


def _row(name: str, value: str) -> Text:
    return Text(f" {name:<21}{value}", no_wrap=True, overflow="ellipsis")


class Listing(Seated[bool], ModalScreen[bool]):
    """A list in a box, with a line of explanation under it."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "choose"),
        key("q", "app.quit", "Quit"),
    ]

    heading = ""
    keys: ClassVar[dict[str, str]] = {}

    def compose(self) -> ComposeResult:
        with Vertical(classes="box") as box:
            box.border_title = self.heading
            yield OptionList(markup=False, compact=True)
            yield Static(id="note")
            with Horizontal(classes="choices"):
                yield from (Choice(pressed, label) for pressed, label in self.keys.items())

    @property
    def options(self) -> OptionList:
        return self.query_one(OptionList)

    def show(self, rows: list[tuple[str, str]], highlighted: int) -> None:
        self.options.set_options(_row(name, value) for name, value in rows)
        self.options.highlighted = highlighted

    def note(self, words: str, colour: str = FAINT) -> None:
        self.query_one("#note", Static).update(self.look.text(words, colour))

    def action_choose(self) -> None:
        self.options.action_select()


class Menu(Listing):
    """Closes with True once the lobby has another match open."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back"),
        key("n", "start('practice')", "New"),
        key("t", "start('daily')", "Daily"),
        key("o", "options", "Options"),
    ]

    heading = "Spades"
    keys: ClassVar[dict[str, str]] = {"enter": "Choose", "escape": "Back", "q": "Quit"}

    def compose(self) -> ComposeResult:
        yield Drawing(self._draw_banner, FELT, "banner")
        yield from super().compose()

    def _draw_banner(self, canvas: Canvas) -> None:
        dealer = Dealer(canvas, self.look, CARD_SIZES[2], "standard")
        for place, rank in enumerate("AKQJT"):
            dealer.face(f"{rank}S", canvas.width // 2 - 19 + 8 * place, 0)

    def on_screen_resume(self) -> None:
        lobby = self.lobby
        saves = [
            _Entry("Continue", pages.save_words(save), partial(self._open, lobby.resume, save))
            for save in lobby.store.unfinished()
        ]
        self._entries = saves + self._standing_entries()
        usual = "Continue" if saves and not lobby.match else "Practice match"
        names = [entry.name for entry in self._entries]
        first = names.index("Guided first hand" if lobby.is_newcomer else usual)
        if self.options.highlighted is not None:  # back from the options or the statistics
            first = names.index(usual)
        self.show([(entry.name, entry.detail) for entry in self._entries], first)
        self.query(Choice)[1].display = lobby.match is not None
        self.query_one("#banner").display = len(names) + 14 <= self.app.size.height
        self.give_notices()

    def _standing_entries(self) -> list[_Entry]:
        settings, start = self.lobby.settings, self.action_start
        try:
            career = self.lobby.career()
        except SpadesError as error:
            self.lobby.home.tell(f"The career and statistics are not being updated: {error}.")
            career = Career()
        setup = f"against {short_name(settings.opponents, 20)}, {settings.rules}"
        lives = f"{career.points} points, {career.lives} of {LIVES} lives"
        played = career.daily.get(today())
        daily = f"{today()}, played: {played[0]} to {played[1]}" if played else today()
        statistics = pages.statistics(career)
        return [
            _Entry("Practice match", setup, partial(start, "practice")),
            _Entry("Career match", lives, partial(start, "career")),
            _Entry("Daily deal", daily, partial(start, "daily")),
            _Entry("Guided first hand", "new to Spades? start here", partial(start, "guided")),
            _Entry("Options", "level, partner, house rules", self.action_options),
            _Entry("Statistics", "", lambda: self.app.push_screen(Page("Statistics", statistics))),
        ]

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        self.note(_NOTES[self._entries[event.option_index].name])

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if self.is_active:
            self._entries[event.option_index].act()

    def action_start(self, mode: Mode) -> None:
        self._open(self.lobby.start, mode)

    def action_options(self) -> None:
        self.app.push_screen(Options())

    def action_back(self) -> None:
        if self.lobby.match:
            self.dismiss(False)

    def _open(self, opening: Callable[[Any], object], which: object) -> None:
        try:
            opening(which)
        except SpadesError as error:
            self.note(sentence(error), ALARM)
        else:
            self.dismiss(True)


class Options(Listing):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss(False)"),
        Binding("left", "turn(-1)", priority=True),
        Binding("right", "turn(1)", priority=True),
    ]

    heading = "Options: players and rules apply from the next new match"
    keys: ClassVar[dict[str, str]] = {"left": "Previous", "right": "Next", "escape": "Done"}

    def on_mount(self) -> None:
        self.show(self._rows(), 0)

    def _rows(self) -> list[tuple[str, str]]:
        values = {option: short_name(self.lobby.settings.value(option), 30) for option in OPTIONS}
        return [(o.replace("_", " ").capitalize(), f"◀ {value} ▶") for o, value in values.items()]

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        self.note(list(OPTIONS.values())[event.option_index][1])

    def on_option_list_option_selected(self) -> None:
        self.action_turn(1)

    def action_turn(self, step: int) -> None:
        row = self.options.highlighted or 0
        option = list(OPTIONS)[row]
        values, now = OPTIONS[option][0], self.lobby.settings.value(option)
        place = values.index(now) + step if now in values else 0
        try:
            self.lobby.set(option, values[place % len(values)])
        except SpadesError as error:
            self.note(sentence(error), ALARM)
            return
        for index, (name, value) in enumerate(self._rows()):
            self.options.replace_option_prompt_at_index(index, _row(name, value))
        self.give_notices()
