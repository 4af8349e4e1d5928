"""Going over finished hands: each move is judged on what its player could know at the time."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from spades_env.agents.base import Agent
from spades_env.agents.coach.judge import Judge
from spades_env.agents.coach.skill import luck, skill_of
from spades_env.agents.coach.verdict import Decision
from spades_env.agents.coach.wording import COMPASS
from spades_env.agents.external.protocol import spell_action
from spades_env.agents.search.judging import match_chances
from spades_env.agents.seating import choice_of
from spades_env.game import Game
from spades_env.record import hand_starts, rewound
from spades_env.scorecard import HandResult
from spades_env.view import View


def _moves(game: Game, hand: int, seats: Collection[int]) -> Iterator[tuple[int, View]]:
    """The place in `game.actions` and the mover's view, for each move of `seats` in a hand."""
    first, end = hand_starts(game)[hand : hand + 2]
    earlier = rewound(game, first)
    for move in range(first, end):
        if earlier.turn in seats:
            yield move, earlier.view()
        earlier.step(game.actions[move])


def count_moves(game: Game, hand: int, seats: Collection[int]) -> int:
    """How many decisions `review_hand` yields."""
    return sum(1 for _ in _moves(game, hand, seats))


def review_hand(
    judge: Judge, game: Game, hand: int, seats: Collection[int], names: Sequence[str] = COMPASS
) -> Iterator[Decision]:
    """Every move of `seats` in a finished hand, in order. Each may take a second."""
    for move, view in _moves(game, hand, seats):
        action = game.actions[move]
        verdict, chance = judge.verdict(view, action, names), None
        if verdict.grade != "forced":
            chance = judge.analyse(view).option(action).win_chance
        trick = f"Trick {len(view.plays) // 4 + 1}"
        stage = trick if view.phase == "playing" else view.phase.capitalize()
        yield Decision(hand, move, view.seat, stage, view.phase == "bidding", chance, verdict)


def mistakes(decisions: Iterable[Decision]) -> list[Decision]:
    """The costliest first."""
    marked = (decision for decision in decisions if decision.verdict.is_mistake)
    return sorted(marked, key=lambda decision: -decision.verdict.cost)


def chances(judge: Judge, game: Game) -> list[float]:
    """Side 0's chance of winning before the first hand, and after each finished one."""
    tables = np.concatenate([moment._tables for moment in (rewound(game, 0), *game.history)])
    return match_chances(judge.network, tables.astype(game._tables.dtype)).tolist()


def report(
    judge: Judge,
    game: Game,
    hands: Sequence[int],
    seats: Collection[int],
    names: Sequence[str] = COMPASS,
    *,
    decisions: Iterable[Decision] | None = None,
) -> dict[str, Any]:
    """The review as JSON, with hands and moves counted from 1. docs/coach.md has the keys."""
    if decisions is None:
        decisions = (
            each for hand in hands for each in review_hand(judge, game, hand, seats, names)
        )
    judged = [decision for decision in decisions if decision.verdict.grade != "forced"]
    players = []
    for seat in sorted(seats):
        skill = skill_of(decision for decision in judged if decision.seat == seat)
        lucky = sum(luck(judge, game, hand, seat % 2) for hand in hands)
        counts = {"seat": seat, "bids": skill.bids, "cards": skill.cards}
        losses = {"lost_per_bid": skill.per_bid, "lost_per_card": skill.per_card}
        players.append(counts | losses | {"luck": lucky})
    return {
        "coach": judge.name,
        "decisions": len(judged),
        "mistakes": [_spelled(decision) for decision in mistakes(judged)],
        "seats": players,
        "win_chances": chances(judge, game),
    }


def _spelled(decision: Decision) -> dict[str, Any]:
    verdict = decision.verdict
    where = {"hand": decision.hand + 1, "move": decision.move + 1, "seat": decision.seat}
    moves = {"action": spell_action(verdict.action), "best": spell_action(verdict.best)}
    keys = ("grade", "cost", "cost_noise", "points_cost", "points_noise", "reason")
    return where | {"stage": decision.stage} | moves | {key: getattr(verdict, key) for key in keys}


def replay(judge: Judge, game: Game, hand: int, seat: int, agents: Sequence[Agent]) -> HandResult:
    """A hand played again, with `seat` following every hint and `agents` in the other seats."""
    again, result = rewound(game, hand_starts(game)[hand]), None
    while result is None:
        view = again.view()
        if view.seat != seat:
            result = again.step(choice_of(agents[view.seat], view, again.luck))
        elif len(legal := view.legal_actions) == 1:
            result = again.step(legal[0])
        else:
            result = again.step(judge.analyse(view).action)
    return result
