"""The likelihood model: how likely a seat's bids and cards were, if it holds a given hand.

A sampler asks that about thousands of hands for one move, so the model is built for it. A network
reads the public part of each clue once, and gives the biases and the output weights of one small
hidden layer. A hand adds a few rows of an embedding table to that layer. This takes about a
hundredth of the time that a policy network needs for the same question.

`training/likelihood.py` trains it.
"""

from functools import cache
from math import exp, log
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from spades_env import models
from spades_env._core.bits import Cards, count
from spades_env._core.jit import kernel, summing
from spades_env._core.layout import Floats, Ints, Tables
from spades_env._core.moves import legal_moves
from spades_env.agents.neural.perceptron import Weights, apply_stack
from spades_env.agents.neural.tensor_file import read_tensors, write_tensors
from spades_env.agents.search.clues import (
    EXCHANGED,
    PATTERNS,
    Clues,
    clues_in,
    encode_public,
    write_patterns,
)

KINDS = 2  # of player: one that plays like the champion, and one that plays like the rule bots

_SHIPPED = Path(models.__file__).parent / "likelihood.safetensors"
_FORMAT, _VERSION, _MOST_BYTES = "likelihood model", 1, 2**24
_SLIP_CHANCE = 0.25  # that a move made at random is the one seen


class Evidence(NamedTuple):
    """One view's n clues, ready for `log_likelihood`, which writes to it: do not share it.

    Attributes:
        clues: Shape (n,).
        since: Shape (n,). The cards that each clue's seat has played from then on.
        layers: Shape (n, 1 + KINDS, hidden). The hidden layer's biases, then each kind's weights.
        biases: Shape (n, KINDS). Those of the outputs.
        embedding: Shape (rows, hidden).
        slip_rates: For each kind of player, the share of its moves that are taken to be random.
        patterns: Shape (PATTERNS,). Working memory.
    """

    clues: Clues
    since: Ints
    layers: Floats
    biases: Floats
    embedding: Floats
    slip_rates: tuple[float, float]
    patterns: Ints


class LikelihoodModel:
    """The model's weights, which turn a view into `Evidence`."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights

    def evidence(self, view: Tables, slip_rates: tuple[float, float]) -> Evidence:
        """What the other seats have done, in an array of one view."""
        clues, embedding = clues_in(view), self._weights["embedding.weight"]
        tables, hidden = clues["table"], embedding.shape[1]
        played = view["played_by"][0, tables["turn"]]
        since = played & ~tables["played"]
        outputs = apply_stack(self._weights, "trunk", encode_public(clues))
        layers = outputs[:, :-KINDS].reshape(len(clues), 1 + KINDS, hidden).copy()
        biases, patterns = outputs[:, -KINDS:].copy(), np.empty(PATTERNS, np.int64)
        return Evidence(clues, since, layers, biases, embedding, slip_rates, patterns)


@cache
def shipped_likelihood_model() -> LikelihoodModel:
    return LikelihoodModel(read_tensors(_SHIPPED, _FORMAT, _VERSION, _MOST_BYTES)[1])


def save_likelihood_model(path: Path, weights: Weights, settings: dict[str, Any]) -> None:
    write_tensors(path, _FORMAT, _VERSION, _MOST_BYTES, settings, weights)


@kernel
def log_likelihood(evidence: Evidence, seat: int, hand: Cards) -> float:
    """The log of the chance of all the seat's moves, if it now holds `hand`.

    The seat is as likely to be one kind of player as the other, and stays so for the hand.
    """
    like_champion = like_bots = 0.5
    champion_slips, bots_slips = evidence.slip_rates
    for index in range(len(evidence.clues)):
        clue = evidence.clues[index]
        if clue.table.turn != seat:
            continue
        clue.table.hands[seat] = held = hand | evidence.since[index]
        if clue.move != EXCHANGED and count(legal_moves(clue.table)) == 1:
            continue
        write_patterns(clue, held, evidence.patterns)
        first, second = _outputs(evidence.layers[index], evidence.embedding, evidence.patterns)
        like_champion *= _chance(first + evidence.biases[index, 0], champion_slips)
        like_bots *= _chance(second + evidence.biases[index, 1], bots_slips)
    return log(like_champion + like_bots)


@kernel
def _chance(log_odds: float, slip_rate: float) -> float:
    return (1 - slip_rate) / (1 + exp(-log_odds)) + slip_rate * _SLIP_CHANCE


@summing
def _outputs(layers: Floats, embedding: Floats, patterns: Ints) -> tuple[float, float]:
    first = second = zero = np.float32(0)
    for unit in range(embedding.shape[1]):
        total = layers[0, unit]
        for pattern in range(PATTERNS):
            total += embedding[np.uint64(patterns[pattern]), unit]
        active = total if total > zero else zero
        first += active * layers[1, unit]
        second += active * layers[2, unit]
    return float(first), float(second)
