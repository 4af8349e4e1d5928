"""Intervals, ratings and the sequential test, against known truths."""

import numpy as np
import pytest

from spades_env.agents import evaluate
from spades_env.agents.statistics import (
    fit_elo,
    ratio_interval,
    sequential_test,
    student_t,
    win_interval,
)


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


@pytest.mark.parametrize("size", [2, 3, 8])
def test_the_interval_of_a_few_pairs_covers_the_truth_too(size):
    samples = np.random.default_rng(0).normal(5, 30, (1500, size))
    covered = [
        low <= 5 <= high for low, high in (ratio_interval(x, np.ones(size)) for x in samples)
    ]
    assert 0.935 < np.mean(covered) < 0.965


@pytest.mark.parametrize(("freedom", "exact"), [(1, 12.706), (5.5, 2.502), (7, 2.365), (60, 2.0)])
def test_students_t_is_near_its_true_value(freedom, exact):
    assert student_t(freedom) == pytest.approx(exact, rel=0.005)


def test_pairs_that_happen_to_agree_give_no_interval():
    assert ratio_interval(np.array([30.0, 30.0]), np.ones(2)) is None


@pytest.mark.parametrize("split", [0.5, 0.95])
@pytest.mark.parametrize(("elo", "wrong"), [(0, "H1"), (12, "H0")])
def test_the_sequential_test_errs_no_more_than_it_says(split, elo, wrong):
    """With few or many split pairs: agents that are alike split nearly all."""
    rng, edge = np.random.default_rng(0), 1 / (1 + 10 ** (-elo / 400)) - 0.5
    probs = [(1 - split) / 2 - edge, 0, split, 0, (1 - split) / 2 + edge]
    verdicts = []
    for _ in range(300):
        counts = np.zeros(5, np.int64)
        while not (accepted := sequential_test(counts, 0, 12).accepted):
            counts += rng.multinomial(400 if split == 0.5 else 50, probs)
        verdicts.append(accepted)
    assert 0 < verdicts.count(wrong) / len(verdicts) < 0.07


def test_a_sequential_test_stops_early_at_the_same_pair_for_any_workers():
    def tested(a, b, **how):
        return evaluate(a, b, pairs=5000, rules="target=200", sprt=(0, 30), **how)

    better, worse = tested("standard", "noisy", workers=1), tested("noisy", "standard")
    assert (better.sprt.accepted, worse.sprt.accepted) == ("H1", "H0")
    assert better.matches < 1000
    assert better == tested("standard", "noisy", workers=3)
    assert evaluate("standard", "noisy", pairs=2, sprt=(0, 30)).sprt.accepted is None
