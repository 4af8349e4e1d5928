"""`spades eval`, `ladder` and `crossplay`, and how any command ends."""

import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from spades_env.agents import evaluate
from spades_env.agents.names import model_path
from spades_env.agents.statistics import win_interval
from spades_env.cli import main
from spades_env.cli.output import with_interval
from spades_env.errors import printable
from spades_env.record import read_record


def printed(capsys, command):
    assert main(command.split()) == 0
    return capsys.readouterr().out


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


@pytest.mark.slow
def test_the_ladder_ranks_and_draws(tmp_path, capsys):
    command = ["ladder", "easy", "random", "standard", "--pairs", "10"]
    assert main([*command, "--json", "--plot", str(tmp_path / "ladder.png")]) == 0
    ratings = json.loads(capsys.readouterr().out)["ratings"]
    assert [rating["agent"] for rating in ratings] == ["standard", "easy", "random"]
    assert 0 == ratings[1]["elo"] < ratings[0]["elo_ci"][0]
    assert (tmp_path / "ladder.png").read_bytes().startswith(b"\x89PNG")
    assert main(command) == 0
    assert "Elo" in capsys.readouterr().out


def test_the_end_that_a_sweep_cannot_bound_is_open(capsys):
    command = "ladder noisy standard-v1 random --pairs 10"
    best, first, swept = json.loads(printed(capsys, f"{command} --json"))["ratings"]
    assert best["elo_ci"][0] < best["elo"] < best["elo_ci"][1]
    assert first["elo_ci"] == [0, 0]
    assert swept["elo_ci"][0] is swept["elo"] is None
    assert f"below {swept['elo_ci'][1]:.0f}" in printed(capsys, command)
    ratings = json.loads(printed(capsys, "ladder random standard-v1 --pairs 3 --json"))["ratings"]
    assert ratings[0]["elo_ci"][1] is None


def test_records_name_each_seat_of_a_mixed_side(tmp_path, capsys):
    assert main(["eval", "standard+noisy", "easy", "--pairs", "1", "--records", str(tmp_path)]) == 0
    assert [read_record(path).players for path in sorted(tmp_path.iterdir())] == [
        ("standard", "easy", "noisy", "easy"),
        ("easy", "standard", "easy", "noisy"),
    ]
    assert "seats of standard+noisy" in capsys.readouterr().out


def test_eval_tests_sequentially_and_plays_single_hands(capsys):
    assert "H1: nearer +50 Elo" in printed(capsys, "eval standard easy --sprt 0 50")
    command = "eval standard easy --hands 16 --rules target=100+whiz,target=100"
    result = json.loads(printed(capsys, f"{command} --json"))
    assert (result["hands"], len(result["by_rules"]), result["finished"]) == (16, 2, True)
    assert "luck taken out" in printed(capsys, command)
    assert main([*command.split(), "--pairs", "3"]) == 2


@pytest.mark.slow
def test_crossplay_gives_every_partnership(tmp_path, capsys):
    command = "crossplay standard easy --opponents noisy --pairs 4 --seed 5"
    result = json.loads(printed(capsys, f"{command} --json"))
    sides = [["standard", "standard+easy"], ["standard+easy", "easy"]]
    assert result["points_per_hand"] == [
        [evaluate(side, "noisy", pairs=4, seed=5).points_per_hand for side in row] for row in sides
    ]
    assert main([*command.split(), "--plot", str(tmp_path / "map.svg")]) == 0
    for shown in (capsys.readouterr().out, (tmp_path / "map.svg").read_text()):
        assert f"{result['points_per_hand'][0][1]:+.1f}" in shown


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("eval easy noisy --pairs 1 --critic", "--critic"),
        ("eval easy noisy --hands 4 --rules nil_points=50 --critic", "--critic"),
        ("eval easy noisy --hands 4 --rules whiz+bidding=whiz", "whiz twice"),
        ("eval easy noisy --pairs 5 --pairs=9", "--pairs is given twice"),
        ("eval easy noisy --hands 4 --critic --no_critic", "--critic or --no-critic"),
        ("advise --hands-played 1 --hands_played 2", "--hands-played is given twice"),
        ("bench coach --size 1 --size 1", "--size is given twice"),
        ("review --json --plain", "--plain"),
        ("review --plain --ascii", "--ascii"),
        ("bench coach --check speed --players easy", "--players"),
        ("bench coach --size 0", "--size"),
        ("bench coach --playouts 0", "--playouts"),
        ("bench blind-spots --each 0", "--each"),
        ("bench blind-spots --agents", "--agents"),
        ("bench search-time --hands 0", "--hands"),
        ("bench search-time --agents", "--agents"),
        ("bench lowest-losers --hands 0", "--hands"),
        ("bench sampler --positions 0", "--positions"),
        ("bench bid-holes --seed -1", "seed"),
        ("bench bid-holes --model expert", "not a model"),
    ],
)
def test_a_flag_that_would_change_nothing_is_refused_by_name(command, named, capsys):
    assert main(command.split()) == 2
    assert named in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="needs a file name of any bytes")
@pytest.mark.parametrize(
    "command",
    [
        "eval NAME easy --pairs 1 --rules max_hands=1",
        "eval NAME+easy easy --hands 2 --rules max_hands=1",
        "ladder easy NAME --pairs 1 --rules max_hands=1",
        "crossplay easy NAME --opponents NAME --pairs 1 --rules max_hands=1",
        "bench search-time --agents NAME --hands 1",
        "bench coach --check skill --coach standard --players NAME --size 2 --playouts 2",
    ],
)
def test_a_name_is_printed_whole_and_as_text(command, tmp_path, capsys):
    model = tmp_path / f"[red]:smile:\x1b[2J\n\udcff{'long ' * 20}end"
    model.write_bytes(model_path("rookie-1").read_bytes())
    assert main([word.replace("NAME", str(model)) for word in command.split()]) == 0
    out, error = capsys.readouterr()
    assert out.count(printable(str(model))) == out.count("[red]") > 0
    assert "\x1b" not in out + error


@pytest.mark.parametrize("command", ["eval", "ladder", "crossplay"])
def test_a_match_with_no_winner_is_not_shown_as_a_win(command, capsys):
    command += " standard random --pairs 10 --rules "
    none_won = printed(capsys, command + "max_hands=1,losing_score=none")
    assert "winner within max_hands" in none_won
    assert not re.search(r"wins +\d|50(\.0)?%", none_won.partition("points a hand")[0])
    some_won = printed(capsys, command + "max_hands=2")
    assert "half a win" in some_won
    assert "wins" not in some_won


def test_a_ladder_with_no_winner_is_ordered_by_points_and_rates_nobody(capsys):
    command = "ladder random standard --pairs 4 --rules max_hands=1,losing_score=none --json"
    best = json.loads(printed(capsys, command))["ratings"][0]
    assert best == {"agent": "standard", "elo": None, "elo_ci": [None, None]}


def test_no_rate_is_rounded_to_all_or_none():
    assert with_interval(0.9999, (0.0001, 1.0), ".1%") == ">99.9% (<0.1% to 100.0%)"
    for pairs in range(1, 50):  # A sweep's interval reaches the end exactly.
        assert (win_interval(np.zeros(pairs))[0], win_interval(np.ones(pairs))[1]) == (0, 1)


def test_a_name_need_not_fit_the_outputs_encoding(tmp_path, monkeypatch):
    model = tmp_path / "模型.safetensors"
    model.write_bytes(model_path("champion").read_bytes())
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert main(["eval", str(model), "easy", "--pairs", "1", "--rules", "max_hands=1"]) == 0
    assert rb"\u6a21\u578b" in sys.stdout.buffer.getvalue()


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs /dev/full")
@pytest.mark.parametrize("command", ["--version", "eval --help"])
def test_output_that_cannot_be_written_is_a_failure_in_one_line(command):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        line = [sys.executable, "-m", "spades_env", *command.split()]
        ended = subprocess.run(line, stdout=full, stderr=subprocess.PIPE, text=True)
    assert ended.returncode == 1
    assert ended.stderr == "spades: cannot use the input or output: No space left on device\n"


@pytest.mark.parametrize("page", ["agents.md", "evaluation.md"])
def test_the_manuals_python_runs(page):
    manual = (Path(__file__).parents[3] / "docs" / page).read_text(encoding="utf-8")
    blocks = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    assert blocks
    exec("".join(blocks), {})
