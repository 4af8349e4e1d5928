"""Every kernel of training compiles for a GPU. This needs NVIDIA's compiler, but no GPU."""

import gc
import os
import re
from collections import defaultdict
from importlib.util import find_spec
from types import SimpleNamespace

import pytest

from spades_env._core.jit import array_words
from spades_env.training import devices
from spades_env.training.devices import DeviceKernel
from tests.training.support import train

CAPABILITY = (9, 0)

pytestmark = pytest.mark.skipif(
    not (find_spec("numba_cuda") or os.environ.get("SPADES_REQUIRE_CUDA_COMPILER")),
    reason="needs the gpu extra",
)


@pytest.fixture
def argument_types(config, tmp_path, monkeypatch):
    """For each kernel, the lists of array types with which a short run calls it."""
    found, real_call = defaultdict(set), DeviceKernel.__call__

    def call(kernel, rows, *tensors):
        found[kernel].add(tuple(map(devices._array_type, kernel._records, tensors)))
        real_call(kernel, rows, *tensors)

    monkeypatch.setattr(DeviceKernel, "__call__", call)
    assert train(config, "--hands", 128, "--set", "device=cpu", "--out", tmp_path / "run") == 0
    return found


@pytest.mark.slow
def test_every_device_kernel_compiles_and_takes_the_words_of_its_launch(
    argument_types, monkeypatch
):
    # numba-cuda asks the device for its capability whenever one kernel calls another.
    device = SimpleNamespace(compute_capability=CAPABILITY)
    monkeypatch.setattr("numba.cuda.dispatcher.get_current_device", lambda: device)
    kernels = [each for each in gc.get_objects() if type(each) is DeviceKernel]
    assert set(kernels) == set(argument_types) != set()
    for kernel in kernels:
        (arrays,) = argument_types[kernel]  # a GPU loads it once, so its types must never change
        ptx = devices._compile_ptx(kernel._kernel, arrays, CAPABILITY).decode()
        parameters = re.search(rf"\.entry {devices._PTX_ENTRY}\((.*?)\)", ptx, re.DOTALL)[1]
        words = 1 + sum(len(array_words(0, 1, [1] * ndim, [1] * ndim)) for _, ndim in arrays)
        assert re.findall(r"\.param \.[ub](\d+)", parameters) == ["64"] * words
