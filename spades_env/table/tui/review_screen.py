"""Stepping through finished hands with every card face up."""

from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Footer, Static

from spades_env.errors import SpadesError
from spades_env.table.lines import page_lines
from spades_env.table.study import Study
from spades_env.table.tui.canvas import Canvas, Drawing
from spades_env.table.tui.look import ALARM, FAINT, FELT, GOLD, NIGHT, SHADE, pen
from spades_env.table.tui.open_hands import draw_open_hands
from spades_env.table.tui.pieces import draw_scoreboard
from spades_env.table.tui.screens import Seated, SlowSheet, in_thread, key
from spades_env.table.wording.words import plural, sentence


def comparison_sheet(study: Study, hand: int) -> SlowSheet:
    return SlowSheet("The coach plays the hand", partial(study.comparison, hand))


class ReviewScreen(Seated[None]):
    """Shows the table just before a move, with the card about to be played marked."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "step(-1)", show=False),
        Binding("right,space,enter", "step(1)", "Step", key_display="←→↑↓"),
        Binding("up", "step(-4)", show=False),
        Binding("down", "step(4)", show=False),
        Binding("pageup,left_square_bracket", "hand(-1)", show=False),
        Binding("right_square_bracket,pagedown", "hand(1)", "Hand", key_display="[]"),
        key("m", "next_mistake", "Mistake"),
        key("w", "why", "Why"),
        key("a", "whole_match", "All"),
        key("s", "next_seat", "Seat"),
        key("c", "compare", "Compare"),
        Binding("escape", "dismiss", "Back", key_display="Esc"),
        key("q", "app.quit", "Quit", show=False),
    ]

    def __init__(self, study: Study, hand: int) -> None:
        super().__init__()
        self.study, self.hand, self.place = study, hand, 0
        self.frame = study.frame(hand, 0)

    def compose(self) -> ComposeResult:
        yield Drawing(self._draw_scoreboard, NIGHT, "scoreboard")
        with Horizontal():
            yield Drawing(self._draw_felt, FELT, "felt")
            yield Static(id="verdict")
        yield Drawing(self._draw_timeline, SHADE, "timeline")
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        self.give_notices()
        self._go(self.hand, 0)

    def _go(self, hand: int, place: int) -> None:
        self.hand, self.place = hand, min(max(place, 0), self.study.length(hand) - 1)
        self._show()
        if not any(worker.node is self and not worker.is_finished for worker in self.workers):
            self.run_worker(self._judge)  # type: ignore[arg-type]

    async def _judge(self) -> None:
        """The move on show first, then the rest of its hand."""
        while waiting := self.study.unjudged([self.hand]):
            move = (self.hand, self.place) if (self.hand, self.place) in waiting else waiting[0]
            try:
                await in_thread(partial(self.study.judge_move, *move))
            except SpadesError as error:
                self.notify(sentence(error), severity="error", markup=False)
                return
            self._show()

    def _show(self) -> None:
        study, text = self.study, self.look.text
        frame = self.frame = study.frame(self.hand, self.place)
        parts = [text(f"{frame.stage}: {frame.words}", "bold")]
        if frame.verdict:
            parts.append(text(frame.verdict, GOLD if frame.mistake else ""))
        left = len(study.unjudged([self.hand]))
        marks = (
            [f"{plural(left, 'move')} to go..."] if left else page_lines(study.summary([self.hand]))
        )
        parts.append(Text("\n").join([text(study.heading, FAINT), *map(text, marks)]))
        parts += [text(line, FAINT) for line in study.result(self.hand)]
        self.query_one("#verdict", Static).update(Text("\n\n").join(parts))
        for drawing in self.query(Drawing):
            drawing.redraw()

    def _mistakes(self) -> list[int]:
        return sorted(mark.place for mark in self.study.marks([self.hand]))

    def _draw_scoreboard(self, canvas: Canvas) -> None:
        draw_scoreboard(canvas, self.frame.scene)

    def _draw_timeline(self, canvas: Canvas) -> None:
        """A mark for each move of the hand; a click goes to it."""
        moves, mistakes = self.study.length(self.hand), self._mistakes()
        x = canvas.put(1, 0, f"Hand {self.hand + 1}/{self.study.hands} ", pen(FAINT, SHADE))
        wide = 1 + (x + 2 * moves <= canvas.width)
        for place in range(moves):
            mark = "●" if place == self.place else "!" if place in mistakes else "·"
            colour = ALARM if place in mistakes else GOLD if mark == "●" else FAINT
            x = canvas.put(x, 0, mark.ljust(wide), pen(colour, SHADE, bold=True), place)

    def _draw_felt(self, canvas: Canvas) -> None:
        draw_open_hands(canvas, self.frame, self.look)

    def on_drawing_clicked(self, event: Drawing.Clicked) -> None:
        self._go(self.hand, event.action)

    def action_step(self, moves: int) -> None:
        last = self.study.length(self.hand) - 1
        if moves > 0 and self.place == last:
            self.action_hand(1)
        elif moves < 0 and self.place == 0 and self.hand:
            self._go(self.hand - 1, self.study.length(self.hand - 1))
        else:
            self._go(self.hand, self.place + moves)

    def action_hand(self, step: int) -> None:
        if 0 <= self.hand + step < self.study.hands:
            self._go(self.hand + step, 0)

    def action_next_mistake(self) -> None:
        if places := self._mistakes():
            self._go(self.hand, next((place for place in places if place > self.place), places[0]))

    def action_next_seat(self) -> None:
        seats = self.study.seats
        self.study.seats = (
            [0] if len(seats) > 1 else [seats[0] + 1] if seats[0] < 3 else [0, 1, 2, 3]
        )
        self._go(self.hand, self.place)

    def action_why(self) -> None:
        self.app.push_screen(SlowSheet("Why?", partial(self.study.why, self.hand, self.place)))

    def action_compare(self) -> None:
        self.app.push_screen(comparison_sheet(self.study, self.hand))

    def action_whole_match(self) -> None:
        study, hands = self.study, range(self.study.hands)
        summary = partial(study.summary, hands)
        self.app.push_screen(SlowSheet("The whole match", summary, study.judge(hands)))
