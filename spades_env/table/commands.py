"""What a player can do at the table besides moving, and the pace of play, for every front end.

A front end binds each command that lists it to a function, and builds its help from here.
"""

from dataclasses import dataclass
from typing import Literal

FrontEnd = Literal["plain", "tui", "web"]

SECONDS_A_MOVE = {"slow": 1.1, "normal": 0.6, "fast": 0.22}  # by pace: a bot's card stays this long
TRICK_PAUSE = 2.4  # a finished trick stays in view for this many moves' time


@dataclass(frozen=True)
class Command:
    name: str  # also the word that is typed in `--plain`
    label: str  # on a button, or in the terminal's footer
    help: str
    key: str = ""  # in the drawn table and the browser
    arguments: str = ""  # what may follow the word in `--plain`
    aliases: tuple[str, ...] = ()  # other words for it in `--plain`
    front_ends: tuple[FrontEnd, ...] = ("plain", "tui", "web")


def _typed(name: str, help: str, arguments: str = "", *aliases: str) -> Command:
    """A command that only `--plain` has as a word. The others reach it from a menu or a review."""
    return Command(name, "", help, "", arguments, aliases, ("plain",))


_COMMANDS = (
    Command("hint", "Hint", "ask the coach for a hint, and its reasons", "h", aliases=("h",)),
    _typed("figures", "show the figures behind a hint"),
    Command("undo", "Undo", "take back a move, in practice", "u", aliases=("u",)),
    Command("players", "Players", "see who is at a table of friends", "w", front_ends=("web",)),
    _typed("table", "show the scores, bids, tricks and your cards", "", "hand"),
    Command("gone", "Gone", "list the cards gone", "g", front_ends=("web",)),
    Command("last", "Last trick", "show the last trick", "l", aliases=("l",)),
    Command("score", "Scores", "show the scorecard", "s", aliases=("scorecard",)),
    Command("claim", "Claim", "claim the remaining tricks, when they are sure", "c"),
    Command("chance", "Chance to win", "ask for your chance of winning the match", "k"),
    Command("review", "Review", "review the finished hands", "v", "[N or all]"),
    _typed("why", "ask about a move: why QH, why north bid, why west 5 hand 2", "MOVE"),
    _typed("compare", "see how the coach would have done with your cards", "[N]"),
    Command("replay", "Replay the hand", "replay the whole hand, in practice", "p"),
    Command("rules", "Rules", "show the rules of this match", "r"),
    Command("options", "Options", "options: the level, help and house rules", "o"),
    Command("mute", "Mute", "turn the sound off or on", "m", front_ends=("web",)),
    _typed("set", "change an option: set target 300, or set help always", "OPTION VALUE"),
    Command(
        "full", "Full screen", "show the table alone, at full size", "f", front_ends=("tui", "web")
    ),
    Command("new", "Menu", "start another match; this one stays saved", "n", aliases=("n",)),
    Command("daily", "Daily deal", "play today's daily deal", "t", aliases=("t",)),
    _typed("again", "play another match of this kind"),
    _typed("career", "play your career match"),
    _typed("continue", "go on with a saved match; 1 is the newest", "[N]"),
    _typed("guide", "play a first hand, with lessons", "", "guided"),
    _typed("lesson", "play a lesson, or list them", "[NAME]", "lessons"),
    _typed("puzzle", "solve a puzzle; puzzle list names the techniques", "[NAME]", "puzzles"),
    _typed("stats", "show your rating, career and statistics", "", "statistics"),
    _typed("skill", "show what your choices cost, day by day"),
    _typed("leaks", "show the techniques that cost you most"),
    Command("help", "How to play", "show this list", "?", aliases=("?",)),
    Command(
        "quit",
        "Quit",
        "leave; every move is already saved",
        "q",
        "",
        ("q", "exit"),
        ("plain", "tui"),
    ),
)


def commands_for(front_end: FrontEnd) -> list[Command]:
    return [command for command in _COMMANDS if front_end in command.front_ends]
