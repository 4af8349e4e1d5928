"""PettingZoo's parallel form, forfeits, and its order of calls."""

import copy

import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test
from pettingzoo.utils import OrderEnforcingWrapper

from spades_env import IllegalActionError, SpadesError, env, parallel_env


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rules", ["max_hands=2", "jjdd,first_hand_bids_itself=true,max_hands=2"])
def test_pettingzoos_parallel_tests_pass(rules):
    parallel_api_test(parallel_env(rules, all_rules=True))
    parallel_seed_test(lambda: parallel_env(rules))


@pytest.mark.filterwarnings("ignore")
def test_pettingzoos_own_test_passes_with_every_option():
    api_test(env("nil_exchange=4", "hand", illegal="forfeit", all_rules=True), 100)


@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="needs PettingZoo's registry")
def test_the_registry_makes_it():
    assert isinstance(pettingzoo.make("parallel", "spades_v0").unwrapped, parallel_env)


def test_the_parallel_form_plays_as_the_other_and_reads_only_the_movers_action():
    both, turns = parallel_env(episode="hand"), env(episode="hand")
    observations, infos = both.reset(seed=3)
    turns.reset(seed=3)
    while both.agents:
        mover = turns.agent_selection
        assert {info["active_agent"] for info in infos.values()} == {mover}
        for agent, seen in observations.items():
            assert np.array_equal(seen["observation"], turns.observe(agent)["observation"])
            allowed = turns.game.legal_actions if agent == mover else [68]
            assert seen["action_mask"].nonzero()[0].tolist() == allowed
        action = observations[mover]["action_mask"].argmax()
        observations, *outcome, infos = both.step(dict.fromkeys(both.agents, 999) | {mover: action})
        turns.step(action)
        assert outcome == [turns.rewards, turns.terminations, turns.truncations]
    assert len(both.game.actions) == 56
    with pytest.raises(SpadesError, match="reset"):
        both.step({})
    both.reset(options={"dealer": 0})
    with pytest.raises(SpadesError, match="'player_1'"):
        both.step({"player_0": 57})


@pytest.mark.parametrize(
    ("reward", "ours", "theirs"),
    [("difference", -1000, 1000), ("win", -1, 1), ("points", -1000, 0)],
)
def test_an_illegal_action_forfeits_for_its_side(reward, ours, theirs):
    table = env(reward=reward, illegal="forfeit")
    table.reset(seed=0, options={"dealer": 0})
    with pytest.raises(IllegalActionError, match="0 to 68"):
        table.step(69)
    table.step(0)
    ended = {}
    for agent in table.agent_iter():
        _, paid, terminated, truncated, info = table.last()
        assert (terminated, truncated) == (True, False)
        ended[int(agent[-1])] = paid, info["illegal_action"]
        table.step(None)
    assert ended == {0: (theirs, 0), 1: (ours, 1), 2: (theirs, 0), 3: (ours, 0)}


@pytest.mark.parametrize("wrap", [lambda table: table, OrderEnforcingWrapper])
def test_a_loop_that_never_steps_is_stopped_as_pettingzoo_stops_it(wrap):
    table = wrap(env())
    table.reset(seed=0)
    with pytest.raises(AssertionError, match=r"step\(\) or reset\(\)"):
        list(table.agent_iter(10))


def test_an_infos_items_are_numbers_and_the_active_agent_can_be_looked_up():
    _, infos = parallel_env().reset(seed=0, options={"dealer": 1})
    first = infos["player_0"]
    for info in (*infos.values(), first.copy(), copy.deepcopy(first)):
        assert all(type(value) is int for value in info.values())
        assert "active_agent" in info
        assert info["active_agent"] == info.get("active_agent") == "player_2"
        assert (info["active_seat"], info.get("other", 7), "other" in info) == (2, 7, False)


def test_seeding_one_seats_space_leaves_the_others_alone():
    def sample(other_seed):
        table = env()
        table.action_space("player_0").seed(1), table.action_space("player_1").seed(other_seed)
        return [table.action_space("player_0").sample() for _ in range(9)]

    assert sample(2) == sample(3)
