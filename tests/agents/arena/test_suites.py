"""The frozen suites. A pinned value here never changes: a changed suite needs a new version."""

import json
from dataclasses import asdict

import numpy as np
import pytest

from spades_env import Rules, SpadesError
from spades_env.agents import evaluate, evaluate_suite, load_agent
from spades_env.agents.arena import suites
from spades_env.agents.arena.suites import SUITES, play_suite, summarise_suite
from spades_env.agents.statistics import interval_over_runs, mean_win_interval
from spades_env.cli import main
from tests.compat import pinned

PRESETS = ["classic", "casual", "jokers", "jjdd", "whiz", "mirror", "suicide"]


@pytest.fixture
def _short(monkeypatch):
    """Two fixtures of each suite, with four pairs each."""
    for name, suite in SUITES.items():
        monkeypatch.setitem(SUITES, name, suite._replace(fixtures=suite.fixtures[:2], pairs=4))


def digest(text):
    return pinned.digest([np.frombuffer(text.encode(), np.uint8)])


def test_the_suites_keep_their_fixtures():
    opponents = ["standard-v1", "expert-v1:30", "champion-v1"]
    partners = ["bold-v1", "bag-shy-v1", "rookie-1-v1", "rookie-2-v1"]
    assert SUITES["strength-v1"] == (
        tuple((opponent, None, rules) for opponent in opponents for rules in PRESETS),
        150,
        1,
    )
    assert SUITES["teamwork-v1"] == (
        tuple(("champion-v1", partner, "classic") for partner in partners),
        1000,
        2,
    )


def test_the_presets_keep_their_rules():
    """Only the rules that existed when the suites were frozen: a new one must default to off."""
    values = [list(asdict(Rules.parse(name)).values())[:25] for name in PRESETS]
    assert digest(json.dumps(values)) == "f328b330a0bb6f6c"


@pytest.mark.parametrize(
    ("name", "moves"),
    [
        ("bold-v1", "2aaf193b0184f050"),
        ("bag-shy-v1", "d11500f0df12a4a4"),
        ("rookie-1-v1", "34bc3d57d6e52715"),
        ("rookie-2-v1", "1538ca5e090cf3b5"),
    ],
)
def test_a_frozen_partner_keeps_its_moves(name, moves):
    assert digest("".join(pinned.matches(load_agent(name)))) == moves


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "played"), [("strength-v1", "7a7231a70aaf00cb"), ("teamwork-v1", "e853363884e23086")]
)
def test_the_first_pair_of_every_fixture_keeps_its_deals_and_its_result(name, played, monkeypatch):
    monkeypatch.setitem(SUITES, name, SUITES[name]._replace(pairs=1))
    pairs = [row[0].pair_results[0] for row in play_suite([load_agent("easy")], name, workers=1)]
    assert digest(json.dumps(pairs)) == played
    # Training deals from negative seeds, and any other measurement from those below 2**53.
    assert len({pair["seed"] for pair in pairs if pair["seed"] >= 2**62}) == len(pairs)
    assert evaluate("easy", "easy", pairs=1, seed=2**62).pair_results[0]["seed"] < 2**53


@pytest.mark.usefixtures("_short")
def test_champion_v1_is_exactly_level_in_teamwork():
    result = evaluate_suite("champion-v1", "teamwork-v1")
    assert result.score == 0.5
    assert [(row.partner, row.matches, row.points_per_hand) for row in result.rows] == [
        ("bold-v1", 8, 0),
        ("bag-shy-v1", 8, 0),
    ]


@pytest.mark.usefixtures("_short")
def test_the_command_and_the_function_agree(capsys):
    result = evaluate_suite("standard", "strength-v1", workers=1)
    assert result.score == np.mean([row.win_rate for row in result.rows])
    assert result.score_ci[0] < result.score < result.score_ci[1]
    assert list(result.agents) == ["standard", "standard-v1"]
    assert main(["eval", "standard", "--suite", "strength-v1", "--json"]) == 0
    assert (
        capsys.readouterr().out == json.dumps(asdict(result) | {"finished": True}, indent=2) + "\n"
    )
    assert main(["eval", "standard", "--suite", "strength-v1"]) == 0
    assert f"strength-v1 of standard: {result.score:.1%} (" in capsys.readouterr().out
    assert f"strength-v1 of standard: {result.score:.1%} (" in result._repr_html_()


@pytest.mark.usefixtures("_short")
def test_pooled_agents_keep_their_own_scores_and_widen_the_interval(capsys):
    names = ["standard", "easy", "noisy"]
    pooled = evaluate_suite(names, "strength-v1")
    alone = [evaluate_suite(name, "strength-v1") for name in names]
    assert pooled.runs == [result.runs[0] for result in alone]
    scores = [result.score for result in alone]
    assert pooled.score == pytest.approx(np.mean(scores))
    half = 4.303 * np.std(scores, ddof=1) / 3**0.5
    assert pooled.score_ci == pytest.approx(
        (max(pooled.score - half, 0), min(pooled.score + half, 1))
    )
    leads = [result.rows[1].points_per_hand for result in alone]
    assert pooled.rows[1].points_per_hand == pytest.approx(np.mean(leads))
    assert main(["eval", *names, "--suite", "strength-v1"]) == 0
    assert "3 agents, pooled" in capsys.readouterr().out


def test_runs_that_agree_keep_the_interval_of_their_deals():
    assert interval_over_runs(np.array([0.5, 0.5]), (0.4, 0.6)) == (0.4, 0.6)


def test_the_scores_interval_covers_95_percent_although_the_rows_differ():
    rng, rates = np.random.default_rng(0), np.array([[0.9], [0.5], [0.1]])
    intervals = [mean_win_interval(rng.binomial(2, rates, (3, 150)) / 2) for _ in range(2000)]
    assert np.mean([low < 0.5 < high for low, high in intervals]) == pytest.approx(0.95, abs=0.015)


@pytest.mark.usefixtures("_short")
def test_an_unfinished_suite_has_rows_but_no_score():
    agents = [load_agent("easy")]
    result = summarise_suite(agents, "strength-v1", list(play_suite(agents, "strength-v1"))[:1])
    assert (result.score, result.score_ci, result.runs[0]["score"]) == (None, None, None)
    assert [row.rules for row in result.rows] == ["classic"]


@pytest.mark.parametrize(
    "flags",
    [
        "--pairs 200",
        "--seed 0",
        "--rules classic",
        "--records kept",
        "--sprt 0 20",
        "--hands 9",
        "--critic",
        "--no-critic",
        "--scores easy",
    ],
)
def test_a_flag_that_would_alter_a_suite_is_refused(flags, capsys):
    assert main(["eval", "easy", "--suite", "strength-v1", *flags.split()]) == 2
    assert f"leave out {flags.split()[0]}" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("agents", "suite", "message"),
    [
        ("easy", "strength", "did you mean 'strength-v1'"),
        ([], "strength-v1", "from 1 to 64 agents"),
        (["easy", "easy"], "strength-v1", "each named once"),
        ("easy+noisy", "teamwork-v1", "chooses the partner"),
    ],
)
def test_bad_arguments_are_named(agents, suite, message):
    with pytest.raises(SpadesError, match=message):
        evaluate_suite(agents, suite)


def test_without_a_suite_the_two_agents_may_stand_anywhere_among_the_flags(capsys):
    assert main(["eval", "--sprt", "0", "20", "easy", "--pairs", "1", "noisy"]) == 0
    assert "easy against noisy" in capsys.readouterr().out


def test_pooling_the_same_weights_twice_is_pointed_out(caplog):
    suites._warn_of_repeated_weights(
        list(map(load_agent, ["rookie-1", "rookie-2", "easy", "bold"]))
    )
    assert not caplog.text
    suites._warn_of_repeated_weights(list(map(load_agent, ["rookie-1", "rookie-1-v1"])))
    assert "rookie-1 and rookie-1-v1 have the same weights" in caplog.text
