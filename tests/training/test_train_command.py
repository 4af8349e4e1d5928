"""`spades train`: its config, its folder, and stopping and going on."""

import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import safetensors.numpy
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from spades_env import Rules
from spades_env.agents import evaluate, load_agent
from spades_env.cli.train import _progress_text
from spades_env.training.checkpoint import CHECKPOINT_FILE, load_checkpoint, lock_folder
from tests.training.support import TINY, progress, set_flags, train

ROOT = Path(__file__).parents[2]


def lowest(view):
    return view.legal_actions[0]


@pytest.mark.slow
def test_a_run_leaves_a_model_and_a_log_and_goes_on(config, tmp_path):
    out = tmp_path / "run"
    assert (
        train(config, "--hands", 192, "--set", "match_hands=192", "--out", out, "--rules", "jokers")
        == 0
    )
    assert evaluate(str(out), "random", pairs=1).matches == 2
    assert "deck=standard" in load_agent(str(out)).caveat(Rules())
    log = EventAccumulator(str(out)).Reload()
    wanted = (
        "loss/player loss/bidder loss/value entropy/player kl/bidder speed/hands_per_second "
        "clip_fraction/player critic/explained_variance gradient/norm "
        "play/nil_rate play/blind_nil_rate play/set_rate play/bags_per_hand win_rate/easy"
    )
    assert set(wanted.split()) <= set(log.Tags()["scalars"])
    assert "config/text_summary" in log.Tags()["tensors"]

    before = progress(out)
    assert train("--resume", "--out", out, "--minutes", 0.01) == 0
    assert progress(out).hands > before.hands
    steps = load_checkpoint(out / CHECKPOINT_FILE).optimizer["critic.0.weight/step"]
    assert steps == 2 * progress(out).iterations


def test_a_run_can_start_from_a_model_against_a_fixed_opponent(tmp_path):
    flags = ["--start-from", "champion", "--against", "easy", "--set", "hands_per_iteration=16"]
    assert train(*flags, "--hands", 1, "--out", tmp_path) == 0
    runs = load_agent(str(tmp_path)).model.runs
    assert runs[:-1] == load_agent("champion").model.runs
    assert (runs[-1]["config"]["opponents"], runs[-1]["config"]["partners"]) == ({"easy": 1}, {})


def test_a_run_can_give_its_model_larger_networks(config, tmp_path, capsys):
    start = ["--start-from", ROOT / "tests" / "formats" / "run-1", "--minutes", 0.001]
    config.write_text(TINY.replace("[4]", "[24, 24]"))
    assert train(config, *start, "--out", tmp_path / "grown") == 0
    assert load_agent(str(tmp_path / "grown")).model.architecture.critic == (24, 24)
    config.write_text(TINY.replace("[4]", "[1]"))
    assert train(config, *start, "--out", tmp_path / "shrunk") == 2
    assert "can only grow" in capsys.readouterr().err


@pytest.fixture
def old_run(tmp_path):
    return Path(shutil.copytree(ROOT / "tests" / "formats" / "run-1", tmp_path / "old"))


def test_a_checkpoint_of_format_1_resumes(old_run):
    before = progress(old_run)
    assert train("--resume", "--out", old_run, "--minutes", 0.001) == 0
    assert progress(old_run).iterations > before.iterations


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "already holds a run"),
        (["--resume"], "is finished"),
        (["--resume", "--seed", 3], "own settings"),
        (["--resume", "--minutes", -1], "minutes must be"),
    ],
)
def test_a_run_is_never_overwritten_by_mistake(old_run, capsys, flags, message):
    before = (old_run / CHECKPOINT_FILE).read_bytes()
    assert train("--out", old_run, *flags) == 2
    assert message in capsys.readouterr().err
    assert (old_run / CHECKPOINT_FILE).read_bytes() == before


def test_a_checkpoint_alone_starts_no_code(config, tmp_path, capsys):
    command = [
        config,
        "--against",
        "tests.training.test_train_command:lowest",
        "--out",
        tmp_path / "run",
    ]
    assert train(*command, "--minutes", 0.001) == 0
    assert train("--resume", "--out", tmp_path / "run", "--minutes", 0.001) == 2
    assert "may not start code" in capsys.readouterr().err
    assert train(*command, "--minutes", 0.001, "--resume") == 0


def test_two_trainers_cannot_share_a_folder(tmp_path, capsys):
    with lock_folder(tmp_path):
        assert train("--out", tmp_path) == 2
    assert "another run" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"past": -1}, "past must be a whole number from 0 to 100"),
        ({"progress": {"hands": "many"}}, "progress.hands must be a whole number"),
        ({"config": {"clp": 0.1}}, "did you mean 'clip'"),
    ],
)
def test_a_damaged_header_is_explained(old_run, capsys, change, message):
    path = old_run / CHECKPOINT_FILE
    with safetensors.safe_open(path, "numpy") as file:
        header = json.loads(file.metadata()["spades_env"]) | change
    tensors = safetensors.numpy.load_file(path)
    safetensors.numpy.save_file(tensors, path, {"spades_env": json.dumps(header)})
    assert train("--resume", "--out", old_run, "--minutes", 1) == 2
    said = capsys.readouterr().err
    assert f"{path} is damaged" in said
    assert message in said


def test_a_cut_checkpoint_is_named(old_run, capsys):
    (old_run / CHECKPOINT_FILE).write_bytes((old_run / CHECKPOINT_FILE).read_bytes()[:-9])
    assert train("--resume", "--out", old_run, "--minutes", 1) == 2
    assert "damaged" in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_or_killed_run_keeps_its_work(config, tmp_path, stop):
    out = tmp_path / "run"
    command = [sys.executable, "-m", "spades_env", "train", config, "--out", out]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as trainer:
        while trainer.poll() is None and not (out / CHECKPOINT_FILE).exists():
            time.sleep(0.05)
        trainer.send_signal(stop)
        said = trainer.communicate()[0]
    assert ("--resume" in said and trainer.returncode == 0) == (stop == signal.SIGINT)
    before = progress(out)
    assert train("--resume", "--out", out, "--minutes", 0.001) == 0
    assert progress(out).hands > before.hands > 0


def hangs_through_two_signals(view):
    signal.raise_signal(signal.SIGTERM)
    signal.raise_signal(signal.SIGTERM)
    raise AssertionError("the second signal was ignored")


@pytest.mark.slow
def test_a_second_signal_ends_a_run_whose_bot_hangs(config, tmp_path):
    flags = ["--against", f"{__name__}:hangs_through_two_signals", "--out", tmp_path / "run"]
    trainer = subprocess.run(
        [sys.executable, "-m", "spades_env", "train", config, *flags], cwd=ROOT
    )
    assert trainer.returncode in (128 + signal.SIGTERM, -signal.SIGTERM)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_paths_stay_text_in_all_that_is_printed(config, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("spades_env.cli.output._SECONDS_PER_LOG_LINE", 0)
    odd = tmp_path / "[red]\x1b[2J\udcff"
    assert train(config, "--hands", 64, "--out", odd) == 0
    flags = ["--start-from", odd, "--against", odd, *set_flags(match_against=odd, match_hands=64)]
    assert train(config, *flags, "--hands", 64, "--out", tmp_path / "next") == 0
    printed = "".join(capsys.readouterr())
    assert printed.count(r"[red]\x1b[2J\udcff") == 4
    assert printed.replace("\n", "").isprintable()


def test_the_progress_line_rounds_no_rate_to_never_or_always():
    rates = {"a": 0, "b": 0.002, "c": 0.998, "d": 1}
    assert _progress_text(1000, rates) == "1,000 hands, 0% v a, <1% v b, >99% v c, 100% v d"


def test_a_misspelt_opponent_leaves_no_run_behind(tmp_path, capsys):
    assert train("--against", "expret", "--out", tmp_path) == 2
    assert "did you mean 'expert'" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir() if path.name != ".lock"] == []
