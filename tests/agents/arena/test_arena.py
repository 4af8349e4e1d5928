"""Duplicate matches, their statistics, and the ladder."""

import json

import numpy as np
import pytest

from spades_env import Game, Rules, SpadesError
from spades_env.agents import Agent, AgentError, evaluate, load_agent
from spades_env.agents.arena.duplicate import play_pairs
from spades_env.agents.arena.ratings import fit_elo
from spades_env.agents.arena.statistics import ratio_interval, win_interval
from spades_env.cli import main


def test_an_agent_draws_exactly_with_itself():
    result = evaluate("easy", "easy", pairs=10)
    assert (result.win_rate, result.points_per_hand, result.matches) == (0.5, 0, 20)
    assert result.sides["a"] == result.sides["b"]


def test_the_result_depends_on_the_seed_and_not_on_the_workers():
    def result(**how):
        return evaluate("champion", "noisy", pairs=9, rules="target=150", **how)

    assert result(seed=3, workers=1) == result(seed=3, workers=4) != result(seed=4)


def test_swapping_the_agents_mirrors_the_result():
    there, back = evaluate("noisy", "easy", pairs=15), evaluate("easy", "noisy", pairs=15)
    assert there.win_rate == pytest.approx(1 - back.win_rate)
    assert there.points_per_hand == -back.points_per_hand


def test_the_arena_plays_the_matches_that_a_game_would():
    agents, logs = [load_agent("noisy"), load_agent("easy")], []
    played = play_pairs(agents, Rules(), 7, 3, sink=lambda *match: logs.append(match))
    wins = points = sets = 0
    for _, seed, a_side, actions in logs:
        game = Game(seed=seed)
        while not game.over:
            game.step(agents[game.turn % 2 != a_side].choose(game.view(), game.luck))
        assert game.actions == actions
        wins += game.winner == a_side
        points += game.scores[a_side]
        sets += sum(hand.sides[a_side].was_set for hand in game.history)
    ours = played.tallies[:, 0]
    assert (wins, points, sets) == (2 * played.wins.sum(), ours["points"].sum(), ours["sets"].sum())


def test_a_truncated_match_is_half_a_win():
    result = evaluate("standard", "easy", pairs=4, rules="max_hands=1,losing_score=none")
    assert (result.truncated, result.win_rate, result.hands_per_match) == (8, 0.5, 1)


@pytest.mark.parametrize("answer", [lambda n: np.full(n, 999), lambda n: np.ones(n), lambda n: [1]])
def test_a_batched_agents_bad_answer_never_reaches_the_core(answer):
    class Wild(Agent):
        name = "wild"

        def act(self, views, luck):
            return answer(len(views))

    with pytest.raises(AgentError, match="wild"):
        evaluate(Wild(), "easy", pairs=8)


@pytest.mark.parametrize("bad", [{"pairs": 0}, {"pairs": 10**9}, {"seed": -1}, {"workers": 0}])
def test_bad_numbers_are_named(bad):
    with pytest.raises(SpadesError, match=next(iter(bad))):
        evaluate("easy", "easy", **bad)


@pytest.mark.parametrize("chances", [(0.2, 0.5, 0.3), (0.002, 0.048, 0.95), (0.05, 0.9, 0.05)])
def test_the_win_interval_covers_the_truth(chances):
    rng, truth = np.random.default_rng(0), np.dot(chances, [0, 0.5, 1])
    intervals = [win_interval(rng.choice([0, 0.5, 1], 150, p=chances)) for _ in range(600)]
    assert 0.92 < np.mean([low <= truth <= high for low, high in intervals]) < 0.99


def test_a_clean_sweep_leaves_some_doubt():
    low, high = win_interval(np.ones(20))
    assert 0.75 < low < 0.95
    assert high == pytest.approx(1)


def test_the_points_interval_covers_the_truth():
    rng, covered = np.random.default_rng(0), []
    for _ in range(600):
        hands = rng.integers(15, 30, 100).astype(float)
        low, high = ratio_interval(rng.normal(5 * hands, 80 * hands**0.5), hands)
        covered.append(low <= 5 <= high)
    assert 0.92 < np.mean(covered) < 0.98


def test_elo_recovers_known_strengths():
    elos = np.array([0.0, 200.0, -400.0, 900.0])
    wins = 1e6 / (1 + 10 ** ((elos[None] - elos[:, None]) / 400)) * (1 - np.eye(4))
    assert fit_elo(wins) == pytest.approx(elos, abs=0.5)


def test_eval_prints_json_and_writes_records(tmp_path, capsys):
    command = ["eval", "standard", "easy", "--pairs", "2", "--json", "--records", str(tmp_path)]
    assert main(command) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["win_rate_ci"][0] <= result["win_rate"] <= result["win_rate_ci"][1]
    assert {"points_per_hand", "hands_per_match"} <= result.keys()
    assert result["matches"] == len(list(tmp_path.iterdir())) == 4
    assert main(command) == 2
    assert "already holds records" in capsys.readouterr().err


def test_eval_prints_a_table_and_warns_of_untrained_rules(capsys):
    assert main(["eval", "champion", "easy", "--pairs", "1", "--rules", "target=20"]) == 0
    output = capsys.readouterr()
    assert "nils made" in output.out
    assert "champion was not trained with target=20" in output.err


def test_the_ladder_ranks_and_draws(tmp_path, capsys):
    command = ["ladder", "easy", "random", "standard", "--pairs", "10"]
    assert main([*command, "--json", "--plot", str(tmp_path / "ladder.png")]) == 0
    ratings = json.loads(capsys.readouterr().out)["ratings"]
    assert [rating["agent"] for rating in ratings] == ["standard", "easy", "random"]
    assert 0 == ratings[1]["elo"] < ratings[0]["elo_ci"][0] < ratings[0]["elo_ci"][1]
    assert (tmp_path / "ladder.png").read_bytes().startswith(b"\x89PNG")
    assert main(command) == 0
    assert "Elo" in capsys.readouterr().out
