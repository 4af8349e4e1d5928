"""Training the search's likelihood model: `python -m spades_env.training.likelihood --help`.

It plays hands under every preset, with `champion-v1` in most seats and rule bots in the rest. Each
legal move of each position is one example. Its two labels are the chance that the network makes
that move, and the share of the rule bots that do.
"""

import os
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from time import process_time
from typing import NamedTuple

import numpy as np
import torch
import tyro
from threadpoolctl import threadpool_limits
from torch import Tensor, nn

from spades_env._core.bits import SLOTS, count, lowest
from spades_env._core.distinct import actions_of, distinct_moves, equivalent_moves, representative
from spades_env._core.jit import kernel
from spades_env._core.layout import BIDDING, EXCHANGE, HAND_OVER, PLAYING, Floats, Ints, Tables
from spades_env._core.moves import legal_moves, move_of, step_rows
from spades_env._core.rng import branch
from spades_env.agents.bots.rule_bots import RULE_BOTS, bot_action
from spades_env.agents.bots.standard import standard_card
from spades_env.agents.names import model_from_name
from spades_env.agents.neural.features.inputs import width
from spades_env.agents.neural.network import Network, adapted
from spades_env.agents.search.clues import (
    EMBEDDING_ROWS,
    EXCHANGED,
    PATTERNS,
    PUBLIC,
    Clues,
    empty_clues,
    encode_public,
    write_patterns,
)
from spades_env.agents.search.likelihood import KINDS, save_likelihood_model
from spades_env.errors import SpadesError, whole_number
from spades_env.game_start import check_seed
from spades_env.training.config import MAX_HANDS, Config
from spades_env.training.dealing import TrainingMatches
from spades_env.training.devices import tables_array
from spades_env.training.optimizers import Soap
from spades_env.views import views_of

# `bold` and `bag-shy` are held out, to test the model on players that it has not met.
_BOT_NAMES = (
    *("standard", "standard-v1", "timid", "nil-lover", "careless", "noisy"),
    *("improver", "novice", "beginner", "easy"),
)
_BOTS = np.array([RULE_BOTS.index(name) for name in _BOT_NAMES])
_BOT_SEAT_SHARE = 0.25
# Of equivalent cards `champion-v1` plays the lowest, and `champion` the one that `standard` would.
# This share of the network's label is spread over them all, so that no habit is taken for granted.
_ANY_EQUIVALENT_SHARE = 0.3

_MATCHES = Config(hands_per_iteration=1024, house_rules=0.2, rare_rules=0.05)
_TRUNK, _HIDDEN = (160, 128), 96
_MINIBATCH = 4096
_LEARNING_RATE, _EMBEDDING_RATE, _WARM_UP_SHARE = 4e-3, 2e-2, 0.01


class Examples(NamedTuple):
    clues: Clues  # (n,)
    hands: Ints  # (n,) the cards that each clue's seat held
    labels: Floats  # (n, KINDS)


class _Model(nn.Module):
    """The same layers as `LikelihoodModel`, under the same names."""

    def __init__(self) -> None:
        super().__init__()
        widths = (width(PUBLIC), *_TRUNK, (1 + KINDS) * _HIDDEN + KINDS)
        self.trunk = nn.ModuleList(nn.Linear(*sizes) for sizes in pairwise(widths))
        self.embedding = nn.EmbeddingBag(EMBEDDING_ROWS, _HIDDEN, mode="sum")
        nn.init.normal_(self.embedding.weight, std=0.1)

    def forward(self, public: Tensor, patterns: Tensor) -> Tensor:
        """Shape (n, KINDS): the log odds that each kind of player makes the move."""
        for layer, linear in enumerate(self.trunk):
            public = linear(public.relu() if layer else public)
        base, gates, biases = public.split([_HIDDEN, KINDS * _HIDDEN, KINDS], dim=1)
        hidden = (base + self.embedding(patterns)).relu()
        return (gates.unflatten(1, (KINDS, _HIDDEN)) * hidden[:, None]).sum(dim=2) + biases


def main(out: Path, hands: int = 400_000, seed: int = 0) -> None:
    """Train a likelihood model on one core.

    Args:
        out: The file to write. The search reads models/likelihood.safetensors.
        hands: How many hands to learn from: at least 1,024.
        seed: Fixes the weights at the start, and the hands.
    """
    hands = whole_number("--hands", hands, _MATCHES.hands_per_iteration, MAX_HANDS)
    if out.is_dir() or not os.access(out.parent, os.W_OK):  # Find out now, and not at the end.
        raise SpadesError(f"cannot write {out}: name a file in a folder that you may write to")
    torch.set_num_threads(1)
    torch.manual_seed(check_seed(seed))
    model, iterations = _Model(), hands // _MATCHES.hands_per_iteration
    optimizers = {
        Soap([{"params": model.trunk.parameters()}], _LEARNING_RATE): _LEARNING_RATE,
        torch.optim.Adam(model.embedding.parameters(), fused=True): _EMBEDDING_RATE,
    }
    with threadpool_limits(1):
        for iteration, examples in zip(range(iterations), _examples(seed), strict=False):
            progress, losses = (iteration + 0.5) / iterations, []
            for optimizer, rate in optimizers.items():
                optimizer.param_groups[0]["lr"] = rate * min(
                    progress / _WARM_UP_SHARE, 1 - progress
                )
            order = torch.randperm(len(examples.labels))
            for rows in order.tensor_split(len(order) // _MINIBATCH):
                public, patterns, labels = _encode(examples, rows.numpy())
                loss = nn.functional.binary_cross_entropy_with_logits(
                    model(public, patterns), labels, reduction="none"
                ).mean(dim=0)
                model.zero_grad()
                loss.sum().backward()
                for optimizer in optimizers:
                    optimizer.step()
                losses.append(loss.detach())
            if iteration % max(iterations // 20, 1) == 0 or iteration == iterations - 1:
                network_loss, bots_loss = torch.stack(losses).mean(dim=0)
                figures = f"loss {network_loss:.4f} on the network, {bots_loss:.4f} on the bots"
                print(f"{progress:4.0%} after {process_time():4.0f} s: {figures}", flush=True)
    weights = {name: weight.detach().numpy() for name, weight in model.named_parameters()}
    save_likelihood_model(out, weights, {"hands": hands, "seed": seed})
    print(f"Saved {out}.")


def _examples(seed: int) -> Iterator[Examples]:
    """Endless batches, each from the next hand of every match."""
    network, rng = adapted(model_from_name("champion-v1").network()), np.random.default_rng(seed)
    matches = TrainingMatches(_MATCHES, torch.device("cpu"))
    while True:
        parts = _play_hands(network, tables_array(matches.deal(rng)), rng)
        yield Examples(*map(np.concatenate, zip(*parts, strict=True)))


def _play_hands(network: Network, tables: Tables, rng: np.random.Generator) -> Iterator[Examples]:
    """Play in place, and yield the examples of each move."""
    dealt, bots = tables["hands"].copy(), rng.integers(len(_BOTS), size=(len(tables), 4))
    has_bot = rng.random(bots.shape) < _BOT_SEAT_SHARE
    while len(rows := np.flatnonzero(tables["phase"] != HAND_OVER)):
        seen, seeds = views_of(tables, rows)
        views, bot_moves = seen._tables, np.empty((len(rows), len(_BOTS)), np.int64)
        probs = network.probs(views)
        _write_bot_moves(views, seeds, bot_moves)
        clues, hands = empty_clues(14 * len(rows)), np.empty(14 * len(rows), np.int64)
        labels = np.zeros((len(clues), KINDS), np.float32)
        found = _write_moves(views, probs, bot_moves, clues, hands, labels)
        yield Examples(clues[:found], hands[:found], labels[:found])

        seats = rows, views["turn"]
        by_bots = bot_moves[np.arange(len(rows)), bots[seats]]
        moves = np.where(has_bot[seats], by_bots, probs.argmax(axis=1))
        step_rows(tables, rows, actions_of(views, moves))
        exchanged = rows[(views["phase"] == EXCHANGE) & (tables["phase"][rows] == PLAYING)]
        if len(exchanged):
            yield _exchange_examples(tables.take(exchanged), dealt[exchanged])


@kernel
def _write_bot_moves(views: Tables, seeds: Ints, moves: Ints) -> None:
    for index in range(len(views)):
        for bot in range(len(_BOTS)):
            action = bot_action(_BOTS[bot], views[index], branch(seeds[index], bot))
            moves[index, bot] = move_of(views[index], action)


@kernel
def _write_moves(
    views: Tables, probs: Floats, bot_moves: Ints, clues: Clues, hands: Ints, labels: Floats
) -> int:
    """Write an example for each legal bid or card where there is a choice. Returns how many."""
    found, tables = 0, clues["table"]
    for index in range(len(views)):
        view = views[index]
        legal, distinct = legal_moves(view), distinct_moves(view)
        if view.phase == EXCHANGE or not view.looked[view.turn] or count(legal) == 1:
            continue
        for move in range(SLOTS):
            if not legal >> move & 1:
                continue
            tables[found], clues[found].move, hands[found] = view, move, view.hands[view.turn]
            first, share = representative(distinct, move), 1.0
            if view.phase != BIDDING:
                equals = equivalent_moves(view, first)
                habits = (move == lowest(equals)) + (move == standard_card(view, equals))
                share = _ANY_EQUIVALENT_SHARE / count(equals)
                share += (1 - _ANY_EQUIVALENT_SHARE) * habits / 2
            labels[found, 0] = share * probs[index, first]
            for bot_move in bot_moves[index]:
                labels[found, 1] += (bot_move == move) / len(_BOTS)
            found += 1
    return found


def _exchange_examples(tables: Tables, dealt: Ints) -> Examples:
    """Each hand after an exchange, labelled 1, and before it, labelled 0.

    The model's odds are then how much likelier an exchange makes a hand.
    """
    rows, seats = (indices.repeat(2) for indices in tables["passes"].nonzero())
    is_after = np.arange(len(rows)) % 2 == 0
    clues = empty_clues(len(rows))
    clues["table"], clues["move"] = tables[rows], EXCHANGED
    clues["table"]["turn"] = seats
    hands = np.where(is_after, tables["hands"][rows, seats], dealt[rows, seats])
    return Examples(clues, hands, np.repeat(is_after[:, None], KINDS, axis=1).astype(np.float32))


def _encode(examples: Examples, rows: Ints) -> tuple[Tensor, Tensor, Tensor]:
    """The model's two inputs for some of the examples, and their labels."""
    clues, hands, labels = examples.clues.take(rows), examples.hands[rows], examples.labels[rows]
    public, patterns = encode_public(clues), np.empty((len(clues), PATTERNS), np.int64)
    _write_all_patterns(clues, hands, patterns)
    return torch.from_numpy(public), torch.from_numpy(patterns), torch.from_numpy(labels)


@kernel
def _write_all_patterns(clues: Clues, hands: Ints, patterns: Ints) -> None:
    for index in range(len(clues)):
        write_patterns(clues[index], hands[index], patterns[index])


if __name__ == "__main__":
    try:
        tyro.cli(main)
    except SpadesError as error:
        raise SystemExit(f"error: {error}") from None
