"""The exact play of the last tricks."""

import numpy as np
import pytest

from spades_env import Game
from spades_env._core.legal import move_of
from spades_env.agents import load_agent
from spades_env.agents.match_value import hand_value
from spades_env.agents.options import distinct_moves
from spades_env.agents.search.endgame import PLANS, handicaps, solve
from spades_env.agents.search.sampling import every_deal

PLAYERS = load_agent("bold+nil-lover")


def reach(seed, plays, rules="classic"):
    game = Game(rules, seed, episode="hand", scores=[430, 440], bags=[8, 9])
    while len(game.plays) < plays:
        game.step(PLAYERS.choose(game.view(), game.luck))
    return game


def by_brute_force(start, game):
    if game.over:
        return hand_value(start._table, game._table, start.turn & 1)
    values = []
    for action in game.legal_actions:
        (after := game.copy()).step(action)
        values.append(by_brute_force(start, after))
    return max(values) if (game.turn - start.turn) % 2 == 0 else min(values)


@pytest.mark.parametrize("rules", ["classic", "jjdd,set_penalty=short"])
def test_solves_open_cards_as_trying_every_line_does(rules):
    for seed in range(8):
        game = reach(seed, 40 + seed % 4, rules)
        for action in game.legal_actions:
            (after := game.copy()).step(action)
            value = solve(game._tables, move_of(game._table, action))[0]
            assert value == pytest.approx(by_brute_force(game, after), abs=1e-4)


def test_a_card_is_ruled_out_only_by_one_that_needs_no_later_guess():
    outcomes = set()
    for seed in range(70):
        view = reach(seed, 41 + seed % 2).view()._tables
        deals, cards = (
            every_deal(view),
            np.flatnonzero(distinct_moves(view[0]) >> np.arange(56) & 1),
        )
        found = handicaps(deals, cards)
        planned = [solve(deals, card, plan) for card in cards for plan in PLANS]
        assert found.min() == 0
        for card, handicap in zip(cards, found, strict=True):
            at_best = solve(deals, card)
            beaten = any((v > at_best - 1e-5).all() and (v > at_best + 1e-5).any() for v in planned)
            assert np.isinf(handicap) == beaten
            outcomes.add("out" if beaten else "doubted" if handicap else "kept")
    assert outcomes == {"out", "doubted", "kept"}
