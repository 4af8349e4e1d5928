"""Playing one hand at every table, and keeping the learner's decisions."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from math import exp, log
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from spades_env._core.bits import count, lowest
from spades_env._core.deal import move_seed
from spades_env._core.knowledge import hide
from spades_env._core.layout import BIDDING, HAND_OVER, TABLE, Ints, Tables
from spades_env._core.moves import make_move, step
from spades_env.agents.base import Agent
from spades_env.agents.bots.players import RULE_BOTS, RuleBot, bot_action
from spades_env.agents.neural.features.inputs import Floats
from spades_env.agents.options import distinct_moves
from spades_env.agents.seating import let_move
from spades_env.training.device.kernel import device_kernel, tables_array, tables_tensor
from spades_env.training.features import Choices, encode, encode_contexts
from spades_env.training.imitation import teacher_moves
from spades_env.training.league import LEARNER, Player
from spades_env.training.networks import Networks
from spades_env.training.stopwatch import Stopwatch

_NETWORK, _OUTSIDER = -1, -2  # a rule bot's style is its place in RULE_BOTS
_BIDS, _CARDS, _OUTSIDE, _FINISHED = range(4)  # what a table waits for


class Decisions(NamedTuple):
    """Hand by hand, each in the order made. A position is a fifth the size of its features."""

    positions: Tensor  # the whole table, before the move
    hands: Tensor  # which table it was
    moves: Tensor
    log_probs: Tensor
    contexts: Tensor  # the costliest block of the features, which the critic reads too


class _Waiting(NamedTuple):
    """The tables that wait for the networks' bids, or for their cards."""

    rows: Tensor  # player by player
    counts: list[int]
    bidding: bool


def _style(player: Player) -> int:
    if isinstance(player, Networks):
        return _NETWORK
    return RULE_BOTS.index(player.kind) if isinstance(player, RuleBot) else _OUTSIDER


@device_kernel(tables=TABLE, views=TABLE)
def _play_to_a_choice(
    first: int, last: int, tables: Tables, seating: Ints, styles: Ints, views: Tables, queues: Ints
) -> None:
    """Make the rule bots' moves and the networks' forced ones, and say whom each table waits for.

    There is a queue for each kind of wait and each player.
    """
    for index in range(first, last):
        table, view = tables[index], views[index]
        queues[index] = _FINISHED * len(styles)
        while table.phase != HAND_OVER:
            player = seating[index, table.turn]
            views[index] = table
            hide(view, table.turn)
            if styles[player] >= 0:
                step(table, bot_action(styles[player], view, move_seed(table)))
                continue
            distinct = distinct_moves(view)
            if styles[player] == _OUTSIDER or count(distinct) > 1:
                wait = _BIDS if table.phase == BIDDING else _CARDS
                wait = _OUTSIDE if styles[player] == _OUTSIDER else wait
                queues[index] = wait * len(styles) + player
                break
            make_move(table, lowest(distinct))


@device_kernel()
def _pick(
    first: int,
    last: int,
    starts: Ints,
    logits: Floats,
    scores: Floats,
    best: Ints,
    log_probs: Floats,
) -> None:
    """The option with the best score, and its log probability under `logits`."""
    for index in range(first, last):
        pick, total = starts[index], 0.0
        for option in range(starts[index] + 1, starts[index + 1]):
            pick = option if scores[option] > scores[pick] else pick
        for option in range(starts[index], starts[index + 1]):
            total += exp(logits[option] - logits[pick])
        best[index], log_probs[index] = pick, -log(total)


@device_kernel(tables=TABLE)
def _make_moves(first: int, last: int, tables: Tables, rows: Ints, moves: Ints) -> None:
    for index in range(first, last):
        make_move(tables[rows[index]], moves[index])


def _let_outsider_move(agent: Agent, tables: Tensor, rows: Tensor) -> None:
    theirs = tables_array(tables.index_select(0, rows))
    let_move(agent, theirs, np.arange(len(theirs)))
    tables[rows] = tables_tensor(theirs, tables.device)


def _logits(
    players: Sequence[Player], counts: list[int], choices: Choices, bidding: bool
) -> list[Tensor]:
    """Each network's scores for its own decisions, which come in the order of `players`."""
    ends = [0, *accumulate(counts)]
    edges, logits = choices.starts[ends].tolist(), []
    for player, (first, last), (start, stop) in zip(
        players, pairwise(ends), pairwise(edges), strict=True
    ):
        if last > first and isinstance(player, Networks):
            own = choices._replace(
                views=choices.views[first:last],
                moves=choices.moves[start:stop],
                situations=choices.situations[first:last],
                options=choices.options[start:stop],
                owners=choices.owners[start:stop] - first,
            )
            logits.append(player.option_logits(own, bidding)[0])
        else:
            logits.append(choices.situations.new_empty(0))
    return logits


class Rollout:
    def __init__(self, players: Sequence[Player], rng: torch.Generator, learn: str) -> None:
        self._players, self._rng = players, rng
        self._learns = {True: learn != "player", False: learn != "bidder"}

    @torch.no_grad()
    def play(self, tables: Tensor, seating: Tensor, imitate: bool, watch: Stopwatch) -> Decisions:
        """`seating` gives each seat's index among the players."""
        styles = seating.new_tensor([_style(player) for player in self._players])
        views, queues = torch.empty_like(tables), seating.new_empty(len(tables))
        none = queues[:0]
        made = [Decisions(views[:0], none, none, none.float(), encode_contexts(views[:0]))]
        while True:
            with watch("engine"):
                _play_to_a_choice(len(tables), tables, seating, styles, views, queues)
            counts = queues.bincount(minlength=4 * len(styles)).view(4, -1).tolist()
            if sum(counts[_FINISHED]) == len(tables):
                break
            rows = queues.argsort(stable=True).split([*map(sum, counts)])
            for wait in (_BIDS, _CARDS):
                if len(rows[wait]):
                    waiting = _Waiting(rows[wait], counts[wait], wait == _BIDS)
                    made.append(self._move(tables, views, waiting, imitate, watch))
            for player, own in zip(
                self._players, rows[_OUTSIDE].split(counts[_OUTSIDE]), strict=True
            ):
                if len(own) and isinstance(player, Agent):
                    _let_outsider_move(player, tables, own)
        joined = Decisions(*map(torch.cat, zip(*made, strict=True)))
        order = joined.hands.argsort(stable=True)
        return Decisions(*(column.index_select(0, order) for column in joined))

    def _move(
        self, tables: Tensor, views: Tensor, waiting: _Waiting, imitate: bool, watch: Stopwatch
    ) -> Decisions:
        rows, counts, bidding = waiting
        with watch("features"):
            views = views.index_select(0, rows)
            contexts = encode_contexts(views)
            choices = encode(views, bidding, contexts)
        with watch("network"):
            logits = _logits(self._players, counts, choices, bidding)
        scores, learners = list(logits), slice(counts[LEARNER])  # the learner comes first
        if self._learns[bidding]:  # the best after Gumbel noise is a draw from the policy
            noise = torch.empty_like(logits[LEARNER]).exponential_(generator=self._rng).log_()
            scores[LEARNER] = logits[LEARNER] - noise
        best, log_probs = torch.empty_like(rows), contexts.new_empty(len(rows))
        _pick(len(rows), choices.starts, torch.cat(logits), torch.cat(scores), best, log_probs)
        moves = choices.moves[best]
        if imitate:
            moves[learners], log_probs[learners] = teacher_moves(views[learners], self._rng), 0
        made = Decisions(tables.index_select(0, rows), rows, moves, log_probs, contexts)
        with watch("engine"):
            _make_moves(len(rows), tables, rows, moves)
        return Decisions(*(column[learners] for column in made))
