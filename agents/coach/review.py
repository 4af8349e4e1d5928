"""Going over finished hands. Each move is judged on what its player could know at the time."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from spades_env.agents.base import Agent
from spades_env.agents.calling import legal_choice
from spades_env.agents.coach.judge import Judge, Verdict
from spades_env.agents.external.protocol import spell_action
from spades_env.agents.search.rollouts import play_on
from spades_env.cards import LOOK
from spades_env.errors import whole_number
from spades_env.game import Game
from spades_env.position import HandResult
from spades_env.record import hand_starts, rewound
from spades_env.wording import COMPASS, Names


@dataclass(frozen=True, eq=False)
class PlayedMove:
    hand: int  # from 0
    place: int  # within the hand, from 0
    before: Game  # the game just before the move
    action: int

    @property
    def seat(self) -> int:
        return self.before.turn or 0

    @property
    def index(self) -> int:
        """Its place in `Game.actions`."""
        return len(self.before.actions)

    @property
    def stage(self) -> str:
        """`Bidding`, `Exchange` or `Trick 3`."""
        if self.before.phase == "playing":
            return f"Trick {len(self.before.plays) // 4 + 1}"
        return self.before.phase.capitalize()


@dataclass(frozen=True)
class Skill:
    """The chance of winning that was lost, summed over the moves that were a real choice.

    A card that is passed counts as a card. Looking at one's cards, in place of a blind nil, is
    neither a bid nor a card.
    """

    bids: int = 0
    bid_loss: float = 0.0
    cards: int = 0
    card_loss: float = 0.0

    @property
    def per_bid(self) -> float | None:
        return max(self.bid_loss, 0) / self.bids if self.bids else None

    @property
    def per_card(self) -> float | None:
        return max(self.card_loss, 0) / self.cards if self.cards else None


class Review:
    """The finished hands of one game, and the verdicts that have been reached on them so far.

    Hands count from 0. Threads may share a review.

    Args:
        judge: The coach.
        game: The game, which is copied.
        names: What the verdicts call the four players.
        unfinished: Whether to include the hand in progress. At a table its cards are still secret.
    """

    def __init__(
        self, judge: Judge, game: Game, names: Names = COMPASS, *, unfinished: bool = False
    ) -> None:
        self.judge, self.game, self.names = judge, game.copy(), names
        starts = hand_starts(game)
        if unfinished and starts[-1] < len(game.actions):
            starts.append(len(game.actions))
        self._spans, self.hands = list(pairwise(starts)), len(starts) - 1
        self._moves: dict[int, list[PlayedMove]] = {}
        self._verdicts: dict[int, Verdict] = {}  # by the move's index

    def moves(self, hand: int, seats: Collection[int] = range(4)) -> list[PlayedMove]:
        """The moves that `seats` made in a hand, in order."""
        if whole_number("the hand", hand, 0, self.hands - 1) not in self._moves:
            first, end = self._spans[hand]
            game, moves = rewound(self.game, first), []
            for place, action in enumerate(self.game.actions[first:end]):
                moves.append(PlayedMove(hand, place, game.copy(), action))
                game.step(action)
            self._moves[hand] = moves
        return [move for move in self._moves[hand] if move.seat in seats]

    def move(self, hand: int, place: int) -> PlayedMove:
        moves = self.moves(hand)
        return moves[whole_number("the move", place, 0, len(moves) - 1)]

    def verdict(self, move: PlayedMove) -> Verdict:
        """Judge a move. The first time, this may take a second."""
        if move.index not in self._verdicts:
            view = move.before.view()
            self._verdicts[move.index] = self.judge.verdict(view, move.action, self.names)
        return self._verdicts[move.index]

    def is_judged(self, move: PlayedMove) -> bool:
        return move.index in self._verdicts

    def mistakes(self, moves: Iterable[PlayedMove]) -> list[PlayedMove]:
        """The mistakes among `moves`, the costliest first."""
        mistakes = (move for move in moves if self.verdict(move).is_mistake)
        return sorted(
            mistakes, key=lambda move: (-self.verdict(move).cost, -self.verdict(move).points_cost)
        )

    def skill(self, moves: Iterable[PlayedMove]) -> Skill:
        """Costs within the noise count too, with their signs: noise cancels, and errors add up."""
        bids: list[float] = []
        cards: list[float] = []
        for move in moves:
            if move.action != LOOK and (verdict := self.verdict(move)).grade != "forced":
                (bids if move.before.phase == "bidding" else cards).append(verdict.cost)
        return Skill(len(bids), sum(bids), len(cards), sum(cards))

    def luck(self, hand: int, side: int) -> float:
        """How far a deal moves a side's chance of winning, when the coach plays every seat.

        It therefore owes nothing to how anybody at the table played.
        """
        tables = self.move(hand, 0).before._tables.repeat(2)
        play_on(self.judge.network, tables[1:])
        before, after = self.judge.match_chances(self.game.rules, tables, side)
        return after - before

    def chances_between_hands(self, side: int = 0) -> list[float]:
        """A side's chance of winning before the first hand, and after each finished one."""
        moments = (rewound(self.game, 0), *self.game.history)
        tables = np.concatenate([moment._tables for moment in moments])
        return self.judge.match_chances(
            self.game.rules, tables.astype(self.game._tables.dtype), side
        )

    def replay(self, hand: int, seat: int, agents: Sequence[Agent]) -> HandResult:
        """Play a hand again, with `seat` following every hint and `agents` in the other seats.

        The moves before the seat's first stand, since a lesson's were not made by its agents.
        """
        game, result = self.moves(hand, [seat])[0].before.copy(), None
        while result is None:
            view = game.view()
            if view.seat != seat:
                result = game.step(legal_choice(agents[view.seat], view, game.luck))
            elif len(view.legal_actions) == 1:
                result = game.step(view.legal_actions[0])
            else:
                result = game.step(self.judge.analyse(view).action)
        return result

    def report(self, hands: Sequence[int], seats: Collection[int]) -> dict[str, Any]:
        """The review as JSON, with hands and moves counted from 1. docs/coach.md has the keys."""
        moves = [move for hand in hands for move in self.moves(hand, seats)]
        players = []
        for seat in sorted(seats):
            skill = self.skill(move for move in moves if move.seat == seat)
            luck = sum(self.luck(hand, seat % 2) for hand in hands)
            counts = {
                "seat": seat,
                "name": self.names[seat],
                "bids": skill.bids,
                "cards": skill.cards,
            }
            losses = {"lost_per_bid": skill.per_bid, "lost_per_card": skill.per_card}
            players.append(counts | losses | {"luck": luck})
        return {
            "coach": self.judge.name,
            "decisions": sum(self.verdict(move).grade != "forced" for move in moves),
            "mistakes": [self._mistake_as_json(move) for move in self.mistakes(moves)],
            "seats": players,
            "win_chances": self.chances_between_hands(),
        }

    def _mistake_as_json(self, move: PlayedMove) -> dict[str, Any]:
        verdict = self.verdict(move)
        keys = ("grade", "cost", "cost_noise", "points_cost", "points_noise", "reason")
        return {
            "hand": move.hand + 1,
            "move": move.index + 1,
            "seat": move.seat,
            "name": self.names[move.seat],
            "stage": move.stage,
            "action": spell_action(verdict.action),
            "best": spell_action(verdict.best),
            **{key: getattr(verdict, key) for key in keys},
        }
