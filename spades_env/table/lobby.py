"""Between matches: the menu, and starting or continuing a match."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Self

from spades_env.agents.base import Agent
from spades_env.agents.coach.judge import Judge
from spades_env.agents.coach.techniques import TECHNIQUES
from spades_env.agents.names import plain_name
from spades_env.errors import SpadesError, one_of, quote
from spades_env.game import Game
from spades_env.notation import read_seat
from spades_env.rules import PRESETS, Rules
from spades_env.table import progress
from spades_env.table.history import result_words
from spades_env.table.house_rules import rules_words, with_rules_in_words
from spades_env.table.leaks import leaks_page
from spades_env.table.lessons import LESSON_AGENT, LESSONS, title_of
from spades_env.table.match import (
    LEVELS,
    UNNAMED,
    WHOLE_MATCH_ASSISTED,
    Assistance,
    LessonName,
    Match,
    MatchInfo,
    Mode,
    Occupant,
    agent_title,
    level_of,
    occupants_of,
    today,
)
from spades_env.table.match_file import MatchFile
from spades_env.table.options import Preferences, partner_beside
from spades_env.table.pages import rules_page
from spades_env.table.profile import Profile
from spades_env.table.puzzles import PuzzleSession, ShortLesson, practised_techniques
from spades_env.table.rating import Rating
from spades_env.table.reviewing import ReviewPresenter
from spades_env.table.scene import Page, Progress
from spades_env.table.session import Session, coach_of
from spades_env.wording import COMPASS, addressed_to

KEYS_OF_PAGES = ("options", "statistics", "skill", "leaks")  # the menu's entries that open no match

_SOLO_MODES: tuple[Mode, ...] = ("practice", "career", "daily", "guided", "puzzle")
_BY_TITLE = {each.title.lower().replace(" ", "-"): name for name, each in TECHNIQUES.items()}
_SAVED_MATCHES_SHOWN = 8
_HANDS_BEFORE_A_PUZZLE = 3  # the most that are judged while a player waits for one
_NEWCOMERS_OPTIONS = {"opponents": "easy", "target": "250"}  # a short match that can be won


@dataclass(frozen=True)
class MenuEntry:
    key: str  # for `Lobby.open`, unless it is one of KEYS_OF_PAGES
    label: str
    detail: str
    note: str
    is_default: bool = False  # the one to offer first


class Lobby:
    """One terminal, or one room of the browser table. It has at most one session open.

    A front end that goes on while a bot thinks asks for `cancellable_bots`: see `AgentPool`.
    """

    def __init__(self, profile: Profile, *, cancellable_bots: bool = False) -> None:
        self.profile, self.notices = profile, profile.notices
        self.agents = profile.agents.for_one_table(cancellable_bots)
        self.session: Session | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.agents.stop_programs()

    # Options and pages

    @property
    def preferences(self) -> Preferences:
        return self.profile.preferences

    @property
    def coach(self) -> Judge:
        return coach_of(self.profile, self.agents)

    def check_flags(self) -> None:
        """Raise `SpadesError` if an agent that the command line names cannot be loaded."""
        for option, value in self.profile.flags.items():
            self.profile.check_option(option, value, self.agents)

    def set_option(self, option: str, value: str) -> None:
        self.profile.set_option(option, value, self.agents)

    def rules_page(self) -> Page:
        """The rules of the open match, or else of the next one."""
        if self.session and self.session.people:
            return self.session.page(self.session.people[0], "rules")
        return rules_page(self.preferences.rules, addressed_to(COMPASS, 0))

    def statistics_page(self) -> Page:
        return progress.statistics_page(self.profile.careers)

    def skill_page(self) -> Page:
        return progress.skill_page(self.profile.logbook, self.coach.name)

    def leaks_page(self) -> Page:
        return leaks_page(self.profile.logbook, self.coach.name, self.profile.puzzles.techniques())

    def judge_past_hands(self, hands: int = progress.HANDS_AT_ONCE) -> Iterator[Progress]:
        """Slow, one move at each step. It feeds the skill, the leaks and the puzzles."""
        return progress.judge_past_hands(self.profile, self.coach, hands)

    def find_puzzle(self) -> Iterator[Progress]:
        """Judge past hands only until a puzzle is waiting."""
        work = self.judge_past_hands(_HANDS_BEFORE_A_PUZZLE)
        while not self.puzzles_waiting and (step := next(work, None)):
            yield step

    @property
    def puzzles_waiting(self) -> int:
        return self.profile.puzzles.waiting()

    @property
    def is_newcomer(self) -> bool:
        return self.profile.matches.is_empty() and not self.profile.database.is_stand_in

    def review(self, path: Path | None, seat: str | None) -> ReviewPresenter:
        """The review of a record or a scorepad or, by default, of the match that was played last.

        `seat` is a seat or a player's name, as typed. By default the people are judged.
        """
        person = Rating()
        if path:
            file = MatchFile.read(path)
            game, occupants, seats = file.record.game, file.occupants, file.record.people
            for note in file.assumed:
                self.notices.add(note)
        elif match := next(self.profile.matches.newest_first(), None):
            game, occupants, seats = match.game, match.occupants, match.people
            person = self.profile.careers.rating()
        else:
            raise SpadesError("you have played no match yet: name a record or a scorepad to review")
        if seat is not None:
            names = [occupant.label(each) for each, occupant in enumerate(occupants)]
            seats = (read_seat(seat, names, me=seats[0] if len(seats) == 1 else None),)
        self.note_caveat(self.coach.agent, game.rules)
        return ReviewPresenter.of_game(
            self.coach, self.agents, game, occupants, seats, person.value
        )

    # The menu

    def saved_matches(self) -> Iterator[Match]:
        """The unfinished matches other than the open one, newest first."""
        open_id = self.session and self.session.match.info.id
        return (match for match in self.profile.matches.unfinished() if match.info.id != open_id)

    def menu(self) -> list[MenuEntry]:
        """Asking for it dismisses a finished match, so a refresh no longer shows its result."""
        if self.session and self.session.is_over:
            self.profile.matches.set_dismissed(self.session.match, True)
        saved = [_saved_entry(m) for m in islice(self.saved_matches(), _SAVED_MATCHES_SHOWN)]
        if self.is_newcomer:
            default = "guided"
        else:
            default = saved[0].key if saved and not self.session else "practice"
        entries = [*saved, *self._match_entries(), *_lesson_entries(), *self._other_entries()]
        return [replace(entry, is_default=entry.key == default) for entry in entries]

    def _match_entries(self) -> list[MenuEntry]:
        chosen, played = self.preferences, self.profile.careers.daily_result(today())
        level = agent_title(chosen.opponents)
        career = f"A new match is against {level}. {rules_words(chosen.rules)}."
        return [
            MenuEntry(
                "practice",
                "Practice match",
                f"against {level}; {rules_words(chosen.rules)}",
                "Undo and replay are allowed.",
            ),
            MenuEntry(
                "career",
                "Career match",
                progress.standing_words(self.profile.careers.read()),
                "Each hand adds your points, multiplied for a harder level. A lost match costs a "
                f"life, and a win gives one back. The run ends with your last life. {career}",
            ),
            MenuEntry(
                "daily",
                "Daily deal",
                f"{today()}, played: {played[0]} to {played[1]}" if played else today(),
                "Everyone gets the same cards today. Only your first try counts, though you may "
                f"play it again. Against {level}. {rules_words(PRESETS['classic'])}.",
            ),
        ]

    def _other_entries(self) -> list[MenuEntry]:
        waiting = self.puzzles_waiting
        return [
            MenuEntry(
                "puzzle",
                "Puzzles",
                f"{waiting} waiting" if waiting else "",
                "Your own costly moves first, then those due to come back, and then new ones.",
            ),
            *_technique_entries("puzzle"),
            MenuEntry("options", "Options", "level, help, house rules", "They are remembered."),
            MenuEntry(
                "statistics", "Statistics", "", "Your rating, bids, nils, sets, bags and wins."
            ),
            MenuEntry(
                "skill", "Skill", "", "What your bids and cards cost, day by day, with luck apart."
            ),
            MenuEntry("leaks", "Your leaks", "", "The techniques that cost you most."),
        ]

    # Opening a match

    def open(self, key: str) -> Session:
        """Open the match of a menu entry, or "again" for `play_again`."""
        kind, _, which = key.partition(":")
        if key == "again":
            return self.play_again()
        if kind in ("lesson", "short-lesson"):
            name = one_of(
                "lesson", _BY_TITLE.get(which, which), [*LESSONS, *practised_techniques()]
            )
            if name in LESSONS:
                return self._start_lesson(name)
            self.session = ShortLesson(self.profile, self.agents, name)
            return self.session
        if kind == "puzzle" and which:
            return self._start_puzzle(one_of("technique", _BY_TITLE.get(which, which), TECHNIQUES))
        if kind != "continue":
            return self.start(one_of("kind of match", key, _SOLO_MODES))  # type: ignore[arg-type]
        return self.resume(self.stored_match(which))

    def stored_match(self, match_id: str) -> Match:
        """One that the player has played alone."""
        match = self.profile.matches.load(match_id) if match_id.isalnum() else None
        if match is None or match.info.mode == "friends":
            raise SpadesError("there is no such saved match")
        return match

    def play_again(self) -> Session:
        """Another match of the open one's kind, under the options. After a lesson, practice."""
        if self.session is None:
            raise SpadesError("no match has begun")
        if isinstance(self.session, PuzzleSession):
            return self._start_puzzle(self.session.technique)
        mode = self.session.match.info.mode
        return self.start("practice" if mode == "guided" else mode)

    def start(self, mode: Mode, seed: int | None = None) -> Session:
        """Deal a new match. An unfinished career match or daily deal is continued instead."""
        if mode == "puzzle":
            return self._start_puzzle(None)
        if mode == "guided":
            return self._start_lesson("first")
        info, chosen = MatchInfo.new(mode), self.preferences
        if running := self.profile.matches.running_match(info):
            return self.resume(running)
        if mode == "career" and level_of(chosen.opponents) is None:
            raise SpadesError(f"a career is played against one of {', '.join(LEVELS)}")
        if mode == "daily":
            return self._start_daily_deal(info)
        names = (UNNAMED, chosen.opponents, chosen.partner_agent, chosen.opponents)
        is_second_try = seed is not None and self.profile.matches.has_played_seed(seed)
        session = self._deal(Match(info, Game(chosen.rules, seed), occupants_of(names, [0])))
        if is_second_try:
            self.profile.matches.add_assistance(session.match, WHOLE_MATCH_ASSISTED)
        return session

    def start_as_flagged(self, mode: Mode, seed: int | None) -> Session:
        """`--mode`: like `start`, but a flag that this match would not follow is refused."""
        if mode == "guided":
            self._require_flags_hold(_lesson_match("first"))
        elif running := self.profile.matches.running_match(MatchInfo.new(mode)):
            self._require_flags_hold(running)
        return self.start(mode, seed)

    def start_with_friends(self, occupants: Sequence[Occupant], *, hidden: bool = False) -> Session:
        """Deal a match for any people and agents. It counts towards nobody's career."""
        info = MatchInfo.new("friends", hidden=hidden)
        return self._deal(Match(info, Game(self.preferences.rules), list(occupants)))

    def resume(self, match: Match) -> Session:
        """Open a stored match, with the players that it has."""
        self._load_agents(match)
        if match.game.over:
            self.profile.matches.set_dismissed(match, False)
        else:
            self.profile.matches.make_current(match)
        return self.attach(match)

    def resume_newest(self) -> Session:
        """`--continue`: in practice, `--opponents` and `--partner` take the agents' seats.

        That is how a match goes on whose model has been moved or lost.
        """
        match = next(self.saved_matches(), None)
        if match is None:
            raise SpadesError("there is no saved match to continue")
        if match.info.mode != "practice":
            self._require_flags_hold(match)
            return self.resume(match)
        reseated = replace(match, occupants=self._seated_by_flags(match))
        if reseated.occupants == match.occupants:
            return self.resume(match)
        self._load_agents(reseated)
        self.profile.matches.add_assistance(match, Assistance("reseating", len(match.game.actions)))
        self.profile.matches.save(reseated)
        return self.attach(reseated)

    def attach(self, match: Match) -> Session:
        """Make a match the open one, with no checks. A missing agent then fails on its turn."""
        self.session = Session(self.profile, self.agents, match)
        return self.session

    def _start_puzzle(self, technique: str | None) -> Session:
        if (puzzle := self.profile.puzzles.next(technique)) is None:
            kind = f' for "{TECHNIQUES[technique].title}"' if technique else ""
            raise SpadesError(f"there is no new puzzle{kind}, and none is due to come back yet")
        self.session = PuzzleSession(self.profile, self.agents, puzzle, technique)
        return self.session

    def _start_daily_deal(self, info: MatchInfo) -> Session:
        """The board compares like with like, so it lists only a level with its usual partner."""
        profile, chosen = self.profile, self.preferences
        usual, is_level = partner_beside(chosen.opponents), bool(level_of(chosen.opponents))
        if profile.is_public and not is_level:
            raise SpadesError("the daily deal is played against one of the levels: choose one")
        partner = usual if profile.is_public else chosen.partner_agent
        occupants = occupants_of((UNNAMED, chosen.opponents, partner, chosen.opponents), [0])
        game = Game("classic", profile.daily_seed(info.day))
        is_first_try = not profile.careers.daily_result(info.day)
        is_for_board = profile.is_served and is_first_try and is_level and partner == usual
        session = self._deal(Match(info, game, occupants, is_for_board=is_for_board))
        if not is_first_try:
            profile.matches.add_assistance(session.match, WHOLE_MATCH_ASSISTED)
        return session

    def _start_lesson(self, name: LessonName) -> Session:
        if name == "first" and not self.profile.careers.read().totals:  # no hand played yet
            self.profile.suggest_options(_NEWCOMERS_OPTIONS)
        return self._deal(_lesson_match(name))

    def _deal(self, match: Match) -> Session:
        self._load_agents(match)
        self.profile.make_room_for(match)
        return self.attach(self.profile.matches.add(match))

    def _require_flags_hold(self, match: Match) -> None:
        """For a match whose players and rules are already settled."""
        chosen, partner = self.preferences, match.occupants[match.seat ^ 2].name
        by_option = {  # the flag, the value that it asks for, and the match's own
            "opponents": ("--opponents", chosen.opponents, match.opponent),
            "partner": ("--partner", partner_beside(match.opponent, chosen.partner), partner),
            "preset": ("--rules", str(chosen.rules), str(match.game.rules)),
        }
        for option, (flag, asked, actual) in by_option.items():
            if option in self.profile.flags and plain_name(asked) != plain_name(actual):
                state = "" if match.info.mode == "guided" else "unfinished "
                raise SpadesError(
                    f"{flag} cannot change the {state}{match.info.mode} match, which has "
                    f"{quote(actual)}: leave it out"
                )

    def _seated_by_flags(self, match: Match) -> list[Occupant]:
        flags, names = self.profile.flags, [occupant.name for occupant in match.occupants]
        partner_seat, old = match.seat ^ 2, match.opponent
        new = flags.get("opponents", old)
        if "opponents" in flags:
            names[match.seat ^ 1] = names[match.seat ^ 3] = new
        if "partner" in flags:
            names[partner_seat] = partner_beside(new, self.preferences.partner)
        elif new != old and names[partner_seat] in (old, partner_beside(old)):
            names[partner_seat] = partner_beside(new)  # it stays at the opponents' level
        return occupants_of(names, match.people)

    def _load_agents(self, match: Match) -> None:
        """Fail now if an agent cannot be loaded, and warn of rules that one was not trained on."""
        is_later = self.agents.loads_on_first_use
        has_coach = len(match.people) == 1 and not is_later(self.preferences.coach)
        agents = [self.coach.agent] if has_coach else []
        for seat, occupant in enumerate(match.occupants):
            if occupant.is_person or match.game.over or is_later(occupant.name):
                continue
            try:
                agents.append(self.agents.agent(occupant.name))
            except SpadesError as error:
                if not self.profile.is_host:  # they have no flags, and may not learn of a path
                    raise
                option = "partner" if seat ^ 2 in match.people else "opponents"
                raise SpadesError(f"cannot seat the {option} (--{option}): {error}") from None
        for agent in () if match.info.hidden else agents:
            self.note_caveat(agent, match.game.rules)

    def note_caveat(self, agent: Agent, rules: Rules) -> None:
        if caveat := agent.caveat(rules):
            self.notices.add(with_rules_in_words(caveat, rules))


def _lesson_match(name: LessonName) -> Match:
    occupants = occupants_of([UNNAMED, *[LESSON_AGENT] * 3], [0])
    return Match(MatchInfo.new("guided", name), LESSONS[name].game(), occupants)


def _saved_entry(match: Match) -> MenuEntry:
    detail = f"{title_of(match.info)} against {agent_title(match.opponent)}. {result_words(match)}"
    return MenuEntry(f"continue:{match.info.id}", "Continue", detail, "Just where you left off.")


def _lesson_entries() -> list[MenuEntry]:
    (_, first), *others = LESSONS.items()
    note = "One hand, with a lesson at each step."
    return [
        MenuEntry("guided", "Guided first hand", first.topic, note),
        *(MenuEntry(f"lesson:{name}", each.title, each.topic, note) for name, each in others),
        *_technique_entries("short-lesson"),
    ]


def _technique_entries(kind: str) -> list[MenuEntry]:
    """`kind` is "short-lesson" or "puzzle"."""
    techniques = (TECHNIQUES[name] for name in practised_techniques())
    return [MenuEntry(f"{kind}:{each.name}", each.title, "", each.lesson) for each in techniques]
