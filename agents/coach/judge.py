"""The one judge behind hints, verdicts, reviews and `spades advise`."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from zlib import crc32

from spades_env._core.bits import count
from spades_env.agents.base import Agent
from spades_env.agents.coach.analysis import Analysis, Option, summarise
from spades_env.agents.coach.count import BidAdvice, bid_advice
from spades_env.agents.coach.reasons import Reasons
from spades_env.agents.coach.rule_of_thumb import RuleOfThumb
from spades_env.agents.coach.verdict import Verdict, graded
from spades_env.agents.coach.wording import COMPASS, Seats
from spades_env.agents.external.protocol import read_view
from spades_env.agents.neural.player import NetworkPlayer
from spades_env.agents.options import distinct_moves
from spades_env.agents.search import forecast
from spades_env.agents.search.analysis import PLAYOUTS, analyse
from spades_env.agents.seating import choice_of
from spades_env.errors import IllegalActionError, SpadesError
from spades_env.refusal import why_illegal
from spades_env.view import View

_REMEMBERED = 2048  # positions: every seat's decisions in a few matches


@dataclass(frozen=True)
class Hint:
    action: int
    reason: str
    options: tuple[Option, ...]  # the choice first


def position(view: View) -> str:
    """All that advice may depend on: the protocol's request, turned so that the mover is seat 0."""
    seat = view.seat
    if view.turn != seat:
        raise SpadesError(f"it is not seat {seat}'s turn")
    fours: dict[str, list[Any]] = {"bids": view.bids, "blind": view.blind}
    pairs = {"scores": view.scores, "bags": view.bags}
    # Which hand of the match it is matters only where the first has no bidding.
    is_later = view.rules.first_hand_bids_itself and view.hand_number > 0
    request = {
        "seat": 0,
        "dealer": (view.dealer - seat) % 4,
        "hand": view.hand,
        "plays": [((player - seat) % 4, card) for player, card in view.plays],
        "passed": view.passed,
        "received": view.received,
        "rules": view.rules.changes(),
        "hand_number": int(is_later),
    }
    request |= {key: four[seat:] + four[:seat] for key, four in fours.items()}
    return json.dumps(request | {key: two[::-1] if seat % 2 else two for key, two in pairs.items()})


class Judge:
    """Sees one seat's view, like a friend at that player's shoulder. Threads may share one.

    An agent with a network advises by searching with it. Any other agent proposes its own move
    to a search with `standard` in every seat, which overrules it only for a clear gain.
    """

    def __init__(self, agent: Agent, playouts: int = PLAYOUTS) -> None:
        self.agent, self.name, self._playouts = agent, agent.name, playouts
        self.network = agent.network if isinstance(agent, NetworkPlayer) else RuleOfThumb()
        self._study = lru_cache(_REMEMBERED)(self._search)

    def analyse(self, view: View) -> Analysis:
        return self._study(position(view))[1]

    def hint(self, view: View, names: Sequence[str] = COMPASS) -> Hint:
        reasons = self._reasons(view, names)
        action = reasons.analysis.action
        return Hint(action, reasons.for_choice(action), reasons.analysis.options)

    def bid_advice(self, view: View, names: Sequence[str] = COMPASS) -> BidAdvice:
        return bid_advice(self._reasons(view, names))

    def verdict(self, view: View, action: int, names: Sequence[str] = COMPASS) -> Verdict:
        _check(view, action)
        if count(distinct_moves(view._table)) == 1:
            return Verdict(action, action, "forced")
        reasons = self._reasons(view, names)
        best, option = reasons.analysis.action, reasons.analysis.option(action)
        if best in option.actions:
            return Verdict(action, action, "best", reason=reasons.for_choice(action))
        return graded(action, best, option, reasons.against(action))

    def why(self, view: View, action: int, names: Sequence[str] = COMPASS) -> str:
        """What speaks for the move that the seat of `view` made, from what it could know."""
        _check(view, action)
        return self._reasons(view, names).for_move(action)

    def win_chance(self, view: View) -> float:
        """For the viewer's side, on or off turn: quicker and rougher than an analysis."""
        return forecast.win_chance(self.network, view)

    def _reasons(self, view: View, names: Sequence[str]) -> Reasons:
        return Reasons(*self._study(position(view)), Seats.around(view.seat, names))

    def _search(self, request: str) -> tuple[View, Analysis]:
        view, seed = read_view(json.loads(request)), crc32(request.encode())
        found = analyse(self.network, view, seed, self._playouts)
        is_searcher = isinstance(self.agent, NetworkPlayer)
        proposed = found.action if is_searcher else choice_of(self.agent, view, seed)
        analysis = summarise(view, found, proposed)
        # The hint must never be a move that the forecasts beside it show to be worse.
        if better := [option for option in analysis.options if option.is_better]:
            best = min(better, key=lambda option: (option.cost, option.points_cost)).actions
            analysis = summarise(view, found, found.action if found.action in best else best[0])
        return view, analysis


def _check(view: View, action: int) -> None:
    if action not in view.legal_actions:
        raise IllegalActionError(why_illegal(view, action))
