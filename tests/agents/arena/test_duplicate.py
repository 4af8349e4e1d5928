"""Duplicate matches."""

from collections import Counter

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from spades_env import Game, Rules, SpadesError
from spades_env.agents import Agent, AgentError, evaluate, load_agent
from spades_env.agents.arena.duplicate import play_pairs, summarise_pairs
from spades_env.cli import main


def test_an_agent_draws_exactly_with_itself():
    result = evaluate("easy", "easy", pairs=10)
    assert (result.win_rate, result.points_per_hand, result.matches) == (0.5, 0, 20)
    assert result.sides["a"] == result.sides["b"]


@pytest.mark.slow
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
    chunks = list(play_pairs(agents, Rules(), 7, 3, on_match=lambda *match: logs.append(match)))
    result = summarise_pairs(agents, Rules(), 7, chunks)
    wins, lead, hands, sets, second_tricks = Counter(), Counter(), Counter(), 0, 0
    for _, seed, players, actions in logs:
        a_side = players.index("noisy")
        game = Game(seed=seed)
        while not game.over:
            game.step(agents[game.turn % 2 != a_side].choose(game.view(), game.luck))
        assert game.actions == actions
        wins[seed] += game.winner == a_side
        lead[seed] += game.scores[a_side] - game.scores[1 - a_side]
        hands[seed] += len(game.history)
        second_tricks += sum(hand.tricks[a_side + 2] for hand in game.history)
        sets += sum(hand.sides[a_side].was_set for hand in game.history)
    assert sorted(number for number, *_ in logs) == list(range(6))
    assert {pair["seed"]: pair for pair in result.pair_results} == {
        seed: {"seed": seed, "score": wins[seed] / 2, "points": lead[seed], "hands": hands[seed]}
        for seed in wins
    }
    assert sets == sum(chunk.sides["sets"][:, 0].sum() for chunk in chunks)
    assert result.seats["a"][1]["tricks_per_hand"] == second_tricks / hands.total()


def test_each_seat_of_a_mixed_side_has_its_own_statistics():
    result = evaluate("standard+random", "easy", pairs=10)
    careful, wild = result.seats["a"]
    assert (careful["agent"], wild["agent"]) == ("standard", "random")
    assert careful["mean_bid"] < 4 < 5 < wild["mean_bid"]
    assert careful["short_rate"] < 0.5 < wild["short_rate"]
    assert careful["mean_bid"] + wild["mean_bid"] == pytest.approx(
        result.sides["a"]["mean_contract"]
    )


def test_a_hand_that_bids_itself_counts_as_no_bids():
    result = evaluate("standard", "easy", pairs=3, rules="first_hand_bids_itself=true,max_hands=1")
    assert result.sides["a"]["points_per_hand"] + result.sides["b"]["points_per_hand"] == 130
    assert result.sides["a"]["mean_contract"] is result.sides["a"]["nil_rate"] is None
    assert result.seats["a"][0]["mean_bid"] is None


def test_progress_moves_with_every_hand():
    steps, agents = [], [load_agent("standard"), load_agent("easy")]
    (chunk,) = play_pairs(agents, Rules(), 1, 1, progress=lambda *step: steps.append(step))
    assert sum(pairs for pairs, _ in steps) == pytest.approx(1)
    assert sum(hands for _, hands in steps) == chunk.sides["hands"][0, 0]
    assert sum(pairs > 0 for pairs, _ in steps) > 8


def test_overlapping_evaluations_give_blas_its_threads_back():
    """The first to begin is the first to end, which nested limits get wrong."""
    with threadpool_limits(2, "blas"):
        agents = [load_agent("easy")] * 2
        first, second = (play_pairs(agents, Rules(), 0, 2) for _ in range(2))
        next(first), next(second)
        list(first)
        assert blas_threads() == {1}
        list(second)
        assert blas_threads() == {2}


def test_every_command_runs_blas_on_one_thread(monkeypatch):
    seen = []

    def command() -> None:
        seen.append(blas_threads())

    monkeypatch.setattr("spades_env.cli.serve.main", command)
    with threadpool_limits(2, "blas"):
        assert main(["serve"]) == 0
        assert (seen, blas_threads()) == ([{1}], {2})


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_a_truncated_match_is_half_a_win():
    result = evaluate("standard", "random", pairs=10, rules="max_hands=2")
    assert 0 < result.truncated == 20 - result.won < 20
    assert result.win_rate == (result.won + result.truncated / 2) / 20


def test_pairs_with_no_winner_are_no_evidence_of_a_tie():
    result = evaluate("standard", "easy", pairs=100, rules="max_hands=3", sprt=(0, 20), seed=1)
    assert 0 < result.matches - result.truncated < 20
    assert result.sprt.accepted is None


def test_matches_with_no_winner_give_no_win_rate_and_no_verdict():
    rules = "max_hands=1,losing_score=none"
    result = evaluate("standard", "easy", pairs=200, rules=rules, sprt=(0, 100))
    assert (result.truncated, result.won, result.lost) == (400, 0, 0)
    assert (result.win_rate, result.win_rate_ci) == (None, None)
    assert (result.sprt.llr, result.sprt.accepted) == (0, None)


@pytest.mark.parametrize("answer", [lambda n: np.full(n, 999), lambda n: np.ones(n), lambda n: [1]])
def test_a_batched_agents_bad_answer_never_reaches_the_core(answer):
    class Wild(Agent):
        name = "wild"

        def act(self, views, luck):
            return answer(len(views))

    with pytest.raises(AgentError, match="wild"):
        evaluate(Wild(), "easy", pairs=8)


@pytest.mark.parametrize(
    "bad", [{"pairs": 0}, {"pairs": 10**9}, {"seed": -1}, {"workers": 0}, {"sprt": (5, 0)}]
)
def test_bad_numbers_are_named(bad):
    with pytest.raises(SpadesError, match=next(iter(bad))):
        evaluate("easy", "easy", **bad)
