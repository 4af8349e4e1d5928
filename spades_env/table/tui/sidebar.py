"""The coach's column beside the table: the chance of winning, advice, hints and table talk."""

from collections.abc import Callable
from typing import TypeVar, cast

from rich.text import Text
from textual.app import ComposeResult, RenderResult
from textual.containers import Vertical
from textual.widget import Widget
from textual.widgets import Static

from spades_env.agents.coach.adviser import Coach, Hint
from spades_env.agents.coach.bidding import BidAdvice, bid_advice
from spades_env.errors import SpadesError
from spades_env.table import guide, narration
from spades_env.table.tui.look import FAINT, GOLD, Look
from spades_env.table.tui.screens import Seated, in_thread
from spades_env.view import View

Result = TypeVar("Result")

_ORDER = ("hint", "lesson", "advice")


def _bar(share: float, cells: int) -> Text:
    filled = round(share * cells)
    return Text.assemble(("█" * filled, GOLD), ("░" * (cells - filled), FAINT))


class Talk(Widget):
    """As many of the latest lines as there is room for."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[Text] = []

    def render(self) -> RenderResult:
        return Text("\n", no_wrap=True).join(self.lines[-self.size.height :])


class Sidebar(Vertical):
    """It is given your view and nothing else. Slow advice is worked out in other threads."""

    def __init__(self) -> None:
        super().__init__()
        self.sections: dict[str, Text] = {}

    @property
    def look(self) -> Look:
        return cast(Seated[None], self.screen).look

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
        talk.lines = ([] if afresh else talk.lines) + [self.look.text(s, FAINT) for s in lines]
        talk.refresh()

    def follow_chance(self, coach: Coach, view: View) -> None:
        self._later("chance", lambda: coach.win_chance(view), self._show_chance)

    def advise(self, view: View, *, guided: bool, then: Callable[[int], None]) -> None:
        """What is offered unasked on your turn. `then` is given the suggested bid."""
        if view.phase != "bidding":
            if guided:
                self._show(lesson=self.look.text(guide.lesson(view)))
            return

        def show(advice: BidAdvice) -> None:
            suggestion, *rest = map(self.look.text, narration.advice_lines(view, advice))
            suggestion.stylize(f"bold {GOLD}", 0, suggestion.plain.index(".") + 1)
            self._show(advice=Text("\n\n").join([suggestion, *rest]))
            then(advice.action)

        self._later("advice", lambda: bid_advice(view), show)

    def hint(self, coach: Coach, view: View, then: Callable[[Hint], None]) -> None:
        def show(hint: Hint) -> None:
            rows = [self.look.text(narration.hint_words(view, hint, coach.name), "bold")]
            width = 10 if view.hand is None else 4
            for action, weight in hint.weights.items():
                name = self.look.text(narration.choice_words(view, action))
                name.align("left", width)
                rows.append(name + _bar(weight, 10) + f" {weight:.0%}")
            self._show(hint=Text("\n").join(rows))
            then(hint)

        self._later("advice", lambda: coach.hint(view), show)

    def _later(
        self, group: str, work: Callable[[], Result], show: Callable[[Result], None]
    ) -> None:
        async def run() -> None:
            try:
                show(await in_thread(work))
            except SpadesError as error:
                self._show(hint=self.look.text(narration.sentence(error)))

        self.run_worker(run, group=group, exclusive=group == "chance")  # type: ignore[arg-type]

    def _show_chance(self, chance: float | None) -> None:
        panel = self.query_one("#chance", Static)
        panel.display = chance is not None
        if chance is not None:
            label = f" {narration.percent(chance)} to win"
            panel.update(_bar(chance, max(self.size.width - 12, 4)) + label)

    def _show(self, **sections: Text) -> None:
        self.sections |= sections
        panel = self.query_one("#advice", Static)
        panel.display = bool(self.sections)
        panel.update(Text("\n\n").join(self.sections[s] for s in _ORDER if s in self.sections))
