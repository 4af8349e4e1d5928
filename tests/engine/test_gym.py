"""The one-seat Gymnasium environment and its native vector form."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode

from spades_env import IllegalActionError, SpadesError
from spades_env.agents import Agent, AgentError, load_agent
from spades_env.rules import PRESETS

pytestmark = pytest.mark.filterwarnings("error")


def make(**settings):
    return gymnasium.make("Spades-v0", **settings)


def play_out(env, seed):
    observation, _ = env.reset(seed=seed)
    total, ended = 0.0, False
    while not ended:
        observation, reward, terminated, truncated, info = env.step(
            observation["action_mask"].argmax()
        )
        total, ended = total + reward, terminated or truncated
    return total, info


class Watcher(Agent):
    """Plays as `easy`, notes the seats that it is asked about, and can be told to go wrong."""

    def __init__(self):
        self.seats, self.closed, self.broken = set(), False, False

    def act(self, views, luck):
        self.seats |= {view.seat for view in views}
        return load_agent("easy").act(views, luck) + 100 * self.broken

    def close(self):
        self.closed = True


@pytest.mark.parametrize("preset", PRESETS)
def test_gymnasiums_checker_passes_without_a_warning(preset):
    check_env(make(rules=preset).unwrapped)


@pytest.mark.parametrize("seat", range(4))
def test_the_return_is_the_learners_sides_and_the_agents_sit_where_they_should(seat):
    partner, opponents = Watcher(), Watcher()
    env = make(seat=seat, partner=partner, opponents=opponents, reward="points")
    total, info = play_out(env, seed=seat)
    game = env.unwrapped.game
    assert total == info["score"] == game.scores[seat % 2]
    assert info["won"] == (game.winner == seat % 2)
    assert (partner.seats, opponents.seats) == ({seat ^ 2}, {seat ^ 1, seat ^ 3})
    env.close()
    assert not partner.closed


def test_the_mask_comes_three_ways():
    env = make()
    observation, info = env.reset(seed=0)
    assert np.array_equal(observation["action_mask"], info["action_mask"])
    assert np.array_equal(observation["action_mask"], env.get_wrapper_attr("action_masks")())


def test_an_illegal_action_forfeits_or_raises_as_asked():
    env = make(reward="win")
    env.reset(seed=0)
    with pytest.raises(IllegalActionError, match="0 to 68"):
        env.step(69)
    _, reward, terminated, _, info = env.step(0)
    assert (reward, terminated, info["illegal_action"]) == (-1, True, 1)
    with pytest.raises(SpadesError, match="reset"):
        env.step(57)

    strict, twin = make(illegal="raise"), make()
    strict.reset(seed=0)
    twin.reset(seed=0)
    with pytest.raises(IllegalActionError, match="time to bid"):
        strict.step(0)
    assert data_equivalence(strict.step(57), twin.step(57))


@pytest.mark.slow
@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(
    "settings",
    [
        {"episode": "hand", "seat": 1, "partner": "random", "rules": "nil_exchange=2"},
        {"rules": "max_hands=2", "reward": "points", "opponents": "easy+standard", "seat": 2},
        {
            "rules": "boston=true",
            "max_episode_steps": 5,
            "render_mode": "ansi_list",
            "all_rules": True,
        },
    ],
    ids=["hand", "match", "wrapped"],
)
def test_the_native_vector_returns_what_a_list_of_single_environments_does(mode, settings):
    native = gymnasium.make_vec("Spades-v0", 3, autoreset_mode=mode, **settings)
    listed = gymnasium.vector.SyncVectorEnv([lambda: make(**settings)] * 3, autoreset_mode=mode)
    assert native.metadata["autoreset_mode"] is mode
    rng, endings, forfeits = np.random.default_rng(0), 0, 0
    for seed in (7, None, [3, None, 2**100], "own"):
        if seed == "own":
            for each in (native, listed):
                each.set_attr("np_random", [np.random.default_rng(n) for n in range(3)])
            seed = None
        ours, theirs = native.reset(seed=seed), listed.reset(seed=seed)
        for turn in range(40):
            assert data_equivalence(native.call("action_masks"), listed.call("action_masks"))
            if native.render_mode and turn % 3 == 0:
                assert native.render() == listed.render()
            assert native.observation_space.contains(ours[0])
            assert data_equivalence(ours[:-1], theirs[:-1], exact=True)
            check_same_infos(ours[-1], theirs[-1])
            actions = (ours[0]["action_mask"] * rng.random((3, 69))).argmax(axis=1)
            actions[rng.random(3) < 0.02] = 53
            ours, theirs = native.step(actions), listed.step(actions)
            endings += (ours[2] | ours[3]).sum()
            forfeits += (ours[1] == -1000).sum()
            if mode is AutoresetMode.DISABLED and (ended := ours[2] | ours[3]).any():
                with pytest.raises(SpadesError, match="is over"):
                    native.step(actions)
                ours, theirs = (it.reset(options={"reset_mask": ended}) for it in (native, listed))
    assert endings > forfeits > 0


def test_each_tables_attributes_are_those_of_a_single_environment():
    native = gymnasium.make_vec("Spades-v0", 2, render_mode="ansi")
    listed = gymnasium.make_vec("Spades-v0", 2, "sync", render_mode="ansi")
    for envs in (native, listed):
        envs.reset(seed=4)
        envs.set_attr("level", 3)
    for name in ("np_random_seed", "render_mode", "render", "observation_space", "level"):
        assert native.get_attr(name) == listed.get_attr(name)
    draws = [[rng.random() for rng in envs.get_attr("np_random")] for envs in (native, listed)]
    assert draws[0] == draws[1]
    with pytest.raises(AttributeError):
        native.get_attr("no_such_thing")
    with pytest.raises(ValueError, match="2"):
        native.set_attr("level", [1, 2, 3])


@pytest.mark.parametrize("build", [make, lambda: gymnasium.make_vec("Spades-v0", 2)])
def test_np_random_and_its_seed_decide_the_deals(build):
    env = build()
    unseeded = env.reset()
    assert not data_equivalence(build().reset(), unseeded)
    assert data_equivalence(env.reset(seed=env.np_random_seed), unseeded)
    deals = []
    for seed in (1, 2, 1):
        env.np_random = np.random.default_rng(seed)
        deals.append([env.reset(), env.reset()])
    assert data_equivalence(deals[0], deals[2])
    assert not data_equivalence(deals[0][0], deals[1][0])
    assert not data_equivalence(*deals[0])


def check_same_infos(ours, theirs):
    assert set(ours) == set(theirs)
    for key in (key for key in ours if key[0] != "_"):
        present = theirs[f"_{key}"]
        assert np.array_equal(ours[f"_{key}"], present)
        if key == "final_info":
            check_same_infos(ours[key], theirs[key])
        else:
            assert data_equivalence(list(ours[key][present]), list(theirs[key][present]))


def test_gymnasiums_vector_wrappers_and_rendering_work():
    envs = gymnasium.make_vec("Spades-v0", 2, episode="hand", render_mode="rgb_array")
    wrapped = gymnasium.wrappers.vector.RecordEpisodeStatistics(envs)
    wrapped.reset(seed=0)
    for _ in range(14):
        *_, infos = wrapped.step(envs.action_masks().argmax(axis=1))
    assert np.array_equal(infos["episode"]["r"], infos["score"] - infos["opponent_score"])
    assert [frame.shape for frame in envs.render()] == [(608, 800, 3)] * 2


def test_the_video_wrapper_writes_a_film(tmp_path):
    pytest.importorskip("moviepy")
    env = gymnasium.wrappers.RecordVideo(
        make(episode="hand", render_mode="rgb_array"), str(tmp_path / "films")
    )
    play_out(env, seed=0)
    env.close()
    assert [film.stat().st_size > 10_000 for film in tmp_path.glob("films/*.mp4")] == [True]


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_made_mid_game_steps_as_the_original(clone):
    for env, action in ((make().unwrapped, 57), (gymnasium.make_vec("Spades-v0", 2), [57, 58])):
        env.reset(seed=1)
        assert data_equivalence(clone(env).step(action), env.step(action))


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"opponents": "standart"}, "did you mean 'standard'"),
        ({"partner": 3}, "name"),
        ({"partner": "easy+noisy"}, "partner is one seat"),
        ({"seat": 4}, "seat"),
        ({"illegal": "ignore"}, "unknown illegal"),
        ({"num_envs": 0}, "num_envs"),
        ({"autoreset_mode": "never"}, "autoreset_mode"),
    ],
)
def test_a_wrong_setting_is_named(wrong, cause):
    with pytest.raises(SpadesError, match=cause):
        gymnasium.make_vec("Spades-v0", **wrong)


@pytest.mark.parametrize("actions", [[57, 69], [57, -1], [57], [57.0, 57.0], [57, 0]])
def test_a_refused_vector_step_changes_no_table(actions):
    envs, twin = (gymnasium.make_vec("Spades-v0", 2, illegal="raise") for _ in range(2))
    envs.reset(seed=0)
    twin.reset(seed=0)
    with pytest.raises(SpadesError):
        envs.step(actions)
    assert data_equivalence(envs.step([57, 57]), twin.step([57, 57]))


@pytest.mark.parametrize("mask", [[True, False], np.array([0, 1]), np.array([True])])
def test_a_wrong_reset_mask_is_refused(mask):
    with pytest.raises(SpadesError, match="reset_mask"):
        gymnasium.make_vec("Spades-v0", 2).reset(options={"reset_mask": mask})


def test_after_an_agent_fails_the_learner_cannot_move_in_its_place():
    agent = Watcher()
    single = make(opponents=agent)
    for env, action in ((single, 57), (gymnasium.make_vec("Spades-v0", 1, opponents=agent), [57])):
        agent.broken = False
        env.reset(seed=0, options={"dealer": 3})
        agent.broken = True
        with pytest.raises(AgentError, match="illegal action"):
            env.step(action)
        with pytest.raises(SpadesError, match="reset"):
            env.step(action)


def test_the_vector_form_refuses_a_checker_that_it_would_not_run():
    gymnasium.make_vec("Spades-v0", 2, disable_env_checker=True)
    with pytest.raises(SpadesError, match="disable_env_checker"):
        gymnasium.make_vec("Spades-v0", 2, disable_env_checker=False)
