"""A list in a box, with a line of explanation under it."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.screen import ModalScreen
from textual.widgets import OptionList, Static

from spades_env.table.tui.look import FAINT
from spades_env.table.tui.screens import Choice, Seated, key


def row(name: str, value: str) -> Text:
    return Text(f" {name:<24}{value}", no_wrap=True, overflow="ellipsis")


class Listing(Seated[bool], ModalScreen[bool]):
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

    def note(self, words: str, colour: str = FAINT) -> None:
        self.query_one("#note", Static).update(self.look.text(words, colour))

    def action_choose(self) -> None:
        self.options.action_select()
