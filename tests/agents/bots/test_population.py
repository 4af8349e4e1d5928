"""Each partner shows its habit, and every bot keeps the rules."""

import pytest
from hypothesis import given

from spades_env.agents import evaluate, load_agent
from spades_env.agents.bots.rule_bots import BOTS
from tests.support import positions, seeds


@given(game=positions, seed=seeds)
def test_every_bot_moves_legally_under_any_rules(game, seed):
    for name in BOTS:
        agent = load_agent(f"{name}:2" if name.startswith("expert") else name)
        assert agent.choose(game.view(), seed) in game.legal_actions


@pytest.mark.parametrize(
    ("name", "habit", "sign"),
    [
        ("timid", "mean_contract", -1),
        ("timid", "nil_rate", -1),
        ("bold", "set_rate", 1),
        ("nil-lover", "nil_rate", 1),
        ("careless", "nil_success", -1),
        ("bag-shy", "bags_per_hand", -1),
    ],
)
def test_a_partner_differs_from_standard_as_its_name_says(name, habit, sign):
    sides = evaluate(
        name, "standard-v1", pairs=40, rules="whiz" if name == "careless" else None
    ).sides
    assert sign * (sides["a"][habit] / sides["b"][habit] - 1) > 0.05
