"""Ranks, GPUs and precision, as far as a machine without a GPU can show."""

import subprocess
import sys
from functools import partial
from importlib.metadata import PackageNotFoundError
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
import torch

from spades_env import SpadesError
from spades_env.agents.neural.model import read_model
from spades_env.training import devices
from spades_env.training.checkpoint import MODEL_FILE
from spades_env.training.devices import allow_tf32
from tests.training.support import progress, set_flags, train, weights

# Rank 1's optimizer differs on purpose, as it would slightly on another kind of processor.
TWO_RANKS = """
import os, sys, torch
from spades_env.cli import main
from spades_env.training.ppo import Learner
from spades_env.training import optimizers

optimizers._BETA1 -= 0.5 * int(os.environ["RANK"])
real_iterate = Learner.iterate

def iterate(learner, *arguments):
    figures = real_iterate(learner, *arguments)
    weights = torch.nn.utils.parameters_to_vector(learner.networks.parameters()).detach()
    assert torch.equal(*learner._ranks.gather(weights))
    return figures

Learner.iterate = iterate
sys.exit(main(sys.argv[1:]))
"""


def train_on_two_ranks(script, *flags):
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    torchrun += ["--rdzv-backend", "c10d", "--rdzv-endpoint", "127.0.0.1:0"]
    command = [*torchrun, "--local-addr", "127.0.0.1", script, "train", *map(str, flags)]
    subprocess.run(command, check=True)


@pytest.mark.slow
def test_two_ranks_with_batch_norm_resume_to_the_same_bits(config, tmp_path):
    (tmp_path / "rank.py").write_text(TWO_RANKS)
    # With no schedule to stretch, a larger budget continues exactly as a longer run does.
    flags = set_flags(final_learning_rate=5e-3, final_entropy=0.05)
    flags += [config, "--set", "module=tests.training.test_own_network:Lazy"]
    for name, *budget in [("whole", 256), ("parts", 128), ("parts", 256, "--resume")]:
        out = tmp_path / name
        train_on_two_ranks(tmp_path / "rank.py", *flags, "--out", out, "--hands", *budget)
    whole, parts = (read_model(tmp_path / name / MODEL_FILE) for name in ("whole", "parts"))
    assert weights(whole) == weights(parts)


@pytest.mark.slow
def test_two_ranks_hold_one_model_and_resume(config, tmp_path):
    (tmp_path / "rank.py").write_text(TWO_RANKS)
    out = tmp_path / "run"
    assert train(config, "--out", out, "--hands", 64) == 0
    train_on_two_ranks(tmp_path / "rank.py", config, "--out", out, "--resume", "--hands", 320)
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
    with allow_tf32(False):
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
