"""The drawn table's rhythm: the controller's events at a pace that can be followed."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Footer, Static

from spades_env.errors import SpadesError
from spades_env.table.controller import Controller
from spades_env.table.events import Event, Think
from spades_env.table.page import Page, Text
from spades_env.table.scene import Scene
from spades_env.table.tui.canvas import Canvas, Drawing
from spades_env.table.tui.felt import draw_felt
from spades_env.table.tui.look import ALARM, FELT, NIGHT
from spades_env.table.tui.menus import Menu, open_puzzle
from spades_env.table.tui.pieces import draw_scoreboard
from spades_env.table.tui.review_screen import ReviewScreen, comparison_sheet
from spades_env.table.tui.screens import Seated, Sheet, in_thread
from spades_env.table.tui.sidebar import Sidebar
from spades_env.table.wording.words import sentence

BEATS = {"slow": 1.0, "normal": 0.55, "fast": 0.2}  # seconds that a bot seems to think
_TRICK_BEATS = 2.4
_HOW_TO_MOVE = "Choose with the arrows and Enter, or click. H gives a hint, and U takes back."


class Flow(Seated[None]):
    """One task at a time runs the turn loop. It ends when the table is waiting for you."""

    def __init__(self) -> None:
        super().__init__()
        self.scene: Scene | None = None
        self.cursor: int | None = None
        self.cursor_moved = False
        self.sidebar = Sidebar()
        self._hurry, self._uncovered = asyncio.Event(), asyncio.Event()
        self._introduced: Controller | None = None

    @property
    def table(self) -> Controller:
        assert self.lobby.table is not None
        return self.lobby.table

    @property
    def seat(self) -> int:
        return self.table.people[0]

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
            draw_scoreboard(canvas, self.scene)

    def _draw_felt(self, canvas: Canvas) -> None:
        if self.scene:
            draw_felt(canvas, self.scene, self.cursor, self.look)

    def on_screen_suspend(self) -> None:
        self._uncovered.clear()

    def on_screen_resume(self) -> None:
        self._uncovered.set()
        self.show(self.scene, self.cursor)  # the options may have changed the look

    def show(self, scene: Scene | None, cursor: int | None = None) -> None:
        self.scene, self.cursor = scene, cursor
        for drawing in self.query(Drawing):
            drawing.redraw()
        self.give_notices()

    def prompt(self, words: str, *, alarm: bool = False) -> None:
        text = self.look.text(words, f"bold {ALARM}" if alarm else "bold")
        self.query_one("#prompt", Static).update(text)

    def point_at(self, action: int | None) -> None:
        if (scene := self.scene) and self.waiting:
            self.show(scene, action)
            self.prompt(scene.request + (f" {scene.claim} Press C." if scene.claim else ""))

    def hurry(self) -> None:
        self._hurry.set()

    def drive(self, first: Callable[[], Awaitable[None]] | None = None) -> None:
        """Drop whatever is under way, do `first`, and play on until it is your turn."""
        if self.scene:
            self.show(replace(self.scene, choices=[]))
        self.sidebar.clear()
        self._hurry.clear()
        self.run_worker(partial(self._drive, first), exclusive=True)  # type: ignore[arg-type]

    async def choose_match(self) -> None:
        await self.app.push_screen_wait(Menu())
        self.show(replace(self.table.scene(self.seat), choices=[]))

    async def _drive(self, first: Callable[[], Awaitable[None]] | None) -> None:
        if first:
            await first()
        self.refresh_bindings()
        while not self.waiting:
            try:
                await self._follow(self.table)
            except SpadesError as error:
                await self._recover(error)

    async def _follow(self, table: Controller) -> None:
        for step in table.steps():
            if isinstance(step, Think):
                await self._think(step)
            else:
                await self._tell(step.seen_by(self.seat))
            if table is not self.table:
                return

    async def _think(self, step: Think) -> None:
        yours = step.seat == self.seat
        self.prompt(f"{'The coach' if yours else self.table.names[step.seat]} is thinking...")
        await asyncio.gather(in_thread(step.work), self._pause(0 if yours else 1))
        await self._uncovered.wait()

    async def _tell(self, event: Event) -> None:
        if event.kind == "turn":
            await self._ask_you(event.scene)
            return
        self.show(replace(event.scene, choices=[]))
        if event.page:
            self.prompt("")
            await self._show_page(event, event.page)
            return
        self.sidebar.tell(event.talk, afresh=event.kind == "deal")
        if event.scene.phase != "over":
            self.sidebar.follow_chance(self.table.chance(self.seat))
        if event.kind == "trick":
            self.prompt(" ".join(event.talk[1:]))
            # A trick that was hurried along still shows how it ended.
            beats = 1 if self._hurry.is_set() else _TRICK_BEATS
            self._hurry.clear()
            await self._pause(beats)
            await self._uncovered.wait()
            self._hurry.clear()

    async def _pause(self, beats: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._hurry.wait(), beats * BEATS[self.lobby.preferences.pace])

    async def _show_page(self, event: Event, page: Page) -> None:
        wait = self.app.push_screen_wait
        if event.kind == "tutor":
            await wait(Sheet(page))
        elif event.scene.mode != "puzzle":
            await self._finish_hand(event, page)
        else:
            choice = await wait(Sheet(page, {"enter": "Next puzzle", "n": "Menu"}))
            if choice == "n" or not await open_puzzle(self):
                await self.choose_match()

    async def _finish_hand(self, event: Event, page: Page) -> None:
        table, hand, over = self.table, event.scene.hand_number, event.kind == "end"
        self.run_worker(self._catch_up, group="skill", exclusive=True)  # type: ignore[arg-type]
        choices = {"enter": "Menu" if over else "Next hand", "v": "Review", "c": "Compare"}
        choices |= {"p": "Replay"} if "replay" in event.scene.can else {}
        choices |= {"s": "Scorecard"}
        if over and event.scene.saved and event.scene.mode != "guided":
            record = Text(f"The record, for spades review: {table.record_path}", "note")
            page = replace(page, blocks=[*page.blocks, record])
        study, wait = table.study(self.seat), self.app.push_screen_wait
        while (choice := await wait(Sheet(page, choices))) not in ("enter", "p"):
            if choice == "v":
                await wait(ReviewScreen(study, hand))
            elif choice == "c":
                await wait(comparison_sheet(study, hand))
            else:
                await wait(Sheet(table.page(self.seat, "scorecard")))
        if choice == "p":
            table.replay(self.seat)
        elif over:
            await self.choose_match()

    async def _catch_up(self) -> None:
        """The hand just played is judged while you read its score, so a review is quick."""
        job = self.lobby.catch_up(hands=1)
        with suppress(SpadesError):  # the page of skill says what is wrong
            while await in_thread(lambda: next(job, None)):
                pass

    async def _ask_you(self, scene: Scene) -> None:
        opening = scene.mode == "guided" and scene.phase == "bidding"
        if opening and self._introduced is not self.table:
            self._introduced = self.table
            self.prompt("")
            page = Page.of(scene.title, scene.lesson or "", _HOW_TO_MOVE)
            await self.app.push_screen_wait(Sheet(page))
        self.scene, self.cursor_moved = scene, False
        # With no card chosen yet, a key meant to hurry the bots cannot play one by accident.
        self.point_at(scene.choices[0].action if len(scene.choices) == 1 else None)
        if scene.lesson and not opening:
            self.sidebar.teach(scene.lesson)
        if "advice" in scene.can:
            then = self._suggest if scene.phase == "bidding" else None
            self.sidebar.advise(self.table.advice(self.seat), then)

    def _suggest(self, action: int) -> None:
        if not self.cursor_moved:
            self.point_at(action)

    async def _recover(self, error: SpadesError) -> None:
        page = Page.of("A player has failed", sentence(error))
        choice = await self.app.push_screen_wait(
            Sheet(page, {"enter": "Try again", "n": "New game"})
        )
        await in_thread(self.lobby.restart_programs)
        if choice == "n":
            await self.choose_match()
