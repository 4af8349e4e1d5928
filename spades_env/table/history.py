"""A player's past matches, finished or not: listing, downloading and deleting them."""

from dataclasses import dataclass
from itertools import islice

from spades_env.errors import SpadesError
from spades_env.table.house_rules import rules_words
from spades_env.table.lessons import title_of
from spades_env.table.match import Match, agent_title
from spades_env.table.profile import Profile

MATCHES_A_PAGE = 20


@dataclass(frozen=True)
class PastMatch:
    id: str
    day: str  # the UTC date on which it began
    title: str
    result: str  # like `Won 512 to 340`
    details: str  # the level and the rules
    is_over: bool
    hands: int  # how many are finished. Without one, there is nothing to review or download
    warning: str  # what deleting it does


@dataclass(frozen=True)
class Download:
    name: str
    text: str


def past_matches(profile: Profile, after: str = "") -> list[PastMatch]:
    """A page of matches, the last played first. `after` is the id that ended the page before."""
    matches = islice(profile.matches.played_alone(after), MATCHES_A_PAGE)
    return [
        PastMatch(
            id=match.info.id,
            day=match.info.day,
            title="Daily deal" if match.info.mode == "daily" else title_of(match.info),
            result=result_words(match),
            details=f"Against {agent_title(match.opponent)}. {rules_words(match.game.rules)}.",
            is_over=match.game.over,
            hands=len(match.game.history),
            warning=_deletion_warning(profile, match),
        )
        for match in matches
    ]


def result_words(match: Match) -> str:
    game, (ours, theirs) = match.game, match.scores
    if not game.over:
        return f"Hand {game.hand_number + 1}, at {ours} to {theirs}"
    verb = "Ended" if game.winner is None else "Won" if game.winner == match.seat % 2 else "Lost"
    return f"{verb} {ours} to {theirs}"


def download(match: Match) -> Download:
    """The match's record. While its seed could still spoil a game, only its finished hands."""
    if not match.game.history:
        raise SpadesError("there is no finished hand to download yet")
    text = match.record_text(finished_hands_only=match.is_seed_secret or not match.game.over)
    return Download(match.file_name, text)


def _deletion_warning(profile: Profile, match: Match) -> str:
    mode, (ours, theirs) = match.info.mode, match.scores
    if match.game.over or mode not in ("career", "daily"):
        result = "What it added to your career and statistics stays."
    elif mode == "career":
        result = "It is not finished, so it counts as lost, and costs a life."
    elif profile.careers.daily_result(match.info.day):
        result = "Your first try at that deal stands."
    else:
        result = f"It is not finished, so {ours} to {theirs} will stand as your first try."
    return f"Its moves, and any puzzles made from them, are deleted for good. {result}"
