"""Playing one hand at every table, and recording the learner's decisions."""

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from math import exp, log
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from spades_env._core.bits import SLOTS, count, lowest
from spades_env._core.deal import move_seed
from spades_env._core.distinct import distinct_moves
from spades_env._core.knowledge import hide
from spades_env._core.layout import BIDDING, HAND_OVER, NO_BID, TABLE, Floats, Ints, Tables
from spades_env._core.moves import make_move, step
from spades_env.agents.base import Agent
from spades_env.agents.bots.rule_bots import RULE_BOTS, RuleBot, bot_action
from spades_env.agents.calling import let_move
from spades_env.agents.model_players import bait_bid
from spades_env.agents.neural.network import adapt_view
from spades_env.past_hands import PastHands
from spades_env.training.devices import device_kernel, tables_array, tables_tensor
from spades_env.training.input_tensors import (
    PolicyTensors,
    encode_contexts,
    encode_decisions,
    past_at,
)
from spades_env.training.metrics import Stopwatch
from spades_env.training.networks import Networks
from spades_env.training.pool import (
    LEARNER,
    AdaptedNetworks,
    BaitingNetworks,
    PoolMember,
)

# It gives the probability of each option, in place of the learner.
TeacherProbs = Callable[[PolicyTensors], Tensor]

# A kernel knows each member of the pool by a code: one of these, or an index into RULE_BOTS.
_NETWORK, _ADAPTED_NETWORK, _BAITING_NETWORK, _OTHER_AGENT = -1, -2, -3, -4
_NETWORK_CODES = {
    Networks: _NETWORK,
    AdaptedNetworks: _ADAPTED_NETWORK,
    BaitingNetworks: _BAITING_NETWORK,
}
# What a table is waiting for: a network's bid or card, another agent's move, or nothing.
_BID, _CARD, _AGENT_MOVE, _FINISHED = range(4)


class Decisions(NamedTuple):
    """The learner's decisions, table by table, and in the order made at each table.

    Positions are stored in place of their features, which are five times the size.
    """

    positions: Tensor  # the whole table, before the move
    hands: Tensor  # the index of that table
    moves: Tensor
    log_probs: Tensor  # of each move, under the policy that made it
    contexts: Tensor  # the costliest block of features, kept because the critic reads it too
    teacher_probs: Tensor  # (n, SLOTS) of every move, if a teacher made them; or else (n, 0)

    @property
    def are_imitated(self) -> bool:
        return self.teacher_probs.shape[1] > 0


class Trajectories(NamedTuple):
    """Hands to learn from."""

    dealt: Tensor  # the tables before the first bid
    finished: Tensor  # the tables after the last card
    decisions: Decisions
    seat_kinds: Tensor  # (decisions, 4) who sat in each seat, as in `PlayerPool.kinds`
    past: PastHands | None = None  # for each hand, those before it in its match


class _Waiting(NamedTuple):
    """The tables that wait for a network's bid, or those that wait for a network's card."""

    rows: Tensor  # sorted by the member that is to move
    counts: list[int]  # how many rows each member has
    bidding: bool
    past: PastHands | None  # of all the tables


class Rollout:
    """Plays hands in lockstep, so that each network is called once for all tables that wait for it.

    The learner samples its moves in the `roles` that learn, and so does a teacher. Every other move
    is greedy.
    """

    def __init__(
        self, members: Sequence[PoolMember], rng: torch.Generator, roles: tuple[str, ...]
    ) -> None:
        self._members, self._rng, self._roles = members, rng, roles

    @torch.no_grad()
    def play(
        self,
        tables: Tensor,
        seating: Tensor,
        watch: Stopwatch,
        teacher: TeacherProbs | None = None,
        past: PastHands | None = None,
    ) -> Decisions:
        """Play the hands out in place. `seating` comes from `PlayerPool.draw_seating`."""
        codes = seating.new_tensor([_member_code(member) for member in self._members])
        views, queues = torch.empty_like(tables), seating.new_empty(len(tables))
        empty = queues[:0]  # the learner may get no decisions at all
        contexts = encode_contexts(views[:0])
        probs = contexts.new_empty(0, SLOTS if teacher else 0)
        made = [Decisions(views[:0], empty, empty, empty.float(), contexts, probs)]
        while True:
            with watch("engine"):
                _play_until_waiting(len(tables), tables, seating, codes, views, queues)
            counts = queues.bincount(minlength=4 * len(codes)).view(4, -1).tolist()
            if sum(counts[_FINISHED]) == len(tables):
                break
            rows = queues.argsort(stable=True).split([*map(sum, counts)])
            for wait in (_BID, _CARD):
                if len(rows[wait]):
                    waiting = _Waiting(rows[wait], counts[wait], wait == _BID, past)
                    made.append(self._move_networks(tables, views, waiting, teacher, watch))
            rows_by_member = rows[_AGENT_MOVE].split(counts[_AGENT_MOVE])
            for member, own_rows in zip(self._members, rows_by_member, strict=True):
                if len(own_rows) and isinstance(member, Agent):
                    _move_agent(member, tables, own_rows, past)
        joined = Decisions(*map(torch.cat, zip(*made, strict=True)))
        order = joined.hands.argsort(stable=True)
        return Decisions(*(column.index_select(0, order) for column in joined))

    def _move_networks(
        self,
        tables: Tensor,
        views: Tensor,
        waiting: _Waiting,
        teacher: TeacherProbs | None,
        watch: Stopwatch,
    ) -> Decisions:
        """Make one move at each waiting table, and return those that were the learner's."""
        rows, counts, bidding, past = waiting
        with watch("features"):
            views = views.index_select(0, rows)
            contexts = encode_contexts(views)
            inputs = encode_decisions(views, bidding, contexts)._replace(past=past_at(past, rows))
        with watch("network"):
            logits = _logits_by_member(self._members, counts, inputs, bidding, teacher)
        scores, learners = list(logits), slice(counts[LEARNER])  # the learner's rows come first
        if teacher or ("bidder" if bidding else "player") in self._roles:
            # The highest logit after adding Gumbel noise is a sample from the policy.
            noise = torch.empty_like(logits[LEARNER]).exponential_(generator=self._rng).log_()
            scores[LEARNER] = logits[LEARNER] - noise
        best, log_probs = torch.empty_like(rows), contexts.new_empty(len(rows))
        _pick_best(len(rows), inputs.starts, torch.cat(logits), torch.cat(scores), best, log_probs)
        moves = inputs.moves[best]
        probs = contexts.new_zeros(len(rows), SLOTS if teacher else 0)
        if teacher:
            options = slice(len(logits[LEARNER]))
            probs[inputs.owners[options], inputs.moves[options]] = logits[LEARNER].exp()
        made = Decisions(tables.index_select(0, rows), rows, moves, log_probs, contexts, probs)
        with watch("engine"):
            _make_moves(len(rows), tables, rows, moves)
        return Decisions(*(column[learners] for column in made))


def _member_code(member: PoolMember) -> int:
    if isinstance(member, Networks):
        return _NETWORK_CODES[type(member)]
    return RULE_BOTS.index(member.kind) if isinstance(member, RuleBot) else _OTHER_AGENT


@device_kernel(tables=TABLE, views=TABLE)
def _play_until_waiting(
    first: int, last: int, tables: Tables, seating: Ints, codes: Ints, views: Tables, queues: Ints
) -> None:
    """Make the rule bots' moves and the networks' forced moves, until each table has to wait.

    `views` gets the view of the seat to move. `queues` gets `wait * members + member`, so sorting
    by it groups the tables by what they wait for, and then by whom.
    """
    for index in range(first, last):
        table, view = tables[index], views[index]
        queues[index] = _FINISHED * len(codes)
        while table.phase != HAND_OVER:
            member = seating[index, table.turn]
            views[index] = table
            hide(view, table.turn)
            if codes[member] >= 0:
                step(table, bot_action(codes[member], view, move_seed(table)))
                continue
            if codes[member] == _BAITING_NETWORK:
                bait = bait_bid(view, move_seed(table))
                if bait != NO_BID:
                    make_move(table, bait)
                    continue
            if codes[member] == _ADAPTED_NETWORK:
                adapt_view(view)
            distinct = distinct_moves(view)
            if codes[member] == _OTHER_AGENT or count(distinct) > 1:
                wait = _BID if table.phase == BIDDING else _CARD
                wait = _AGENT_MOVE if codes[member] == _OTHER_AGENT else wait
                queues[index] = wait * len(codes) + member
                break
            make_move(table, lowest(distinct))


def _logits_by_member(
    members: Sequence[PoolMember],
    counts: list[int],
    inputs: PolicyTensors,
    bidding: bool,
    teacher: TeacherProbs | None,
) -> list[Tensor]:
    """Each member's logits for its own `counts[member]` decisions in `inputs`."""
    decision_edges = [0, *accumulate(counts)]
    option_edges, logits = inputs.starts[decision_edges].tolist(), []
    for member, (first, last), (start, stop) in zip(
        members, pairwise(decision_edges), pairwise(option_edges), strict=True
    ):
        if last > first and isinstance(member, Networks):
            own = inputs._replace(
                views=inputs.views[first:last],
                moves=inputs.moves[start:stop],
                situations=inputs.situations[first:last],
                options=inputs.options[start:stop],
                owners=inputs.owners[start:stop] - first,
                past=past_at(inputs.past, torch.arange(first, last)),
            )
            if teacher and member is members[LEARNER]:
                logits.append(teacher(own).log())
            else:
                logits.append(member.option_logits(own, bidding)[0])
        else:
            logits.append(inputs.situations.new_empty(0))
    return logits


@device_kernel()
def _pick_best(
    first: int,
    last: int,
    starts: Ints,
    logits: Floats,
    scores: Floats,
    best: Ints,
    log_probs: Floats,
) -> None:
    """Write each decision's best-scoring option, and its log probability under `logits`."""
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


def _move_agent(agent: Agent, tables: Tensor, rows: Tensor, past: PastHands | None) -> None:
    """Let an agent that plays in NumPy move, on copies of its tables."""
    copies = tables_array(tables.index_select(0, rows))
    let_move(agent, copies, np.arange(len(copies)), past_at(past, rows))
    tables[rows] = tables_tensor(copies, tables.device)
