"""The column beside the table: the chance of winning, advice, hints, and the moves so far."""

from collections.abc import Callable
from typing import TypeVar, cast

from rich.text import Text
from textual.app import ComposeResult, RenderResult
from textual.containers import Vertical
from textual.widget import Widget
from textual.widgets import Static

from spades_env.errors import SpadesError
from spades_env.table.scene import Advice, Hint
from spades_env.table.tui.canvas import DIM_TEXT, GOLD, Appearance
from spades_env.table.tui.screens import BaseScreen, in_thread
from spades_env.wording import percent, sentence

Result = TypeVar("Result")

_ORDER = ("hint", "advice", "lesson", "count")
_ROWS_FOR_ALL = 28  # a shorter sidebar drops the count to make room for a hint


def _bar(share: float, cells: int) -> Text:
    filled = round(share * cells)
    return Text.assemble(("█" * filled, GOLD), ("░" * (cells - filled), DIM_TEXT))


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

    @property
    def appearance(self) -> Appearance:
        return cast(BaseScreen[None], self.screen).appearance

    def compose(self) -> ComposeResult:
        yield Static(id="chance")
        yield Static(id="advice")
        yield Talk()

    def clear(self) -> None:
        self.workers.cancel_group(self, "advice")
        self.sections.clear()
        self._show()

    def tell(self, lines: list[str], *, afresh: bool = False) -> None:
        talk = self.query_one(Talk)
        talk.lines = ([] if afresh else talk.lines) + [
            self.appearance.text(s, DIM_TEXT) for s in lines
        ]
        talk.refresh()

    def follow_chance(self, work: Callable[[], float | None]) -> None:
        self._in_background("chance", work, self._show_chance)

    def teach(self, lesson: str) -> None:
        self._show(lesson=self.appearance.text(lesson))

    def advise(self, work: Callable[[], Advice], then: Callable[[int], None] | None) -> None:
        """Show the advice that comes unasked. `then` is given the suggested bid."""

        def show(advice: Advice) -> None:
            if not advice.lines:
                return
            first, *rest = map(self.appearance.text, advice.lines)
            first.stylize(f"bold {GOLD}", 0, first.plain.index("." if then else ":") + 1)
            if "hint" not in self.sections:
                self._show(advice=first, count=Text("\n\n").join(rest))
            if then:
                then(advice.action)

        self._in_background("advice", work, show)

    def hint(self, work: Callable[[], Hint], then: Callable[[Hint], None]) -> None:
        """Show a hint. It takes the place of the advice, which comes from the same analysis."""

        def show(hint: Hint) -> None:
            rows = [self.appearance.text(hint.words, "bold")]
            if len(hint.options) > 1:
                rows.append(Text(f"{'to win':>16}{'points':>8}", DIM_TEXT))
                for option in hint.options:
                    name = self.appearance.text(option.name)
                    name.align("left", 9)
                    rows.append(
                        name + f"{percent(option.win_chance, 1):>7}{round(option.points):>+8}"
                    )
            cramped = {"count": Text()} if self.size.height < _ROWS_FOR_ALL else {}
            self._show(hint=Text("\n").join(rows), advice=Text(), **cramped)
            then(hint)

        self._show(hint=Text("The coach is thinking...", DIM_TEXT))
        self._in_background("advice", work, show)

    def _in_background(
        self, group: str, work: Callable[[], Result], show: Callable[[Result], None]
    ) -> None:
        async def run() -> None:
            try:
                show(await in_thread(work))
            except SpadesError as error:
                self._show(hint=self.appearance.text(sentence(error)))

        self.run_worker(run, group=group, exclusive=group == "chance")  # type: ignore[arg-type]

    def _show_chance(self, chance: float | None) -> None:
        panel = self.query_one("#chance", Static)
        panel.display = chance is not None
        if chance is not None:
            label = f" {percent(chance)} to win"
            panel.update(_bar(chance, max(self.size.width - 12, 4)) + label)

    def _show(self, **sections: Text) -> None:
        self.sections = {name: text for name, text in (self.sections | sections).items() if text}
        panel = self.query_one("#advice", Static)
        panel.display = bool(self.sections)
        panel.update(Text("\n\n").join(self.sections[s] for s in _ORDER if s in self.sections))
