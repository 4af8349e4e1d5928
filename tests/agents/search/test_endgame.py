"""The exact play of the last tricks."""

import numpy as np
import pytest

from spades_env import Game, action_name
from spades_env._core.distinct import distinct_moves
from spades_env._core.moves import move_of
from spades_env.agents import load_agent
from spades_env.agents.match_value import hand_value
from spades_env.agents.search.endgame import PLANS, dominance_penalties, solve
from spades_env.agents.search.hidden_cards import every_deal
from spades_env.agents.search.params import SearchParams
from tests.support import deal, play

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
        deals = every_deal(view, SearchParams())
        cards = np.flatnonzero(distinct_moves(view[0]) >> np.arange(56) & 1)
        found = dominance_penalties(deals, cards, guess_penalty=0.01)
        planned = [solve(deals, card, plan) for card in cards for plan in PLANS]
        assert found.min() == 0
        for card, penalty in zip(cards, found, strict=True):
            at_best = solve(deals, card)
            beaten = any((v > at_best - 1e-5).all() and (v > at_best + 1e-5).any() for v in planned)
            assert np.isinf(penalty) == beaten
            outcomes.add("out" if beaten else "penalised" if penalty else "kept")
    assert outcomes == {"out", "penalised", "kept"}


@pytest.mark.slow
def test_does_not_duck_the_setting_trick_because_most_deals_would_save_a_bag():
    hands = deal(
        "3D 4D 8D JD AD 5H 6H 8H JH QH 5S 7S QS",
        "2C QC KC 2D 5D 6D 7D TD QD KD 2H 7H 3S",
        "3C 7C 8C TC JC 9D 3H 9H KH 4S 6S KS AS",
    )
    game = play(Game(hands=hands, dealer=2), "4 2 3 6")
    play(game, "AC 3D QC 3C AH JH 2H 3H 4H 6H 7H 9H KH TH 8H 3S 2D 9D 5C 4D AS 2S 5S 2C")
    play(game, "KS 9S 7S 5D 4S TS QS 6D 5H 7D 6S 4C 7C 6C 8D KC QD 8C 9C")
    searcher = load_agent("champion-search")
    assert {action_name(searcher.choose(game.view(), seed)) for seed in range(30)} == {"AD"}
