"""Starting a match or going on with one, and what a player can see between matches."""

from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import Self

from spades_env.errors import SpadesError, items, one_of
from spades_env.game import Game
from spades_env.rules import Rules
from spades_env.table.coaching import lessons
from spades_env.table.coaching.puzzles import next_puzzle
from spades_env.table.coaching.skill import HANDS_AT_ONCE, catch_up, skill_page
from spades_env.table.controller import Controller
from spades_env.table.match import Match
from spades_env.table.page import Page, Progress
from spades_env.table.profile import Profile
from spades_env.table.roster import Roster
from spades_env.table.seats import COMPASS, HUMAN, LEVELS, Player, as_told_to, level_of
from spades_env.table.storage.career import Career, update_career
from spades_env.table.storage.home import Home
from spades_env.table.storage.keeper import Keeper
from spades_env.table.storage.logbook import read_logbook
from spades_env.table.storage.saves import LESSONS, Mode, Save, Ticket, today
from spades_env.table.storage.settings import SAME
from spades_env.table.storage.store import SaveLock
from spades_env.table.wording.career import statistics
from spades_env.table.wording.rules import rules_page

_SOLO_MODES: tuple[Mode, ...] = ("practice", "career", "daily", "guided", "puzzle")


def daily_seed(day: str) -> int:
    return int.from_bytes(sha256(f"spades daily {day}".encode()).digest()[:6])


def partner_beside(opponents: str, partner: str = SAME) -> str:
    """At the trained level, a partner of the opponents' level also searches."""
    if partner != SAME:
        return partner
    return "champion-search" if level_of(opponents) == "champion" else opponents


class Lobby(Profile):
    """It has at most one table open. A `roster` that it is given is left for its owner to close."""

    def __init__(
        self, home: Home, flags: dict[str, str] | None = None, roster: Roster | None = None
    ) -> None:
        flags, self._owns_roster = dict(flags or {}), roster is None
        super().__init__(home, flags, roster or Roster(flags.values()))
        self.table: Controller | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._leave()
        if self._owns_roster:
            self.roster.close()

    @property
    def is_newcomer(self) -> bool:
        try:
            return not (self.store.saves.exists() or self.store.records.exists())
        except OSError:
            return False

    @property
    def puzzles_waiting(self) -> int:
        return len(read_logbook(self.home).puzzles)

    def career(self) -> Career:
        return update_career(self.home)

    def rules_page(self) -> Page:
        """Of the open match, or else of the next one."""
        if self.table and self.table.people:
            return self.table.page(self.table.people[0], "rules")
        return rules_page(self.preferences.rules, as_told_to(COMPASS, 0))

    def statistics(self) -> Page:
        return statistics(self.career())

    def skill(self) -> Page:
        return skill_page(self)

    def catch_up(self, hands: int = HANDS_AT_ONCE) -> Iterator[Progress]:
        """Slow, a move at a time. It feeds `skill` and the puzzles."""
        return catch_up(self, hands)

    def find_puzzle(self) -> Iterator[Progress]:
        """Catch up only as far as it takes to have a puzzle waiting."""
        work = self.catch_up()
        while not self.puzzles_waiting and (progress := next(work, None)):
            yield progress

    def open(self, key: str) -> Controller:
        """By the key of an entry of the menu."""
        kind, _, which = key.partition(":")
        if kind == "lesson":
            return self._start_lesson(one_of("lesson", which, LESSONS))
        if kind != "continue":
            return self.start(one_of("kind of match", key, _SOLO_MODES))  # type: ignore[arg-type]
        for save in self.store.unfinished():
            if save.ticket.id == which:
                return self.resume(save)
        raise SpadesError("that match is no longer there to continue, or is open at another table")

    def start(self, mode: Mode, seed: int | None = None) -> Controller:
        """A new match; but an unfinished career match or daily deal has to be played out."""
        if mode == "puzzle":
            return self._sit(next_puzzle(self))
        if mode == "guided":
            return self._start_lesson(LESSONS[0])
        if self.table and not self.table.is_over and _is_owed(self.table.ticket, mode):
            return self.table
        for save in self.store.unfinished() if mode != "practice" else ():
            if _is_owed(save.ticket, mode):
                return self.resume(save)
        ticket, chosen = Ticket.issue(mode), self.preferences
        if mode == "career" and level_of(chosen.opponents) is None:
            raise SpadesError(f"a career is played against one of {', '.join(LEVELS)}")
        game = (
            Game("classic", daily_seed(ticket.day)) if mode == "daily" else Game(chosen.rules, seed)
        )
        partner = partner_beside(chosen.opponents, chosen.partner)
        return self._deal(ticket, game, (HUMAN, chosen.opponents, partner, chosen.opponents), (0,))

    def host(
        self, players: Sequence[Player], rules: Rules | str | None = None, hidden: bool = False
    ) -> Controller:
        """A match of any people and agents, by seat. It counts towards nobody's career."""
        items("players", players, 4)
        people = tuple(seat for seat, player in enumerate(players) if player.is_person)
        game, ticket = Game(rules or self.preferences.rules), Ticket.issue("friends", hidden=hidden)
        return self._deal(ticket, game, tuple(player.name for player in players), people)

    def resume(self, chosen: Save | None = None) -> Controller:
        """Continue a save: by default the newest."""
        chosen = chosen or next(iter(self.store.unfinished()), None)
        if chosen is None:
            raise SpadesError("there is no saved match to continue, or it is open at another table")
        lock = SaveLock(chosen.path)
        if not lock.take():
            raise SpadesError("that match is open at another table")
        try:
            save = self.store.load(chosen.path)  # it may have moved on since it was listed
            if save is None:
                raise SpadesError("that match is no longer there to continue")
            if save.ticket.mode == "practice":
                save.players = self._with_flags(save)
            elif save.ticket.mode != "friends" and save.players != self._with_flags(save):
                self.home.tell(f"A {save.ticket.mode} match keeps the players that it began with.")
            self._load_agents(save)
        except SpadesError:
            lock.release()
            raise
        return self._sit(Controller(self, Match(save, Keeper(self.home, save, lock))))

    def reseat(self, seat: int, player: Player) -> None:
        """Hand a seat at the open table to an agent, or to a person."""
        if self.table is None:
            raise SpadesError("no match is open")
        if not player.is_person:
            self.roster.agent(player.name)
        self.table.reseat(seat, player)

    def restart_programs(self) -> None:
        self.roster.restart_programs()

    def _start_lesson(self, name: str) -> Controller:
        players = (HUMAN, *[lessons.LEVEL] * 3)
        return self._deal(Ticket.issue("guided", name), lessons.LESSONS[name].game(), players, (0,))

    def _deal(
        self, ticket: Ticket, game: Game, players: tuple[str, ...], people: tuple[int, ...]
    ) -> Controller:
        save = Save(self.store.path_for(ticket), ticket, game, players, people)
        self._load_agents(save)
        lock = SaveLock(save.path)
        lock.take()
        return self._sit(Controller(self, Match(save, Keeper(self.home, save, lock))))

    def _with_flags(self, save: Save) -> tuple[str, ...]:
        """A practice match may change its players, so a lost model does not strand it."""
        players, old = list(save.players), save.opponent
        for seat in (save.seat ^ 1, save.seat ^ 3):
            players[seat] = self.flags.get("opponents", players[seat])
        new, partner = players[(save.seat + 1) % 4], players[save.seat ^ 2]
        followed = new != old and partner in (old, partner_beside(old))
        if "partner" in self.flags or followed:
            chosen = self.preferences.partner if "partner" in self.flags else SAME
            players[save.seat ^ 2] = partner_beside(new, chosen)
        return tuple(players)

    def _load_agents(self, save: Save) -> None:
        agents = [self.judge.agent] if len(save.people) == 1 else []
        for seat in (seat for seat in range(4) if seat not in save.people):
            try:
                agents.append(self.roster.agent(save.players[seat]))
            except SpadesError as error:
                option = "partner" if seat ^ 2 in save.people else "opponents"
                raise SpadesError(f"cannot seat the {option} (--{option}): {error}") from None
        for agent in agents:
            if (caveat := agent.caveat(save.game.rules)) and not save.ticket.hidden:
                self.home.tell(caveat)

    def _sit(self, table: Controller) -> Controller:
        self._leave()
        self.table = table
        return table

    def _leave(self) -> None:
        if self.table:
            self.table.match.close()


def _is_owed(ticket: Ticket, mode: Mode) -> bool:
    return ticket.mode == mode and (mode == "career" or (mode == "daily" and ticket.day == today()))
