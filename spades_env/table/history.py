"""A player's past matches: listing and deleting them, and downloading one or all of their data."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from itertools import chain, islice
from zipfile import ZipFile

from spades_env.errors import SpadesError
from spades_env.table.house_rules import rules_words
from spades_env.table.lessons import title_of
from spades_env.table.match import Match, Occupant, agent_title, public_name
from spades_env.table.profile import Profile
from spades_env.table.scene import Progress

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


def download(profile: Profile, match: Match) -> Download:
    """The match's record. While its seed could still spoil a game, only its finished hands.

    A visitor is never given a seed.
    """
    if not match.game.history:
        raise SpadesError("there is no finished hand to download yet")
    is_whole = profile.is_host and match.game.over and not match.is_seed_secret
    return Download(match.file_name, match.record_text(finished_hands_only=not is_whole))


def archive_everything(profile: Profile, archive: ZipFile) -> Iterator[Progress]:
    """Slow, one match at each step. Write all that is stored about a player."""
    archive.writestr("player.json", json.dumps(_player_data(profile), indent=1))
    joined = [m for owner, m in profile.site.matches_joined(profile.id) if owner != profile.id]
    total = len(joined) + sum(profile.matches.count(with_friends=each) for each in (False, True))
    for done, match in enumerate(chain(profile.matches.newest_first(), joined)):
        yield Progress(done, total)
        if match.game.history:
            shown = _as_its_guests_saw_it(match) if match.info.mode == "friends" else match
            record = download(profile, shown)
            archive.writestr(f"matches/{record.name}", record.text)


def _as_its_guests_saw_it(match: Match) -> Match:
    def shown(occupant: Occupant) -> Occupant:
        name = "hidden agent" if match.info.hidden else public_name(occupant.name)
        return occupant if occupant.is_person else replace(occupant, name=name)

    return match.renamed(shown)


def _player_data(profile: Profile) -> dict[str, object]:
    account = profile.player.account()
    return {
        "format": "spades-player",
        "version": 1,
        "name": account.name,
        "consents_to_research": account.consents,
        "pseudonym": profile.site.pseudonym(profile.id),
        "options": profile.player.preferences().changes(),
        "career": asdict(profile.careers.read()),
        "daily_results": profile.careers.daily_results(),
        "judged_hands": profile.logbook.all_hands(),
        "technique_uses": list(map(asdict, profile.logbook.technique_uses())),
        "rated_matches": list(map(asdict, profile.careers.rated_matches())),
        **profile.puzzles.as_json(),
    }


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
