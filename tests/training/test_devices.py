"""Ranks, GPUs and precision, as far as a machine without a GPU can show."""

import os
import subprocess
import sys
from functools import partial
from importlib.metadata import PackageNotFoundError
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
import torch

from spades_env import SpadesError
from spades_env.cli import main
from spades_env.training import devices
from spades_env.training.devices import fast_matrix_products
from tests.training.support import progress, train

# Rank 1's optimizer differs on purpose, as it would slightly on another kind of processor.
TWO_RANKS = """
import os, sys, torch
from spades_env.cli import main
from spades_env.training.ppo import PpoLearner
from spades_env.training import optimizers

optimizers._BETA1 -= 0.5 * int(os.environ["RANK"])
real_iterate = PpoLearner.iterate

def iterate(learner, *arguments):
    figures = real_iterate(learner, *arguments)
    weights = torch.nn.utils.parameters_to_vector(learner.networks.parameters()).detach()
    assert torch.equal(*learner._ranks.gather(weights))
    return figures

PpoLearner.iterate = iterate
sys.exit(main(sys.argv[1:]))
"""

# Every rank resumes from the leader's state, as it would from the checkpoint's file.
RESUMED_RANKS = """
import copy
from pathlib import Path
from spades_env.training.checkpoint import RunProgress
from spades_env.training.overrides import Overrides, read_settings
from spades_env.training.devices import Ranks
from spades_env.training.metrics import Stopwatch
from spades_env.training.run import make_learner, new_run
from tests.training.support import weights

folder, ranks = Path(__file__).parent, Ranks("cpu")
hooks = {"loss": "examples.hooks:discourage_nil", "advantages": "examples.hooks:expected_sarsa"}
for flags in (
    {},
    {"module": "tests.training.test_own_network:Lazy"},  # it has BatchNorm
    {"module": "tests.training.test_memory:Remembering", "partner_per": "match"},
    {"imitation_hands": 0, "critic_warmup_hands": 1, "reference": "rookie-1"} | hooks,
    {"imitate": "noisy"},
    {"imitate": str(folder / "games")},
):
    settings = Overrides(read_settings(folder / "tiny.toml"), flags | {"hands_per_iteration": 8})
    unbroken = make_learner(new_run(folder, settings), ranks)
    unbroken.iterate(0, Stopwatch())
    saved = unbroken.checkpoint(RunProgress(unbroken.iteration, unbroken.hands), snapshot=False)
    resumed = make_learner(ranks.gather(copy.deepcopy(saved))[0], ranks)
    for learner in (unbroken, resumed):
        learner.iterate(0, Stopwatch())
    assert weights(resumed.model()) == weights(unbroken.model()), flags
    assert all(each == weights(resumed.model()) for each in ranks.gather(weights(resumed.model())))
del learner, unbroken, resumed
ranks.close()
"""


def torchrun(ranks, script, folder, *arguments):
    (folder / "rank.py").write_text(script)
    command = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", ranks]
    command += ["--rdzv-backend", "c10d", "--rdzv-endpoint", "127.0.0.1:0"]
    command += ["--local-addr", "127.0.0.1", folder / "rank.py", *arguments]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    subprocess.run(list(map(str, command)), check=True, env=environment)


@pytest.mark.slow
def test_ranks_resume_to_the_same_bits(config):
    # The records have fewer hands than there are ranks, so one rank has nothing to learn from.
    games = ["--pairs", "2", "--rules", "max_hands=1", "--records", str(config.parent / "games")]
    assert main(["eval", "easy", "noisy", *games]) == 0
    # It takes three numbers for the order of a sum to matter.
    torchrun(3, RESUMED_RANKS, config.parent)


@pytest.mark.slow
def test_two_ranks_hold_one_model_and_resume(config, tmp_path):
    out = tmp_path / "run"
    assert train(config, "--out", out, "--hands", 64) == 0
    torchrun(2, TWO_RANKS, tmp_path, "train", config, "--out", out, "--resume", "--hands", 320)
    assert (progress(out).iterations, progress(out).hands) == (3, 320)
    assert train("--resume", "--out", out, "--hands", 321) == 0
    assert progress(out).hands == 384


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"RANK": "1"}, "RANK is '1'"),
        ({"WORLD_SIZE": "two"}, "WORLD_SIZE is 'two'"),
        ({"RANK": "0", "WORLD_SIZE": "2", "MASTER_ADDR": ""}, "cannot join the other ranks"),
    ],
)
def test_a_rank_with_bad_torchrun_variables_is_refused(
    tmp_path, monkeypatch, capsys, variables, message
):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert train("--out", tmp_path) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(("gpus", "device", "backend"), [(1, 0, "gloo"), (2, 1, "nccl")])
def test_ranks_share_the_gpus_that_there_are(monkeypatch, gpus, device, backend):
    for name, value in {"RANK": 1, "LOCAL_RANK": 1, "WORLD_SIZE": 2, "LOCAL_WORLD_SIZE": 2}.items():
        monkeypatch.setenv(name, str(value))
    chosen = []
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
    monkeypatch.setattr(torch.cuda, "set_device", chosen.append)
    monkeypatch.setattr(devices, "distributed", SimpleNamespace(init_process_group=chosen.append))
    devices.Ranks("auto")
    assert chosen == [torch.device("cuda", device), backend]


@pytest.mark.skipif(not hasattr(torch.backends, "fp32_precision"), reason="an older torch")
def test_tf32_can_be_switched_after_a_program_has_set_the_newer_switch(request):
    matmul = torch.backends.cuda.matmul
    request.addfinalizer(partial(setattr, matmul, "fp32_precision", matmul.fp32_precision))
    matmul.fp32_precision = "tf32"
    with fast_matrix_products(False):
        assert matmul.fp32_precision == "ieee"
    assert matmul.fp32_precision == "tf32"


def test_ptx_is_compiled_again_for_another_toolkit(tmp_path, monkeypatch):
    monkeypatch.setattr(devices, "version", str)
    monkeypatch.setattr(devices, "entry_path", lambda *key: tmp_path / str(hash(key)))
    for release, compiled in ((12, b"first"), (13, b"second"), (12, b"third")):
        header = b"// Cuda compilation tools, release %d\n.target sm_90 %s" % (release, compiled)
        monkeypatch.setattr(devices, "_probe_ptx", lambda _, header=header: header)
        monkeypatch.setattr(devices, "_compile_ptx", lambda *_, compiled=compiled: compiled)
        assert devices._cached_ptx(len, [], (9, 0)) == {12: b"first", 13: b"second"}[release]


def test_a_gpu_compiler_that_fails_is_an_error_that_names_the_cause(monkeypatch):
    monkeypatch.setattr(devices, "version", str)
    monkeypatch.setattr(devices, "import_module", Mock(side_effect=AttributeError("no row_stack")))
    assert devices.gpu_runs_kernels.__wrapped__()
    with pytest.raises(SpadesError, match=r"cannot compile .*AttributeError: no row_stack"):
        devices._cached_ptx(len, [], (1, 0))


def test_without_the_gpu_extra_the_processor_plays_the_tables(monkeypatch, caplog):
    monkeypatch.setattr(devices, "version", Mock(side_effect=PackageNotFoundError))
    assert not devices.gpu_runs_kernels.__wrapped__()
    assert "the processor plays the tables" in caplog.text
