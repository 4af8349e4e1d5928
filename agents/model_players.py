"""Trained models as agents: alone, with search, and with bluffs in the bidding."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from spades_env._core.bits import SLOTS
from spades_env._core.distinct import NOT_FORCED, actions_of, forced_moves
from spades_env._core.jit import kernel
from spades_env._core.layout import BIDDING, NO_BID, Floats, Ints, Table, Tables
from spades_env._core.moves import action_of, legal_bids
from spades_env._core.rng import advance, pick
from spades_env.agents.base import Agent, AgentError, check_inputs
from spades_env.agents.bots.learners import count_high_cards
from spades_env.agents.bots.standard_v1 import nearest_legal
from spades_env.agents.bots.sure_things import sound_moves
from spades_env.agents.neural.model import Model
from spades_env.agents.neural.network import Network, adapted, best_moves, softmax
from spades_env.agents.search.params import SearchParams
from spades_env.agents.search.readable import readable_actions
from spades_env.agents.search.search import search
from spades_env.cards import ACTIONS
from spades_env.pickling import Picklable
from spades_env.rules import Rules
from spades_env.views import Views

WEAK_HAND = 2  # at most this many high cards
_LOWEST_BAIT, _HIGHEST_BAIT = 5, 9


class NetworkPlayer(Picklable, Agent):
    """Makes the policy's most likely move. Of equivalent cards it plays the lowest.

    Attributes:
        sha256: The hash of the file that `load_agent` read the model from, or else None.
    """

    name = "model"
    sha256: str | None = None

    def __init__(self, model: Model) -> None:
        self.model = model

    @cached_property
    def network(self) -> Network:
        return self.model.network()

    def _network_and_tables(self, views: Views, luck: Ints) -> tuple[Network, Tables]:
        views, _ = check_inputs(views, luck)
        return self.network.with_past_hands(views._past), views._tables

    def act(self, views: Views, luck: Ints) -> Ints:
        network, tables = self._network_and_tables(views, luck)
        return actions_of(tables, best_moves(network, tables))

    def weigh(self, views: Views, luck: Ints) -> Floats:
        """The policy. The lowest of equivalent cards has the probability of them all."""
        network, tables = self._network_and_tables(views, luck)
        probs = network.probs(tables)
        rows, moves = probs.nonzero()
        weights = np.zeros((len(tables), ACTIONS), np.float32)
        weights[rows, actions_of(tables, moves, rows)] = probs[rows, moves]
        return weights

    def caveat(self, rules: Rules) -> str | None:
        if untrained := ", ".join(self.model.untrained_for(rules)):
            return f"{self.name} was not trained with {untrained}, and may play badly"
        return None


class ReadablePlayer(NetworkPlayer):
    """`champion`: the network adapted to the rules, playing the equivalent card a person would.

    It never passes up a sure thing.
    """

    def _sound_logits(self, views: Views, luck: Ints) -> tuple[Floats, Tables]:
        network, tables = self._network_and_tables(views, luck)
        is_sound = sound_moves(tables)[:, None] >> np.arange(SLOTS) & 1
        return np.where(is_sound, adapted(network).logits(tables), -np.inf), tables

    def act(self, views: Views, luck: Ints) -> Ints:
        logits, tables = self._sound_logits(views, luck)
        return readable_actions(tables, logits.argmax(axis=1))

    def weigh(self, views: Views, luck: Ints) -> Floats:
        """The policy. Of equivalent cards, the one that it would play has all the probability."""
        logits, tables = self._sound_logits(views, luck)
        probs = softmax(logits)
        rows, moves = probs.nonzero()
        weights = np.zeros((len(tables), ACTIONS), np.float32)
        weights[rows, readable_actions(tables.take(rows), moves)] = probs[rows, moves]
        return weights


class SearchPlayer(NetworkPlayer):
    """`champion-search`, or any model with `-search`: makes the move that the search finds best.

    Attributes:
        deals: The most deals that one move may draw. If it is None, `params.budget` says.
        params: The search's other settings. Assign to it to try different ones.
    """

    params = SearchParams()

    def __init__(self, model: Model, deals: int | None = None) -> None:
        super().__init__(model)
        self.deals = deals

    def act(self, views: Views, luck: Ints) -> Ints:
        views, seeds = check_inputs(views, luck)
        budget = self.deals or self.params.budget
        if self.params.budget not in (budget, SearchParams.budget):
            raise AgentError(f"{self.name} already sets the deals: leave budget out of its params")
        tables, params = views._tables, replace(self.params, budget=budget)
        moves = forced_moves(tables)
        for row in np.flatnonzero(moves == NOT_FORCED):
            result = search(self.network, views[int(row)], params, seed=int(seeds[row]))
            moves[row] = result.moves[result.chosen]
        return readable_actions(tables, moves)

    def weigh(self, views: Views, luck: Ints) -> Floats:
        """All the weight goes to the search's choice, and not to the policy's."""
        return Agent.weigh(self, views, luck)


class BaitingPlayer(NetworkPlayer):
    """`baiter`: overbids a weak hand to tempt an opponent into a hopeless blind nil."""

    def act(self, views: Views, luck: Ints) -> Ints:
        views, seeds = check_inputs(views, luck)
        actions = super().act(views, seeds)
        _write_baits(views._tables, seeds, actions)
        return actions

    def weigh(self, views: Views, luck: Ints) -> Floats:
        """All the weight goes to the move that it makes, which may not be the policy's."""
        return Agent.weigh(self, views, luck)


@kernel
def bait_bid(view: Table, seed: int) -> int:
    """The overbid that `baiter` makes in place of its network's move, or else NO_BID."""
    seat, left = view.turn, (view.turn + 1) & 3
    may_go_blind = view.phase == BIDDING and view.bids[left] == NO_BID and not view.looked[left]
    if not may_go_blind or view.bids[seat ^ 2] >= _LOWEST_BAIT:
        return NO_BID
    if count_high_cards(view) > WEAK_HAND:
        return NO_BID
    bid = _LOWEST_BAIT + pick(advance(seed), _HIGHEST_BAIT - _LOWEST_BAIT + 1)
    return nearest_legal(legal_bids(view), bid)


@kernel
def _write_baits(views: Tables, seeds: Ints, actions: Ints) -> None:
    for index in range(len(views)):
        bid = bait_bid(views[index], seeds[index])
        if bid != NO_BID:
            actions[index] = action_of(views[index], bid)
