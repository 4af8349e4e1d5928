"""Running a kernel on an NVIDIA GPU, on torch's own memory and stream.

numba-cuda compiles it. It is launched through the driver, since numba-cuda's launches cost more
than most of these kernels do, and its cache would not notice a change in another file.
"""

import logging
import re
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from importlib.metadata import version
from typing import Any

import numba
import numpy as np
import torch
from torch import Tensor

from spades_env._core.jit import kernel
from spades_env._core.kernel_cache import entry, recall, store
from spades_env._core.layout import Ints
from spades_env.errors import SpadesError

Records = Sequence[np.dtype[Any] | None]
Layout = tuple[np.dtype[Any], int]  # an array's elements, and its number of dimensions

_THREADS_A_BLOCK = 64
_ENTRY = "one_row"
_loaded: dict[Any, Any] = {}


def layouts(records: Records, tensors: Sequence[Tensor]) -> tuple[Layout, ...]:
    return tuple(
        (np.dtype(str(tensor.dtype).removeprefix("torch.")), tensor.ndim)
        if record is None
        else (record, 1)
        for record, tensor in zip(records, tensors, strict=True)
    )


def _compile(function: Any, arrays: Sequence[Layout], capability: tuple[int, int]) -> bytes:
    cuda = import_module("numba.cuda")

    def one_row(rows: int, arguments: tuple[Any, ...]) -> None:
        row = cuda.grid(1)
        if row < rows:
            function(row, row + 1, *arguments)

    examples = tuple(np.empty((1,) * dimensions, dtype) for dtype, dimensions in arrays)
    ptx = cuda.compile_ptx(one_row, (numba.int64, numba.typeof(examples)), cc=capability)[0]
    mangled = re.findall(r"\.entry (\S+)\(", ptx)[0]
    return ptx.replace(mangled, _ENTRY).encode()


@kernel
def _trial(first: int, last: int, numbers: Ints) -> None:
    numbers[first:last] = 0


@cache
def _trial_code(capability: tuple[int, int]) -> bytes:
    """Compiled afresh in each process, so it shows what today's toolkit makes."""
    return _compile(_trial, [(np.dtype(np.int64), 1)], capability)


def code(function: Any, arrays: Sequence[Layout], capability: tuple[int, int]) -> bytes:
    """The kernel's PTX, which is kept beside the processor's compiled code."""
    toolkit = _trial_code(capability).partition(b".target")[0]  # its release, and PTX version
    path = entry(function, capability, version("numba-cuda"), toolkit)
    if not (image := recall(path)):
        store(path, image := _compile(function, arrays, capability))
    return image


def _driver(name: str, *arguments: Any) -> Any:
    from cuda.bindings import driver

    status, *results = getattr(driver, name)(*arguments)
    if status != driver.CUresult.CUDA_SUCCESS:
        raise SpadesError(f'the GPU answered {status.name}: set device = "cpu" to train without it')
    return results[0] if results else None


def _load(image: bytes) -> Any:
    torch.cuda.synchronize()  # gives this thread the context that the driver needs
    module = _driver("cuModuleLoadData", image + b"\0")
    return _driver("cuModuleGetFunction", module, _ENTRY.encode())


@cache
def runs_kernels() -> bool:
    """Whether kernels can be compiled for this GPU. If not, it says why, once."""
    try:
        version("numba-cuda")
        _load(_trial_code(torch.cuda.get_device_capability()))
    except Exception as error:  # a mismatch of NumPy, toolkit and driver can raise anything
        advice = "The gpu extra is missing or broken, so the processor plays the tables: %s"
        logging.getLogger(__name__).warning(advice, error)
        return False
    return True


def launch(function: Any, records: Records, rows: int, tensors: Sequence[Tensor]) -> None:
    """Each kernel must always be given the same types, on the current GPU."""
    if function not in _loaded:
        image = code(function, layouts(records, tensors), torch.cuda.get_device_capability())
        _loaded[function] = _load(image)
    words = [rows]
    for record, tensor in zip(records, tensors, strict=True):
        # As Numba passes an array: two owners, size, item size, address, shape, strides.
        item = tensor.element_size() if record is None else record.itemsize
        shape = tensor.shape if record is None else tensor.shape[:1]
        strides = [item * stride for stride in tensor.stride()] if record is None else [item]
        words += [0, 0, shape.numel(), item, tensor.data_ptr(), *shape, *strides]
    values = np.array(words, np.int64)
    addresses = values.ctypes.data + values.itemsize * np.arange(len(words), dtype=np.int64)
    grid, block = (-(-rows // _THREADS_A_BLOCK), 1, 1), (_THREADS_A_BLOCK, 1, 1)
    stream = torch.cuda.current_stream().cuda_stream
    _driver("cuLaunchKernel", _loaded[function], *grid, *block, 0, stream, addresses.ctypes.data, 0)
