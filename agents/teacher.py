"""What a trained model knows, as arrays to learn from."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import numpy as np

from spades_env._core.bits import ACTION_OF, SLOTS, SPADES, TRUMPS, count, lowest
from spades_env._core.distinct import actions_of, distinct_moves, equivalent_moves
from spades_env._core.jit import kernel
from spades_env._core.knowledge import hand_size, hidden_cards, suit_limits
from spades_env._core.layout import Floats, Ints, Tables
from spades_env._core.moves import action_of
from spades_env.agents.base import MOST_DEALS, AgentError, check_turns
from spades_env.agents.model_players import NetworkPlayer, SearchPlayer
from spades_env.agents.names import load_agent
from spades_env.agents.neural.architecture import MODULE
from spades_env.agents.neural.model import Model, save_model
from spades_env.agents.neural.network import adapted, best_moves
from spades_env.agents.search.hidden_cards import believed_deals, possible_cards
from spades_env.agents.search.params import Curve, SearchParams
from spades_env.agents.search.rollouts import move_values
from spades_env.agents.search.search import search
from spades_env.cards import ACTIONS, CARD_NAMES
from spades_env.errors import quote, true_or_false, whole_number
from spades_env.game import View
from spades_env.pickling import Picklable
from spades_env.views import Views

__all__ = ["Teacher", "save_module"]

# A search's probability for an option falls by a factor of e for each loss of this much value,
# which is about one point. Where it has no evidence, that gives back about the network's policy.
_TEMPERATURE = 0.01
_EVERY_OPTION = replace(SearchParams(), widest_bid_gap=inf, widest_card_gap=Curve((0,), (inf,)))


class Teacher(Picklable):
    """What a model knows, and what its search finds.

    Each method takes n views of seats that are to move, as `Views` or as a list, and raises
    `AgentError` for anything else.

    Args:
        model: "champion", a path, or "PATH@module:Class". With "-search" or "-search:DEALS" after
            it, `probs` are the search's, and `action_values` draws that many deals.

    Raises:
        AgentError: The model cannot be loaded, or the name is that of a bot.
    """

    _search_deals: int | None = None  # None if the name asked for no search

    def __init__(self, model: str | PathLike[str] = "champion") -> None:
        player = _model_player(fspath(model) if isinstance(model, PathLike) else model)
        self._network = adapted(player.network)
        if isinstance(player, SearchPlayer):
            self._search_deals = player.deals or SearchParams.budget

    def probs(self, views: Views | Sequence[View]) -> Floats:
        """The policy. For a search it is a softmax of `action_values`, at a temperature of 0.01.

        Args:
            views: n views, each of a seat that is to move.

        Returns:
            Shape (n, 69): the probability of each action. Equivalent cards get equal shares.
        """
        views = check_turns(views)
        if self._search_deals:
            gains = self._search_gains(views, seed=0)
            odds = np.exp((gains - gains.max(axis=1, keepdims=True)) / _TEMPERATURE)
            by_move = odds / odds.sum(axis=1, keepdims=True)
        else:
            by_move = self._network.with_past_hands(views._past).probs(views._tables)
        probs = np.zeros((len(views), ACTIONS), np.float32)
        _write_by_action(views._tables, by_move, True, probs)
        return probs

    def action_values(self, views: Views | Sequence[View], seed: int = 0) -> Floats:
        """The search's value for every legal action.

        Args:
            views: The positions. Each is searched by itself, as a move of `champion-search` is.
            seed: Seeds the deals.

        Returns:
            Shape (n, 69), in the units of `values`, with minus infinity for illegal actions. The
            network's own move has the result of `values`, and the search supplies how much more or
            less each other move is worth. Equivalent cards have the same value.

        Raises:
            SpadesError: `seed` is out of range.
        """
        views = check_turns(views)
        own_values = self.values(views, seed=seed)
        own_moves = best_moves(self._network.with_past_hands(views._past), views._tables)
        gains = self._search_gains(views, seed)
        by_move = gains + (own_values - gains[np.arange(len(views)), own_moves])[:, None]
        values = np.full((len(views), ACTIONS), -np.inf, np.float32)
        _write_by_action(views._tables, by_move, False, values)
        return values

    def _search_gains(self, views: Views, seed: int) -> Floats:
        """Shape (n, SLOTS): each distinct move's gain over the policy's favourite."""
        params = replace(_EVERY_OPTION, budget=self._search_deals or SearchParams.budget)
        gains = np.full((len(views), SLOTS), -np.inf, np.float32)
        for row, view in enumerate(views):
            result = search(self._network, view, params, seed=seed)
            gains[row, result.moves] = result.gains
        return gains

    def beliefs(self, views: Views | Sequence[View]) -> Floats:
        """Where the model believes the unseen cards to be.

        Args:
            views: n views, each of a seat that is to move.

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
        views = check_turns(views)
        tables, network = views._tables, self._network
        deals = whole_number("deals", deals, 1, MOST_DEALS)
        rng = np.random.default_rng(whole_number("seed", seed, 0, 2**63 - 1))
        moves = best_moves(network.with_past_hands(views._past), tables)
        actions, beliefs = actions_of(tables, moves), network.beliefs(tables)
        total = np.zeros(len(tables), np.float32)
        for _ in range(deals):
            seeds: Ints = rng.integers(2**63, size=len(tables))
            drawn = believed_deals(tables, beliefs, seeds)
            total += move_values(network, drawn, actions, cards_ahead=0)
        return total / np.float32(deals)

    def match_chances(self, views: Views | Sequence[View]) -> Floats:
        """The chance of winning the match, judged from the score before this hand.

        Args:
            views: n views, each of a seat that is to move.

        Returns:
            Shape (n,): the chance for the mover's side.
        """
        tables = check_turns(views)._tables
        chances = self._network.match_chances(tables)
        return np.where(tables["viewer"] & 1, 1 - chances, chances)


def save_module(
    module: Any,
    path: str | PathLike[str],
    *,
    arguments: dict[str, Any] | None = None,
    all_rules: bool = False,
    critic: str = "champion-v1",
) -> None:
    """Save a torch module that your own loop has trained, as a model.

    It then plays as "PATH@module:Class", and `spades train --start-from` can go on from it.

    Args:
        module: A `torch.nn.Module` with the `forward` that docs/networks.md describes.
        path: The file to write.
        arguments: The keyword arguments with which its class is built.
        all_rules: Whether it reads the longer observation.
        critic: The model whose critic, beliefs and match model are stored beside it, for search.

    Raises:
        SpadesError: The class, built with `arguments` and given these weights, does not compute
            what `module` does. Or the file cannot be written.
    """
    from spades_env.agents.neural.torch_adapter import describe_module

    user_module, own = describe_module(module, arguments, true_or_false("all_rules", all_rules))
    lender = model_without_search(critic)
    weights = {name: lender.weights[name] for name in lender.architecture.shapes(policy=False)}
    weights |= {f"{MODULE}.{name}": weight for name, weight in own.items()}
    save_model(Path(path), replace(lender, weights=weights, runs=[], user_module=user_module))


def model_without_search(name: str) -> Model:
    """The model that `name` names, for a caller that will use its network and nothing else."""
    player = _model_player(name)
    if isinstance(player, SearchPlayer):
        raise AgentError(f"the search in {quote(name)} would not be used: name the model alone")
    return player.model


def _model_player(name: str) -> NetworkPlayer:
    with load_agent(name) as agent:
        if not isinstance(agent, NetworkPlayer):
            raise AgentError(f"{quote(name)} is not a model: name champion, or a model's path")
        return agent


@kernel
def _write_by_action(views: Tables, by_move: Floats, divide: bool, by_action: Floats) -> None:
    """Give each distinct move's number to the actions that it represents, or `divide` it up."""
    for index in range(len(views)):
        view, moves = views[index], distinct_moves(views[index])
        while moves:
            group = equivalent_moves(view, lowest(moves))
            share = by_move[index, lowest(moves)] / (count(group) if divide else 1)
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
            holder = (seat + other + 1) & 3
            cards = possible_cards(view, seat, holder) if hand_size(view, holder) else 0
            if suit_limits(view, seat, holder, SPADES)[1] <= 0:  # as a Whiz or Mirror bid can show
                cards &= ~(hidden_cards(view, seat) & TRUMPS)
            while cards:
                slot = lowest(cards)
                by_card[index, other, ACTION_OF[view.rules.deck, slot]] = by_slot[
                    index, other, slot
                ]
                cards &= cards - 1
