"""A setting that a run accepts takes effect, on starting and on resuming."""

import shutil
import tomllib
from pathlib import Path

import pytest

from spades_env import SpadesError
from spades_env.agents import load_agent
from spades_env.training.overrides import Overrides, read_settings
from spades_env.training.run import new_run, resumed_run

ROOT = Path(__file__).parents[2]
RELEASED = ROOT / "tests" / "compat" / "release-2" / "training"
MODULE = "tests.compat.tiny_policy:TinyPolicy"


@pytest.fixture
def started(tmp_path):
    return lambda *assignments, **file: new_run(tmp_path, Overrides(file, {}, assignments)).config


@pytest.mark.parametrize(
    ("others", "idle"),
    [
        ("", "match_hands=9"),
        ("hands=9", "match_seconds=9"),
        ("hands=9", "keep_every=9000"),
        ("hands=9", "match_hands=9000"),
        ("match_seconds=0", "match_pairs=9"),
        ("match_hands=0", "match_against=easy"),
        ("match_against=", "match_seconds=9"),
        ("start_from=rookie-1", "imitation_hands=6000"),
        ("start_from=rookie-1", "nil_bonus=40"),
        ("nil_bonus=0", "nil_bonus_hands=9"),
        ("learn=player", "nil_bonus=9"),
        ("learn=player", "bid_entropy_factor=9"),
        ("learn=bidder", "card_share=1"),
        ("entropy=0 final_entropy=0 exploration=0", "bid_entropy_factor=9"),
        ("partners={}", "mixed_opponents=1"),
        ("opponents=easy", "mixed_opponents=1"),
        (f"module={MODULE} arguments.width=2", "network.player_head=9"),
    ],
)
def test_a_setting_that_would_change_nothing_is_refused_by_name(started, others, idle):
    started(*others.split())
    with pytest.raises(SpadesError, match=f"^{idle.partition('=')[0]} would have no effect"):
        started(*others.split(), idle)


def test_a_file_may_hold_an_idle_setting_only_if_it_is_a_default_or_a_flag_made_it_idle(started):
    assert started(hands=9, minutes=10).hands == started("hands=9", minutes=3).hands == 9
    assert started("hands=9", match_hands=3).match_hands == 3
    with pytest.raises(SpadesError, match="minutes would have no effect"):
        started(hands=9, minutes=3)


def test_either_period_turns_the_matches_off_and_on_under_any_budget(started):
    assert not started(match_hands=0).plays_matches
    assert started("match_seconds=9", hands=9, match_seconds=0).plays_matches


@pytest.mark.parametrize("path", sorted(ROOT.glob("models/*.toml")), ids=lambda path: path.name)
def test_the_shipped_configs_hold_no_idle_setting(started, path):
    settings = read_settings(path)
    started(**settings | ({"start_from": "rookie-1"} if "start_from" in settings else {}))


def test_a_trained_model_keeps_its_widths_and_takes_small_steps_unless_told_otherwise(started):
    config = started("network.match=64,64,64", start_from="champion", entropy=0.05)
    assert config.network.critic == load_agent("champion").model.architecture.critic
    assert (config.network.match, config.entropy, config.learning_rate) == ((64,) * 3, 0.05, 2e-4)


@pytest.mark.parametrize("widths", ["256,160", "192,128"])  # the second is a new model's default
def test_widths_that_a_trained_model_cannot_take_are_refused(started, widths):
    with pytest.raises(SpadesError, match=r"player_trunk must be at least \[512, 384, 384\]"):
        started("start_from=champion", f"network.player_trunk={widths}")


def test_a_config_that_lists_every_default_can_start_from_a_trained_model(started):
    listing = (ROOT / "docs" / "training.md").read_text().split("```toml\n")[1].partition("```")[0]
    config = started(**tomllib.loads(listing) | {"start_from": "champion"})
    assert config.network == load_agent("champion").model.architecture


def test_a_run_cannot_start_from_a_search(started):
    with pytest.raises(SpadesError, match="search in 'champion-search:8' would not be used"):
        started("start_from=champion-search:8")


def test_a_resumed_run_takes_the_budget_of_its_file_and_refuses_what_it_cannot_take(tmp_path):
    run = shutil.copytree(RELEASED / "run", tmp_path / "run")
    file = read_settings(RELEASED / "config.toml")
    assert resumed_run(run, Overrides(file | {"hands": 96})).budget_spent == 0.5
    in_minutes = resumed_run(run, Overrides({"minutes": 7})).config
    assert (in_minutes.hands, in_minutes.minutes) == (0, 7)
    for assignment, message in [
        ("match_seconds=9", "no effect"),
        ("network.critic=160,96,48", "own settings"),
        ("partners.standard=0", "unknown entry"),
    ]:
        with pytest.raises(SpadesError, match=message):
            resumed_run(run, Overrides(assignments=[assignment]))
