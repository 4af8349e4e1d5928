"""What commit 21a553b documented and stored about training and measuring.

Everything under release-2/training/ was written by that commit, or read by it. Never write it again
with later code.
"""

import inspect
import json
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest
import safetensors
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from spades_env.agents import evaluate, evaluate_hands
from spades_env.cli import main

RELEASE = Path(__file__).parent / "release-2" / "training"
MODULE = "tests.compat.tiny_policy:TinyPolicy"

TAGS = """
win_rate/easy lead/easy loss/bidder loss/player loss/value loss/match loss/bidder_belief
loss/player_belief critic/explained_variance entropy/bidder entropy/player kl/bidder kl/player
clip_fraction/bidder clip_fraction/player gradient/norm play/points_per_hand play/mean_contract
play/set_rate play/bags_per_hand play/nil_rate play/blind_nil_rate pool/standard-v1
speed/hands_per_second speed/engine_share speed/features_share speed/network_share speed/other_share
schedule/learning_rate schedule/entropy_weight schedule/nil_bonus
"""

NIL_KEYS = "nil_rate nil_success blind_nil_rate blind_nil_success"
SIDE_KEYS = f"points_per_hand mean_contract set_rate bags_per_hand {NIL_KEYS}"
SEAT_KEYS = f"agent mean_bid tricks_per_hand short_rate {NIL_KEYS}"
RATE_KEYS = "win_rate win_rate_ci points_per_hand points_per_hand_ci"
MATCH_KEYS = (
    f"a b rules seed sides seats matches truncated hands_per_match {RATE_KEYS} pair_results sprt"
)
GAIN_KEYS = f"{RATE_KEYS} chance_per_hand chance_per_hand_ci"
HAND_KEYS = f"a b rules seed sides seats hands differed scores {GAIN_KEYS} luck_adjusted by_rules"


def missing(keys, table):
    return set(keys.split()) - set(table)


def header(path):
    with safetensors.safe_open(path, "numpy") as file:
        return json.loads(file.metadata()["spades_env"])


def printed_json(capsys, command):
    assert main([*command.split(), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (evaluate, "a b pairs seed rules workers sprt"),
        (evaluate_hands, "a b hands seed rules workers critic scores"),
    ],
)
def test_the_measuring_functions_keep_their_arguments(function, arguments):
    assert not missing(arguments, inspect.signature(function).parameters)


def test_matches_keep_their_keys_and_their_seeded_result(capsys):
    printed = printed_json(capsys, "eval standard-v1 easy --pairs 3 --seed 1 --sprt 0 20")
    result = evaluate("standard-v1", "easy", pairs=3, seed=1, sprt=(0, 20))
    assert printed["finished"]
    for fields in (printed, asdict(result)):
        assert not missing(MATCH_KEYS, fields)
        assert not missing("elo0 elo1 llr bound accepted", fields["sprt"])
        for side in "ab":
            assert not missing(SIDE_KEYS, fields["sides"][side])
            assert not missing(SEAT_KEYS, fields["seats"][side][1])
    released = json.loads((RELEASE / "eval.json").read_text())
    assert printed["pair_results"] == list(result.pair_results) == released["pair_results"]
    assert result.sides == released["sides"]
    assert result.win_rate_ci == pytest.approx(released["win_rate_ci"])
    assert result.sprt.llr == pytest.approx(released["sprt"]["llr"])


def test_single_hands_keep_their_keys(capsys):
    printed = printed_json(capsys, "eval standard-v1 easy --hands 20 --rules target=100")
    result = evaluate_hands("standard-v1", "easy", hands=20, rules="target=100")
    assert result.by_rules["classic,target=100"].win_rate == result.win_rate
    for fields in (printed, asdict(result)):
        assert not missing(HAND_KEYS, fields)
        assert not missing(GAIN_KEYS, fields["luck_adjusted"])
        assert not missing(GAIN_KEYS, fields["by_rules"]["classic,target=100"])


def test_a_ladder_and_cross_play_keep_their_keys(capsys):
    ladder = printed_json(capsys, "ladder easy standard-v1 --pairs 1")
    assert not missing("agent elo elo_ci", ladder["ratings"][0])
    assert not missing(MATCH_KEYS, ladder["pairings"][0])
    crossplay = printed_json(capsys, "crossplay easy standard-v1 --pairs 1")
    assert not missing(f"agents opponents rules seed {RATE_KEYS}", crossplay)
    assert not missing(MATCH_KEYS, crossplay["partnerships"][0])


@pytest.mark.slow
def test_a_config_gives_the_same_settings_files_and_curves(tmp_path):
    """A run stores every setting, so this also pins the defaults of those that the file omits."""
    config = str(RELEASE / "config.toml")
    flags = ["--set", "partners.noisy=0.1", "--keep-every", "48", "--out", str(tmp_path)]
    assert main(["train", config, *flags]) == 0
    checkpoint = header(tmp_path / "checkpoint.safetensors")
    released = header(RELEASE / "run" / "checkpoint.safetensors")
    settings = released["config"] | {"partners": {"noisy": 0.1}, "keep_every": 48}
    assert {name: checkpoint["config"][name] for name in settings} == settings
    assert checkpoint.keys() >= released.keys()
    model = header(tmp_path / "snapshots" / "48.safetensors")
    assert model.keys() >= header(RELEASE / "run" / "model.safetensors").keys()
    assert not missing(TAGS, EventAccumulator(str(tmp_path)).Reload().Tags()["scalars"])


@pytest.mark.parametrize(
    ("folder", "flags", "suffix"),
    [
        ("run", [], ""),
        ("run", [str(RELEASE / "config.toml")], ""),
        ("module-run", ["--set", f"module={MODULE}"], f"@{MODULE}"),
    ],
)
def test_a_run_plays_and_resumes(tmp_path, folder, flags, suffix):
    run = shutil.copytree(RELEASE / folder, tmp_path / "run")
    assert evaluate(f"{run}{suffix}", "easy", pairs=1, rules="max_hands=1").matches == 2
    assert main(["train", *flags, "--resume", "--out", str(run), "--hands", "64"]) == 0
    (resumed,) = header(run / "model.safetensors")["runs"]
    assert (resumed["iterations"], resumed["hands"], resumed["config"]["seed"]) == (4, 64, 7)
