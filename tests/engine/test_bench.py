"""`spades bench` counts what it says it counts. No test here depends on a speed."""

from itertools import count

import pytest

import spades_env
from spades_env.bench import loops, peers, report
from spades_env.bench.timing import race
from spades_env.cli import main


def test_a_rate_is_steps_over_the_clock():
    ticks = count()
    rates = race({"slow": lambda: 1, "fast": lambda: 5}, 18, clock=lambda: next(ticks))
    assert rates == {"slow": 0.5, "fast": 2.5}


def test_a_gain_compares_two_threads_with_one_in_the_same_round():
    row = report._gain("row", one=[10, 10, 40], two=[20, 15, 72])
    assert row.replace("|", "").split() == ["row", "10", "20", "1.80x", "1.50-2.00"]


def test_our_loops_count_the_decisions_of_whole_hands():
    assert loops.batch_loop(3, observe=True)() == 3 * 56
    assert loops.aec_loop(spades_env.env(episode="hand"), episodes=2)() == 2 * 56


def test_open_spiels_loops_count_the_same_decisions():
    pytest.importorskip("pyspiel")
    theirs = (
        peers.open_spiel(observe=False) | peers.open_spiel(observe=True) | peers.open_spiel_rl()
    )
    assert [loop() % 56 for loop in theirs.values()] == [0] * 4


def test_the_command_prints_every_table(monkeypatch, capsys):
    monkeypatch.setattr(report, "_SCALED_TABLES", (2, 20))
    monkeypatch.setattr(report, "_THREADED_TABLES", {"masks": [2], "observations": [2]})
    monkeypatch.setattr(report, "_BATCH_TABLES", 8)
    monkeypatch.setattr(report, "_VIEWED_TABLES", 2)
    assert main(["bench", "--seconds", "0.001", "--no-training"]) == 0
    printed = capsys.readouterr().out
    for row in ("8, masks", "history()", "AEC loop", "Gymnasium vector", "Threads", "20 matches"):
        assert row in printed


@pytest.mark.parametrize("seconds", ["0", "nan", "1e9"])
def test_a_senseless_time_is_refused(seconds, capsys):
    assert main(["bench", "--seconds", seconds]) == 2
    assert "seconds must be" in capsys.readouterr().err
