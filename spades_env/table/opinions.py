"""A model's opinion at a move that was played: its policy, and its beliefs beside the truth."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from spades_env.agents.coach.review import PlayedMove
from spades_env.agents.names import load_agent
from spades_env.agents.teacher import Teacher
from spades_env.cards import PROMOTED, SUIT_NAMES
from spades_env.game import Game
from spades_env.notation import parse_card
from spades_env.rules import Rules
from spades_env.table.house_rules import with_rules_in_words
from spades_env.wording import by_suit, choice_words, percent, short_name

_Floats = NDArray[np.float32]

_LEAST_LISTED = 0.001  # a move that is less likely is listed only if it was played


@dataclass(frozen=True)
class MoveProbability:
    move: str  # `QH`, `4`, `nil`, `blind nil` or `look`
    probability: float
    is_played: bool


@dataclass(frozen=True)
class CardBelief:
    card: str
    probabilities: list[float]  # that each of `Opinion.others` holds it
    holder: int  # the seat that does, which is the mover's own only while its cards are face down


@dataclass(frozen=True)
class SuitBeliefs:
    name: str
    cards: list[CardBelief]  # from high to low


@dataclass(frozen=True)
class Opinion:
    """It comes from the mover's view alone. Only `holder` and `accuracy` use the other hands."""

    policy: list[MoveProbability]  # the likeliest first
    unlikely: str  # how many legal moves are left out of `policy`, in words; empty if none is
    others: list[int]  # the mover's left opponent, partner and right opponent
    beliefs: list[SuitBeliefs]  # about the cards that the mover does not see
    accuracy: str  # how well the beliefs fit the truth, in a sentence; empty if there are none


class ModelInspector:
    """Asks a model about moves that anybody played.

    Args:
        name: A name for `Teacher`. It may import a module, so it must not come from a record.
        rules: Those under which the moves were played.

    Attributes:
        caveat: A warning if the model was not trained for the rules, or else empty.

    Raises:
        SpadesError: The name is not that of a model, or the model cannot be loaded.
    """

    def __init__(self, name: str, rules: Rules) -> None:
        self._teacher, self.title = Teacher(name), short_name(name)
        with load_agent(name) as agent:
            self.caveat = with_rules_in_words(agent.caveat(rules) or "", rules)

    def opinions(self, moves: Sequence[PlayedMove]) -> list[Opinion]:
        views = [move.before.view() for move in moves]
        policies, beliefs = self._teacher.probs(views), self._teacher.beliefs(views)
        return list(map(_opinion, moves, policies, beliefs))


def _opinion(move: PlayedMove, policy: _Floats, beliefs: _Floats) -> Opinion:
    game, others = move.before, [(move.seat + place) % 4 for place in (1, 2, 3)]
    choices = [
        MoveProbability(choice_words(game, action), float(policy[action]), action == move.action)
        for action in game.legal_actions
    ]
    listed = [each for each in choices if each.is_played or each.probability >= _LEAST_LISTED]
    left_out = len(choices) - len(listed)
    on_truth = [
        beliefs[p, parse_card(c)] for p, seat in enumerate(others) for c in game.hands[seat]
    ]
    mean = percent(float(np.mean(on_truth))) if on_truth else None
    return Opinion(
        policy=sorted(listed, key=lambda choice: -choice.probability),
        unlikely=f"{left_out} more under {percent(_LEAST_LISTED, 1)}" if left_out else "",
        others=others,
        beliefs=_beliefs_by_suit(game, move.seat, beliefs),
        accuracy=f"The true holder gets {mean} on average." if mean else "",
    )


def _beliefs_by_suit(game: Game, mover: int, beliefs: _Floats) -> list[SuitBeliefs]:
    deck, promoted = game.rules.deck, PROMOTED[game.rules.deck]
    unseen_seats = (seat for seat in range(4) if seat != mover or not game.looked[mover])
    holders = {card: seat for seat in unseen_seats for card in game.hands[seat]}
    rising = sorted(holders.keys() - set(promoted), key=parse_card)
    rising += [card for card in promoted if card in holders]

    def belief(card: str) -> CardBelief:
        return CardBelief(card, beliefs[:, parse_card(card)].tolist(), holders[card])

    return [
        SuitBeliefs(SUIT_NAMES[suit], list(map(belief, cards)))
        for suit, cards in by_suit(rising, deck).items()
        if cards
    ]
