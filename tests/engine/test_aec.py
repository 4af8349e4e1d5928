"""The PettingZoo environment."""

import copy
import pickle
import random
import subprocess
import sys

import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import data_equivalence
from pettingzoo.test import api_test, render_test, seed_test
from pettingzoo.test.state_test import test_state_space as check_state_space

import spades_env
from spades_env import Game, IllegalActionError, Rules, SpadesError
from spades_env.rules import PRESETS
from tests.support import ONE_SUIT_EACH, random_move

# After the episode no action is legal, and releases before 1.28 warn of any dict observation.
pytestmark = pytest.mark.filterwarnings(
    "error",
    "ignore:Action mask numpy array is all zeros",
    "ignore:Observation is not a NumPy array",
    "ignore:Observation space for each agent probably should be",
)


def play_out(env, rng):
    """Each agent's return, as `last` reports it, and how the episode ended."""
    returns = dict.fromkeys(env.agents, 0.0)
    for agent in env.agent_iter():
        _, reward, terminated, truncated, _ = env.last()
        returns[agent] += reward
        env.step(None if terminated or truncated else random_move(env.game, rng))
    return list(returns.values()), (terminated, truncated)


@pytest.mark.slow
@pytest.mark.parametrize("episode", ["match", "hand"])
@pytest.mark.parametrize("preset", [*PRESETS, "nil_exchange=2,max_hands=1"])
def test_pettingzoos_own_tests_pass(preset, episode):
    api_test(spades_env.env(preset, episode), num_cycles=150)
    seed_test(lambda: spades_env.env(preset, episode), num_cycles=30)


def test_pettingzoos_render_and_state_tests_pass(capsys):
    render_test(spades_env.env)
    check_state_space(spades_env.raw_env())
    assert "player_0" in capsys.readouterr().out


@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="this PettingZoo has no registry")
def test_the_registry_makes_it():
    env = pettingzoo.make("aec", "spades_v0", rules="whiz")
    env.reset()
    assert env.unwrapped.game.rules.bidding == "whiz"


def test_importing_the_package_loads_neither_numba_nor_torch():
    code = "import sys, spades_env; sys.exit(bool({'numba', 'torch'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("episode", ["match", "hand"])
@pytest.mark.parametrize("seed", range(3))
def test_returns_add_up_to_the_points_the_difference_or_the_win(episode, seed):
    for reward in ("points", "difference", "win"):
        env = spades_env.env("target=200", episode, reward=reward)
        env.reset(seed)
        returns, ending = play_out(env, random.Random(seed))
        first, second = env.game.scores
        sign = np.sign(first - second)
        expected = {
            "points": [first, second],
            "difference": [first - second, second - first],
            "win": [sign, -sign],
        }
        assert (returns, ending) == (expected[reward] * 2, (True, False))


def test_a_match_that_runs_out_of_hands_is_truncated_and_a_single_hand_never_is():
    rules = Rules(max_hands=1, losing_score=None)
    for episode, ending in (("match", (False, True)), ("hand", (True, False))):
        env = spades_env.env(rules, episode, reward="win")
        env.reset(0)
        returns, ended = play_out(env, random.Random(0))
        assert (ended, any(returns), env.game.winner) == (ending, episode == "hand", None)


def test_options_set_the_first_deal_and_unknown_ones_are_ignored():
    env = spades_env.env()
    options = {"hands": ONE_SUIT_EACH, "dealer": 3, "scores": [0, 120], "bags": [9, 0], "x": 1}
    env.reset(seed=1, options=options)
    game = env.unwrapped.game
    assert (game.hands, game.scores, game.bags) == (ONE_SUIT_EACH, [0, 120], [9, 0])
    assert env.agent_selection == "player_0"
    standing = {"score": 120, "opponent_score": 0, "bags": 0, "opponent_bags": 9}
    assert env.infos["player_1"] == {"hand_number": 0, "won": 0, **standing}


def test_a_seed_fixes_the_episodes_after_it_too():
    deals = []
    for _ in range(2):
        env = spades_env.env()
        env.reset(seed=4)
        assert env.game.hands == Game(seed=4).hands
        env.reset()
        deals.append(env.game.hands)
    assert deals[0] == deals[1] != Game(seed=4).hands


def test_masks_infos_and_states_keep_their_form_through_a_match():
    env, rng = spades_env.env("nil_exchange=1,target=100"), random.Random(1)
    env.reset(1)
    keys, seen = set(env.infos["player_0"]), []
    while not env.game.over:
        for agent in env.agents:
            assert env.observe(agent)["action_mask"].any() == (agent == env.agent_selection)
            assert set(env.infos[agent]) == keys
        seen += env.infos.values()
        assert env.state_space.contains(env.state())
        env.step(random_move(env.game, rng))
    assert len({id(info) for info in seen}) == len(seen)
    assert env.infos[f"player_{env.game.winner}"]["won"] == 1


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_made_mid_game_plays_on_as_the_original(clone):
    env, rng = spades_env.env("losing_score=None,max_hands=3"), random.Random(2)
    env.reset(2)
    for _ in range(70):
        env.step(random_move(env.game, rng))
    twin = clone(env)
    assert play_out(twin, random.Random(3)) == play_out(env, random.Random(3))


@pytest.mark.parametrize(
    "mistake",
    [
        lambda env: env.step(0),
        lambda env: env.step(None),
        lambda env: env.step(2**70),
        lambda env: env.observe("player_4"),
        lambda env: env.action_space(0),
        lambda env: env.reset(seed=-1),
        lambda env: env.reset(options={"dealer": 7}),
        lambda env: env.reset(options=["dealer"]),
    ],
)
def test_a_mistake_raises_and_changes_nothing(mistake):
    env = spades_env.env()
    env.reset(0)
    env.step(57)
    before = copy.deepcopy((env.last(), env.state(), env.agent_selection))
    with pytest.raises(SpadesError):
        mistake(env)
    assert data_equivalence((env.last(), env.state(), env.agent_selection), before, exact=True)


@pytest.mark.parametrize("wrong", [{"reward": "wins"}, {"render_mode": "rgb"}, {"episode": "x"}])
def test_a_wrong_setting_is_named(wrong):
    with pytest.raises(SpadesError, match=f"unknown {next(iter(wrong))}"):
        spades_env.env(**wrong)


def test_calls_out_of_order_say_what_to_do():
    env = spades_env.env(episode="hand", render_mode="ansi")
    for call in (env.last, env.state, env.render, lambda: env.step(0), lambda: [*env.agent_iter()]):
        with pytest.raises(SpadesError, match="reset"):
            call()
    env.reset(0)
    while not env.game.over:
        env.step(env.game.legal_actions[0])
    with pytest.raises(IllegalActionError, match="None"):
        env.step(0)
    for _ in env.agent_iter():
        env.step(None)
    with pytest.raises(IllegalActionError, match="reset"):
        env.step(None)


def test_the_text_shows_the_table_as_the_seat_to_move_sees_it():
    env = spades_env.env(render_mode="ansi")
    env.reset(options={"hands": ONE_SUIT_EACH, "dealer": 3, "scores": [0, 120], "bags": [9, 0]})
    for move in ("nil", "3", "look", "nil", "13", "AC"):
        env.step(move)
    assert env.render().splitlines() == [
        "Hand 1, playing (classic)",
        "Seats 0 and 2: 0 points, 9 bags",
        "Seats 1 and 3: 120 points, 0 bags",
        "  player_0: blind nil, took 0",
        "> player_1: bid 3, took 0",
        "  player_2: bid nil, took 0",
        "  player_3: bid 13, took 0 (dealer)",
        "Trick: AC by 0",
        "player_1 holds 2D 3D 4D 5D 6D 7D 8D 9D TD JD QD KD AD",
    ]
