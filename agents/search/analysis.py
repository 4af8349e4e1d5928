"""What the search finds in one position, for every option: the coach's evidence."""

from dataclasses import dataclass

import numpy as np

from spades_env._core.copies import empty_tables
from spades_env._core.layout import Ints, Tables
from spades_env._core.legal import move_of
from spades_env.agents.neural.features.inputs import Floats
from spades_env.agents.neural.network import Network
from spades_env.agents.search.gains import STUDY
from spades_env.agents.search.judging import known_scoring, match_chances
from spades_env.agents.search.search import Search
from spades_env.view import View

PLAYOUTS = 220
_MOST_DEALS = 200
_CONTENDERS = 3
_PLAYOUTS_A_GLANCE = 10  # of the budget, for each deal in which the critic judges every option
_POOL = 4  # deals drawn for each one played


@dataclass(frozen=True)
class Analysis:
    """k options in n deals, with the network in all four seats, each deciding from its own view.

    Option i was played in the first `counts[i]` deals. The rest of its row repeats the choice's.
    """

    options: tuple[tuple[int, ...], ...]  # actions that must fare alike, low to high
    action: int  # the search's choice
    chosen: int  # its place in `options`
    counts: Ints  # (k,)
    ends: Tables  # (k, n) the finished hands
    weights: Floats  # (n,) of the deals; they sum to one
    win_chances: Floats  # (k, n) of the viewer's side, after the hand
    values: Floats  # (k, n) what the search maximises: 1 is about 100 points
    gains: Floats  # (k,) over the choice, from the policy, the critic and the playouts together
    gain_stds: Floats  # (k,) each against the policy's favourite
    probs: Floats  # (k,) the policy
    exhaustive: bool  # whether every option was played in every deal that fits


def _groups(view: View, moves: Ints) -> tuple[tuple[int, ...], ...]:
    legal = sorted((move_of(view._table, action), action) for action in view.legal_actions)
    places = np.searchsorted(moves, [move for move, _ in legal], side="right") - 1
    actions = np.array([action for _, action in legal])
    return tuple(tuple(actions[places == place].tolist()) for place in range(len(moves)))


def analyse(network: Network, view: View, seed: int, playouts: int = PLAYOUTS) -> Analysis:
    """The seat of `view` is to move. `playouts` are whole hands: shorter ones count for less."""
    search = Search(network, view._tables, seed)
    every = np.arange(k := len(search.moves))
    if k > 1 and known_scoring(view._tables)[0]:
        search.glance(every, max(playouts // _PLAYOUTS_A_GLANCE, 1))

    budget = playouts * 52 // max(52 - int(view._table["play_count"]), 8)
    # Half the budget is spread evenly, and the rest goes to the contenders.
    few, rivals = max(budget // (2 * k), 1), min(k, _CONTENDERS)
    number = min(max((budget - few * (k - rivals)) // max(rivals, 2), few), _MOST_DEALS, playouts)
    sample = search.sample(_POOL * number, number)
    n, exhaustive = len(sample.deals), bool(sample.certainty.min() == 1)
    ends, values = empty_tables(k * n).reshape(k, n), np.empty((k, n), np.float32)
    counts = np.zeros(k, np.int64)

    def play(options: Ints, until: int) -> None:
        new = slice(counts[options[0]], until)
        ends[options, new], values[options, new] = search.try_options(
            options, sample.deals[new], True
        )
        counts[options] = until
        search.observe(STUDY, options, values[options, :until], sample.head(until), True)

    play(every, n if exhaustive or k == rivals else min(few, n))
    options = every[np.isfinite(search.handicaps)]
    if counts[0] < n:
        options = options[np.argsort(-search.promise(options))]
        others = options[options != search.favourite][: rivals - 1]
        play(options := np.union1d(others, [search.favourite]), n)
    chosen = search.best(options)
    for option in every:
        rest = slice(counts[option], n)
        ends[option, rest], values[option, rest] = ends[chosen, rest], values[chosen, rest]

    chances = match_chances(network, ends.ravel()).reshape(k, n)
    odds, gains = np.exp(-search.gaps), search.means()
    return Analysis(
        options=_groups(view, search.moves),
        action=search.action(chosen),
        chosen=chosen,
        counts=counts,
        ends=ends,
        weights=sample.weights.astype(np.float32),
        win_chances=1 - chances if view.seat & 1 else chances,
        values=values,
        gains=(gains - gains[chosen]).astype(np.float32),
        gain_stds=np.where(every == search.favourite, 0, search.gains.std).astype(np.float32),
        probs=odds / odds.sum(),
        exhaustive=exhaustive,
    )
