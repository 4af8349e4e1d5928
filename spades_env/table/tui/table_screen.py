"""The drawn table's keys and clicks."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType

from spades_env.agents.coach.adviser import Hint
from spades_env.cards import NIL
from spades_env.errors import SpadesError
from spades_env.refusal import why_illegal
from spades_env.table import narration, pages
from spades_env.table.study import Study
from spades_env.table.tui.canvas import Canvas, Drawing
from spades_env.table.tui.felt import BIDS_ACROSS
from spades_env.table.tui.flow import Flow
from spades_env.table.tui.menus import Options
from spades_env.table.tui.pieces import CARD_SIZES, Dealer
from spades_env.table.tui.review_screen import ReviewScreen
from spades_env.table.tui.screens import Page, key

_KEYS = """\
 Arrows         choose a card or a bid
 Space, Enter   play it; a click plays it at once
 Digits         type a bid (0 is nil), then Enter
 Any key        hurry a trick along
 H  hint                   L  last trick
 S  scorecard              R  rules of this match
 C  claim the rest         V  review finished hands
 U  undo (in practice)     P  replay the hand (in practice)
 N  new game, statistics   T  today's daily deal
 O  options                F  the table alone, at full size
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

    _last_key = ""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.lobby.match is not None

    def on_key(self, event: events.Key) -> None:
        previous, self._last_key = self._last_key, event.key
        if not self.waiting:
            self.hurry()
        elif event.key in tuple("0123456789") and self.match.view.phase == "bidding":
            teen = previous == "1" and event.key <= "3" and self.cursor_moved
            self._last_key = "" if teen else event.key
            self._point(None)  # or Enter, after a bid that is refused, would make another
            if self._is_legal(bid := NIL + 10 * teen + int(event.key)):
                self._point(bid)

    def on_click(self) -> None:
        self.hurry()

    def on_drawing_clicked(self, event: Drawing.Clicked) -> None:
        if self.waiting:
            self._play(event.action)
        else:
            self.hurry()

    def action_point(self, step: int, vertical: bool = False) -> None:
        if not (self.scene and (choices := self.scene.choices)):
            return
        if self.scene.cursor is None:
            self._point(choices[0 if step > 0 else -1])
            return
        place = choices.index(self.scene.cursor)
        if vertical and self.scene.position.phase == "bidding" and len(choices) > BIDS_ACROSS:
            self._point(choices[min(max(place + step * BIDS_ACROSS, 0), len(choices) - 1)])
        else:
            self._point(choices[(place + step) % len(choices)])

    def action_confirm(self) -> None:
        if self.scene and self.scene.cursor is not None:
            self._play(self.scene.cursor)
        elif self.scene and self.scene.position.phase != "bidding":
            self.action_point(1)

    def _point(self, action: int | None) -> None:
        self.cursor_moved = True
        self.point_at(action)

    def _is_legal(self, action: int) -> bool:
        view = self.match.view
        if action not in view.legal_actions:
            self.prompt(narration.sentence(why_illegal(view, action)), alarm=True)
        return action in view.legal_actions

    def _play(self, action: int) -> None:
        if self._is_legal(action):
            before = self.match.view
            self.drive(partial(self.show_move, before, action, self.match.move(action)))

    def _attempt(self, act: Callable[[], object]) -> bool:
        try:
            act()
        except SpadesError as error:
            self.prompt(narration.sentence(error), alarm=True)
            return False
        return True

    def action_hint(self) -> None:
        view, coach = self.match.view, self.lobby.coach

        def point(hint: Hint) -> None:
            self._point(hint.action)
            if not self.sidebar.display:
                self.prompt(narration.hint_words(view, hint, coach.name))

        if self.waiting:
            self.sidebar.hint(coach, view, point)

    def action_claim(self) -> None:
        if self.waiting and self._attempt(self.match.claim):
            self.drive(partial(self.finish_hand, self.match.game.history[-1]))

    def action_undo(self) -> None:
        if self._attempt(self.match.undo):
            self.drive(self.sit_down)

    def action_replay(self) -> None:
        if self._attempt(self.match.replay):
            self.drive(self.sit_down)

    def action_daily(self) -> None:
        if self._attempt(partial(self.lobby.start, "daily")):
            self.drive(self.sit_down)

    def action_new_game(self) -> None:
        self.drive(self.choose_match)

    def action_full_size(self, wanted: bool | None = None) -> None:
        self.sidebar.display = not (self.sidebar.display if wanted is None else wanted)

    def action_last_trick(self) -> None:
        self._attempt(self._show_last_trick)

    def _show_last_trick(self) -> None:
        position = narration.with_last_trick(self.match.game)
        trick, taker = narration.last_trick(position), narration.trick_winner(position)

        def draw(canvas: Canvas) -> None:
            dealer = Dealer(canvas, self.look, CARD_SIZES[2], position.rules.deck)
            dealer.trick(trick, canvas.width // 2, 1, taker)

        self.app.push_screen(Page("Last trick", [narration.last_trick_words(position)], draw=draw))

    def action_review(self) -> None:
        def review() -> None:
            study = Study(self.lobby, self.match.game, self.match.players)
            self.app.push_screen(ReviewScreen(study, study.hands - 1))

        self._attempt(review)

    def action_scorecard(self) -> None:
        self.app.push_screen(Page("Scorecard", pages.scorecard(self.match.game)))

    def action_rules(self) -> None:
        self.app.push_screen(Page("Rules", pages.rules_page(self.match.game.rules)))

    def action_keys(self) -> None:
        self.app.push_screen(Page("Keys", _KEYS.splitlines()))

    def action_options(self) -> None:
        self.app.push_screen(Options())
