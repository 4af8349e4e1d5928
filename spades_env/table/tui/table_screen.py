"""The drawn table's keys and clicks."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType

from spades_env.cards import NIL
from spades_env.errors import SpadesError
from spades_env.table.events import Hint
from spades_env.table.page import Page
from spades_env.table.tui.canvas import Canvas, Drawing
from spades_env.table.tui.felt import BIDS_ACROSS
from spades_env.table.tui.flow import Flow
from spades_env.table.tui.options_screen import Options
from spades_env.table.tui.pieces import CARD_SIZES, Dealer
from spades_env.table.tui.review_screen import ReviewScreen
from spades_env.table.tui.screens import Sheet, key
from spades_env.table.wording.words import sentence

_KEYS = """\
 Arrows         choose a card or a bid
 Space, Enter   play it; a click plays it at once
 Digits         type a bid (0 is nil), then Enter
 Any key        hurry a trick along
 H  hint                   L  last trick
 S  scorecard              R  rules of this match
 C  claim the rest         V  review; then W asks why
 U  undo (in practice)     P  replay the hand (in practice)
 N  menu, lessons, puzzles T  today's daily deal
 O  options, the tutor     F  the table alone, at full size
 Q  quit: every move is already saved"""


class TableScreen(Flow):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "point(-1)", show=False),
        Binding("right", "point(1)", show=False),
        Binding("up", "point(-1, True)", show=False),
        Binding("down", "point(1, True)", show=False),
        Binding("space,enter", "confirm", show=False),
        Binding("escape", "full_size(False)", show=False),
        key("h", "hint", "Hint"),
        key("l", "last_trick", "Last"),
        key("s", "scorecard", "Score"),
        key("c", "claim", "Claim"),
        key("u", "undo", "Undo"),
        key("n", "new_game", "New"),
        key("f", "full_size", "Full"),
        Binding("question_mark,f1", "keys", "Keys", key_display="?"),
        key("q", "app.quit", "Quit"),
        key("r", "rules", "Rules", show=False),
        key("v", "review", "Review", show=False),
        key("p", "replay", "Replay", show=False),
        key("t", "daily", "Daily deal", show=False),
        key("o", "options", "Options", show=False),
    ]

    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (72, "-wide")]  # noqa: RUF012

    def __init__(self, get_ready: Callable[[], Awaitable[None]]) -> None:
        super().__init__()
        self._get_ready, self._last_key = get_ready, ""

    def on_mount(self) -> None:
        self.drive(self._get_ready)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.lobby.table is not None

    def on_key(self, event: events.Key) -> None:
        previous, self._last_key = self._last_key, event.key
        if not (self.scene and self.waiting):
            self.hurry()
        elif event.key in tuple("0123456789") and self.scene.phase == "bidding":
            teen = previous == "1" and event.key <= "3" and self.cursor_moved
            self._last_key = "" if teen else event.key
            self._point(None)  # or Enter, after a bid that is refused, would make another
            bid = NIL + 10 * teen + int(event.key)
            if self._attempt(partial(self.table.check, self.seat, bid)):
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
        self._change(partial(self.table.move, self.seat, action))

    def _change(self, act: Callable[[], object]) -> None:
        if self._attempt(act):
            self.drive()

    def _attempt(self, act: Callable[[], object]) -> bool:
        try:
            act()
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
            self.sidebar.hint(self.table.hint(self.seat), point)

    def action_claim(self) -> None:
        if self.waiting:
            self._change(partial(self.table.claim, self.seat))

    def action_undo(self) -> None:
        self._change(partial(self.table.undo, self.seat))

    def action_replay(self) -> None:
        self._change(partial(self.table.replay, self.seat))

    def action_daily(self) -> None:
        self._change(partial(self.lobby.start, "daily"))

    def action_new_game(self) -> None:
        self.drive(self.choose_match)

    def action_full_size(self, wanted: bool | None = None) -> None:
        self.sidebar.display = not (self.sidebar.display if wanted is None else wanted)

    def action_last_trick(self) -> None:
        self._attempt(self._show_last_trick)

    def _show_last_trick(self) -> None:
        trick, scene = self.table.last_trick(self.seat), self.table.scene(self.seat)

        def draw(canvas: Canvas) -> None:
            dealer = Dealer(canvas, self.look, CARD_SIZES[2], scene.deck)
            dealer.trick(trick.plays, scene.seat, canvas.width // 2, 1, trick.taker)

        self.app.push_screen(Sheet(Page.of("Last trick", trick.words), draw=draw))

    def action_review(self) -> None:
        def review() -> None:
            study = self.table.study(self.seat)
            self.app.push_screen(ReviewScreen(study, study.hands - 1))

        self._attempt(review)

    def action_scorecard(self) -> None:
        self.app.push_screen(Sheet(self.table.page(self.seat, "scorecard")))

    def action_rules(self) -> None:
        self.app.push_screen(Sheet(self.lobby.rules_page()))

    def action_keys(self) -> None:
        self.app.push_screen(Sheet(Page.of("Keys", _KEYS)))

    def action_options(self) -> None:
        self.app.push_screen(Options())
