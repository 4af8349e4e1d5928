"""The matches of people who have agreed to research: as records, and as a report by level."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from spades_env.agents.statistics import Interval, ratio_interval, win_interval
from spades_env.record import hand_starts, rewound
from spades_env.table.match import (
    LEVELS,
    WHOLE_MATCH_ASSISTED,
    Assistance,
    Match,
    Occupant,
    level_of,
    public_name,
    today,
)
from spades_env.table.profile import Profile
from spades_env.table.store.matches import MatchStore


@dataclass(frozen=True)
class SharedMatch:
    """A match's finished hands. The sets hold indices into its `Game.actions`."""

    match: Match  # with an id of its own, and with each person called by their pseudonym
    may_be_published: bool  # one that may not is used only in the report
    by_agent: set[int]
    helped: set[int]  # people's moves that had the coach's advice, or were made with hindsight
    claimed: set[int]  # people's moves that the table made after a claim

    def record_text(self) -> str:
        marks = {"by_agent": self.by_agent, "helped": self.helped, "claimed": self.claimed}
        notes = {name: sorted(moves) for name, moves in marks.items()}
        return self.match.record_text(finished_hands_only=True, notes=notes)


def shared_matches(host: Profile) -> Iterator[SharedMatch]:
    """Every match with a finished hand, all of whose people agree now."""
    agreed, named = host.site.consenting_players(), host.site.named_players()
    for owner in host.site.owners_of_matches_with(agreed):
        store = MatchStore(host.database, owner, None)
        for match in store.newest_first():
            people = {_player_of(each, match, owner) for each in match.everyone if each.is_person}
            is_replay = match.info.origin != match.info.id  # it repeats the first playing's hands
            if people and people <= agreed and match.game.history and not is_replay:
                # The board shows a first try's score beside a name, which would tell whose
                # pseudonym it is. And today's cards have yet to be played by others.
                is_traceable = match.is_for_board and owner in named
                is_todays = match.info.mode == "daily" and match.info.day >= today()
                disguised = _with_pseudonyms(host, match, owner)
                yield _marked(disguised, store.assistance(match), not (is_traceable or is_todays))


def _player_of(person: Occupant, match: Match, owner: int) -> int:
    return person.player if match.info.mode == "friends" else owner


def _with_pseudonyms(host: Profile, match: Match, owner: int) -> Match:
    def shared(occupant: Occupant) -> Occupant:
        if occupant.is_person:
            return Occupant(host.site.pseudonym(_player_of(occupant, match, owner)), is_person=True)
        unnamed = f"custom-{host.site.alias('agent', occupant.name)}"  # it is a path or a command
        return Occupant(public_name(occupant.name, unnamed))

    # Its real id is in its players' own downloads, beside their names.
    alias = host.site.alias("match", match.info.id)
    return replace(match.renamed(shared), info=replace(match.info, id=alias, origin=alias))


def _marked(match: Match, assistance: list[Assistance], may_be_published: bool) -> SharedMatch:
    shared = SharedMatch(match, may_be_published, set(), set(), set())
    assistance = [WHOLE_MATCH_ASSISTED] if match.info.mode == "guided" else assistance
    game = rewound(match.game, 0)
    for move, action in enumerate(match.game.actions[: hand_starts(match.game)[-1]]):
        kinds = {each.kind for each in assistance if each.covers(move, game.hand_number)}
        if not match.occupant_at(game.turn or 0, move).is_person:
            shared.by_agent.add(move)
        elif kinds - {"claim"}:
            shared.helped.add(move)
        elif kinds:
            shared.claimed.add(move)
        game.step(action)
    return shared


@dataclass
class _Tally:
    """One person's unaided results in one row of the report."""

    hands: int = 0
    lead: int = 0  # their side's points less the opponents'
    wins: list[bool] = field(default_factory=list)
    undecided: int = 0  # matches that have no winner


@dataclass(frozen=True)
class ReportRow:
    """How people fare. Each person counts once, so the intervals are over people.

    Attributes:
        against: The opponents' agent.
        beside: The partner's agent, or None for a row of all partners, people included.
        lead: In points a hand.
        matches: Those that have a winner, of which `win_rate` is a share.
        undecided: Those that are unfinished, or that stopped at their last hand.
    """

    against: str
    beside: str | None
    people: int
    hands: int
    lead: float
    lead_interval: Interval | None
    matches: int
    undecided: int
    win_rate: float | None
    win_interval: Interval | None


_RowKey = tuple[str, str | None]  # against, and beside
OTHERS = "others"  # in a row's `against`: the opponents were not two of one agent


def report(host: Profile) -> list[ReportRow]:
    """The rows against each agent, and then those beside each. The weakest come first."""
    tallies: dict[_RowKey, dict[str, _Tally]] = defaultdict(lambda: defaultdict(_Tally))
    for shared in shared_matches(host):
        game, spans = shared.match.game, list(pairwise(hand_starts(shared.match.game)))
        for seat in range(4):
            for result, span in zip(game.history, spans, strict=True):
                for key, person in _rows_of(shared, seat, range(*span)):
                    tallies[key][person].hands += 1
                    tallies[key][person].lead += (
                        result.points[seat % 2] - result.points[1 - seat % 2]
                    )
            for key, person in _rows_of(shared, seat, range(spans[-1][1])):
                if game.winner is None:
                    tallies[key][person].undecided += 1
                else:
                    tallies[key][person].wins.append(game.winner == seat % 2)
    order = sorted(tallies, key=lambda key: (bool(key[1]), _rank(key[1] or ""), _rank(key[0])))
    return [_row(key, list(tallies[key].values())) for key in order]


def _rows_of(shared: SharedMatch, seat: int, moves: range) -> Iterator[tuple[_RowKey, str]]:
    """Where a seat's result in `moves` counts, if a person played them all and nobody had help."""
    match = shared.match
    has_changed_hands = any(moves.start < each.moves < moves.stop for each in match.handovers)
    person, left, partner, right = (
        match.occupant_at((seat + n) % 4, moves.start) for n in range(4)
    )
    if not person.is_person or has_changed_hands or not shared.helped.isdisjoint(moves):
        return
    against = OTHERS if left.is_person or left != right else _agent_name(left)
    if against != OTHERS:
        yield (against, None), person.name
    if not partner.is_person:
        yield (against, _agent_name(partner)), person.name


def _agent_name(agent: Occupant) -> str:
    return level_of(agent.name) or agent.name


def _rank(agent: str) -> tuple[int, str]:
    return (list(LEVELS).index(agent) if agent in LEVELS else len(LEVELS)), agent


def _row(key: _RowKey, people: list[_Tally]) -> ReportRow:
    leads = np.array([each.lead / each.hands for each in people])
    rates = np.array([np.mean(each.wins) for each in people if each.wins])
    return ReportRow(
        *key,
        people=len(people),
        hands=sum(each.hands for each in people),
        lead=float(leads.mean()),
        lead_interval=ratio_interval(leads, np.ones_like(leads)),
        matches=sum(len(each.wins) for each in people),
        undecided=sum(each.undecided for each in people),
        win_rate=float(rates.mean()) if len(rates) else None,
        win_interval=win_interval(rates) if len(rates) else None,
    )
