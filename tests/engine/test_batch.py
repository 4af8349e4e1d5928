"""The batch, against the PettingZoo environment and against bad input."""

import copy
import pickle

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from hypothesis import given, settings
from hypothesis import strategies as st

import spades_env
from spades_env import Batch, Game, IllegalActionError, SpadesError
from spades_env._core.batch_step import STREAMED_TABLES
from spades_env.agents import load_agent
from spades_env.cards import ACTIONS
from tests.support import ONE_SUIT_EACH, play, positions, rules_strategy


def run(batch, steps):
    return [tuple(batch.step(batch.random_actions())) for _ in range(steps)]


def same(first, second):
    return data_equivalence(tuple(first), tuple(second), exact=True)


@pytest.mark.slow
@settings(max_examples=settings.default.max_examples // 2)
@given(
    rules_strategy,
    st.sampled_from(["match", "hand"]),
    st.sampled_from(["points", "difference", "win"]),
)
def test_each_table_plays_as_the_pettingzoo_environment_does(rules, episode, reward):
    seeds, options = [11, 5], {"scores": [-40, 70], "dealer": 2}
    batch = Batch(2, rules, episode=episode, reward=reward)
    step = batch.reset(seeds, options)
    envs = [spades_env.env(rules, episode, reward=reward) for _ in seeds]
    for env, seed in zip(envs, seeds, strict=True):
        env.reset(seed, options)
    for _ in range(200):
        before, actions = step, batch.random_actions()
        step = batch.step(actions)
        for row, env in enumerate(envs):
            observation = env.last()[0]
            assert np.array_equal(before.observations[row], observation["observation"])
            assert np.array_equal(before.masks[row], observation["action_mask"])
            assert before.seats[row] == env.game.turn
            env.step(actions[row])
            assert step.rewards[row].tolist() == [env.rewards["player_0"], env.rewards["player_1"]]
            assert (step.terminated[row], step.truncated[row]) == env.last()[2:4]
            assert step.scores[row].tolist() == env.game.scores
            if env.game.over:
                env.reset()


def test_leaving_out_observations_changes_nothing_else():
    runs = []
    for observe in (True, False):
        batch = Batch(10, "nil_exchange=1", episode="hand", observe=observe)
        batch.reset(1)
        runs.append(run(batch, 130))
    assert same([step[1:] for step in runs[0]], [step[1:] for step in runs[1]])
    assert runs[1][0][0].shape == (10, 0)


def test_a_batch_that_bypasses_the_cache_shows_the_same():
    seeds = np.arange(STREAMED_TABLES + 1)
    large, small = Batch(len(seeds), "jjdd", threads=3), Batch(5, "jjdd")
    large.reset(seeds), small.reset(seeds[-5:])
    for _ in range(60):
        actions = large.random_actions()
        assert same([field[-5:] for field in large.step(actions)], small.step(actions[-5:]))


@pytest.mark.parametrize(
    "recast",
    [
        lambda actions: actions.astype(np.uint8),
        lambda actions: actions.astype(">i8"),
        lambda actions: np.repeat(actions, 2)[::2],
        lambda actions: np.frombuffer(actions.tobytes(), np.int64),
        lambda actions: np.frombuffer(bytearray(b"-" + actions.tobytes()), np.int64, offset=1),
    ],
    ids=["narrow", "big-endian", "strided", "read-only", "unaligned"],
)
def test_actions_may_lie_in_memory_in_any_way(recast):
    plain, other = Batch(7), Batch(7)
    plain.reset(0), other.reset(0)
    for _ in range(10):
        actions = plain.random_actions()
        assert same(other.step(recast(actions)), plain.step(actions))


def test_neighbouring_seeds_share_no_deal():
    batch = Batch(50)
    deals = {row.tobytes() for seed in (0, 1, None) for row in batch.reset(seed).observations}
    assert len(deals) == 150


def test_a_slice_that_is_kept_is_never_written_over():
    batch = Batch(4)
    kept = batch.reset(0).observations[1:, 3:]
    before = kept.copy()
    for _ in range(8):
        batch.step(batch.random_actions())
    assert np.array_equal(kept, before)


@pytest.mark.parametrize("moves", ["", "nil 3 3 3 2C 3C 4C"], ids=["14 bids", "16 cards"])
def test_random_actions_are_even_over_the_legal_ones(moves):
    game = play(Game("nil_exchange=3", hands=ONE_SUIT_EACH, dealer=3), moves)
    batch = Batch(1000 * len(game.legal_actions), observe=False)
    batch.load([game] * len(batch))
    actions, counts = np.unique(batch.random_actions(), return_counts=True)
    assert actions.tolist() == game.legal_actions
    assert abs(counts - 1000).max() < 150


@given(positions)
def test_the_batch_accepts_exactly_the_legal_actions(game):
    batch = Batch(1)
    batch.load([game])
    for action in (*range(-2, ACTIONS + 64), 256 + game.legal_actions[0], 2**63 - 1, -(2**63)):
        if action in game.legal_actions:
            batch.step([action])
            batch.load([game])
        else:
            with pytest.raises(IllegalActionError):
                batch.step([action])


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))]
)
def test_a_snapshot_or_a_copy_plays_on_as_the_original(clone):
    batch = Batch(600, episode="hand", threads=2)
    batch.reset(2)
    last = run(batch, 30)[-1]
    snapshot, twin = batch.snapshot(), clone(batch)
    future = run(batch, 60)
    assert same(run(twin, 60), future)
    for target in (batch, Batch(600, episode="hand")):
        assert same(target.restore(clone(snapshot))[:3], last[:3])
        assert same(run(target, 60), future)


def test_a_redeal_changes_the_hidden_cards_and_nothing_that_the_mover_sees():
    batch = Batch(20, "whiz,nil_exchange=2")
    batch.reset(3)
    before = run(batch, 20)[-1]
    states = [batch.state()]
    for _ in range(2):
        assert same(batch.redeal()[:3], before[:3])
        states.append(batch.state())
    assert len({row.tobytes() for state in states for row in state}) == 60
    run(batch, 100)


def test_a_redeal_for_another_seat_brings_the_movers_mask_up_to_date():
    batch = Batch(8)
    batch.load([play(Game(hands=ONE_SUIT_EACH, dealer=3), "1 1 1 1")] * 8)
    step = batch.redeal(seats=2, seed=0)
    hands = spades_env.blocks(batch.state())["hands"]
    assert hands[:, 2, 26:39].all()
    assert (step.masks[:, :54] <= hands[:, 0]).all()
    assert step.masks[:, 13:26].any()


def test_an_agent_answers_as_it_does_at_a_single_game():
    games = [play(Game(seed=seed), "3 3 3 3") for seed in range(5)]
    batch, agent = Batch(5), load_agent("easy")
    batch.load(games)
    assert list(batch.views()) == [game.view() for game in games]
    assert batch.ask(agent).tolist() == [agent.choose(game.view(), game.luck) for game in games]


def finished():
    game = Game(episode="hand")
    while not game.over:
        game.step(game.legal_actions[0])
    return game


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda batch: batch.step([57, 57, 0]), "action 0 at table 2: it is time to bid"),
        (lambda batch: batch.step(np.array([57, 57, 2**64 - 1], np.uint64)), "table 2"),
        (lambda batch: batch.step([57, 57]), r"shape \(3,\)"),
        (lambda batch: batch.step([[57]] * 3), r"shape \(3,\)"),
        (lambda batch: batch.step([57.0] * 3), "whole numbers"),
        (lambda batch: batch.step([True] * 3), "whole numbers"),
        (lambda batch: batch.step([57, [57], 57]), "whole numbers"),
        (lambda batch: batch.step([57, 57, 10**30]), "whole numbers"),
        (lambda batch: batch.step(None), "whole numbers"),
        (lambda batch: batch.reset([1, 2]), "seed must be a list of 3"),
        (lambda batch: batch.reset([1, 2, None]), "seed"),
        (lambda batch: batch.reset(0, {"bags": [11, 0]}), "bags"),
        (lambda batch: batch.redeal(seats=4), "seats"),
        (lambda batch: batch.redeal(seats=[0, 1, -1]), "seats"),
        (lambda batch: batch.redeal(seed=-1), "seed"),
        (lambda batch: batch.restore(batch), "snapshot"),
        (lambda batch: batch.load([Game(), Game(), finished()]), r"games\[2\]"),
        (lambda batch: batch.load([finished().view()] * 3), r"games\[0\]"),
        (lambda batch: batch.load([Game()] * 3, seed=1), "seed deals only views"),
        (lambda batch: batch.ask("standard"), "load_agent"),
    ],
)
def test_a_mistake_is_named_and_changes_no_table(mistake, cause):
    batch = Batch(3)
    batch.reset(0)
    twin = copy.deepcopy(batch)
    with pytest.raises(SpadesError, match=cause):
        mistake(batch)
    assert same(run(batch, 5), run(twin, 5))


def test_sizes_and_order_of_calls_are_checked():
    for wrong in ({"size": 0}, {"size": 10**9}, {"size": 2.0}, {"size": 2, "threads": 0}):
        with pytest.raises(SpadesError, match=list(wrong)[-1]):
            Batch(**wrong)
    with pytest.raises(SpadesError, match="observe"):
        Batch(2, observe="no")
    with pytest.raises(SpadesError, match="reset"):
        Batch(2).random_actions()
    small = Batch(2)
    small.reset()
    with pytest.raises(SpadesError, match="3 tables"):
        Batch(3).restore(small.snapshot())
