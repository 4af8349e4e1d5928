"""`Network`: what the search, the coach and the arena ask of a model, whatever its kind.

`AdaptedNetwork` makes a network usable under rules that it was not trained for, and `BotNetwork`
gives the rule bot `standard` the same interface.
"""

import copy
from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from spades_env._core.bits import SLOTS
from spades_env._core.distinct import distinct_moves, representative
from spades_env._core.jit import kernel
from spades_env._core.layout import HAND_OVER, Floats, Ints, Table, Tables, copy_tables
from spades_env._core.moves import make_move
from spades_env._core.scoring import bids_itself, default_scoring
from spades_env.agents.bots.standard import standard_move
from spades_env.agents.match_value import hand_value, hand_value_given, side_chance
from spades_env.past_hands import PastHands
from spades_env.pickling import Picklable

_BOT_MOVE_LOGIT = 1.0  # Every other distinct move has a logit of 0.


class Network(ABC):
    """A policy, a belief head, a critic and a model of the match. All are batched and stateless."""

    @abstractmethod
    def logits(self, views: Tables) -> Floats:
        """Shape (n, SLOTS): the policy's logit for each move, in views of the seat to move.

        Only the distinct moves have finite logits.
        """

    @abstractmethod
    def beliefs(self, views: Tables) -> Floats:
        """Shape (n, 3, SLOTS): logits that the mover's left, partner or right holds each card."""

    @abstractmethod
    def values(self, deals: Tables) -> Floats:
        """Shape (n,): the expected `result_value` to the mover's side, given all four hands."""

    @abstractmethod
    def match_chances(self, tables: Tables) -> Floats:
        """Shape (n,): side 0's chance of winning the match, from the score between hands."""

    def with_past_hands(self, past: PastHands) -> "Network":
        """The network whose policy is shown these hands. If it reads none, that is this one.

        Args:
            past: A row for each of the views that the policy will be given, or one row for all.
        """
        return self

    def probs(self, views: Tables) -> Floats:
        """Shape (n, SLOTS): the policy's probability for each move."""
        return softmax(self.logits(views))


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def best_moves(network: Network, views: Tables) -> Ints:
    """Shape (n,): the policy's most likely move in each view."""
    return network.logits(views).argmax(axis=1)


@kernel
def write_hand_values(before: Tables, after: Tables, chance_gained: Floats, values: Floats) -> None:
    for index in range(len(after)):
        values[index] = hand_value_given(before[index], after[index], 0, chance_gained[index])


def hand_values(before: Tables, after: Tables, chance_gained: Floats) -> Floats:
    """Shape (n,): each finished hand's value to side 0, given a model's gain in match chance.

    This is the reward in training, and so what a critic predicts.
    """
    values = np.empty(len(after), np.float32)
    write_hand_values(before, after, chance_gained, values)
    return values


class AdaptedNetwork(Picklable, Network):
    """A network, with substitutes for what it was not trained for. Get one from `adapted`.

    A policy knows only hands that were bid, so in a hand that bids itself it is shown invented
    contracts. A critic and a match model know only the default scoring. Under any other, match
    chances come from the formula, and `critic_applies` tells a caller to play the hand out.
    """

    def __init__(self, network: Network) -> None:
        self._network = network

    def with_past_hands(self, past: PastHands) -> "AdaptedNetwork":
        network = self._network.with_past_hands(past)
        if network is self._network:
            return self
        duplicate = copy.copy(self)
        duplicate._network = network
        return duplicate

    def logits(self, views: Tables) -> Floats:
        return self._network.logits(_with_contracts(views))

    def beliefs(self, views: Tables) -> Floats:
        return self._network.beliefs(_with_contracts(views))

    def critic_applies(self, tables: Tables) -> NDArray[np.bool_]:
        """Shape (n,): whether `values` can be trusted under each table's scoring."""
        return _has_default_scoring(tables)

    def values(self, deals: Tables) -> Floats:
        return self._network.values(deals)

    def match_chances(self, tables: Tables) -> Floats:
        learned = self._network.match_chances(tables)
        return np.where(_has_default_scoring(tables), learned, _formula_chances(tables))

    def finished_values(self, before: Tables, after: Tables) -> Floats:
        """Shape (n,): the value to side 0 of each hand that was in play `before` and has ended."""
        gained = self._network.match_chances(after) - self._network.match_chances(before)
        by_formula = np.empty(len(after), np.float32)
        _write_formula_values(before, after, by_formula)
        learned = hand_values(before, after, gained)
        return np.where(_has_default_scoring(before), learned, by_formula)


def adapted(network: Network) -> AdaptedNetwork:
    """`network` in an `AdaptedNetwork`, unless it is one already."""
    return network if isinstance(network, AdaptedNetwork) else AdaptedNetwork(network)


def _has_default_scoring(tables: Tables) -> NDArray[np.bool_]:
    found = np.empty(len(tables), np.bool_)
    _write_default_scoring(tables, found)
    return found


@kernel
def _write_default_scoring(tables: Tables, found: NDArray[np.bool_]) -> None:
    for index in range(len(tables)):
        found[index] = default_scoring(tables[index])


def _formula_chances(tables: Tables) -> Floats:
    chances = np.empty(len(tables), np.float32)
    _write_formula_chances(tables, chances)
    return chances


@kernel
def _write_formula_chances(tables: Tables, chances: Floats) -> None:
    for index in range(len(tables)):
        chances[index] = side_chance(tables[index], 0)


@kernel
def _write_formula_values(before: Tables, after: Tables, values: Floats) -> None:
    for index in range(len(after)):
        values[index] = hand_value(before[index], after[index], 0)


def _with_contracts(views: Tables) -> Tables:
    """`views`, with any hand that bids itself shown as one where each side needs half the rest.

    In both kinds of hand every trick counts, so the policy plays them alike.
    """
    if not views["rules"]["first_hand_bids_itself"].any():
        return views
    views = copy_tables(views)
    _invent_contracts(views)
    return views


@kernel
def _invent_contracts(views: Tables) -> None:
    for index in range(len(views)):
        adapt_view(views[index])


@kernel
def adapt_view(view: Table) -> None:
    """Change a view, in place, into the one that an `AdaptedNetwork` shows to its policy."""
    if bids_itself(view):
        share = (16 - (view.play_count >> 2)) // 4  # a quarter of the tricks left, rounded up
        for seat in range(4):
            view.bids[seat] = view.tricks[seat] + share
            view.scores[seat & 1] = view.bags[seat & 1] = 0
        view.rules.first_hand_bids_itself = view.rules.bag_penalty = 0


class BotNetwork(Network):
    """`standard` as a `Network`, so that a coach that has no network can still search.

    Its policy favours the bot's move, its beliefs are even, and its critic plays the hand out.
    """

    def logits(self, views: Tables) -> Floats:
        logits = np.empty((len(views), SLOTS), np.float32)
        _write_bot_logits(views, logits)
        return logits

    def beliefs(self, views: Tables) -> Floats:
        return np.zeros((len(views), 3, SLOTS), np.float32)

    def values(self, deals: Tables) -> Floats:
        values = np.empty(len(deals), np.float32)
        _write_bot_values(deals, copy_tables(deals), values)
        return values

    def match_chances(self, tables: Tables) -> Floats:
        return _formula_chances(tables)


@kernel
def _write_bot_logits(views: Tables, logits: Floats) -> None:
    for index in range(len(views)):
        distinct = distinct_moves(views[index])
        for move in range(SLOTS):
            logits[index, move] = 0.0 if distinct >> move & 1 else -np.inf
        logits[index, representative(distinct, standard_move(views[index]))] = _BOT_MOVE_LOGIT


@kernel
def _write_bot_values(deals: Tables, ends: Tables, values: Floats) -> None:
    for index in range(len(deals)):
        while ends[index].phase != HAND_OVER:
            make_move(ends[index], standard_move(ends[index]))
        values[index] = hand_value(deals[index], ends[index], deals[index].turn & 1)
