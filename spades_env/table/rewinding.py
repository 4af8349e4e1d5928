"""Where an undo or a replay takes a match back to, and what that erases."""

from typing import Literal

from spades_env.errors import SpadesError
from spades_env.record import hand_starts, rewound
from spades_env.table.help import MODE_WORDS
from spades_env.table.lessons import lesson_of
from spades_env.table.match import Match

Rewind = Literal["undo", "replay"]


def moves_kept(match: Match, seat: int, command: Rewind) -> int:
    """How many of the match's actions stand after the command.

    An undo goes back to the last time that `seat` had a choice. A replay deals this hand again or,
    if `seat` has not yet moved in it, the one before.
    """
    if not match.is_practice:
        mode = MODE_WORDS.get(match.info.mode, "a puzzle")
        raise SpadesError(f"{command} is for practice: in {mode} every move stands")
    return _last_choice(match, seat) if command == "undo" else _start_of_hand(match, seat)


def warning(match: Match, seat: int, command: Rewind) -> str:
    """What to ask before the command, or nothing if all that it discards is one choice."""
    kept, game = moves_kept(match, seat, command), match.game
    if game.over:  # the finished match is kept, and a copy is played
        return ""
    if kept < hand_starts(game)[-1]:
        return f"This goes back into hand {game.hand_number}, and erases its score."
    has_moved = command == "replay" and match.has_moved(seat)
    return "This erases every bid and card of this hand." if has_moved else ""


def _last_choice(match: Match, seat: int) -> int:
    earlier, choices = rewound(match.game, 0), []
    for index, action in enumerate(match.game.actions):
        if earlier.turn == seat and len(earlier.legal_actions) > 1:
            choices.append(index)
        earlier.step(action)
    if not choices:
        raise SpadesError("you have made no move to take back")
    return choices[-1]


def _start_of_hand(match: Match, seat: int) -> int:
    starts, lesson = hand_starts(match.game), lesson_of(match.info)
    is_between_hands = match.game.over or not match.has_moved(seat)
    start = starts[-2] if is_between_hands and len(starts) > 1 else starts[-1]
    return start + (len(lesson.bids) if lesson else 0)
