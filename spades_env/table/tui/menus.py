"""The menu of matches, the list of lessons, and the options."""

from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from spades_env.errors import SpadesError
from spades_env.table.lobby import MenuEntry
from spades_env.table.options import OptionRow, OptionValue, option_groups
from spades_env.table.scene import Link, Page
from spades_env.table.tui.canvas import ALARM, FELT, GOLD, Canvas, Drawing
from spades_env.table.tui.drawing import CARD_SIZES, CardPainter
from spades_env.table.tui.screens import (
    KeyButton,
    ListDialog,
    SlowDialog,
    letter_binding,
    row,
)
from spades_env.wording import sentence

# Each stands in the menu for the entries whose keys start with its own.
_FOLDERS = (
    MenuEntry("lesson:", "Lessons", "nil, covering, setting, bags", "One hand each."),
    MenuEntry("short-lesson:", "Short lessons", "one for each technique", "One move each."),
    MenuEntry("puzzle:", "More puzzles", "by technique", "Your own mistakes come first."),
)
_MENU_LABEL = 19  # the columns for a label in the menu
_OPTION_LABEL = 29
_OPTION_VALUE = 33


class MatchChooser(ListDialog):
    """Closes with True once the lobby has another match open."""

    keys: ClassVar[dict[str, str]] = {"enter": "Choose", "escape": "Back", "q": "Quit"}
    entries: list[MenuEntry]

    def offer(self, entries: list[MenuEntry], highlighted: int) -> None:
        self.entries = entries
        self.options.set_options(row(entry.label, entry.detail, _MENU_LABEL) for entry in entries)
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


class Folder(MatchChooser):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss(False)")]

    def __init__(self, folder: MenuEntry) -> None:
        super().__init__()
        self.heading, self._folder = folder.label, folder

    def on_mount(self) -> None:
        self.offer([entry for entry in self.lobby.menu() if _folder_of(entry) is self._folder], 0)


class Leaks(SlowDialog):
    """A digit follows that link of the page. It closes with the link's key."""

    def fill(self, page: Page) -> None:
        links = [block for block in page.blocks if isinstance(block, Link)]
        self._keys = {str(number): link.key for number, link in enumerate(links, 1)}
        self.choices = dict.fromkeys(self._keys, "") | {"enter": "Close"}
        blocks = [
            f"{block.text}: press {links.index(block) + 1}" if isinstance(block, Link) else block
            for block in page.blocks
        ]
        super().fill(Page.of(page.title, *blocks))

    def chosen(self, pressed: str) -> None:
        self.dismiss(self._keys.get(pressed, ""))


class Menu(MatchChooser):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back"),
        letter_binding("n", "open('practice')", "New"),
        letter_binding("t", "open('daily')", "Daily"),
        letter_binding("o", "open('options')", "Options"),
    ]

    heading = "Spades"

    def compose(self) -> ComposeResult:
        yield Drawing(self._draw_banner, FELT, "banner")
        yield from super().compose()

    def _draw_banner(self, canvas: Canvas) -> None:
        painter = CardPainter(canvas, self.appearance, CARD_SIZES[2], "standard")
        for place, rank in enumerate("AKQJT"):
            painter.face(f"{rank}S", canvas.width // 2 - 19 + 8 * place, 0)

    def on_screen_resume(self) -> None:
        entries = list(dict.fromkeys(_folder_of(entry) or entry for entry in self.lobby.menu()))
        first = next(place for place, entry in enumerate(entries) if entry.is_default)
        if self.options.highlighted is not None and entries[first].key == "guided":
            first = 0  # back from the options, a newcomer means to play with them
        self.offer(entries, first)
        self.query(KeyButton)[1].display = self.lobby.session is not None
        self.query_one("#banner").display = len(entries) + 14 <= self.app.size.height
        self.show_notices()

    def action_open(self, entry: str) -> None:
        lobby = self.lobby
        if entry == "options":
            self.app.push_screen(Options())
        elif entry == "statistics":
            self.app.push_screen(SlowDialog("Statistics", lobby.statistics_page))
        elif entry == "skill":
            self.app.push_screen(SlowDialog("Skill", lobby.skill_page, lobby.judge_past_hands()))
        elif entry in ("puzzle", "leaks") or entry.endswith(":"):
            self.run_worker(partial(self._open_through_dialog, entry), exclusive=True)  # type: ignore[arg-type]
        else:
            super().action_open(entry)

    async def _open_through_dialog(self, entry: str) -> None:
        lobby, wait = self.lobby, self.app.push_screen_wait
        if entry == "leaks":
            if key := await wait(Leaks("Your leaks", lobby.leaks_page, lobby.judge_past_hands())):
                super().action_open(key)
        elif entry == "puzzle":
            search = SlowDialog("Looking for a puzzle", None, lobby.find_puzzle())
            if lobby.puzzles_waiting or await wait(search) == "done":
                super().action_open(entry)
        elif await wait(Folder(next(folder for folder in _FOLDERS if folder.key == entry))):
            self.dismiss(True)

    def action_back(self) -> None:
        if self.lobby.session:
            self.dismiss(False)


def _folder_of(entry: MenuEntry) -> MenuEntry | None:
    return next((folder for folder in _FOLDERS if entry.key.startswith(folder.key)), None)


class Options(ListDialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss(False)"),
        # All four have priority, so that keys which arrive together are obeyed in their order.
        Binding("up", "point(-1)", priority=True),
        Binding("down", "point(1)", priority=True),
        Binding("left", "cycle(-1)", priority=True),
        Binding("right", "cycle(1)", priority=True),
    ]

    heading = "Options: players and rules apply from the next new match"
    keys: ClassVar[dict[str, str]] = {"left": "Previous", "right": "Next", "escape": "Done"}

    def __init__(self) -> None:
        super().__init__()
        self._passed_over: str | None = None  # a value of this row that was refused or declined

    def on_mount(self) -> None:
        for entry in self._entries():
            self.options.add_option(Option(_prompt(entry), disabled=isinstance(entry, str)))
        self.options.highlighted = 1

    def _entries(self) -> list[OptionRow | str]:
        """One item for each row of the list: a group's title, and then its options."""
        entries: list[OptionRow | str] = []
        for group in option_groups(self.lobby.preferences, "tui"):
            entries += [group.title, *group.options]
        return entries

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        self._passed_over = None
        self._explain(self._entries()[event.option_index])
        if event.option_index == 1:
            self.options.scroll_home(animate=False)

    def on_option_list_option_selected(self) -> None:
        self.action_cycle(1)

    def action_point(self, step: int) -> None:
        (self.options.action_cursor_down if step > 0 else self.options.action_cursor_up)()

    def action_cycle(self, step: int) -> None:
        if not isinstance(option := self._entries()[self.options.highlighted or 0], OptionRow):
            return
        values = [each.value for each in option.values]
        start = self._passed_over if self._passed_over in values else option.value
        place = (values.index(start) + step) % len(values)
        if values[place] == option.value:
            place = (place + step) % len(values)
        value = option.values[place]
        self._passed_over = value.value
        title, change = f"{option.label}: {value.label}?", partial(self._set, option, value)
        self.ask_first(title, value.warning, "Change it", change)

    def _set(self, option: OptionRow, value: OptionValue) -> None:
        try:
            self.lobby.set_option(option.key, value.value)
        except SpadesError as error:
            self.note(sentence(error), ALARM)
            return
        self._passed_over, entries = None, self._entries()
        for index, entry in enumerate(entries):
            self.options.replace_option_prompt_at_index(index, _prompt(entry))
        self._explain(entries[self.options.highlighted or 0])
        self.show_notices()

    def _explain(self, entry: OptionRow | str) -> None:
        if isinstance(entry, OptionRow):
            chosen = entry.chosen
            self.note(f"{entry.help} {chosen.label}: {chosen.note}" if chosen.note else entry.help)


def _prompt(entry: OptionRow | str) -> Text:
    if isinstance(entry, str):
        return Text(entry, f"bold {GOLD}")
    value = Text(entry.chosen.label)
    value.truncate(_OPTION_VALUE, overflow="ellipsis")
    return row(entry.label, f"◀ {value} ▶", _OPTION_LABEL)
