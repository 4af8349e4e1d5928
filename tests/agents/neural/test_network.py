"""Models: their features, their files, and what they say of a position."""

import json
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given, settings
from hypothesis import strategies as st

from spades_env import Game, Rules, SpadesError
from spades_env.agents import load_agent
from spades_env.agents.neural.features.critic_inputs import encode_open
from spades_env.agents.neural.features.inputs import SITUATION
from spades_env.agents.neural.features.policy_inputs import encode
from spades_env.agents.neural.model import MAX_MODEL_BYTES, load_model, save_model
from spades_env.position import card_names
from spades_env.rules import PRESETS
from spades_env.views import Views
from tests.support import deal, play, positions

CHAMPION = load_agent("champion")
FORMATS = Path(__file__).parents[2] / "formats"


def features(view):
    return encode(view._tables, view.phase == "bidding")


@given(game=positions)
def test_features_are_finite_and_of_a_usable_size(game):
    choices = features(game.view())
    for numbers in (choices.situations, choices.options, encode_open(game._tables)):
        assert np.abs(numbers).max() < 20


def test_the_side_suits_look_alike():
    hands = Game(seed=3).hands
    turned = [[card.translate(str.maketrans("CDH", "DHC")) for card in hand] for hand in hands]
    first, second = (features(Game(hands=h, dealer=0).view()) for h in (hands, turned))
    assert first.situations == pytest.approx(second.situations)


def test_the_play_so_far_is_read_for_each_seat():
    hands = deal("9C 2C KH", "8C 3C", "4C 5C", "TC AC")
    game = play(Game(hands=hands, dealer=3), "3 nil 3 3 9C 8C 4C TC AC")
    suits = features(game.view()).situations.view(SITUATION)[0, 0]["suits"]
    clubs = suits[suits["is_led"] == 1][0]
    unseen = len({"3C", "5C", "6C", "7C", "JC", "QC", "KC"} - set(game.hands[0]))
    assert clubs["played"] * 3 == pytest.approx([1, 1, 2])
    assert clubs["opened"].tolist() == [0, 0, 1]
    assert clubs["last_rank"][1:] == pytest.approx([1 / unseen, 1])
    assert clubs["nil_room"] * 4 == pytest.approx([unseen, 0, 0])
    assert not suits["uncashed"].any()


def test_a_nil_that_ducks_low_denies_the_losers_above():
    hands = deal("9C 2C 4D 5D 6D 7D 8D 9D TD JD QD KD 2H", "3C JC", "TC 4C", "5C 6C")
    game = play(Game(hands=hands, dealer=3), "3 nil 3 3 9C 3C TC 5C 4C 6C")
    suits = features(game.view()).situations.view(SITUATION)[0, 0]["suits"]
    clubs = suits[suits["is_led"] == 1][0]
    assert clubs["nil_room"][0] * 4 == len(["JC", "QC", "KC", "AC"])
    assert clubs["uncashed"].tolist() == [0, 1, 0]


def test_equivalent_cards_are_one_option():
    game = play(
        Game(hands=deal("9C", "2C 3C 8C TC JC AC", "4C 5C 6C 7C QC KC"), dealer=3), "3 3 3 3 9C"
    )
    options = sum(1 << int(move) for move in features(game.view()).moves)
    assert card_names(game._table, options) == ["2C", "8C", "TC", "AC"]


@pytest.mark.parametrize("preset", PRESETS)
def test_champion_was_trained_for_every_preset(preset):
    assert CHAMPION.caveat(Rules.preset(preset, target=300)) is None


def test_a_model_says_which_rules_it_never_met():
    caveat = CHAMPION.caveat(Rules(target=5000, min_team_bid=13, max_hands=3))
    assert "target=5000, min_team_bid=13, and" in caveat


def test_a_model_of_format_1_still_plays_as_it_did():
    """Fails if the file format, a feature's meaning or the forward pass changes."""
    agent = load_agent(str(FORMATS / "run-1" / "model.safetensors"))
    for case in json.loads((FORMATS / "model-1-play.json").read_text()):
        start = {"hands": [hand.split() for hand in case["hands"]], "dealer": case["dealer"]}
        game = Game(case["rules"], episode="hand", scores=[100, 220], bags=[8, 3], **start)
        for move, top_weight in zip(case["moves"].split(), case["weights"], strict=True):
            weights = agent.weigh(Views.of([game.view()]), np.array([0]))[0]
            assert weights.max() == pytest.approx(top_weight, abs=2e-3)
            game.step(move)


def test_a_model_survives_its_file(tmp_path):
    save_model(tmp_path / "model.safetensors", CHAMPION.model)
    again = load_agent(str(tmp_path)).model
    assert (again.coverage, again.runs) == (CHAMPION.model.coverage, CHAMPION.model.runs)
    assert all((again.weights[k] == v).all() for k, v in CHAMPION.model.weights.items())


def test_an_old_model_is_written_again_in_the_newest_format(tmp_path):
    save_model(tmp_path / "model", load_model(FORMATS / "run-1" / "model.safetensors"))
    with safetensors.safe_open(tmp_path / "model", "numpy") as file:
        header = json.loads(file.metadata()["spades_env"])
    assert (header["version"], header["kind"]) == (2, "perceptron")


def rewritten(path, header_changes=None, **weight_changes):
    source = FORMATS / "run-1" / "model.safetensors"
    with safetensors.safe_open(source, "numpy") as file:
        header = json.loads(file.metadata()["spades_env"]) | (header_changes or {})
    weights = safetensors.numpy.load_file(source) | weight_changes
    safetensors.numpy.save_file(weights, path, {"spades_env": json.dumps(header)})
    return path


@pytest.mark.parametrize(
    ("header", "weights", "message"),
    [
        ({"version": 3}, {}, "model format 3.*upgrade"),
        ({"features": 2}, {}, "features of version 2"),
        ({"format": "checkpoint"}, {}, "not a model"),
        ({"architecture": {"critic": [10**9]}}, {}, r"damaged description.*critic\[0\] must be"),
        ({"architecture": {"critc": [8]}}, {}, "did you mean 'critic'"),
        ({"kind": "forest"}, {}, "unknown kind 'forest': choose from perceptron, module"),
        ({"kind": "module"}, {}, "module must be given"),
        ({"architecture": {}}, {}, "do not fit"),
        ({"rules": 3}, {}, "damaged description"),
        ({}, {"match.1.bias": np.array([np.nan], np.float32)}, "not finite"),
        ({}, {"match.1.bias": np.array([1])}, "float32"),
    ],
)
def test_a_wrong_model_is_refused_with_the_cause(tmp_path, header, weights, message):
    with pytest.raises(SpadesError, match=message):
        load_model(rewritten(tmp_path / "bad", header, **weights))


def test_files_that_are_no_model(tmp_path):
    path = tmp_path / "model"
    safetensors.numpy.save_file({"a": np.zeros(1)}, path)
    for content in (path.read_bytes(), b"", b"\x80\x04pickle"):
        path.write_bytes(content)
        with pytest.raises(SpadesError, match="not a spades-env model"):
            load_model(path)
    with path.open("wb") as file:
        file.truncate(MAX_MODEL_BYTES + 1)
    with pytest.raises(SpadesError, match="larger than the limit"):
        load_model(path)


@settings(max_examples=200)
@given(at=st.integers(0, 5000), byte=st.sampled_from(b'0 9"{}[],:-aFB\xff'))
def test_a_damaged_model_is_refused_or_still_usable(tmp_path_factory, at, byte):
    data = bytearray((FORMATS / "run-1" / "model.safetensors").read_bytes())
    data[at] = byte
    path = tmp_path_factory.getbasetemp() / "damaged.safetensors"
    path.write_bytes(data)
    try:
        model = load_model(path)
    except SpadesError as error:
        assert str(path) in str(error)
    else:
        assert isinstance(model.untrained_for(Rules()), list)
