"""The drawn table's output: the session's events, at a pace that can be followed."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Footer, Static

from spades_env.errors import SpadesError
from spades_env.table.commands import SECONDS_A_MOVE, TRICK_PAUSE
from spades_env.table.scene import Advice, BackgroundJob, Event, Page, Scene
from spades_env.table.session import Session
from spades_env.table.store.matches import StaleMatchError
from spades_env.table.tui.canvas import ALARM, FELT, PANEL, Canvas, Drawing
from spades_env.table.tui.drawing import draw_felt, draw_scoreboard
from spades_env.table.tui.menus import Menu
from spades_env.table.tui.review_screen import ReviewScreen, comparison_dialog
from spades_env.table.tui.screens import BaseScreen, Dialog, Question, ResultDialog, in_thread
from spades_env.table.tui.sidebar import Sidebar
from spades_env.wording import sentence

_SYNC_SECONDS = 1  # how often the store is checked for moves made in another window
_HOW_TO_MOVE = (
    "Choose with the arrows and Enter, or click. The coach's choice is marked, and H gives its "
    "reasons. U takes a move back."
)


def _next_step(scene: Scene, cursor: int | None) -> str:
    """What to press now."""
    chosen = next((choice.name for choice in scene.choices if choice.action == cursor), None)
    if chosen is None:
        can_type = scene.phase == "bidding" and scene.hand is not None
        return f"{'Type it, use' if can_type else 'Use'} the arrows, or click."
    verb = {"bidding": "bids", "exchange": "passes"}.get(scene.phase, "plays")
    return "Enter shows them." if chosen == "look" else f"Enter {verb} {chosen}."


class TurnLoopScreen(BaseScreen[None]):
    """One task at a time runs the turn loop. It ends when the table is waiting for you."""

    def __init__(self) -> None:
        super().__init__()
        self.scene: Scene | None = None
        self.cursor: int | None = None
        self.hinted: int | None = None
        self.sidebar = Sidebar()
        self._hurry, self._uncovered = asyncio.Event(), asyncio.Event()
        self._wants_hint = False  # asked for from the tutor's page, before the turn is shown again
        self._introduced: Session | None = None
        self._job: asyncio.Task[None] | None = None  # the latest move of an agent, or tutor's check

    @property
    def session(self) -> Session:
        assert self.lobby.session is not None
        return self.lobby.session

    @property
    def seat(self) -> int:
        return self.session.people[0]

    @property
    def waiting(self) -> bool:
        """Whether the player is being asked for a move."""
        return bool(self.scene and self.scene.choices)

    def compose(self) -> ComposeResult:
        yield Drawing(self._draw_scoreboard, PANEL, "scoreboard")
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
            draw_felt(canvas, self.scene, self.cursor, self.hinted, self.appearance)

    def on_screen_suspend(self) -> None:
        self._uncovered.clear()

    def on_screen_resume(self) -> None:
        self._uncovered.set()
        self.show(self.scene, self.cursor)  # the options may have changed the appearance
        if self.scene and self.waiting and self.scene.help != self.session.help:
            self.run_turn_loop()

    def show(self, scene: Scene | None, cursor: int | None = None) -> None:
        self.scene, self.cursor = scene, cursor
        for drawing in self.query(Drawing):
            drawing.redraw()
        self.show_notices()

    def prompt(self, words: str, *, alarm: bool = False) -> None:
        text = self.appearance.text(words, f"bold {ALARM}" if alarm else "bold")
        self.query_one("#prompt", Static).update(text)

    def point_at(self, action: int | None) -> None:
        if (scene := self.scene) and self.waiting:
            self.show(scene, action)
            advice = None if self.sidebar.display else self.sidebar.advice
            then = f"{scene.claim} Press C." if scene.claim else _next_step(scene, action)
            self.prompt(f"{scene.request} {advice.line if advice else then}")

    def show_hint(self) -> None:
        """Mark the coach's choice. The cursor stays where the player has put it."""

        def mark(advice: Advice) -> None:
            self.hinted = advice.action
            self.point_at(self.cursor)

        self.sidebar.advise(self.session.hint(self.seat), mark)

    def on_mount(self) -> None:
        self.set_interval(_SYNC_SECONDS, self._sync)

    def _sync(self) -> None:
        if self.waiting and self.is_active and self.session.sync():
            self.run_turn_loop()

    def hurry(self) -> None:
        self._hurry.set()

    def run_turn_loop(self, first: Callable[[], Awaitable[None]] | None = None) -> None:
        """Drop whatever is under way, do `first`, and play on until it is your turn."""
        self.hinted = None
        if self.scene:
            self.show(replace(self.scene, choices=[]))
        self.sidebar.clear()
        self._hurry.clear()
        if self._job and not self._job.done():  # a bot that hangs must not hold up what comes next
            self.lobby.agents.stop_programs()
        self.run_worker(partial(self._turn_loop, first), exclusive=True)  # type: ignore[arg-type]

    async def choose_match(self) -> None:
        await self.app.push_screen_wait(Menu())
        self.show(replace(self.session.scene(self.seat), choices=[]))

    async def _turn_loop(self, first: Callable[[], Awaitable[None]] | None) -> None:
        if first:
            await first()
        self.refresh_bindings()
        while not self.waiting:
            try:
                await self._follow(self.session)
            except SpadesError as error:
                await self._recover(error)

    async def _follow(self, session: Session) -> None:
        for step in session.steps():
            if isinstance(step, BackgroundJob):
                await self._run_job(step)
            else:
                await self._tell(step.seen_by(self.seat))
            if session is not self.session:
                return

    async def _run_job(self, step: BackgroundJob) -> None:
        yours = step.seat == self.seat
        self.prompt(f"{'The coach' if yours else self.session.names()[step.seat]} is thinking...")
        self._job = asyncio.create_task(in_thread(step.work))
        await asyncio.gather(self._job, self._pause(0 if yours else 1))
        await self._uncovered.wait()

    async def _tell(self, event: Event) -> None:
        if event.kind == "turn":
            await self._ask_for_move(event.scene)
            return
        self.show(replace(event.scene, choices=[]))
        if event.page:
            self.prompt("")
            await self._show_page(event, event.page)
            return
        self.sidebar.tell(event.talk, afresh=event.kind == "deal")
        if event.scene.help == "after" and event.seat == self.seat and event.move:
            comment = self.session.comment(self.seat)
            self.sidebar.advise(comment, lambda _: self.point_at(self.cursor))
        if event.kind == "trick":
            self.prompt(" ".join(event.talk[1:]))
            # A trick that was hurried along still shows how it ended.
            moves = 1 if self._hurry.is_set() else TRICK_PAUSE
            self._hurry.clear()
            await self._pause(moves)
            await self._uncovered.wait()
            self._hurry.clear()

    async def _pause(self, moves: float) -> None:
        """Wait as long as this many moves take at the chosen pace, or until a key is pressed."""
        seconds = moves * SECONDS_A_MOVE[self.lobby.preferences.pace]
        with suppress(TimeoutError):
            await asyncio.wait_for(self._hurry.wait(), seconds)

    async def _show_page(self, event: Event, page: Page) -> None:
        wait = self.app.push_screen_wait
        if event.kind == "lesson":
            await wait(Dialog(page))
        elif event.kind == "tutor":
            hint = {"h": "Hint"} if "hint" in event.scene.can else {}
            self._wants_hint = await wait(Dialog(page, {"enter": "Try again", **hint})) == "h"
        elif event.scene.mode != "puzzle":
            await self._finish_hand(event, page)
        else:
            choice = await wait(ResultDialog(page, {"enter": "Next puzzle", "n": "Menu"}, []))
            if choice == "n":
                await self.choose_match()
            else:
                await self._play_again()

    async def _finish_hand(self, event: Event, page: Page) -> None:
        session, hand, over = self.session, event.scene.hand_number, event.kind == "end"
        self.run_worker(self._judge_last_hand, group="skill", exclusive=True)  # type: ignore[arg-type]
        again = "Play a match" if event.scene.mode == "guided" else "Play again"
        choices = {"enter": again, "n": "Menu"} if over else {"enter": "Next hand"}
        choices |= {"v": "Review", "c": "Compare"}
        choices |= {"p": "Replay"} if "replay" in event.scene.can else {}
        choices |= {"s": "Scores"}
        review, wait = session.review(self.seat), self.app.push_screen_wait
        while True:
            choice = await wait(ResultDialog(page, choices, event.highlights))
            if choice == "v":
                await wait(ReviewScreen(review, hand))
            elif choice == "c":
                await wait(comparison_dialog(review, hand))
            elif choice == "s":
                await wait(Dialog(session.page(self.seat, "scorecard")))
            elif choice != "p" or await self._agrees_to_replay():
                break
        if choice == "p":
            with suppress(StaleMatchError):  # the loop shows what the other window has played
                session.replay(self.seat)
        elif choice == "n":
            await self.choose_match()
        elif over:
            await self._play_again()

    async def _agrees_to_replay(self) -> bool:
        warning = self.session.warning(self.seat, "replay")
        question = Question("Replay the hand?", warning, "Replay")
        return not warning or await self.app.push_screen_wait(question) == "y"

    async def _play_again(self) -> None:
        try:
            self.lobby.open("again")
        except SpadesError as error:
            self.lobby.notices.add(sentence(error))
            await self.choose_match()

    async def _judge_last_hand(self) -> None:
        """The hand just played is judged while you read its score, so a review is quick."""
        job = self.lobby.judge_past_hands(hands=1)
        with suppress(SpadesError):  # the page of skill says what is wrong
            while await in_thread(lambda: next(job, None)):
                pass

    async def _ask_for_move(self, scene: Scene) -> None:
        opening = scene.mode == "guided" and scene.phase == "bidding"
        if opening and self._introduced is not self.session:
            self._introduced = self.session
            self.prompt("")
            page = Page.of(scene.title, scene.lesson or "", _HOW_TO_MOVE)
            await self.app.push_screen_wait(Dialog(page))
        self.scene, is_forced = scene, len(scene.choices) == 1
        self.point_at(scene.choices[0].action if is_forced else None)
        if scene.lesson and not opening:
            self.sidebar.teach(scene.lesson)
        wants_hint, self._wants_hint = self._wants_hint, False
        if wants_hint or (scene.help == "always" and not is_forced):
            self.show_hint()

    async def _recover(self, error: SpadesError) -> None:
        dialog = Dialog(
            Page.of("Play has stopped", sentence(error)), {"enter": "Try again", "n": "Menu"}
        )
        choice = await self.app.push_screen_wait(dialog)
        await in_thread(self.lobby.agents.stop_programs)
        if choice == "n":
            await self.choose_match()
