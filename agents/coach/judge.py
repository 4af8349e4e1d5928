"""The judge behind hints, verdicts, reviews and `spades advise`, and the answers that it gives."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Literal
from zlib import crc32

import numpy as np

from spades_env._core.bits import count
from spades_env._core.distinct import distinct_moves
from spades_env._core.layout import NOBODY, Floats, Tables, copy_tables
from spades_env._core.rng import branch
from spades_env.agents.base import Agent
from spades_env.agents.calling import legal_choice
from spades_env.agents.coach import reasons
from spades_env.agents.coach.analysis import (
    BLUNDER,
    MISTAKE,
    Analysis,
    Option,
    short_of_certain,
    summarise,
)
from spades_env.agents.coach.count import Count, exposed_cards
from spades_env.agents.coach.faults import fault
from spades_env.agents.coach.holdings import Holdings
from spades_env.agents.coach.inferences import worth_knowing
from spades_env.agents.coach.match_forecast import (
    LEAST_OPEN_CHANCE,
    SimulatingNetwork,
    is_out_of_reach,
    limit_is_near,
)
from spades_env.agents.coach.plan import plan
from spades_env.agents.coach.situation import Inference, Situation
from spades_env.agents.model_players import NetworkPlayer, SearchPlayer
from spades_env.agents.neural.network import BotNetwork, Network, adapted
from spades_env.agents.search.params import COACH_PARAMS, SearchParams
from spades_env.agents.search.rollouts import play_on
from spades_env.agents.search.sampling import LikelihoodSampler
from spades_env.agents.search.search import search
from spades_env.cards import NIL, action_name
from spades_env.errors import IllegalActionError, SpadesError, quote
from spades_env.game import View, illegal_reason
from spades_env.rules import Rules
from spades_env.wording import COMPASS, LEFT, RIGHT, Seats, often, percent, points_words

Grade = Literal["forced", "best", "noise", "inaccuracy", "mistake", "blunder"]

_CACHED_POSITIONS = 2048  # enough for every seat's decisions in a few matches
_CACHED_RULES = 16
_POINTS_PER_CHANCE = 600  # Early in a match, 6 points are worth 1% of it.
_PLAIN_MISTAKE = 25  # points. A move that clearly throws away so many is a mistake at any score.
_SECOND_OPINION = 8  # times the usual budget
_MOST_DEALS_READ = 100  # for the inferences
_INFERENCE_STREAM, _SECOND_OPINION_STREAM = 100, 101  # of a position's seed; the search has others
# The fields of a table that are indexed by seat, and by side.
_BY_SEAT = ("hands", "played_by", "lacks", "tricks", "bids", "looked", "blind", "passed", "passes")
_BY_SIDE = ("scores", "bags")


@dataclass(frozen=True)
class Hint:
    action: int
    reason: str
    technique: str | None  # a key of `TECHNIQUES`, if the reason names one
    plan: str
    inferences: tuple[Inference, ...]  # the one that the reason relies on comes first
    options: tuple[Option, ...]  # the choice first

    @property
    def background(self) -> list[str]:
        """The plan and the inferences that the reason leaves out, as lines for a person."""
        lines = [f"Plan: {self.plan}"]
        for each in self.inferences:
            if each.statement not in self.reason:
                odds = f" ({often(each.probability)})" if each.probability < 1 else ""
                lines.append(f"{each.statement[:-1]}{odds}.")
        return lines


@dataclass(frozen=True)
class BidAdvice:
    """The coach's bid, beside the count."""

    action: int  # the coach's bid, which is the same as its hint
    count: Count | None  # None before the cards are seen
    difference: str  # why the coach's bid is not the count's; empty if they are the same
    nil_made: float | None  # None if nil may not be bid
    exposed: tuple[str, ...]  # the high cards that would endanger a nil

    @property
    def count_words(self) -> str:
        return f"{self.count.words} {self.difference}".strip() if self.count else ""


@dataclass(frozen=True)
class Verdict:
    """A move's grade, and its costs against `best`, the hint. A noise is half of a 95% interval."""

    action: int
    best: int
    grade: Grade
    cost: float = 0.0  # in the chance of winning the match
    cost_noise: float = 0.0
    points_cost: float = 0.0  # in this hand's points, ours less theirs
    points_noise: float = 0.0
    is_as_good: bool = True  # as `best`. A cost may be unclear, and yet too large for that.
    reason: str = ""
    technique: str | None = None  # the one that the move shows, or that it misses
    fault: str = ""  # for a move that is clearly worse: what is wrong, if known, without `best`
    cost_words: str = ""

    @property
    def is_mistake(self) -> bool:
        return self.grade in ("mistake", "blunder")


class Judge:
    """Advises from one seat's view, and from nothing else. Threads may share one.

    Where a method takes `names`, they are what its sentences call seats 0 to 3. All but
    `win_chance` need the view of the seat to move, and raise `SpadesError` for another.

    Args:
        agent: If it has a network, the judge searches with that. Any other agent proposes its own
            move to a search with `standard` in every seat, which keeps it unless another move is
            clearly better.
        playouts: The search's budget for a position, in whole hands played out. The number in a
            name like `champion-search:256` scales it, as it does that agent's own search. Less
            than the default is for tests and benchmarks: an option may then get a single deal.
    """

    def __init__(self, agent: Agent, playouts: int = COACH_PARAMS.budget) -> None:
        self.agent, self.name = agent, agent.name
        self.network = adapted(agent.network if isinstance(agent, NetworkPlayer) else BotNetwork())
        if isinstance(agent, SearchPlayer) and agent.deals:
            if agent.deals < SearchParams.budget:
                raise SpadesError(
                    f"{quote(agent.name)} has too few deals to coach: give it at least "
                    f"{SearchParams.budget}, or leave the number out"
                )
            playouts = playouts * agent.deals // SearchParams.budget
        self._params = replace(COACH_PARAMS, budget=playouts)
        if playouts < COACH_PARAMS.budget:
            self._params = replace(self._params, fewest_forecast_deals=1)
        self._sampler = LikelihoodSampler(self._params)
        self._quick_sampler = LikelihoodSampler(SearchParams())
        self._cached_analysis = lru_cache(_CACHED_POSITIONS)(self._analyse_canonical)
        self._simulating = lru_cache(_CACHED_RULES)(partial(SimulatingNetwork, self.network))

    def analyse(self, view: View) -> Analysis:
        """The choice, and a forecast and a cost for every option."""
        return self._cached_analysis(canonical_view(view))

    def second_opinion(self, view: View) -> Analysis:
        """An analysis with a much larger budget, in other deals. It is not cached."""
        return self._analyse_canonical(canonical_view(view), is_second_opinion=True)

    def hint(self, view: View, names: Sequence[str] = COMPASS) -> Hint:
        at = self._situation(view, names)
        reason = reasons.for_choice(at)
        inferences = worth_knowing(at, reason.inference)
        action, options = at.analysis.action, at.analysis.options
        return Hint(action, reason.text, reason.technique, plan(at), inferences, options)

    def bid_advice(self, view: View, names: Sequence[str] = COMPASS) -> BidAdvice:
        at, may_nil = self._situation(view, names), NIL in view.legal_actions
        counted = Count.of(view) if view.hand else None
        return BidAdvice(
            action=at.analysis.action,
            count=counted,
            difference=_against_count(at, NIL + counted.bid) if counted else "",
            nil_made=at.analysis.option(NIL).nils_made[0] if may_nil else None,
            exposed=exposed_cards(view) if may_nil else (),
        )

    def verdict(self, view: View, action: int, names: Sequence[str] = COMPASS) -> Verdict:
        """Grade a legal action."""
        _check_legal(view, action)
        if count(distinct_moves(view._table)) == 1:
            return Verdict(action, action, "forced")
        at = self._situation(view, names)
        best, option = at.analysis.action, at.analysis.option(action)
        if best in option.actions:
            text, technique = reasons.for_move(at, action), reasons.for_choice(at).technique
            return Verdict(action, action, "best", reason=text, technique=technique)
        grade = _grade(option, by_points=at.analysis.plays_for_points)
        reason = reasons.against(at, action)
        return Verdict(
            action=action,
            best=best,
            grade=grade,
            cost=option.measured.chance,
            cost_noise=option.cost_noise,
            points_cost=option.measured.points,
            points_noise=option.points_noise,
            is_as_good=option.is_as_good,
            reason=reason.text,
            technique=reason.technique,
            fault=(option.is_worse and fault(at, action)) or "",
            cost_words=_cost_words(option),
        )

    def why(self, view: View, action: int, names: Sequence[str] = COMPASS) -> str:
        """What can be said for a legal action, from what its seat could know."""
        _check_legal(view, action)
        return reasons.for_move(self._situation(view, names), action)

    def win_chance(self, view: View, deals: int = 64) -> float:
        """The chance of the match for the viewer's side, on or off turn.

        It plays out `deals` likely deals, which is quicker and rougher than an analysis.
        """
        side = view.seat & 1
        [at_start] = self.match_chances(view.rules, view._tables, side)
        if view.turn is None or at_start in (0, 1):
            return at_start
        tables = self._sampler.draw(view, deals, seed=0)
        play_on(self.network, tables)
        return short_of_certain(float(np.mean(self.match_chances(view.rules, tables, side))))

    def match_chances(self, rules: Rules, tables: Tables, side: int) -> list[float]:
        """A side's chance of winning from each table's score. Only a decided one is 0 or 1."""
        results = self._network_for(rules, tables).match_chances(tables).astype(float)
        wins = (1 - results if side else results) - self._no_winner_chances(rules, tables) / 2
        decided = (tables["winner"] != NOBODY) | is_out_of_reach(rules, tables, side)
        open_chances = np.clip(wins, LEAST_OPEN_CHANCE, 1 - LEAST_OPEN_CHANCE)
        return np.where(decided, tables["winner"] == side, open_chances).tolist()

    def _network_for(self, rules: Rules, tables: Tables) -> Network:
        """The network, with its own model of the match only if that applies to all of `tables`."""
        is_trained = isinstance(self.agent, NetworkPlayer) and not self.agent.caveat(rules)
        applies = self.network.critic_applies(tables) & ~limit_is_near(tables)
        return self.network if is_trained and applies.all() else self._simulating(rules)

    def _no_winner_chances(self, rules: Rules, tables: Tables) -> Floats:
        if not limit_is_near(tables).any():
            return np.zeros(len(tables), np.float32)
        return self._simulating(rules).no_winner_chances(tables)

    def _situation(self, view: View, names: Sequence[str]) -> Situation:
        canonical, seats = canonical_view(view), Seats.around(view.seat, names)
        return Situation(canonical, self._cached_analysis(canonical), seats)

    def _analyse_canonical(self, view: View, is_second_opinion: bool = False) -> Analysis:
        params, seed = self._params, _seed_of(view)
        proposed = None
        if not isinstance(self.agent, NetworkPlayer):
            proposed = legal_choice(self.agent, view, seed)
        if is_second_opinion:
            seed = branch(seed, _SECOND_OPINION_STREAM)
            params = replace(
                params,
                budget=_SECOND_OPINION * params.budget,
                most_forecast_deals=_SECOND_OPINION * params.most_forecast_deals,
            )
        network = self._network_for(view.rules, view._tables)
        result = search(network, view, params, self._sampler, seed=seed, proposed=proposed)
        ends = result.rollouts.ends
        no_winner = self._no_winner_chances(view.rules, ends.ravel()).reshape(ends.shape)
        number = min(params.budget, _MOST_DEALS_READ)
        deals = self._quick_sampler.draw(view, number, branch(seed, _INFERENCE_STREAM))
        return summarise(result, no_winner, Holdings.in_deals(deals))


def canonical_view(view: View) -> View:
    """The same position with the mover in seat 0, and without what advice must not depend on."""
    seat = view.seat
    if view.turn != seat:
        raise SpadesError(f"it is not seat {seat}'s turn")
    tables = copy_tables(view._tables)
    table, played = tables[0], int(tables[0]["play_count"])
    for field in (*_BY_SEAT, *_BY_SIDE):
        table[field] = np.roll(table[field], -seat)
    table["viewer"], table["turn"], table["dealer"] = 0, 0, (view.dealer - seat) % 4
    if played:
        table["best_seat"] = (table["best_seat"] - seat) % 4
        table["players"][:played] = (table["players"][:played] - seat) % 4
    # With no blind nil to come from an opponent, no bid can gain by fooling one into it.
    table["looked"][[LEFT, RIGHT]] = 1
    # Far from `max_hands`, which hand it is matters only where the first has no bidding.
    if not limit_is_near(tables)[0]:
        table["hand_number"] = view.rules.first_hand_bids_itself and view.hand_number > 0
    return View(tables)


def _seed_of(view: View) -> int:
    """A hash of a canonical view that does not depend on how a table is laid out in memory."""
    facts = {
        "seat": view.seat,
        "dealer": view.dealer,
        "hand": view.hand,
        "plays": view.plays,
        "passed": view.passed,
        "received": view.received,
        "rules": view.rules.changes(),
        "hand_number": view.hand_number,
        "bids": view.bids,
        "blind": view.blind,
        "scores": view.scores,
        "bags": view.bags,
    }
    return crc32(json.dumps(facts).encode())


def _check_legal(view: View, action: int) -> None:
    if action not in view.legal_actions:
        raise IllegalActionError(illegal_reason(view, action))


def _grade(option: Option, *, by_points: bool) -> Grade:
    """The grade of an option that is not the choice. `by_points` also counts lost points."""
    costs = [(option.cost, option.cost_noise)]
    if by_points and option.is_worse:
        costs += [
            (option.points_cost / _POINTS_PER_CHANCE, option.points_noise / _POINTS_PER_CHANCE)
        ]
    if any(cost >= max(BLUNDER, MISTAKE + noise) for cost, noise in costs):
        return "blunder"
    if any(cost > noise and cost >= MISTAKE for cost, noise in costs):
        return "mistake"
    if option.is_worse and option.points_cost - option.points_noise >= _PLAIN_MISTAKE:
        return "mistake"
    return "inaccuracy" if option.is_worse else "noise"


def _cost_words(option: Option) -> str:
    if not option.is_worse:
        return "Too close to call"
    words, points = f"Costs {percent(option.cost, 1)} in winning chances", option.points_cost
    if option.costs_only_points:
        return f"Costs {points_words(points)} this hand"
    if abs(points) < 1:
        return f"{words}, and no points this hand"
    about = "" if abs(points) > option.points_noise else "perhaps "
    link = "and" if points > 0 else "though it gains"
    return f"{words}, {link} {about}{points_words(abs(points))} this hand"


def _against_count(at: Situation, counted: int) -> str:
    best = action_name(at.analysis.action)
    if counted == at.analysis.action:
        return ""
    if counted not in at.view.legal_actions:
        return "The rules do not allow that bid here."
    if not at.analysis.option(counted).is_worse:
        return reasons.against(at, counted).text
    preference = f"That is only a rule of thumb, and the coach prefers {best}."
    if reasons.for_choice(at).technique in ("bid-to-go-out", "bid-to-stay-in"):
        return f"{preference} The score decides."
    return f"{preference} {fault(at, counted) or ''}".strip()
