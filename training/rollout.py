"""Playing one hand at every table, and keeping the learner's decisions."""

from typing import NamedTuple

import numpy as np
import torch

from spades_env._core.layout import BIDDING, HAND_OVER, Ints, Tables
from spades_env._core.moves import step_rows
from spades_env.agents.base import Agent
from spades_env.agents.neural.blocks import Floats
from spades_env.agents.neural.choices import Choices, encode
from spades_env.agents.neural.context import encode_contexts
from spades_env.agents.neural.policy import (
    UNDECIDED,
    actions_of,
    best_options,
    forced_moves,
    log_chances,
)
from spades_env.agents.seating import let_move
from spades_env.rows import views_of
from spades_env.training.league import LEARNER
from spades_env.training.networks import Networks
from spades_env.training.stopwatch import Stopwatch
from spades_env.training.teacher import teacher_moves


class Decisions(NamedTuple):
    """Hand by hand, each in the order made. A position is a fifth the size of its features."""

    positions: Tables  # the whole table, before the move
    hands: Ints  # which table it was
    moves: Ints
    log_chances: Floats
    contexts: Floats  # the costliest block of the features, which the critic reads too


class Rollout:
    def __init__(self, networks: Networks, rng: np.random.Generator, learn: str) -> None:
        self._networks, self._rng = networks, rng
        self._learns = {True: learn != "player", False: learn != "bidder"}

    def play(
        self, tables: Tables, agents: list[Agent], seating: Ints, imitate: bool, watch: Stopwatch
    ) -> Decisions:
        made: list[Decisions] = []
        while len(playing := np.flatnonzero(tables["phase"] != HAND_OVER)):
            movers = seating[playing, tables["turn"][playing]]
            for index, agent in enumerate(agents):
                if len(rows := playing[movers == index]):
                    let_move(agent, tables, rows)
            made += self._move(tables, playing[movers == LEARNER], imitate, watch)
        # Joined as bytes: NumPy copies records field by field.
        positions = np.concatenate([part.positions.view(np.uint8) for part in made])
        _, *columns = zip(*made, strict=True)
        joined: list[Tables] = [positions.view(tables.dtype), *map(np.concatenate, columns)]
        order = np.argsort(Decisions(*joined).hands, kind="stable")
        return Decisions(*(column.take(order, axis=0) for column in joined))

    def _move(self, tables: Tables, rows: Ints, imitate: bool, watch: Stopwatch) -> list[Decisions]:
        with watch("engine"):
            seen, luck = views_of(tables, rows)
            views = seen._tables
            moves = forced_moves(views)
        made = []
        undecided, bids = moves == UNDECIDED, views["phase"] == BIDDING
        for bidding in (True, False):
            group = np.flatnonzero(undecided & (bids == bidding))
            choosers = views.take(group)
            chances: Floats = np.zeros(len(group), np.float32)
            with watch("features"):
                contexts = encode_contexts(choosers)
            if len(group) and imitate:
                moves[group] = teacher_moves(choosers, luck[group])
            elif len(group):
                with watch("features"):
                    choices = encode(choosers, bidding, contexts)
                moves[group], chances = self._sample(choices, bidding, watch)
            if self._learns[bidding] or imitate:
                hands = rows[group]
                made.append(Decisions(tables.take(hands), hands, moves[group], chances, contexts))
        with watch("engine"):
            step_rows(tables, rows, actions_of(views, moves))
        return made

    def _sample(self, choices: Choices, bidding: bool, watch: Stopwatch) -> tuple[Ints, Floats]:
        with watch("network"), torch.no_grad():
            logits = self._networks.option_logits(choices, bidding)[0].cpu().numpy()
        # The best after Gumbel noise is a draw from the policy. A frozen part plays its best.
        noise = self._rng.gumbel(size=len(logits)).astype(np.float32) * self._learns[bidding]
        chosen = best_options(logits + noise, choices)
        return choices.moves[chosen], log_chances(logits, choices)[chosen]
