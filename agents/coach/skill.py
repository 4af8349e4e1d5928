"""Skill and luck apart: the chance of winning that decisions lost, and that the deal gave."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass

from spades_env.agents.coach.judge import Judge
from spades_env.agents.coach.verdict import Decision
from spades_env.agents.search.judging import match_chances
from spades_env.agents.search.playouts import play_on
from spades_env.game import Game
from spades_env.record import hand_starts, rewound


@dataclass(frozen=True)
class Skill:
    """Sums over decisions that held a real choice. A passed card counts as a card."""

    bids: int = 0
    bid_loss: float = 0.0
    cards: int = 0
    card_loss: float = 0.0

    def __add__(self, other: "Skill") -> "Skill":
        return Skill(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    @property
    def per_bid(self) -> float | None:
        return max(self.bid_loss, 0) / self.bids if self.bids else None

    @property
    def per_card(self) -> float | None:
        return max(self.card_loss, 0) / self.cards if self.cards else None


def skill_of(decisions: Iterable[Decision]) -> Skill:
    """Costs within the noise count too, with their signs: noise cancels, and small leaks do not."""
    total = Skill()
    for decision in decisions:
        if decision.verdict.grade != "forced":
            cost = decision.verdict.cost
            total += Skill(1, cost) if decision.is_bid else Skill(cards=1, card_loss=cost)
    return total


def luck(judge: Judge, game: Game, hand: int, side: int) -> float:
    """How far this deal moves the side's chance of winning, with the judge's play in every seat.

    So it owes nothing to how anybody at the table played.
    """
    tables = rewound(game, hand_starts(game)[hand])._tables
    before = float(match_chances(judge.network, tables)[0])
    play_on(judge.network, tables)
    gain = float(match_chances(judge.network, tables)[0]) - before
    return -gain if side else gain
