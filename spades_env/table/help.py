"""How much help a match allows, and what a player is told when it allows none."""

from spades_env.errors import SpadesError
from spades_env.table.match import Match

BEFORE_A_MOVE = ("request", "always")  # the values of the option `help` that give hints
MODE_WORDS = {"daily": "the daily deal", "career": "a career", "friends": "a match with friends"}


def is_coached(match: Match) -> bool:
    """Whether the coach may help during a hand. That would spoil a match or a study.

    A friend for whom an agent is playing counts too, since they may come back.
    """
    replaced = {handover.seat for handover in match.handovers if handover.is_person}
    return len({*match.people, *replaced}) <= 1 and not match.info.hidden


def is_contest(match: Match) -> bool:
    return match.info.mode in ("career", "daily")


def help_in(match: Match, chosen: str) -> str:
    """The value of the option `help` in this match, for a player who has `chosen` one."""
    if not is_coached(match):
        return "none"
    if match.info.mode == "guided":
        return "always"
    if is_contest(match):
        return "after" if chosen in ("after", "always") else "none"
    return chosen


def refusal(match: Match, what: str) -> SpadesError:
    """For help before a move that is off. `what` is like `hints are`."""
    if match.info.hidden:
        when = "while the agents are hidden"
    elif not is_coached(match):
        when = "while more than one person plays"
    elif is_contest(match):
        when = f"in {MODE_WORDS[match.info.mode]}"
    else:
        when = 'unless the option Help is "On request" or "Always"'
    return SpadesError(f"{what} off {when}")
