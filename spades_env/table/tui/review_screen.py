"""Stepping through finished hands with every card face up."""

from functools import partial
from typing import ClassVar

from rich.style import Style
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Footer, Static

from spades_env.cards import CARD_NAMES, NIL, SUITS
from spades_env.errors import SpadesError
from spades_env.table import narration
from spades_env.table.seats import short_name
from spades_env.table.study import Move, Study
from spades_env.table.tui.canvas import Canvas, Drawing
from spades_env.table.tui.look import (
    ALARM,
    CHALK,
    FAINT,
    FELT,
    GOLD,
    NIGHT,
    PAPER,
    SHADE,
    pen,
    rank_of,
)
from spades_env.table.tui.pieces import CARD_SIZES, Dealer, draw_scoreboard
from spades_env.table.tui.screens import Page, Seated, in_thread, key

_HAND_WIDTH = 16
_CHOSEN = Style(bgcolor=GOLD, underline=True)


def comparison_page(study: Study, hand: int) -> Page:
    title = f"Hand {hand + 1}: how would the coach have done?"
    return Page(title, partial(study.comparison, hand))


class ReviewScreen(Seated[None]):
    """Shows the table just before a move, with the card about to be played marked."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "step(-1)", show=False),
        Binding("right,space,enter", "step(1)", "Move", key_display="←→"),
        Binding("up", "step(-4)", show=False),
        Binding("down", "step(4)", "Trick", key_display="↑↓"),
        Binding("pageup,left_square_bracket", "hand(-1)", show=False),
        Binding("right_square_bracket,pagedown", "hand(1)", "Hand", key_display="[]"),
        key("m", "next_mistake", "Mistake"),
        key("a", "whole_match", "All hands"),
        key("s", "next_seat", "Seat"),
        key("c", "compare", "Compare"),
        Binding("escape", "dismiss", "Back", key_display="Esc"),
        key("q", "app.quit", "Quit"),
    ]

    def __init__(self, study: Study, hand: int) -> None:
        super().__init__()
        self.study, self.hand, self.place = study, hand, 0

    @property
    def move(self) -> Move:
        return self.study.moves(self.hand)[self.place]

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
        self.hand = hand
        self.place = min(max(place, 0), len(self.study.moves(hand)) - 1)
        self._show()
        if not any(worker.node is self and not worker.is_finished for worker in self.workers):
            self.run_worker(self._judge)  # type: ignore[arg-type]

    async def _judge(self) -> None:
        """The move on show first, then the rest of its hand."""
        while waiting := self.study.unjudged(self.hand):
            try:
                move = self.move if self.move in waiting else waiting[0]
                await in_thread(partial(self.study.verdict, move))
            except SpadesError as error:
                self.notify(narration.sentence(error), severity="error", markup=False)
                return
            self._show()

    def _show(self) -> None:
        study, move, text = self.study, self.move, self.look.text
        parts = [text(f"{move.stage}: {study.move_words(move)}", "bold")]
        if move.seat in study.seats and study.is_judged(move):
            verdict = study.verdict(move)
            parts.append(
                text(study.verdict_words(move), GOLD if verdict and verdict.is_mistake else "")
            )
        judged = study.names[study.seats[0]] if len(study.seats) == 1 else "All"
        heading = text(f"{judged}, judged by {short_name(study.coach.name)}", FAINT)
        left = len(study.unjudged(self.hand))
        marks = (
            [f"{narration.plural(left, 'move')} to go..."] if left else study.summary([self.hand])
        )
        parts.append(Text("\n").join([heading, *(text(mark.strip()) for mark in marks)]))
        parts += [text(line, FAINT) for line in study.result_lines(self.hand)]
        self.query_one("#verdict", Static).update(Text("\n\n").join(parts))
        for drawing in self.query(Drawing):
            drawing.redraw()

    def _draw_scoreboard(self, canvas: Canvas) -> None:
        draw_scoreboard(canvas, self.move.before, self.study.names)

    def _draw_timeline(self, canvas: Canvas) -> None:
        """A mark for each move of the hand; a click goes to it."""
        moves, mistakes = self.study.moves(self.hand), self.study.mistakes([self.hand])
        x = canvas.put(1, 0, f"Hand {self.hand + 1}/{self.study.hands} ", pen(FAINT, SHADE))
        wide = 1 + (x + 2 * len(moves) <= canvas.width)
        for move in moves:
            mark = "●" if move.place == self.place else "!" if move in mistakes else "·"
            colour = ALARM if move in mistakes else GOLD if mark == "●" else FAINT
            x = canvas.put(x, 0, mark.ljust(wide), pen(colour, SHADE, bold=True), move.place)

    def _draw_felt(self, canvas: Canvas) -> None:
        game, move = self.move.before, self.move
        fitting = (
            size
            for size in CARD_SIZES
            if 2 * size.height + 10 <= canvas.height
            and 3 * size.width + 2 * _HAND_WIDTH + 2 <= canvas.width
        )
        size, middle, centre = next(fitting, CARD_SIZES[-1]), canvas.width // 2, canvas.height // 2
        reach = min(middle, 2 * size.width + _HAND_WIDTH + 2)
        rise = min(centre, size.height + 6)
        column = middle - _HAND_WIDTH // 2
        corners = (
            (column, centre + rise - 5),
            (middle - reach, centre - 3),
            (column, centre - rise),
            (middle + reach - _HAND_WIDTH, centre - 3),
        )
        trick = (
            [*game.trick, (move.seat, CARD_NAMES[move.action])] if game.phase == "playing" else []
        )
        Dealer(canvas, self.look, size, game.rules.deck).trick(
            trick, middle, centre - size.height, move.seat
        )
        canvas.put(1, 0, "Review", pen(FAINT, FELT))
        for seat, (x, y) in enumerate(corners):
            self._draw_hand(canvas, seat, x, y)

    def _draw_hand(self, canvas: Canvas, seat: int, x: int, y: int) -> None:
        game, moving = self.move.before, seat == self.move.seat
        name, standing = "▶" * moving + self.study.names[seat], narration.seat_standing(game, seat)
        plate = pen(SHADE, GOLD, bold=True) if moving else pen(CHALK, SHADE, bold=True)
        canvas.put(x, y, f"{name:<6} {standing:>{_HAND_WIDTH - 7}}", plate)
        suits = narration.by_suit(game.hands[seat], game.rules.deck)
        for row, (suit, cards) in enumerate(suits.items(), y + 1):
            ink = pen(self.look.ink(SUITS[suit]), PAPER, bold=True)
            canvas.put(x, row, f"{self.look.pip(SUITS[suit]):<{_HAND_WIDTH}}", ink)
            # A deuce of diamonds among the trumps keeps its own pip.
            names = [rank_of(c) + self.look.pip("D") * (c == "2D" and suit == 3) for c in cards]
            gap, column = int(len(" ".join(names)) <= _HAND_WIDTH - 2), x + 2
            for card, label in zip(cards, names, strict=True):
                chosen = moving and self.move.action < NIL and card == CARD_NAMES[self.move.action]
                column = canvas.put(column, row, label, ink + _CHOSEN if chosen else ink) + gap

    def on_drawing_clicked(self, event: Drawing.Clicked) -> None:
        self._go(self.hand, event.action)

    def action_step(self, moves: int) -> None:
        last = len(self.study.moves(self.hand)) - 1
        if moves > 0 and self.place == last:
            self.action_hand(1)
        elif moves < 0 and self.place == 0 and self.hand:
            self._go(self.hand - 1, len(self.study.moves(self.hand - 1)))
        else:
            self._go(self.hand, self.place + moves)

    def action_hand(self, step: int) -> None:
        if 0 <= self.hand + step < self.study.hands:
            self._go(self.hand + step, 0)

    def action_next_mistake(self) -> None:
        if places := sorted(move.place for move in self.study.mistakes([self.hand])):
            self._go(self.hand, next((place for place in places if place > self.place), places[0]))

    def action_next_seat(self) -> None:
        seats = self.study.seats
        self.study.seats = (
            [0] if len(seats) > 1 else [seats[0] + 1] if seats[0] < 3 else [0, 1, 2, 3]
        )
        self._go(self.hand, self.place)

    def action_compare(self) -> None:
        self.app.push_screen(comparison_page(self.study, self.hand))

    def action_whole_match(self) -> None:
        def judge_all() -> list[str]:
            hands = range(self.study.hands)
            for move in (move for hand in hands for move in self.study.unjudged(hand)):
                if page.is_closed:
                    break
                self.study.verdict(move)
            return self.study.summary(hands)

        page = Page("The whole match", judge_all)
        self.app.push_screen(page)
