"""The built-in network in NumPy. Training has the same layers in torch."""

from collections.abc import Mapping

import numpy as np

from spades_env._core.bits import SLOTS
from spades_env._core.distinct import NOT_FORCED, forced_moves
from spades_env._core.layout import BIDDING, NOBODY, Floats, Ints, Tables
from spades_env.agents.neural.features.critic_inputs import encode_match, encode_open
from spades_env.agents.neural.features.inputs import BELIEF_CARDS
from spades_env.agents.neural.features.policy_inputs import PolicyInputs, encode
from spades_env.agents.neural.features.suits import write_belief_cards
from spades_env.agents.neural.network import Network
from spades_env.pickling import Picklable

Weights = Mapping[str, Floats]

_BLOCK = 1024  # Decisions to score at a time. More would not fit in the processor's cache.


def _relu(x: Floats) -> Floats:
    return np.maximum(x, np.zeros(x.shape[-1], x.dtype), out=x)  # a scalar 0 is twice as slow


def apply_stack(weights: Weights, name: str, x: Floats) -> Floats:
    """Apply the linear layers called `name`, with a ReLU between each two."""
    layer = 0
    while f"{name}.{layer}.weight" in weights:
        x = (_relu(x) if layer else x) @ weights[f"{name}.{layer}.weight"].T
        x += weights[f"{name}.{layer}.bias"]
        layer += 1
    return x


def option_logits(weights: Weights, inputs: PolicyInputs, bidding: bool) -> Floats:
    """Shape (m,): a softmax over each decision's options gives the policy."""
    role = "bidder" if bidding else "player"
    summary = _relu(apply_stack(weights, f"{role}_trunk", inputs.situations))
    options = apply_stack(weights, f"{role}_option", inputs.options)
    options += apply_stack(weights, f"{role}_share", summary)[inputs.owners]
    return apply_stack(weights, f"{role}_head", _relu(options))[:, 0]


def belief_logits(weights: Weights, situations: Floats, bidding: bool) -> Floats:
    """Shape (n, 3, BELIEF_CARDS): left opponent, partner or right opponent, for each card."""
    role = "bidder" if bidding else "player"
    summary = _relu(apply_stack(weights, f"{role}_trunk", situations))
    return apply_stack(weights, f"{role}_belief", summary).reshape(-1, 3, BELIEF_CARDS)


class Perceptron(Picklable, Network):
    """A bidder and a card player that score each option, a critic, and a model of the match."""

    def __init__(self, weights: Weights) -> None:
        # BLAS multiplies a small batch 1.5 times as fast by a matrix stored column by column.
        self._weights = {name: np.asfortranarray(weight) for name, weight in weights.items()}

    def logits(self, views: Tables) -> Floats:
        logits, moves = np.full((len(views), SLOTS), -np.inf, np.float32), forced_moves(views)
        has_choice, bids = moves == NOT_FORCED, views["phase"] == BIDDING
        logits[~has_choice, moves[~has_choice]] = 0
        for bidding in (True, False):
            group = np.flatnonzero(has_choice & (bids == bidding))
            for first in range(0, len(group), _BLOCK):
                rows = group[first : first + _BLOCK]
                block = views.take(rows)
                inputs = encode(block, bidding)
                scores = self._option_logits(block, rows, inputs, bidding)
                logits[rows[inputs.owners], inputs.moves] = scores
        return logits

    def _option_logits(
        self, views: Tables, rows: Ints, inputs: PolicyInputs, bidding: bool
    ) -> Floats:
        """`rows` are the places of `views` among those that `logits` was given."""
        return option_logits(self._weights, inputs, bidding)

    def beliefs(self, views: Tables) -> Floats:
        logits = np.zeros((len(views), 3, SLOTS), np.float32)
        cards = np.empty(BELIEF_CARDS, np.int64)
        for bidding in (True, False):
            rows = np.flatnonzero((views["phase"] == BIDDING) == bidding)
            situations = encode(views.take(rows), bidding).situations
            heads = belief_logits(self._weights, situations, bidding)
            for row, head in zip(rows, heads, strict=True):
                write_belief_cards(views[row], cards)
                logits[row][:, cards[cards >= 0]] = head[:, cards >= 0]
        return logits

    def values(self, deals: Tables) -> Floats:
        return apply_stack(self._weights, "critic", encode_open(deals))[:, 0]

    def match_chances(self, tables: Tables) -> Floats:
        # The network learns a correction to the formula's logit, from each side's point of view.
        sides, winners = encode_match(tables), tables["winner"]
        correction = apply_stack(self._weights, "match", sides)[..., 0]
        chances = 1 / (1 + np.exp(-(sides[0, :, -1] + correction[0] - correction[1])))
        return np.where(winners == NOBODY, chances, winners == 0).astype(np.float32)
