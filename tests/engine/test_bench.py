"""`spades bench`: choosing a benchmark, and what ours count. No test depends on a speed."""

import re
import subprocess
import sys
from functools import partial
from itertools import count
from pathlib import Path

import pytest

import spades_env
from spades_env.agents import load_agent
from spades_env.agents.neural.network import adapted
from spades_env.benchmarks import bid_holes
from spades_env.benchmarks.speed import loops, report
from spades_env.cards import NIL
from spades_env.cli import main
from spades_env.cli.bench import BENCHMARKS
from spades_env.training import config
from tests.agents.coach.support import typed_view
from tests.training.support import TINY, train


def test_a_rate_is_steps_over_the_clock():
    ticks = count()
    rates = report.median_rates(
        {"slow": lambda: 1, "fast": lambda: 5}, 18, clock=lambda: next(ticks)
    )
    assert rates == {"slow": 0.5, "fast": 2.5}


def test_a_gain_compares_two_threads_with_one_in_the_same_round():
    row = report._threads_row("row", one=[10, 10, 40], two=[20, 15, 72])
    assert row.replace("|", "").split() == ["row", "10", "20", "1.80x", "1.50-2.00"]


def test_our_loops_count_the_decisions_of_whole_hands():
    assert loops.batch_loop(3, observe=True)() == 3 * 56
    assert loops.aec_loop(spades_env.env(episode="hand"), episodes=2)() == 2 * 56


def test_open_spiels_loops_count_the_same_decisions():
    pytest.importorskip("pyspiel")
    theirs = (
        loops.open_spiel_loops(observe=False)
        | loops.open_spiel_loops(observe=True)
        | loops.open_spiel_rl_loops()
    )
    assert [loop() % 56 for loop in theirs.values()] == [0] * 4


@pytest.mark.slow
def test_the_command_prints_every_table(monkeypatch, capsys):
    monkeypatch.setattr(report, "_SCALED_TABLES", (2, 20))
    monkeypatch.setattr(report, "_THREADED_TABLES", {"masks": [2], "observations": [2]})
    monkeypatch.setattr(report, "_BATCH_TABLES", 8)
    monkeypatch.setattr(report, "_VIEWED_TABLES", 2)
    assert main(["bench", "--seconds", "0.001", "--no-training"]) == 0
    printed = capsys.readouterr().out
    for row in ("8, masks", "history()", "AEC loop", "Gymnasium vector", "Threads", "20 matches"):
        assert row in printed


def test_training_is_timed_in_every_part(monkeypatch):
    small = partial(config.Config, hands_per_iteration=16, imitation_hands=0, optimizer="adam")
    monkeypatch.setattr(config, "Config", small)
    rate, shares = report.time_training(0.01)
    assert min(rate, shares["engine"], shares["features"], shares["network"]) > 0


@pytest.mark.parametrize("command", ["bench", "bench speed"])
@pytest.mark.parametrize("seconds", ["0", "nan", "1e9"])
def test_a_senseless_time_is_refused(command, seconds, capsys):
    assert main([*command.split(), "--seconds", seconds]) == 2
    assert "seconds must be" in capsys.readouterr().err


def test_help_lists_every_benchmark_and_imports_only_the_default():
    command = [sys.executable, "-v", "-m", "spades_env", "bench", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(f"  {name} " in done.stdout for name in BENCHMARKS)
    assert re.findall(r"^import 'spades_env\.benchmarks\.(.+?)'", done.stderr, re.M) == ["speed"]


def test_the_manual_lists_every_benchmark():
    manual = (Path(__file__).parents[2] / "docs" / "speed.md").read_text(encoding="utf-8")
    assert re.findall(r"^\| `([a-z-]+)` \|", manual, re.M) == list(BENCHMARKS)


def test_a_misspelt_benchmark_gets_the_nearest_name(capsys):
    assert main(["bench", "learning_curve"]) == 2
    assert "did you mean 'learning-curve'" in capsys.readouterr().err


def test_a_missing_package_is_named(monkeypatch, capsys):
    monkeypatch.delitem(sys.modules, "spades_env.benchmarks.learning_curve", raising=False)
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    assert main(["bench", "learning-curve"]) == 2
    assert "needs matplotlib" in capsys.readouterr().err


@pytest.mark.slow
def test_the_three_measures_are_compared(capsys):
    command = "bench measures --a standard-v1 --b easy --pairs 4 --hands 30"
    assert main(command.split()) == 0
    labels = [line[:15].strip() for line in capsys.readouterr().out.splitlines()]
    assert labels == ["matches", "hands", "luck taken out"]


@pytest.mark.slow
def test_a_run_is_drawn_and_measured(tmp_path, monkeypatch, capsys):
    run, plot = tmp_path / "run", tmp_path / "curves.svg"
    (tmp_path / "tiny.toml").write_text(TINY)
    assert train(tmp_path / "tiny.toml", "--hands", 128, "--out", run) == 0
    flags = ["--plot", str(plot), "--runs", str(run)]
    assert main(["bench", "learning-curve", *flags, str(run)]) == 0
    assert "squared error" in plot.read_text()
    monkeypatch.setattr("spades_env.benchmarks.baselines._PAIRS_BY_OPPONENT", {"easy": 2})
    assert main(["bench", "baselines", *flags]) == 0
    assert "explained variance" in plot.read_text()
    assert re.search(r"^\| 1 \| .*% .* \|$", capsys.readouterr().out, re.M)
    assert main(["bench", "learning-curve", *flags, str(tmp_path)]) == 2
    assert "has no curve" in capsys.readouterr().err


@pytest.mark.slow
def test_the_searchs_deals_are_nearer_the_truth_than_even_ones(capsys):
    assert main(["bench", "sampler", "--positions", "8"]) == 0
    likelihoods = list(map(float, re.findall(r"([\d.]+)%", capsys.readouterr().out)))
    assert min(likelihoods[::2]) > max(likelihoods[1::2])


@pytest.mark.slow
def test_a_bait_pays_against_the_first_champion_and_not_against_the_second():
    view = typed_view("6432.J9.J3.AT986", score="80,-78")
    first, second = (
        bid_holes._attack(adapted(load_agent(name).network), view, deals=32, seed=1)
        for name in ("champion-v1", "champion-v2")
    )
    assert first.best >= NIL + 5 and first.gain > first.noise
    assert second.best < NIL + 5
