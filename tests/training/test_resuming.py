"""A run with a budget in hands repeats, and no failure costs it what was saved."""

import errno
import logging
import shutil
from pathlib import Path

import pytest
import safetensors.numpy
import torch
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator
from tensorboard.plugins.hparams import metadata
from torch.utils.tensorboard import SummaryWriter

from spades_env.agents import load_agent
from spades_env.agents.neural.model import load_model
from spades_env.training import ppo
from spades_env.training.checkpoint import CHECKPOINT_FILE, MODEL_FILE, load_checkpoint
from spades_env.training.config import Config
from spades_env.training.metrics import TrainingLog
from spades_env.training.optimizers import Soap
from spades_env.training.ppo import PpoLearner
from tests.training.support import TINY, progress, set_flags, train, weights

# Twenty steps, so that SOAP's bases change between two saves.
SHORT = ["--hands", 64, "--keep-every", 32, *set_flags(hands_per_iteration=16, minibatches=5)]
SHORT += set_flags(imitation_hands=16, checkpoint_seconds=0, match_hands=48, rare_rules=0.5)


def models(folder):
    return {
        path.name: weights(load_model(path)) for path in [folder / MODEL_FILE, *folder.glob("*/*")]
    }


def steps(folder, tag):
    return [event.step for event in EventAccumulator(str(folder)).Reload().Tensors(tag)]


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    """A run that was never interrupted."""
    folder = tmp_path_factory.mktemp("reference")
    (folder / "tiny.toml").write_text(TINY)
    assert train(folder / "tiny.toml", *SHORT, "--out", folder / "run") == 0
    return folder / "run"


def test_snapshots_matches_and_points_follow_hands(reference):
    assert sorted(models(reference)) == ["32.safetensors", "64.safetensors", MODEL_FILE]
    assert load_agent(str(reference / "snapshots" / "32.safetensors")).model.runs[-1]["hands"] == 32
    assert steps(reference, "win_rate/easy") == [48, 64]
    rates = EventAccumulator(str(reference)).Reload().Tensors("schedule/learning_rate")
    wanted = [5e-3 + (2e-5 - 5e-3) * quarter / 4 for quarter in range(4)]
    assert [rate.tensor_proto.float_val[0] for rate in rates] == pytest.approx(wanted)


def test_the_latest_settings_show_in_hparams(reference, tmp_path):
    out = shutil.copytree(reference, tmp_path / "run")
    assert train("--resume", "--out", out, "--hands", 80) == 0
    (content,) = EventAccumulator(str(out)).Reload().PluginTagToContent("hparams").values()
    shown = metadata.parse_session_start_info_plugin_data(content).hparams
    assert shown["hands"].number_value == 80
    assert (shown["minibatches"].number_value, shown["partners.past"].number_value) == (5, 0.04)
    assert shown["network.critic"].string_value == "[4]"


@pytest.mark.slow
def test_another_seed_gives_other_weights(reference, config, tmp_path):
    assert train(config, *SHORT, "--seed", 1, "--out", tmp_path / "run") == 0
    assert models(tmp_path / "run")[MODEL_FILE] != models(reference)[MODEL_FILE]


# `failing` counts the writes. Each iteration ends by writing the log. Before that, the first writes
# the checkpoint, the model and the log's settings, and the second and fourth write the checkpoint,
# the model and a snapshot. The last save is 10 to 12.
@pytest.mark.slow
@pytest.mark.parametrize("failing", [2, 3, 4, 5, 7, 10, 11, 12])
def test_a_full_disk_at_any_write_leaves_a_run_that_resumes_to_the_same_bits(
    reference, config, tmp_path, monkeypatch, capsys, failing
):
    out, writes, real_open = tmp_path / "run", [], Path.open

    def open_until_full(path, mode="r", *arguments, **options):
        if out in path.parents and mode in ("wb", "ab"):
            writes.append(path)
            if len(writes) >= failing:
                raise OSError(errno.ENOSPC, "No space left on device")
        return real_open(path, mode, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", open_until_full)
        assert train(config, *SHORT, "--out", out) == 2
    assert "No space left" in capsys.readouterr().err
    assert train("--resume", "--out", out) == 0
    assert models(out) == models(reference)
    assert steps(out, "loss/value") == sorted(set(steps(out, "loss/value")))


def test_a_deleted_model_is_written_again(reference, tmp_path):
    out = shutil.copytree(reference, tmp_path / "run")
    (out / MODEL_FILE).unlink()
    assert train("--resume", "--out", out) == 0
    assert (out / MODEL_FILE).read_bytes() == (reference / MODEL_FILE).read_bytes()


def test_a_resumed_budget_in_hands_is_the_total(reference, tmp_path, capsys):
    out = shutil.copytree(reference, tmp_path / "run")
    assert train("--resume", "--out", out, "--hands", 64) == 2
    assert "larger --hands" in capsys.readouterr().err
    assert train("--resume", "--out", out, "--hands", 80, "--keep-every", 80) == 0
    assert (progress(out).hands, "80.safetensors" in models(out)) == (80, True)


def test_what_a_killed_run_logged_past_its_checkpoint_is_dropped(tmp_path, caplog):
    caplog.set_level(logging.ERROR, "tensorboard")
    with SummaryWriter(str(tmp_path)) as release_1:  # whose first log holds no START
        for hands in (100, 200, 300):
            release_1.add_scalar("loss/value", 1.0, hands)
    next(tmp_path.iterdir()).rename(tmp_path / "events.out.tfevents.0")
    for start, points in ((200, [250, 350, 450]), (350, [400])):
        log = TrainingLog(tmp_path, Config(), start)
        for hands in points:
            log.accumulate({"loss/value": 1.0})
            log.add_means(hands)
        log.flush()
    assert steps(tmp_path, "loss/value") == [100, 200, 250, 350, 400]


@pytest.mark.parametrize("fault", ["weight", "huge weights", "moment"])
def test_a_last_step_that_diverges_replaces_no_save(
    reference, tmp_path, monkeypatch, capsys, fault
):
    out, real_iterate = shutil.copytree(reference, tmp_path / "run"), PpoLearner.iterate

    def diverging(learner, *arguments):
        figures = real_iterate(learner, *arguments)  # which are all finite
        first, last = (layer.weight.data for layer in learner.networks["critic"])
        if fault == "moment":
            next(iter(learner._optimizer.state.values()))["square"].fill_(torch.inf)
        else:
            first.fill_(torch.nan if fault == "weight" else 1e30), last.fill_(1e30)
        return figures

    monkeypatch.setattr(PpoLearner, "iterate", diverging)
    assert train("--resume", "--out", out, "--hands", 80) == 2
    assert "diverged" in capsys.readouterr().err
    assert all(
        (out / f).read_bytes() == (reference / f).read_bytes()
        for f in (MODEL_FILE, CHECKPOINT_FILE)
    )


def test_a_run_that_diverges_at_once_claims_no_save(config, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(ppo, "_IMITATION_ENTROPY", torch.nan)
    assert train(config, *SHORT, "--out", tmp_path / "run") == 2
    assert "Nothing was saved" in capsys.readouterr().err
    assert [path.name for path in (tmp_path / "run").iterdir() if path.name != ".lock"] == []


def test_a_network_too_large_to_load_is_refused_before_training(tmp_path, capsys):
    stacks = ("player_trunk", "bidder_trunk", "critic")
    flags = set_flags(**{f"network.{name}": [2048] * 6 for name in stacks})
    assert train(*flags, "--out", tmp_path / "run") == 2
    assert "too large" in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


@pytest.mark.slow
def test_gradients_are_clipped_only_when_asked(config, tmp_path, monkeypatch):
    norms, real_step = [], Soap.step

    def step(optimizer):
        grads = [w.grad.flatten() for group in optimizer.param_groups for w in group["params"]]
        norms.append(float(torch.cat(grads).norm()))
        real_step(optimizer)

    monkeypatch.setattr(Soap, "step", step)
    for limit in (0, 1e-3):
        flags = set_flags(max_grad_norm=limit, minibatches=1)
        assert train(config, "--hands", 1, *flags, "--out", tmp_path / str(limit)) == 0
    (logged,) = EventAccumulator(str(tmp_path / "0.001")).Reload().Tensors("gradient/norm")
    assert norms == pytest.approx([logged.tensor_proto.float_val[0], 1e-3], rel=1e-3)
    assert norms[0] > 0.01


def test_a_first_moment_of_format_1_is_turned_into_its_basis():
    path = Path(__file__).parents[1] / "compat" / "release-1" / "run" / CHECKPOINT_FILE
    stored = safetensors.numpy.load_file(path)["optimizer/critic.0.weight/mean"]
    state = load_checkpoint(path).optimizer
    rows, mean, columns = (
        state[f"critic.0.weight/{key}"] for key in ("rows_basis", "mean", "columns_basis")
    )
    assert rows @ mean @ columns.T == pytest.approx(stored, abs=1e-5)
    assert mean != pytest.approx(stored, abs=1e-5)
