"""The drawn table's rhythm: bots move at a pace that can be followed, then it waits for you."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Footer, Static

from spades_env.errors import SpadesError
from spades_env.scorecard import HandResult
from spades_env.table import guide, narration, pages
from spades_env.table.match import Match
from spades_env.table.seats import SEATS, YOU
from spades_env.table.study import Study
from spades_env.table.tui.canvas import Canvas, Drawing
from spades_env.table.tui.felt import Scene, draw_felt
from spades_env.table.tui.look import ALARM, FELT, NIGHT, pen
from spades_env.table.tui.menus import Menu
from spades_env.table.tui.pieces import draw_scoreboard
from spades_env.table.tui.review_screen import ReviewScreen, comparison_page
from spades_env.table.tui.screens import Page, Seated, in_thread, spaced
from spades_env.table.tui.sidebar import Sidebar
from spades_env.view import View

BEATS = {"slow": 1.0, "normal": 0.55, "fast": 0.2}  # seconds that a bot seems to think
_TRICK_BEATS = 2.4
_HOW_TO_MOVE = "Choose with the arrows and Enter, or click. H gives a hint, and U takes back."


class Flow(Seated[None]):
    """One task at a time drives the match. It ends when the table is waiting for you."""

    def __init__(self) -> None:
        super().__init__()
        self.scene: Scene | None = None
        self.sidebar = Sidebar()
        self.cursor_moved = False
        self._request = ""
        self._hurry, self._uncovered = asyncio.Event(), asyncio.Event()

    @property
    def match(self) -> Match:
        assert self.lobby.match is not None
        return self.lobby.match

    @property
    def waiting(self) -> bool:
        return bool(self.scene and self.scene.choices)

    def compose(self) -> ComposeResult:
        yield Drawing(self._draw_scoreboard, NIGHT, "scoreboard")
        with Horizontal():
            yield Drawing(self._draw_felt, FELT, "felt")
            yield self.sidebar
        yield Static(id="prompt")
        yield Footer(compact=True, show_command_palette=False)

    def _draw_scoreboard(self, canvas: Canvas) -> None:
        if self.scene:
            draw_scoreboard(canvas, self.scene.position)

    def _draw_felt(self, canvas: Canvas) -> None:
        if self.scene:
            draw_felt(canvas, self.scene, self.look, self.match.ticket.mode.capitalize())
            if not self.match.is_saved:
                canvas.put(1, 1, "NOT SAVED", pen(ALARM, FELT, bold=True))

    def on_mount(self) -> None:
        self.drive(self.sit_down if self.lobby.match else self.choose_match)

    def on_screen_suspend(self) -> None:
        self._uncovered.clear()

    def on_screen_resume(self) -> None:
        self._uncovered.set()
        self.show(self.scene)  # the options may have changed the look

    def show(self, scene: Scene | None) -> None:
        self.scene = scene
        for drawing in self.query(Drawing):
            drawing.redraw()
        self.give_notices()

    def prompt(self, words: str, *, alarm: bool = False) -> None:
        text = self.look.text(words, f"bold {ALARM}" if alarm else "bold")
        self.query_one("#prompt", Static).update(text)

    def point_at(self, action: int | None) -> None:
        if self.scene and self.waiting:
            self.show(replace(self.scene, cursor=action))
            self.prompt(self._request)

    def hurry(self) -> None:
        self._hurry.set()

    def drive(self, first: Callable[[], Awaitable[None]]) -> None:
        """Drop whatever is under way, do `first`, and play on until it is your turn."""
        if self.scene:
            self.show(replace(self.scene, choices=(), cursor=None))
        self.sidebar.clear()
        self._hurry.clear()
        self.run_worker(partial(self._drive, first), exclusive=True)  # type: ignore[arg-type]

    async def _drive(self, first: Callable[[], Awaitable[None]]) -> None:
        await first()
        while not self.match.your_turn:
            if self.match.game.over:
                await self.finish_hand(self.match.game.history[-1])
                continue
            try:
                await self._let_bot_move()
            except SpadesError as error:
                await self._recover(error)
        await self._ask_you()

    async def _recover(self, error: SpadesError) -> None:
        choices = {"enter": "Try again", "n": "New game"}
        page = Page("A player has failed", [narration.sentence(error)], choices)
        choice = await self.app.push_screen_wait(page)
        with suppress(SpadesError):  # then the next move fails too, and says why
            await in_thread(self.lobby.restart_programs)
        if choice == "n":
            await self.choose_match()

    async def sit_down(self) -> None:
        self.sidebar.tell(narration.story(self.match.game), afresh=True)
        self.refresh_bindings()
        self._show_position()

    async def choose_match(self) -> None:
        if await self.app.push_screen_wait(Menu()):
            await self.sit_down()
        else:
            self._show_position()

    def _show_position(self) -> None:
        view = self.match.view
        self.show(Scene(view, self.match.players, view.hand, view.trick))
        self.sidebar.follow_chance(self.lobby.coach, view)

    async def _let_bot_move(self) -> None:
        self.prompt(f"{SEATS[self.match.view.turn or 0]} is thinking...")
        action, _ = await asyncio.gather(in_thread(self.match.thought()), self._pause(1))
        await self._uncovered.wait()
        before = self.match.view
        await self.show_move(before, action, self.match.move(action))

    async def _pause(self, beats: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._hurry.wait(), beats * BEATS[self.lobby.settings.pace])

    async def show_move(self, before: View, action: int, result: HandResult | None) -> None:
        view = self.match.view
        after = result or view
        talk = narration.table_talk(before, action, after)
        self.sidebar.tell(talk)
        if len(before.trick) == 3:
            trick, taker = narration.last_trick(after), narration.trick_winner(after)
            self.show(Scene(after, self.match.players, [] if result else view.hand, trick, taker))
            self.prompt(" ".join(talk[1:]))
            # A trick that was hurried along still shows how it ended.
            beats = 1 if self._hurry.is_set() else _TRICK_BEATS
            self._hurry.clear()
            await self._pause(beats)
            await self._uncovered.wait()
            self._hurry.clear()
        if result:
            await self.finish_hand(result)
        else:
            self._show_position()

    async def finish_hand(self, result: HandResult) -> None:
        match, hand, wait = self.match, result.hand_number, self.app.push_screen_wait
        self.show(Scene(result, match.players, [], []))
        self.prompt("")
        over = match.game.over
        choices = {"enter": "Menu" if over else "Next hand", "v": "Review", "c": "Compare"}
        choices |= {"p": "Replay"} if match.is_practice else {}
        choices |= {"s": "Scorecard"}
        won = match.game.winner == YOU
        title = "You win!" if won else "Match over" if over and hand else f"Hand {hand + 1}"
        lines = pages.hand_table(result)
        if aftermath := pages.aftermath(match):
            lines += ["", *spaced(aftermath)]
        study = Study(self.lobby, match.game, match.players)
        while (choice := await wait(Page(title, lines, choices))) not in ("enter", "p"):
            if choice == "v":
                await wait(ReviewScreen(study, hand))
            elif choice == "c":
                await wait(comparison_page(study, hand))
            else:
                await wait(Page("Scorecard", pages.scorecard(match.game)))
        if choice == "p":
            match.replay()
        await (self.choose_match() if match.game.over else self.sit_down())

    async def _ask_you(self) -> None:
        view, guided = self.match.view, self.match.ticket.mode == "guided"
        if guided and view.phase == "bidding":
            self.prompt("")
            lines = spaced([guide.lesson(view), _HOW_TO_MOVE])
            await self.app.push_screen_wait(Page("Your first hand", lines))
        choices = tuple(narration.choices(view))
        # With no card chosen yet, a key meant to hurry the bots cannot play one by accident.
        cursor = choices[0] if len(choices) == 1 else None
        self.show(Scene(view, self.match.players, view.hand, view.trick, None, choices, cursor))
        offer = narration.claim_offer(view)
        self._request = narration.request(view) + (f" {offer} Press C." if offer else "")
        self.prompt(self._request)
        self.cursor_moved = False
        self.sidebar.advise(view, guided=guided, then=self._suggest)

    def _suggest(self, action: int) -> None:
        if not self.cursor_moved:
            self.point_at(action)
