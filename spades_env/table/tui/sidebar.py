"""The column beside the table: the coach's line, a lesson's text, and the moves so far."""

from collections.abc import Callable
from typing import cast

from rich.text import Text
from textual.app import ComposeResult, RenderResult
from textual.containers import Vertical
from textual.widget import Widget
from textual.widgets import Static

from spades_env.errors import SpadesError
from spades_env.table.scene import Advice
from spades_env.table.tui.canvas import DIM_TEXT, GOLD, Appearance
from spades_env.table.tui.screens import BaseScreen, in_thread
from spades_env.wording import sentence

_ORDER = ("advice", "lesson")


class Talk(Widget):
    """As many of the latest lines as there is room for."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[Text] = []

    def render(self) -> RenderResult:
        return Text("\n", no_wrap=True).join(self.lines[-self.size.height :])


class Sidebar(Vertical):
    """Slow advice is worked out in other threads."""

    def __init__(self) -> None:
        super().__init__()
        self.sections: dict[str, Text] = {}
        self.advice: Advice | None = None  # the hint or comment on show

    @property
    def appearance(self) -> Appearance:
        return cast(BaseScreen[None], self.screen).appearance

    def compose(self) -> ComposeResult:
        yield Static(id="advice")
        yield Talk()

    def clear(self) -> None:
        self.workers.cancel_group(self, "advice")
        self.sections.clear()
        self.advice = None
        self._show()

    def tell(self, lines: list[str], *, afresh: bool = False) -> None:
        talk = self.query_one(Talk)
        talk.lines = ([] if afresh else talk.lines) + [
            self.appearance.text(s, DIM_TEXT) for s in lines
        ]
        talk.refresh()

    def teach(self, lesson: str) -> None:
        self._show(lesson=self.appearance.text(lesson))

    def advise(self, work: Callable[[], Advice | None], then: Callable[[Advice], None]) -> None:
        """Show the line of a hint or a comment once it is worked out, and pass it to `then`."""

        async def run() -> None:
            try:
                self.advice = advice = await in_thread(work)
            except SpadesError as error:
                self._show(advice=self.appearance.text(sentence(error)))
                return
            if advice is None:
                self._show(advice=Text())
                return
            line = self.appearance.text(advice.line, f"bold {GOLD}")
            idea = [self.appearance.text(advice.idea)] if advice.idea else []
            self._show(advice=Text("\n").join([line, *idea, Text("Press H for more.", DIM_TEXT)]))
            then(advice)

        self._show(advice=Text("The coach is thinking...", DIM_TEXT))
        self.run_worker(run, group="advice", exclusive=True)  # type: ignore[arg-type]

    def _show(self, **sections: Text) -> None:
        self.sections = {name: text for name, text in (self.sections | sections).items() if text}
        panel = self.query_one("#advice", Static)
        panel.display = bool(self.sections)
        panel.update(Text("\n\n").join(self.sections[s] for s in _ORDER if s in self.sections))
