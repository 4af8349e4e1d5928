"""The drawn table's input: keys and clicks."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType

from spades_env.cards import NIL
from spades_env.errors import SpadesError
from spades_env.table.commands import Command, commands_for
from spades_env.table.scene import Hint, Page
from spades_env.table.store.matches import StaleMatchError
from spades_env.table.tui.canvas import Canvas, Drawing
from spades_env.table.tui.drawing import BIDS_ACROSS, CARD_SIZES, CardPainter
from spades_env.table.tui.menus import Options
from spades_env.table.tui.review_screen import ReviewScreen
from spades_env.table.tui.screens import Dialog, letter_binding
from spades_env.table.tui.turn_loop import TurnLoopScreen
from spades_env.wording import sentence

_COMMANDS = commands_for("tui")
_IN_FOOTER = ("hint", "undo", "last", "score", "claim", "full", "new", "quit")
_MOVING_KEYS = (
    ("Arrows", "choose a card or a bid"),
    ("Space, Enter", "play it; a click plays it at once"),
    ("Digits", "type a bid (0 is nil), then Enter"),
    ("Any key", "hurry a trick along"),
)


def _binding(command: Command) -> Binding:
    """The key calls the screen's method `action_NAME`."""
    if command.name == "help":
        return Binding("question_mark,f1", "help", "Keys", key_display="?")
    is_shown = command.name in _IN_FOOTER
    return letter_binding(command.key, command.name, command.name.capitalize(), show=is_shown)


class TableScreen(TurnLoopScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "point(-1)", show=False),
        Binding("right", "point(1)", show=False),
        Binding("up", "point(-1, True)", show=False),
        Binding("down", "point(1, True)", show=False),
        Binding("space,enter", "confirm", show=False),
        Binding("escape", "full(False)", show=False),
        *map(_binding, _COMMANDS),
    ]

    HORIZONTAL_BREAKPOINTS = [(0, "-fit_cells"), (72, "-wide")]  # noqa: RUF012

    def __init__(self, get_ready: Callable[[], Awaitable[None]]) -> None:
        super().__init__()
        self._get_ready, self._last_key = get_ready, ""

    def on_mount(self) -> None:
        self.run_turn_loop(self._get_ready)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action == "quit" or self.lobby.session is not None

    def on_key(self, event: events.Key) -> None:
        previous, self._last_key = self._last_key, event.key
        if not (self.scene and self.waiting):
            self.hurry()
        elif event.key in tuple("0123456789") and self.scene.phase == "bidding":
            is_teen = previous == "1" and event.key <= "3" and self.cursor_moved
            self._last_key = "" if is_teen else event.key
            self._point(None)  # or Enter, after a bid that is refused, would make another
            bid = NIL + 10 * is_teen + int(event.key)
            if self._attempt(partial(self.session.check, self.seat, bid)):
                self._point(bid)

    def on_click(self) -> None:
        self.hurry()

    def on_drawing_clicked(self, event: Drawing.Clicked) -> None:
        if self.waiting:
            self._play(event.action)
        else:
            self.hurry()

    def action_point(self, step: int, vertical: bool = False) -> None:
        if not (self.scene and (choices := [choice.action for choice in self.scene.choices])):
            return
        if self.cursor is None:
            self._point(choices[0 if step > 0 else -1])
            return
        place = choices.index(self.cursor)
        if vertical and self.scene.phase == "bidding" and len(choices) > BIDS_ACROSS:
            self._point(choices[min(max(place + step * BIDS_ACROSS, 0), len(choices) - 1)])
        else:
            self._point(choices[(place + step) % len(choices)])

    def action_confirm(self) -> None:
        if self.cursor is not None:
            self._play(self.cursor)
        elif self.scene and self.scene.phase != "bidding":
            self.action_point(1)

    def _point(self, action: int | None) -> None:
        self.cursor_moved = True
        self.point_at(action)

    def _play(self, action: int) -> None:
        self._change(partial(self.session.move, self.seat, action))

    def _change(self, act: Callable[[], object]) -> None:
        if self._attempt(act):
            self.run_turn_loop()

    def _attempt(self, act: Callable[[], object]) -> bool:
        """Returns False, and shows the reason, if `act` is refused and the match is unchanged."""
        try:
            act()
        except StaleMatchError as error:
            self.notify(sentence(error), markup=False)
        except SpadesError as error:
            self.prompt(sentence(error), alarm=True)
            return False
        return True

    def action_hint(self) -> None:
        def point(hint: Hint) -> None:
            self._point(hint.action)
            if not self.sidebar.display:
                self.prompt(hint.words)

        if self.waiting:
            self.sidebar.hint(self.session.hint(self.seat), point)

    def action_claim(self) -> None:
        if self.waiting:
            self._change(partial(self.session.claim, self.seat))

    def action_undo(self) -> None:
        self._change(partial(self.session.undo, self.seat))

    def action_replay(self) -> None:
        self._change(partial(self.session.replay, self.seat))

    def action_daily(self) -> None:
        self._change(partial(self.lobby.start, "daily"))

    def action_new(self) -> None:
        self.run_turn_loop(self.choose_match)

    def action_full(self, wanted: bool | None = None) -> None:
        self.sidebar.display = not (self.sidebar.display if wanted is None else wanted)

    def action_last(self) -> None:
        self._attempt(self._show_last_trick)

    def _show_last_trick(self) -> None:
        trick, scene = self.session.last_trick(self.seat), self.session.scene(self.seat)

        def draw(canvas: Canvas) -> None:
            painter = CardPainter(canvas, self.appearance, CARD_SIZES[2], scene.deck)
            painter.trick(trick.plays, scene.seat, canvas.width // 2, 1, trick.taker)

        self.app.push_screen(Dialog(Page.of("Last trick", trick.words), draw=draw))

    def action_review(self) -> None:
        def open_review() -> None:
            review = self.session.review(self.seat)
            self.app.push_screen(ReviewScreen(review, review.hands - 1))

        self._attempt(open_review)

    def action_score(self) -> None:
        self.app.push_screen(Dialog(self.session.page(self.seat, "scorecard")))

    def action_rules(self) -> None:
        self.app.push_screen(Dialog(self.lobby.rules_page()))

    def action_help(self) -> None:
        commands = (
            (command.key.upper(), command.help) for command in _COMMANDS if command.name != "help"
        )
        lines = (f" {keys:<14}{meaning}" for keys, meaning in (*_MOVING_KEYS, *commands))
        self.app.push_screen(Dialog(Page.of("Keys", "\n".join(lines))))

    def action_quit(self) -> None:
        self.app.exit()

    def action_options(self) -> None:
        self.app.push_screen(Options())
