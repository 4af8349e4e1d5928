"""What a trained model knows, as arrays to learn from."""

from collections.abc import Sequence

import numpy as np

from spades_env._core.bits import ACTION_OF, count, lowest
from spades_env._core.distinct import actions_of, distinct_moves, equivalent_moves
from spades_env._core.jit import kernel
from spades_env._core.layout import Floats, Ints, Tables
from spades_env._core.moves import action_of
from spades_env.agents.base import MOST_DEALS, AgentError, check_turns
from spades_env.agents.model_players import NetworkPlayer, SearchPlayer
from spades_env.agents.names import load_agent
from spades_env.agents.neural.model import Model
from spades_env.agents.neural.network import adapted, best_moves
from spades_env.agents.search.hidden_cards import likely_deals, possible_cards
from spades_env.agents.search.params import SearchParams
from spades_env.agents.search.rollouts import move_values
from spades_env.cards import ACTIONS, CARD_NAMES
from spades_env.errors import quote, whole_number
from spades_env.game import View
from spades_env.pickling import Picklable
from spades_env.views import Views

__all__ = ["Teacher"]


class Teacher(Picklable):
    """A model's policy, beliefs and values, without search.

    Each method takes n views of seats that are to move, as `Views` or as a list, and raises
    `AgentError` for anything else.

    Args:
        model: "champion", a path, or "PATH@module:Class".

    Raises:
        AgentError: The model cannot be loaded, or the name is that of a search or a bot.
    """

    def __init__(self, model: str = "champion") -> None:
        self._network = adapted(model_without_search(model).network())

    def probs(self, views: Views | Sequence[View]) -> Floats:
        """The policy.

        Returns:
            Shape (n, 69): the probability of each action. Equivalent cards get equal shares.
        """
        tables = check_turns(views)._tables
        probs = np.zeros((len(tables), ACTIONS), np.float32)
        _write_by_action(tables, self._network.probs(tables), probs)
        return probs

    def beliefs(self, views: Views | Sequence[View]) -> Floats:
        """Where the model believes the unseen cards to be.

        Returns:
            Shape (n, 3, 54): the probability that the left opponent, the partner and the right
            opponent hold each card. It is 0 where the viewer knows that they do not.
        """
        tables = check_turns(views)._tables
        logits = self._network.beliefs(tables)
        odds = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), -30))
        beliefs = np.zeros((len(tables), 3, len(CARD_NAMES)), np.float32)
        _write_by_card(tables, odds, beliefs)
        beliefs /= np.maximum(beliefs.sum(axis=1, keepdims=True), 1e-30)
        # Before a seat looks at its hand, a quarter of the unseen cards are its own.
        beliefs[tables["looked"][np.arange(len(tables)), tables["viewer"]] == 0] *= 0.75
        return beliefs

    def values(self, views: Views | Sequence[View], deals: int = 16, seed: int = 0) -> Floats:
        """The critic's value after the model's own move, averaged over likely deals.

        Args:
            views: The positions.
            deals: How many deals to draw for each, from 1 to 10,000.
            seed: Seeds the deals.

        Returns:
            Shape (n,): the hand's value to the mover's side, where 1 is about 100 points of lead.

        Raises:
            SpadesError: `deals` or `seed` is out of range.
        """
        tables, network = check_turns(views)._tables, self._network
        deals = whole_number("deals", deals, 1, MOST_DEALS)
        rng = np.random.default_rng(whole_number("seed", seed, 0, 2**63 - 1))
        actions, beliefs = actions_of(tables, best_moves(network, tables)), network.beliefs(tables)
        total = np.zeros(len(tables), np.float32)
        for _ in range(deals):
            seeds: Ints = rng.integers(2**63, size=len(tables))
            drawn = likely_deals(tables, beliefs, seeds, 1, SearchParams.swaps)[:, 0]
            total += move_values(network, drawn, actions, cards_ahead=0)
        return total / np.float32(deals)

    def match_chances(self, views: Views | Sequence[View]) -> Floats:
        """The chance of winning the match, judged from the score before this hand.

        Returns:
            Shape (n,): the chance for the mover's side.
        """
        tables = check_turns(views)._tables
        chances = self._network.match_chances(tables)
        return np.where(tables["viewer"] & 1, 1 - chances, chances)


def model_without_search(name: str) -> Model:
    """The model that `name` names, for a caller that will use its network and nothing else."""
    with load_agent(name) as agent:
        if isinstance(agent, SearchPlayer):
            raise AgentError(f"the search in {quote(name)} would not be used: name the model alone")
        if not isinstance(agent, NetworkPlayer):
            raise AgentError(f"{quote(name)} is not a model: name champion, or a model's path")
        return agent.model


@kernel
def _write_by_action(views: Tables, by_move: Floats, by_action: Floats) -> None:
    """Share each distinct move's probability among the actions that it represents."""
    for index in range(len(views)):
        view, moves = views[index], distinct_moves(views[index])
        while moves:
            group = equivalent_moves(view, lowest(moves))
            share = by_move[index, lowest(moves)] / count(group)
            while group:
                by_action[index, action_of(view, lowest(group))] = share
                group &= group - 1
            moves &= moves - 1


@kernel
def _write_by_card(views: Tables, by_slot: Floats, by_card: Floats) -> None:
    """Copy the odds of the cards that each other seat may hold, from slots to card numbers."""
    for index in range(len(views)):
        view, seat = views[index], views[index].viewer
        for other in range(3):
            cards = possible_cards(view, seat, (seat + other + 1) & 3)
            while cards:
                slot = lowest(cards)
                by_card[index, other, ACTION_OF[view.rules.deck, slot]] = by_slot[
                    index, other, slot
                ]
                cards &= cards - 1
