"""The drawn table's input: keys and clicks."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import ClassVar, Literal

from textual import events
from textual.binding import Binding, BindingType

from spades_env.cards import NIL
from spades_env.errors import SpadesError
from spades_env.table.commands import Command, commands_for
from spades_env.table.match import today
from spades_env.table.scene import Page
from spades_env.table.store.matches import StaleMatchError
from spades_env.table.tui.canvas import Canvas, Drawing
from spades_env.table.tui.drawing import BIDS_ACROSS, CARD_SIZES, CardPainter
from spades_env.table.tui.menus import Options
from spades_env.table.tui.review_screen import ReviewScreen
from spades_env.table.tui.screens import Dialog, SlowDialog, letter_binding
from spades_env.table.tui.turn_loop import TurnLoopScreen
from spades_env.wording import sentence

_COMMANDS = commands_for("tui")
_IN_FOOTER = ("hint", "undo", "last", "score", "claim", "full", "new", "quit")
_DIGIT_SECONDS = 1.0  # two digits that are typed this close together are one bid
_REPEATED = "Pause first: a repeated press makes no move."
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
    label = command.label.split()[0]  # the footer has room for one word each
    return letter_binding(command.key, command.name, label, show=command.name in _IN_FOOTER)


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

    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (72, "-wide")]  # noqa: RUF012

    def __init__(self, get_ready: Callable[[], Awaitable[None]]) -> None:
        super().__init__()
        self._get_ready = get_ready
        self._is_deliberate = False  # whether the latest key or click may make a move
        self._one_typed_at: float | None = None  # if the latest key began a bid with a 1

    def on_mount(self) -> None:
        self.run_turn_loop(self._get_ready)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if (session := self.lobby.session) is None:
            return action == "quit"
        return session.match.info.mode != "puzzle" or action not in ("undo", "claim", "replay")

    def on_key(self, event: events.Key) -> None:
        self._note_press(self.base_app.keys.is_repeat)
        one_typed_at, self._one_typed_at = self._one_typed_at, None
        is_bidding = self._is_deliberate and self.scene and self.scene.phase == "bidding"
        if is_bidding and event.key in tuple("0123456789"):
            follows_one = one_typed_at is not None and event.time - one_typed_at < _DIGIT_SECONDS
            tricks = int(event.key) + (10 if follows_one and event.key <= "3" else 0)
            self._one_typed_at = event.time if tricks == 1 else None
            self.point_at(None)  # or Enter, after a bid that is refused, would make another
            if self._attempt(partial(self.session.check, self.seat, NIL + tricks)):
                self.point_at(NIL + tricks)

    def on_mouse_down(self) -> None:
        self._note_press(self.base_app.clicks.is_repeat)

    def _note_press(self, is_repeat: bool) -> None:
        """A press is judged as it begins, because the player's turn may come before it ends."""
        self._is_deliberate = self.waiting and not is_repeat
        if not self.waiting:
            self.base_app.spend_presses()
            self.hurry()

    def on_drawing_clicked(self, event: Drawing.Clicked) -> None:
        self._play(event.action)

    def action_point(self, step: int, vertical: bool = False) -> None:
        if not (self.scene and (choices := [choice.action for choice in self.scene.choices])):
            return
        if self.cursor is None:
            self.point_at(choices[0 if step > 0 else -1])
            return
        place = choices.index(self.cursor)
        if vertical and self.scene.phase == "bidding" and len(choices) > BIDS_ACROSS:
            self.point_at(choices[min(max(place + step * BIDS_ACROSS, 0), len(choices) - 1)])
        else:
            self.point_at(choices[(place + step) % len(choices)])

    def action_confirm(self) -> None:
        if self.cursor is not None:
            self._play(self.cursor)

    def _play(self, action: int) -> None:
        self._move(partial(self.session.move, self.seat, action))

    def _move(self, act: Callable[[], None]) -> None:
        if not (self.scene and self.waiting):
            return
        if not self._is_deliberate:
            self.prompt(f"{self.scene.request} {_REPEATED}")
        elif self._attempt(act):
            self.base_app.spend_presses()
            self.run_turn_loop()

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
        if advice := self.sidebar.advice:
            more, idea = advice.reasons, [advice.idea] if advice.idea else []
            self.app.push_screen(Dialog(Page.of(more.title, *idea, *more.blocks)))
        elif self.waiting:
            self._attempt(self.show_hint)

    def action_chance(self) -> None:
        def show() -> None:
            work, title = self.session.chance(self.seat), "Chance to win"
            self.app.push_screen(SlowDialog(title, lambda: Page.of(title, work())))

        self._attempt(show)

    def action_claim(self) -> None:
        self._move(partial(self.session.claim, self.seat))

    def action_undo(self) -> None:
        self._attempt(partial(self._go_back, "undo", "Take back your move?"))

    def action_replay(self) -> None:
        self._attempt(partial(self._go_back, "replay", "Replay the hand?"))

    def _go_back(self, command: Literal["undo", "replay"], title: str) -> None:
        act = partial(self.session.undo if command == "undo" else self.session.replay, self.seat)
        warning = self.session.warning(self.seat, command)
        self.ask_first(title, warning, command.capitalize(), partial(self._change, act))

    def action_daily(self) -> None:
        session, match, warning = self.session, self.session.match, ""
        is_todays_deal = (match.info.mode, match.info.day) == ("daily", today())
        if match.is_begun and not (session.is_over or is_todays_deal):
            is_kept = session.is_saved and match.info.mode != "puzzle"
            warning = "This leaves what you are playing."
            warning += " It stays saved, and the menu brings it back." if is_kept else ""
        start = partial(self._change, partial(self.lobby.start, "daily"))
        self.ask_first("Play the daily deal?", warning, "Daily deal", start)

    def action_new(self) -> None:
        self.run_turn_loop(self.choose_match)

    def action_full(self, wanted: bool | None = None) -> None:
        self.sidebar.display = not (self.sidebar.display if wanted is None else wanted)
        self.point_at(self.cursor)  # without the sidebar, the coach's line is in the prompt

    def action_last(self) -> None:
        self._attempt(self._show_last_trick)

    def _show_last_trick(self) -> None:
        trick, scene = self.session.last_trick(self.seat), self.session.scene(self.seat)

        def draw(canvas: Canvas) -> None:
            painter = CardPainter(canvas, self.appearance, CARD_SIZES[2], scene.deck)
            painter.trick(trick.plays, scene.seat, canvas.width // 2, 1, trick.taker)

        is_earlier = trick.hand_number != (self.scene or scene).hand_number
        title = f"Last trick of hand {trick.hand_number + 1}" if is_earlier else "Last trick"
        self.app.push_screen(Dialog(Page.of(title, trick.words), draw=draw))

    def action_review(self) -> None:
        def open_review() -> None:
            review = self.session.review(self.seat)
            self.app.push_screen(ReviewScreen(review, review.hands - 1))

        self._attempt(open_review)

    def action_score(self) -> None:
        # A hand is scored before its last trick has left the table.
        hands = self.scene.hand_number if self.scene else None
        self.app.push_screen(Dialog(self.session.page(self.seat, "scorecard", hands)))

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
