"""Playing one hand at every table, and keeping the learner's decisions."""

from collections.abc import Sequence
from math import exp, log
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from spades_env._core.bits import count, lowest
from spades_env._core.deal import move_luck
from spades_env._core.knowledge import hide
from spades_env._core.layout import BIDDING, HAND_OVER, TABLE, Ints, Tables
from spades_env._core.moves import make_move, step
from spades_env.agents.base import Agent
from spades_env.agents.bots.players import RULE_BOTS, RuleBot, bot_action
from spades_env.agents.neural.blocks import Floats
from spades_env.agents.options import distinct_moves
from spades_env.agents.seating import let_move
from spades_env.training.features import encode, encode_contexts
from spades_env.training.league import LEARNER, Player
from spades_env.training.networks import Networks
from spades_env.training.spread import spread, tables_array, tables_tensor
from spades_env.training.stopwatch import Stopwatch
from spades_env.training.teacher import teacher_moves

_NETWORK, _OUTSIDER = -1, -2  # a rule bot's style is its place in RULE_BOTS


class Decisions(NamedTuple):
    """Hand by hand, each in the order made. A position is a fifth the size of its features."""

    positions: Tensor  # the whole table, before the move
    hands: Tensor  # which table it was
    moves: Tensor
    log_chances: Tensor
    contexts: Tensor  # the costliest block of the features, which the critic reads too


def _style(player: Player) -> int:
    if isinstance(player, Networks):
        return _NETWORK
    return RULE_BOTS.index(player.kind) if isinstance(player, RuleBot) else _OUTSIDER


@spread(tables=TABLE, views=TABLE)
def _play_to_a_choice(
    first: int, last: int, tables: Tables, seating: Ints, styles: Ints, views: Tables, queues: Ints
) -> None:
    """Make the rule bots' moves and the networks' forced ones, and say whom each table waits for.

    Queue 0 is for finished hands. Then each player has one for cards and one for bids.
    """
    for index in range(first, last):
        table, view = tables[index], views[index]
        queues[index] = 0
        while table.phase != HAND_OVER:
            player = seating[index, table.turn]
            views[index] = table
            hide(view, table.turn)
            if styles[player] >= 0:
                step(table, bot_action(styles[player], view, move_luck(table)))
                continue
            distinct = distinct_moves(view)
            if styles[player] == _OUTSIDER or count(distinct) > 1:
                queues[index] = 1 + 2 * player + (table.phase == BIDDING)
                break
            make_move(table, lowest(distinct))


@spread()
def _pick(
    first: int, last: int, starts: Ints, logits: Floats, scores: Floats, best: Ints, chances: Floats
) -> None:
    """The option with the best score, and its log chance under `logits`."""
    for index in range(first, last):
        pick, total = starts[index], 0.0
        for option in range(starts[index] + 1, starts[index + 1]):
            pick = option if scores[option] > scores[pick] else pick
        for option in range(starts[index], starts[index + 1]):
            total += exp(logits[option] - logits[pick])
        best[index], chances[index] = pick, -log(total)


@spread(tables=TABLE)
def _make_moves(first: int, last: int, tables: Tables, rows: Ints, moves: Ints) -> None:
    for index in range(first, last):
        make_move(tables[rows[index]], moves[index])


def _let_outsider_move(agent: Agent, tables: Tensor, rows: Tensor) -> None:
    theirs = tables_array(tables.index_select(0, rows))
    let_move(agent, theirs, np.arange(len(theirs)))
    tables[rows] = tables_tensor(theirs, tables.device)


class Rollout:
    def __init__(self, luck: torch.Generator, learn: str) -> None:
        self._luck = luck
        self._learns = {True: learn != "player", False: learn != "bidder"}

    @torch.no_grad()
    def play(
        self,
        tables: Tensor,
        players: Sequence[Player],
        seating: Tensor,
        imitate: bool,
        watch: Stopwatch,
    ) -> Decisions:
        """`seating` gives each seat's index among `players`."""
        styles = seating.new_tensor([_style(player) for player in players])
        views, queues = torch.empty_like(tables), seating.new_empty(len(tables))
        none = queues[:0]
        made = [Decisions(views[:0], none, none, none.float(), encode_contexts(views[:0]))]
        while True:
            with watch("engine"):
                _play_to_a_choice(len(tables), tables, seating, styles, views, queues)
            _, *waiting = queues.argsort(stable=True).split(queues.bincount().tolist())
            if not waiting:
                break
            for queue, rows in enumerate(waiting):
                player, bidding = players[queue // 2], bool(queue % 2)
                if not len(rows):
                    continue
                if isinstance(player, Agent):
                    _let_outsider_move(player, tables, rows)
                    continue
                taught = imitate and queue // 2 == LEARNER
                learns = self._learns[bidding] and queue // 2 == LEARNER
                with watch("features"):
                    seen = views.index_select(0, rows)
                    contexts = encode_contexts(seen)
                if taught:
                    moves, chances = teacher_moves(seen, self._luck), contexts.new_zeros(len(rows))
                else:
                    moves, chances = self._choose(player, seen, bidding, contexts, learns, watch)
                if taught or learns:
                    made.append(
                        Decisions(tables.index_select(0, rows), rows, moves, chances, contexts)
                    )
                with watch("engine"):
                    _make_moves(len(rows), tables, rows, moves)
        joined = Decisions(*map(torch.cat, zip(*made, strict=True)))
        order = joined.hands.argsort(stable=True)
        return Decisions(*(column.index_select(0, order) for column in joined))

    def _choose(
        self,
        networks: Networks,
        views: Tensor,
        bidding: bool,
        contexts: Tensor,
        explore: bool,
        watch: Stopwatch,
    ) -> tuple[Tensor, Tensor]:
        with watch("features"):
            choices = encode(views, bidding, contexts)
        with watch("network"):
            scores = logits = networks.option_logits(choices, bidding)[0]
        if explore:  # the best after Gumbel noise is a draw from the policy
            scores = logits - torch.empty_like(logits).exponential_(generator=self._luck).log_()
        best, chances = choices.starts.new_empty(len(views)), logits.new_empty(len(views))
        _pick(len(views), choices.starts, logits, scores, best, chances)
        return choices.moves[best], chances
