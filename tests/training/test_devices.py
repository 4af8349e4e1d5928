"""Ranks, GPUs and precision, as far as a machine without a GPU can show."""

import subprocess
import sys
from functools import partial
from types import SimpleNamespace

import pytest
import torch

from spades_env.training.device import cuda, ranks
from spades_env.training.device.precision import allow_tf32
from tests.training.support import progress, train

# Rank 1's optimizer is wrong on purpose, as another kind of processor's is by a little.
TWO_RANKS = """
import os, sys, torch
from spades_env.cli import main
from spades_env.training.learner import Learner
from spades_env.training.optim import soap

soap._MOMENTUM -= 0.5 * int(os.environ["RANK"])
real_iterate = Learner.iterate

def iterate(learner, *arguments):
    figures = real_iterate(learner, *arguments)
    weights = torch.nn.utils.parameters_to_vector(learner.networks.parameters()).detach()
    assert torch.equal(*learner._ranks.gather(weights))
    return figures

Learner.iterate = iterate
sys.exit(main(sys.argv[1:]))
"""


def test_two_ranks_hold_one_model_and_resume(config, tmp_path):
    (tmp_path / "rank.py").write_text(TWO_RANKS)
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    torchrun += ["--rdzv-backend", "c10d", "--rdzv-endpoint", "127.0.0.1:0"]
    command = [*torchrun, "--local-addr", "127.0.0.1", tmp_path / "rank.py", "train", config]
    out = tmp_path / "run"
    assert train(config, "--out", out, "--hands", 64) == 0
    subprocess.run([*command, "--out", out, "--resume", "--hands", "320"], check=True, timeout=400)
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
def test_a_rank_without_its_world_is_refused(tmp_path, monkeypatch, capsys, variables, message):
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
    monkeypatch.setattr(ranks, "distributed", SimpleNamespace(init_process_group=chosen.append))
    ranks.Ranks("auto")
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
    monkeypatch.setattr(cuda, "version", str)
    monkeypatch.setattr(cuda, "entry", lambda *key: tmp_path / str(hash(key)))
    for release, compiled in ((12, b"first"), (13, b"second"), (12, b"third")):
        header = b"// Cuda compilation tools, release %d\n.target sm_90 %s" % (release, compiled)
        monkeypatch.setattr(cuda, "_trial_code", lambda _, header=header: header)
        monkeypatch.setattr(cuda, "_compile", lambda *_, compiled=compiled: compiled)
        assert cuda.code(len, [], (9, 0)) == {12: b"first", 13: b"second"}[release]


def test_a_gpu_compiler_that_fails_is_reported_and_not_used(monkeypatch, caplog):
    def broken(*_):
        raise AttributeError("numpy has no row_stack")

    monkeypatch.setattr(cuda, "version", str)
    monkeypatch.setattr(cuda, "_trial_code", broken)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: (9, 0))
    assert not cuda.runs_kernels.__wrapped__()
    assert "the processor plays the tables: numpy has no row_stack" in caplog.text
