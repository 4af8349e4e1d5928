"""The menu, as data. `Lobby.open` takes an entry's key, unless it is one of PAGES."""

from dataclasses import dataclass, replace

from spades_env.errors import SpadesError
from spades_env.table.coaching.lessons import LESSONS
from spades_env.table.lobby import Lobby
from spades_env.table.match import title_of
from spades_env.table.seats import short_name
from spades_env.table.storage.career import Career
from spades_env.table.storage.saves import today
from spades_env.table.wording.career import save_words, standing_words

PAGES = ("options", "statistics", "skill")


@dataclass(frozen=True)
class Entry:
    key: str
    label: str
    detail: str
    note: str
    usual: bool = False  # the one to offer first


def menu(lobby: Lobby) -> list[Entry]:
    saves = [
        Entry(
            f"continue:{save.ticket.id}",
            "Continue",
            save_words(save, title_of(save)),
            "Just where you left off.",
        )
        for save in lobby.store.unfinished()
    ]
    usual = saves[0].key if saves and not lobby.table else "practice"
    usual = "guided" if lobby.is_newcomer else usual
    entries = [*saves, *_matches(lobby), *_lessons(), *_others(lobby)]
    return [replace(entry, usual=entry.key == usual) for entry in entries]


def _matches(lobby: Lobby) -> list[Entry]:
    try:
        career = lobby.career()
    except SpadesError as error:
        lobby.home.tell(f"The career and statistics are not being updated: {error}.")
        career = Career()
    chosen, played = lobby.preferences, career.daily.get(today())
    return [
        Entry(
            "practice",
            "Practice match",
            f"against {short_name(chosen.opponents, 20)}, {chosen.rules}",
            "Undo and replay are allowed.",
        ),
        Entry(
            "career",
            "Career match",
            standing_words(career),
            "Points times the level. A lost match costs a life; a win gives one back.",
        ),
        Entry(
            "daily",
            "Daily deal",
            f"{today()}, played: {played[0]} to {played[1]}" if played else today(),
            "The same cards for everyone today. Your first try is the one that counts.",
        ),
    ]


def _lessons() -> list[Entry]:
    (_, first), *others = LESSONS.items()
    note = "One hand, with a lesson at each step."
    return [
        Entry("guided", "Guided first hand", first.topic, note),
        *(Entry(f"lesson:{name}", lesson.title, lesson.topic, note) for name, lesson in others),
    ]


def _others(lobby: Lobby) -> list[Entry]:
    try:
        waiting = lobby.puzzles_waiting
    except SpadesError as error:
        lobby.home.tell(f"There are no puzzles or measure of skill: {error}.")
        waiting = 0
    return [
        Entry(
            "puzzle",
            "Retry my mistakes",
            f"{waiting} waiting" if waiting else "",
            "The costliest decisions of your matches, as puzzles.",
        ),
        Entry("options", "Options", "level, tutor, house rules", "They are remembered."),
        Entry("statistics", "Statistics", "", "Your bids, nils, sets, bags and wins."),
        Entry("skill", "Skill", "", "What your bids and cards cost, day by day, with luck apart."),
    ]
