"""The options, in their groups."""

from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.widgets import OptionList
from textual.widgets.option_list import Option as Row

from spades_env.errors import SpadesError
from spades_env.table.options import Option, option_groups
from spades_env.table.seats import short_name
from spades_env.table.tui.listing import Listing, row
from spades_env.table.tui.look import ALARM, GOLD
from spades_env.table.wording.words import sentence


class Options(Listing):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss(False)"),
        Binding("left", "turn(-1)", priority=True),
        Binding("right", "turn(1)", priority=True),
    ]

    heading = "Options: players and rules apply from the next new match"
    keys: ClassVar[dict[str, str]] = {"left": "Previous", "right": "Next", "escape": "Done"}

    def on_mount(self) -> None:
        for entry in self._entries():
            self.options.add_option(Row(_prompt(entry), disabled=isinstance(entry, str)))
        self.options.highlighted = 1

    def _entries(self) -> list[Option | str]:
        """A row each: a group's title, then its options."""
        entries: list[Option | str] = []
        for group in option_groups(self.lobby.preferences):
            entries += [group.title, *group.options]
        return entries

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        if isinstance(option := self._entries()[event.option_index], Option):
            self.note(option.help)
        if event.option_index == 1:
            self.options.scroll_home(animate=False)

    def on_option_list_option_selected(self) -> None:
        self.action_turn(1)

    def action_turn(self, step: int) -> None:
        if not isinstance(option := self._entries()[self.options.highlighted or 0], Option):
            return
        values = option.values
        place = values.index(option.value) + step if option.value in values else 0
        try:
            self.lobby.set(option.key, values[place % len(values)])
        except SpadesError as error:
            self.note(sentence(error), ALARM)
            return
        for index, entry in enumerate(self._entries()):
            self.options.replace_option_prompt_at_index(index, _prompt(entry))
        self.give_notices()


def _prompt(entry: Option | str) -> Text:
    if isinstance(entry, str):
        return Text(entry, f"bold {GOLD}")
    return row(entry.label, f"◀ {short_name(entry.value, 30)} ▶")
