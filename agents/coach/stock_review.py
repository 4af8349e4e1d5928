"""Judging a move after the hand, on what its player could know at the time."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt

from spades_env._core.rng import branch
from spades_env.agents.arena.statistics import Z
from spades_env.agents.base import Agent, AgentError
from spades_env.agents.coach.adviser import Coach
from spades_env.agents.coach.bidding import seed_of
from spades_env.agents.coach.stock import equal_cards, reason_for
from spades_env.errors import IllegalActionError
from spades_env.game import Game
from spades_env.scorecard import HandResult
from spades_env.view import View

SEARCH_DEALS = 48
PROOF_DEALS = 384

_BID_FACTOR = 2  # a whole hand is still to come, so a bid's worth is noisier than a card's
_TRIFLE = 2.0  # points


@dataclass(frozen=True)
class Verdict:
    """A move that did better than the one made, by `cost` points give or take `noise` (95%)."""

    better: int
    cost: float
    noise: float
    reason: str

    @property
    def is_clear(self) -> bool:
        return self.cost > self.noise

    @property
    def is_mistake(self) -> bool:
        return self.is_clear and self.cost >= _TRIFLE


def judge_move(coach: Coach, view: View, action: int) -> Verdict | None:
    """None if nothing better than `action` is found.

    The best of many noisy averages flatters itself, so the rival is picked on one sample of deals
    and measured on a fresh one.
    """
    stand_ins, luck = equal_cards(view), seed_of(view)
    made, choices = stand_ins[action], sorted(set(stand_ins.values()))
    if len(choices) == 1:
        return None
    values = coach.judge(view, choices, SEARCH_DEALS, luck)
    rival = max(choices, key=lambda choice: (values[choice].mean(), choice == made))
    if rival == made:
        return None
    deals = PROOF_DEALS * (_BID_FACTOR if view.phase == "bidding" else 1)
    values = coach.judge(view, [made, rival], deals, branch(luck, -1))
    gains = values[rival] - values[made]
    cost, noise = float(gains.mean()), Z * float(gains.std(ddof=1)) / sqrt(len(gains))
    return Verdict(rival, cost, noise, reason_for(view, rival)) if cost >= 0.5 else None


def checked_step(game: Game, agent: Agent, action: int) -> HandResult | None:
    """Make an agent's move, and blame the agent if it is illegal."""
    try:
        return game.step(action)
    except IllegalActionError as error:
        raise AgentError(f"{agent.name} made an illegal move: {error}") from None


def play_hand(game: Game, agents: Sequence[Agent]) -> HandResult:
    """Finish the hand in a copy of `game`, with `agents` by seat."""
    game, result = game.copy(), None
    while result is None:
        view = game.view()
        agent = agents[view.seat]
        result = checked_step(game, agent, agent.choose(view, game.luck))
    return result
