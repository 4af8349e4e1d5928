"""Stepping through finished hands with every card face up."""

from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Footer, Static

from spades_env.errors import SpadesError
from spades_env.table.reviewing import ReviewPresenter
from spades_env.table.terminal import page_lines
from spades_env.table.tui.canvas import (
    ALARM,
    DARK_FELT,
    DIM_TEXT,
    FELT,
    GOLD,
    PANEL,
    Canvas,
    Drawing,
    cell_style,
)
from spades_env.table.tui.drawing import draw_open_hands, draw_scoreboard
from spades_env.table.tui.screens import BaseScreen, SlowDialog, in_thread, letter_binding
from spades_env.wording import plural, sentence


def comparison_dialog(review: ReviewPresenter, hand: int) -> SlowDialog:
    return SlowDialog("The coach plays the hand", partial(review.comparison, hand))


class ReviewScreen(BaseScreen[None]):
    """Shows one move at a time. Its card is lit in the middle, and marked in the hand it left."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "step(-1)", show=False),
        Binding("right,space,enter", "step(1)", "Step", key_display="←→↑↓"),
        Binding("up", "step(-4)", show=False),
        Binding("down", "step(4)", show=False),
        Binding("pageup,left_square_bracket", "hand(-1)", show=False),
        Binding("right_square_bracket,pagedown", "hand(1)", "Hand", key_display="[]"),
        letter_binding("m", "next_mistake", "Mistake"),
        letter_binding("w", "why", "Why"),
        letter_binding("a", "whole_match", "All"),
        letter_binding("s", "next_seat", "Seat"),
        letter_binding("c", "compare", "Compare"),
        Binding("escape", "dismiss", "Back", key_display="Esc"),
        letter_binding("q", "app.quit", "Quit", show=False),
    ]

    def __init__(self, review: ReviewPresenter, hand: int) -> None:
        super().__init__()
        self.review, self.hand, self.place = review, hand, 0
        self.frame = review.frame(hand, 0)

    def compose(self) -> ComposeResult:
        yield Drawing(self._draw_scoreboard, PANEL, "scoreboard")
        with Horizontal():
            yield Drawing(self._draw_felt, FELT, "felt")
            yield Static(id="verdict")
        yield Drawing(self._draw_timeline, DARK_FELT, "timeline")
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        self.show_notices()
        self._go(self.hand, 0)

    def _go(self, hand: int, place: int) -> None:
        self.hand, self.place = hand, min(max(place, 0), self.review.length(hand) - 1)
        self._show()
        if not any(worker.node is self and not worker.is_finished for worker in self.workers):
            self.run_worker(self._judge)  # type: ignore[arg-type]

    async def _judge(self) -> None:
        """Judge the move on show first, and then the rest of its hand."""
        while waiting := self.review.unjudged([self.hand]):
            move = (self.hand, self.place) if (self.hand, self.place) in waiting else waiting[0]
            try:
                await in_thread(partial(self.review.judge_move, *move))
            except SpadesError as error:
                self.notify(sentence(error), severity="error", markup=False)
                return
            self._show()

    def _show(self) -> None:
        review, text = self.review, self.appearance.text
        frame = self.frame = review.frame(self.hand, self.place)
        parts = [text(f"{frame.stage}: {frame.words}", "bold")]
        if frame.verdict:
            parts.append(text(frame.verdict, GOLD if frame.mistake else ""))
        left = len(review.unjudged([self.hand]))
        marks = (
            [f"{plural(left, 'move')} to go..."]
            if left
            else page_lines(review.summary([self.hand]))
        )
        parts.append(Text("\n").join([text(review.heading, DIM_TEXT), *map(text, marks)]))
        parts += [text(line, DIM_TEXT) for line in review.result(self.hand)]
        # A key can arrive before the screen has its widgets, or after they have gone.
        for verdict in self.query("#verdict").results(Static):
            verdict.update(Text("\n\n").join(parts))
        for drawing in self.query(Drawing):
            drawing.redraw()

    def _mistakes(self) -> list[int]:
        return sorted(mark.place for mark in self.review.marks([self.hand]))

    def _draw_scoreboard(self, canvas: Canvas) -> None:
        draw_scoreboard(canvas, self.frame.scene)

    def _draw_timeline(self, canvas: Canvas) -> None:
        """A mark for each move of the hand; a click goes to it."""
        moves, mistakes = self.review.length(self.hand), self._mistakes()
        x = canvas.put(
            1, 0, f"Hand {self.hand + 1}/{self.review.hands} ", cell_style(DIM_TEXT, DARK_FELT)
        )
        wide = 1 + (x + 2 * moves <= canvas.width)
        for place in range(moves):
            mark = "●" if place == self.place else "!" if place in mistakes else "·"
            colour = ALARM if place in mistakes else GOLD if mark == "●" else DIM_TEXT
            x = canvas.put(x, 0, mark.ljust(wide), cell_style(colour, DARK_FELT, bold=True), place)

    def _draw_felt(self, canvas: Canvas) -> None:
        draw_open_hands(canvas, self.frame, self.appearance)

    def on_drawing_clicked(self, event: Drawing.Clicked) -> None:
        self._go(self.hand, event.action)

    def action_step(self, moves: int) -> None:
        last = self.review.length(self.hand) - 1
        if moves > 0 and self.place == last:
            self.action_hand(1)
        elif moves < 0 and self.place == 0 and self.hand:
            self._go(self.hand - 1, self.review.length(self.hand - 1))
        else:
            self._go(self.hand, self.place + moves)

    def action_hand(self, step: int) -> None:
        if 0 <= self.hand + step < self.review.hands:
            self._go(self.hand + step, 0)

    def action_next_mistake(self) -> None:
        if places := self._mistakes():
            self._go(self.hand, next((place for place in places if place > self.place), places[0]))

    def action_next_seat(self) -> None:
        seats = self.review.seats
        self.review.seats = (
            [0] if len(seats) > 1 else [seats[0] + 1] if seats[0] < 3 else [0, 1, 2, 3]
        )
        self._go(self.hand, self.place)

    def action_why(self) -> None:
        self.app.push_screen(SlowDialog("Why?", partial(self.review.why, self.hand, self.place)))

    def action_compare(self) -> None:
        self.app.push_screen(comparison_dialog(self.review, self.hand))

    def action_whole_match(self) -> None:
        review, hands = self.review, range(self.review.hands)
        summary = partial(review.summary, hands)
        self.app.push_screen(SlowDialog("The whole match", summary, review.judge(hands)))
