"""Sitting down at the table, in a test."""

import asyncio
import io
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

from textual import events

from spades_env import Game
from spades_env.agents import load_agent
from spades_env.cards import action_name
from spades_env.record import rewound
from spades_env.table.lobby import Lobby
from spades_env.table.match import Match, MatchInfo, Occupant, occupants_of
from spades_env.table.plain.prompt import PlainTable
from spades_env.table.profile import Profile
from spades_env.table.scene import BackgroundJob, Event, Page
from spades_env.table.terminal import page_lines
from spades_env.table.tui.app import SpadesApp
from tests.support import ONE_SUIT_EACH, deal, play

FILES = Path(__file__).with_name("files")
SPADES = [sys.executable, "-m", "spades_env"]
BOTS = ["--opponents", "standard", "--coach", "standard"]
PLAYERS = ("you", "standard", "standard", "standard")
_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table'"
_STANDARD = load_agent("standard")
_KEY_NAMES = {"?": "question_mark", "]": "right_square_bracket"}


def open_lobby(**flags: str) -> Lobby:
    """Each has a connection of its own, as another process would."""
    return Lobby(Profile({"opponents": "standard", "coach": "standard"} | flags))


def top_spades(rules="classic"):
    """You are to bid, on a hand where nil is sure to fail."""
    return Game(rules, 1, hands=deal("AS KS QS"), dealer=3)


def blundered():
    """A match of one hand, in which you bid a hopeless nil."""
    return played(play(top_spades("max_hands=1"), "nil"))


def new_match(game: Game, mode: str = "practice", seat: int = 0, agent: str = "standard") -> Match:
    names = ["you" if other == seat else agent for other in range(4)]
    return Match(MatchInfo.new(mode), game.copy(), occupants_of(names, [seat]))


def seated(game: Game, mode: str = "practice", seat: int = 0, **flags: str) -> Lobby:
    """A lobby whose open match is `game`, with the person in `seat`."""
    lobby, match = open_lobby(**flags), new_match(game, mode, seat)
    if "partner" in flags:
        match.occupants[seat ^ 2] = Occupant(flags["partner"])
    if "opponents" in flags:
        match.occupants[seat ^ 1] = match.occupants[seat ^ 3] = Occupant(flags["opponents"])
    lobby.resume(lobby.profile.matches.add(match))
    return lobby


def stored_matches() -> list[Match]:
    """Newest first, as a new process would find them."""
    with Profile() as profile:
        return list(profile.matches.newest_first())


def sound_move(game: Game) -> int:
    return _STANDARD.choose(game.view(), game.luck)


def played(game: Game, until=lambda game: False) -> Game:
    """With `standard` in every seat."""
    while not game.over and not until(game):
        game.step(sound_move(game))
    return game


def run_loop(table, *viewers) -> list[Event]:
    """The turn loop to its next stop, as `viewers` see it: by default, the people."""
    events = []
    for step in table.steps():
        if isinstance(step, BackgroundJob):
            step.work()
        else:
            events += [step.seen_by(seat) for seat in viewers or table.people]
    return events


def play_on(table, until=lambda game: False) -> None:
    """With `standard` choosing for the people."""
    while True:
        for step in table.steps():
            if until(table.game):
                return
            if isinstance(step, BackgroundJob):
                step.work()
        if table.is_over:
            return
        table.move(table.game.turn, sound_move(table.game))


def follow_hints(table) -> list[str]:
    """Play to the end as the coach would, and return the moves as typed."""
    typed = []
    while run_loop(table)[-1].kind == "turn":
        typed.append(action_name(table.hint(table.people[0])().action))
        table.move(table.people[0], typed[-1])
    return typed


def words_of(page: Page) -> str:
    return " ".join(" ".join(page_lines(page)).split())


def your_moves(game: Game) -> list[str]:
    """What you would type to play `game` again."""
    again, typed = rewound(game, 0), []
    for action in game.actions:
        typed += [action_name(action)] * (again.turn == 0)
        again.step(action)
    return typed


def type_in(lobby: Lobby, *lines: str) -> str:
    out = io.StringIO()
    PlainTable(lobby, io.StringIO("".join(line + "\n" for line in lines)), out).run()
    return out.getvalue()


class TuiDriver:
    """A person at the drawn table."""

    def __init__(self, pilot) -> None:
        self.pilot, self.app = pilot, pilot.app
        self.table = self.app.screen_stack[0]

    async def until(self, holds) -> None:
        """The limit only turns a hang into a failure; a first run may have to compile."""
        async with asyncio.timeout(240):
            while not holds():
                assert self.app.is_running
                await asyncio.sleep(0.002)
        await self.pilot.pause(0)

    async def settle(self) -> None:
        """Wait until the table wants something, and has no advice still to give."""
        await self.until(lambda: self.table.waiting or self.app.screen is not self.table)
        await self.until(lambda: all(w.group in ("default", "skill") for w in self.app.workers))

    async def press(self, *keys: str) -> None:
        for key in keys:
            self.app.simulate_key(_KEY_NAMES.get(key, key))
            await self.pilot.pause(0)
            await self.pilot.pause(0)

    async def see(self, words: str) -> None:
        with suppress(TimeoutError):
            await self.until(lambda: words in self.text())
        assert words in self.text(), f"{words!r} is not in\n{self.text()}"

    async def click(self, action: int, where: str = "#felt") -> None:
        await self.mouse(events.MouseDown, cell := self.cell_of(action, where))
        await self.mouse(events.MouseUp, cell)

    def cell_of(self, action: int, where: str = "#felt") -> tuple[int, int]:
        drawing = self.app.screen.query_one(where)
        targets = drawing.canvas.targets
        return drawing.region.offset + next(cell for cell in targets if targets[cell] == action)

    async def mouse(self, kind: type[events.MouseEvent], cell: tuple[int, int]) -> None:
        """Sent to the app, as a terminal sends it. Textual's pilot goes straight to the screen."""
        self.app.post_message(kind(None, *cell, 0, 0, 1, False, False, False))
        await self.pilot.pause(0)
        await self.pilot.pause(0)

    def strips(self):
        return self.app.screen._compositor.render_strips()

    def text(self) -> str:
        return "\n".join(strip.text for strip in self.strips())


def sit(lobby: Lobby, script, size=(80, 24), app=None):
    """Run `script(sitter)` at the drawn table."""

    async def run():
        async with (app or SpadesApp(lobby)).run_test(size=size, notifications=True) as pilot:
            try:
                return await script(TuiDriver(pilot))
            finally:
                pilot.app.exit()

    with lobby:
        return asyncio.run(run())


@contextmanager
def full_disk(profile: Profile):
    """Every change to a row fails, as SQLite's own writes do when there is no room."""
    tables = [name for (name,) in profile.database.execute(_TABLES)]
    triggers = [(table, change) for table in tables for change in ("INSERT", "UPDATE", "DELETE")]
    for table, change in triggers:
        profile.database.execute(
            f"CREATE TEMP TRIGGER {table}_{change} BEFORE {change} ON {table} "
            "BEGIN SELECT RAISE(FAIL, 'database or disk is full'); END"
        )
    try:
        yield
    finally:
        for table, change in triggers:
            profile.database.execute(f"DROP TRIGGER {table}_{change}")


def one_hand_match(won, level="standard", mode="career"):
    """Worth 103 points to you if won, and -20 if lost."""
    hands = ONE_SUIT_EACH[::-1] if won else [ONE_SUIT_EACH[suit] for suit in (0, 3, 1, 2)]
    game = play(Game("target=100", 0, hands=hands, dealer=3), "9 1 1 1" if won else "1 9 1 1")
    return new_match(played(game), mode, agent=level)


def career_after(match):
    with Profile() as profile:
        profile.matches.save(match)
        return profile.careers.read()


def stored_career():
    with Profile() as profile:
        return profile.careers.read()


def your_turn(game):
    return game.turn == 0
