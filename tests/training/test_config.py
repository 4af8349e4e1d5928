"""A run's settings: the file, and `--set`."""

import re
import tomllib
from dataclasses import fields
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spades_env import SpadesError
from spades_env.training.config import TRAINED_MODEL_DEFAULTS, Config, config_from
from spades_env.training.overrides import Overrides, read_settings
from tests.training.support import TINY, train

ROOT = Path(__file__).parents[2]


def after(*assignments, **file):
    return Overrides(file, {}, assignments).applied_to({})


def read_config(path):
    return config_from(read_settings(path))


@pytest.mark.parametrize(
    ("assignment", "table"),
    [
        ("clip=0.1", {"clip": 0.1}),
        (" Learning-Rate = 1e-3 ", {"learning_rate": 0.001}),
        ("optimizer=Adam", {"optimizer": "adam"}),
        ("start_from=2024", {"start_from": "2024"}),
        ("start_from='runs/A b'", {"start_from": "runs/A b"}),
        ("rules=classic,target=300", {"rules": {"classic,target=300": 1}}),
        ("partners={}", {"partners": {}}),
        ("match_against=easy, expert:3", {"match_against": ["easy", "expert:3"]}),
        ("match_against=", {"match_against": []}),
        ("network.critic=[8, 4]", {"network": {"critic": [8, 4]}}),
        ("network.critic=8", {"network": {"critic": [8]}}),
    ],
)
def test_set_takes_values_as_people_type_them(assignment, table):
    assert after(assignment) == config_from(table)


def test_set_changes_one_entry_of_a_table_and_keeps_the_rest():
    config = after(
        "opponents.runs/a.safetensors=0.1",
        "opponents.past=0",
        "rules.classic,target=300=2",
        "arguments.gru.Layers=2",
        "all_rules=True",
        rules="whiz",
        module="my:Net",
        arguments={"gru": {"width": 3}},
    )
    assert config.opponents == {"standard-v1": 0.08, "noisy": 0.02, "runs/a.safetensors": 0.1}
    assert config.rules == {"whiz": 1, "classic,target=300": 2}
    assert (config.arguments, config.all_rules) == ({"gru": {"width": 3, "Layers": 2}}, True)


@pytest.mark.parametrize(
    ("assignments", "message"),
    [
        (["clip"], "KEY=VALUE"),
        (["clp=1"], "did you mean 'clip'"),
        (["clip=wide"], "clip must be a number"),
        (["clip.low=1"], "clip is not a table"),
        (["network.critc=1"], "did you mean 'critic'"),
        (["partners.easy=lots"], "partners.easy must be"),
        (["partners.standard=0"], "entry of partners 'standard': did you mean 'standard-v1'"),
        (["rules.joker=0"], "did you mean 'jokers'"),
        (["partners=3", "partners.easy=0.1"], "partners must be a table"),
        (["hands=9", "minutes=9"], "one budget"),
        (["module=net.py"], "as my_net:Net"),
        (["arguments.width=3"], "name its class"),
        (["module=a:B", "arguments.day=2020-01-01"], "arguments must be"),
        (["module=a:B", "learn=bidder"], "learn must be"),
    ],
)
def test_a_bad_assignment_is_explained(assignments, message):
    with pytest.raises(SpadesError, match=message):
        after(*assignments)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--set clip=0.1 --set Clip=0.3", "clip is set twice"),
        ("--set network.critic=8 --set network.Critic=4", "network.critic is set twice"),
        ("--set partners.easy=0.1 --set partners={}", "partners is set twice"),
    ],
)
def test_a_setting_given_twice_is_refused(flags, message, tmp_path, capsys):
    assert train("--out", tmp_path, *flags.split()) == 2
    assert message in capsys.readouterr().err


def test_an_entry_may_be_added_to_a_table_that_was_given():
    overrides = Overrides({}, {}, ["partners={}", "partners.easy=0.1"])
    assert overrides.applied_to({}).partners == {"easy": 0.1}


def test_a_typed_budget_replaces_the_files():
    assert after("minutes=3", hands=500).hands == 0


@pytest.mark.parametrize(
    "path", [*ROOT.glob("models/*.toml"), *ROOT.glob("examples/*.toml")], ids=lambda path: path.name
)
def test_the_projects_own_configs_are_read(path):
    assert read_config(path) != Config()


def test_a_shipped_config_is_found_from_any_folder_unless_a_file_has_its_name(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    path = Path("models", "exploiter.toml")
    assert read_config(path) == read_config(ROOT / path)
    path.parent.mkdir()
    path.write_text("seed = 9")
    assert read_config(path) == Config(seed=9)


def test_a_config_as_people_save_it(config):
    clean = read_config(config)
    config.write_bytes(
        ("\ufeff" + TINY.replace("minibatches", "MiniBatches").replace("\n", " \r\n\r\n")).encode()
    )
    assert read_config(config) == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("learning_rat = 1", "did you mean 'learning_rate'"),
        ("[network]\ncritc = [3]", "did you mean 'critic'"),
        ("[network]\ncritic = []", "1 to 8"),
        ("minutes = nan", "minutes must be"),
        ("minibatches = 1.5", "minibatches must be"),
        ("rules = 'jokerz'", "did you mean 'jokers'"),
        ("rules = {}", "share above 0"),
        ("[opponents]\neasy = 0.7\npast = 0.7", "more than 1"),
        ("learn = 'bids'", "unknown learn 'bids': did you mean 'bidder'"),
        ("clip = 0.1\nClip = 0.2", "clip is set twice"),
        ("[partners]\neasy = '0.1'", "partners.easy must be a number"),
        ("minutes = ", "line 1|end of document"),
        ("a = " + "[" * 5000, "recursion"),
        ("#" * 70_000, "larger than the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_config_is_explained(config, text, message):
    config.write_text(text)
    with pytest.raises(SpadesError, match=message) as caught:
        read_config(config)
    assert config.name in str(caught.value)


toml_values = st.recursive(
    st.booleans() | st.integers() | st.floats() | st.text(max_size=4) | st.dates(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner),
    max_leaves=4,
)


@pytest.mark.slow
@settings(max_examples=200)
@given(name=st.sampled_from([setting.name for setting in fields(Config)]), value=toml_values)
def test_any_setting_is_taken_or_refused_by_name(name, value):
    try:
        assert isinstance(config_from({name: value}), Config)
    except SpadesError as error:
        assert re.search(f"{name}|preset|rule|unknown setting", str(error))


def test_the_manual_lists_every_setting_with_its_default(tmp_path):
    manual = (ROOT / "docs" / "training.md").read_text()
    listing, for_a_trained_model = re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)
    assert tomllib.loads(for_a_trained_model) == TRAINED_MODEL_DEFAULTS
    (tmp_path / "manual.toml").write_text(listing)
    assert read_config(tmp_path / "manual.toml") == Config()
    assert all(re.search(rf"^\[?{s.name}\b", listing, re.MULTILINE) for s in fields(Config))
