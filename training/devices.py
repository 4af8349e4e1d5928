"""Running on the CPU or on GPUs: ranks under torchrun, torch's precision, and kernels on tensors.

For a GPU, numba-cuda compiles a kernel to PTX, and the CUDA driver launches it on torch's own
memory and stream. numba-cuda's launcher is not used: it takes longer than most of these kernels do,
and its cache would not notice a change in another file.
"""

import gc
import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, reduce
from importlib import import_module
from importlib.metadata import PackageNotFoundError, version
from inspect import signature
from typing import Any, TypeVar

import numba
import numpy as np
import torch
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits
from torch import Tensor, distributed, nn

from spades_env._core.jit import array_words, kernel, with_entry_name
from spades_env._core.kernel_cache import entry_path, read_entry, write_entry
from spades_env._core.layout import TABLE, Ints, Tables
from spades_env.errors import SpadesError, quote

Value = TypeVar("Value")
# For each argument of a kernel: the dtype of its records, or None if it holds plain numbers.
RecordTypes = Sequence[np.dtype[Any] | None]
ArrayType = tuple[np.dtype[Any], int]  # the dtype, and the number of dimensions

MAX_RANKS = 4096
_THREADS_PER_BLOCK = 64
_PTX_ENTRY = "one_row"
_loaded_on_gpu: dict[Any, Any] = {}


class Ranks:
    """This process's place among those that train together. Without torchrun it is alone."""

    def __init__(self, device: str) -> None:
        self.size = _environment_number("WORLD_SIZE", 1, MAX_RANKS)
        self.rank = _environment_number("RANK", 0, self.size - 1)
        if device == "cuda" and not torch.cuda.is_available():
            raise SpadesError('device is "cuda", but torch finds no GPU')
        self.device, backend = torch.device("cpu"), "gloo"
        if device != "cpu" and torch.cuda.is_available():
            gpus = torch.cuda.device_count()
            local_rank = _environment_number("LOCAL_RANK", 0, MAX_RANKS)
            self.device = torch.device("cuda", local_rank % gpus)
            torch.cuda.set_device(self.device)
            # NCCL refuses two ranks on one GPU.
            if _environment_number("LOCAL_WORLD_SIZE", 1, MAX_RANKS) <= gpus:
                backend = "nccl"
        if self.size > 1:
            try:
                distributed.init_process_group(backend)
            except (ValueError, RuntimeError) as error:
                cause = str(error).splitlines()[0]
                raise SpadesError(f"cannot join the other ranks: {cause}") from None

    @property
    def is_leader(self) -> bool:
        """Whether this is the rank that keeps the clock, steps the weights and writes the files."""
        return self.rank == 0

    def data_parallel(self, module: nn.Module, find_unused_parameters: bool) -> nn.Module:
        """Wrap `module` so that its gradients are averaged over the ranks."""
        if self.size == 1:
            return module
        parallel = nn.parallel.DistributedDataParallel(
            module, find_unused_parameters=find_unused_parameters
        )
        if self.device.type == "cpu":  # a run on GPUs does not repeat exactly in any case
            parallel.register_comm_hook(
                None, lambda _, bucket: _mean_in_rank_order(bucket.buffer())
            )
        return parallel

    @torch.no_grad()
    def broadcast(self, weights: Sequence[Tensor]) -> None:
        """Overwrite `weights` on every rank with the leader's values."""
        if self.size > 1:
            joined = torch.cat([weight.flatten() for weight in weights])
            distributed.broadcast(joined, 0)
            parts = joined.split([weight.numel() for weight in weights])
            for weight, values in zip(weights, parts, strict=True):
                weight.copy_(values.view_as(weight))

    def gather(self, value: Value) -> list[Value]:
        """Every rank's value, the leader's first."""
        values = [value] * self.size
        if self.size > 1:
            distributed.all_gather_object(values, value)
        return values

    def close(self) -> None:
        if self.size > 1:
            # A DistributedDataParallel that is not yet collected keeps the group's threads alive,
            # and one that is still running when Python exits aborts the process.
            gc.collect()
            distributed.destroy_process_group()


def _mean_in_rank_order(gradients: Tensor) -> torch.futures.Future[Tensor]:
    """Average gradients so that a resumed run rounds them as an unbroken one does.

    By default, the order of a sum depends on a gradient's place in its bucket, and the buckets are
    rearranged after a process's first step.
    """
    parts = [torch.empty_like(gradients) for _ in range(distributed.get_world_size())]
    distributed.all_gather(parts, gradients)
    mean: torch.futures.Future[Tensor] = torch.futures.Future()
    mean.set_result(reduce(torch.add, parts) / len(parts))
    return mean


def _environment_number(name: str, low: int, high: int) -> int:
    """One of the variables that torchrun sets. Unset, it counts as `low`."""
    text = os.environ.get(name, str(low)).strip()
    if not (text.isdecimal() and len(text) < 10 and low <= int(text) <= high):
        raise SpadesError(
            f"the variable {name} is {quote(text)}, and must be from {low} to {high} here: "
            "unset it, or start the ranks with torchrun"
        )
    return int(text)


@contextmanager
def cpu_settings(threads: int) -> Iterator[None]:
    """Limit torch and BLAS to `threads`, and flush denormal numbers to zero."""
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    # The optimizer's moments for unused weights decay into denormals, which are very slow.
    torch.set_flush_denormal(True)
    try:
        with threadpool_limits(threads, "blas"):
            yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(before)


@contextmanager
def fast_matrix_products(allowed: bool) -> Iterator[None]:
    """Set whether a GPU may multiply matrices in TF32, which is several times faster."""
    matmul = torch.backends.cuda.matmul
    # Once anything has set `fp32_precision`, reading the older switch raises.
    if hasattr(torch.backends, "fp32_precision"):
        switch, value = "fp32_precision", "tf32" if allowed else "ieee"
    else:
        switch, value = "allow_tf32", allowed  # type: ignore[assignment]
    before = getattr(matmul, switch)
    setattr(matmul, switch, value)
    try:
        yield
    finally:
        setattr(matmul, switch, before)


class DeviceKernel:
    """A kernel `(first, last, *arrays)` that works on independent rows, from `first` up to `last`.

    Call it with the number of rows and then contiguous tensors. `records` gives the structured
    dtype of each argument whose tensor holds one record in each row. The CPU runs it as one loop,
    and a GPU with a thread for each row.
    """

    def __init__(self, function: Callable[..., None], records: dict[str, np.dtype[Any]]) -> None:
        self._kernel = kernel(function)
        self._records = tuple(records.get(name) for name in signature(function).parameters)[2:]

    def __call__(self, rows: int, *tensors: Tensor) -> None:
        assert all(map(Tensor.is_contiguous, tensors))
        if not rows:
            return
        if not tensors[0].is_cuda:
            self._kernel(0, rows, *map(_as_array, tensors, self._records))
        elif gpu_runs_kernels():
            _launch(self._kernel, self._records, rows, tensors)
        else:
            copies = [tensor.cpu() for tensor in tensors]
            self(rows, *copies)
            for tensor, written in zip(tensors, copies, strict=True):
                tensor.copy_(written)


def device_kernel(**records: np.dtype[Any]) -> Callable[[Callable[..., None]], DeviceKernel]:
    """The decorator that makes a `DeviceKernel`."""
    return lambda function: DeviceKernel(function, records)


def _as_array(tensor: Tensor, record: np.dtype[Any] | None) -> NDArray[Any]:
    return tensor.numpy() if record is None else np.frombuffer(tensor.numpy(), record)


def tables_tensor(tables: Tables, device: torch.device) -> Tensor:
    """Tables as a tensor, with a row of bytes for each."""
    return torch.tensor(tables.view(np.int8).reshape(len(tables), TABLE.itemsize), device=device)


def tables_array(tables: Tensor) -> Tables:
    return _as_array(tables.cpu(), TABLE)


def table_field(tables: Tensor, name: str) -> Tensor:
    """One field of every table in a tensor. The field's elements must be single bytes."""
    assert TABLE.fields is not None
    dtype, offset = TABLE.fields[name][:2]
    assert dtype.base.itemsize == 1
    return tables[:, offset : offset + dtype.itemsize] if dtype.shape else tables[:, offset]


@cache
def gpu_runs_kernels() -> bool:
    """Whether the gpu extra is installed. If it is not, that is logged once."""
    try:
        version("numba-cuda")
    except PackageNotFoundError:
        notice = "The gpu extra is not installed, so the processor plays the tables."
        logging.getLogger(__name__).warning(notice)
        return False
    return True


@kernel
def _probe(first: int, last: int, numbers: Ints) -> None:
    numbers[first:last] = 0


@cache
def _probe_ptx(capability: tuple[int, int]) -> bytes:
    """A trivial kernel's PTX. It is never cached on disk, so it names the installed toolkit."""
    return _compile_ptx(_probe, [(np.dtype(np.int64), 1)], capability)


def _compile_ptx(function: Any, arrays: Sequence[ArrayType], capability: tuple[int, int]) -> bytes:
    def one_row(rows: int, arguments: tuple[Any, ...]) -> None:
        row = cuda.grid(1)
        if row < rows:
            function(row, row + 1, *arguments)

    examples = tuple(np.empty((1,) * dimensions, dtype) for dtype, dimensions in arrays)
    try:
        cuda = import_module("numba.cuda")
        ptx = cuda.compile_ptx(one_row, (numba.int64, numba.typeof(examples)), cc=capability)[0]
    except Exception as error:  # a mismatch of NumPy, Numba and the toolkit can raise anything
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise SpadesError(
            f"numba-cuda cannot compile for this GPU ({cause}): install it as docs/training.md "
            "shows, or uninstall it so that the processor plays the tables"
        ) from error
    return with_entry_name(ptx, _PTX_ENTRY).encode()


def _cached_ptx(function: Any, arrays: Sequence[ArrayType], capability: tuple[int, int]) -> bytes:
    """A kernel's PTX, which is kept in the same cache as the CPU's compiled code."""
    # The lines above `.target` give the toolkit's release and its version of PTX.
    toolkit = _probe_ptx(capability).partition(b".target")[0]
    path = entry_path(function, capability, version("numba-cuda"), toolkit)
    if not (ptx := read_entry(path)):
        write_entry(path, ptx := _compile_ptx(function, arrays, capability))
    return ptx


def _call_driver(name: str, *arguments: Any) -> Any:
    from cuda.bindings import driver

    status, *results = getattr(driver, name)(*arguments)
    if status != driver.CUresult.CUDA_SUCCESS:
        raise SpadesError(f'the GPU answered {status.name}: set device = "cpu" to train without it')
    return results[0] if results else None


def _load_ptx(ptx: bytes) -> Any:
    torch.cuda.synchronize()  # gives this thread the context that the driver needs
    module = _call_driver("cuModuleLoadData", ptx + b"\0")
    return _call_driver("cuModuleGetFunction", module, _PTX_ENTRY.encode())


def _array_type(record: np.dtype[Any] | None, tensor: Tensor) -> ArrayType:
    if record is None:
        return np.dtype(str(tensor.dtype).removeprefix("torch.")), tensor.ndim
    return record, 1


def _launch(function: Any, records: RecordTypes, rows: int, tensors: Sequence[Tensor]) -> None:
    """Run a kernel on the current GPU. It is loaded once, so its types must never change."""
    if function not in _loaded_on_gpu:
        arrays = tuple(map(_array_type, records, tensors))
        ptx = _cached_ptx(function, arrays, torch.cuda.get_device_capability())
        _loaded_on_gpu[function] = _load_ptx(ptx)
    words = [rows]
    for record, tensor in zip(records, tensors, strict=True):
        item = tensor.element_size() if record is None else record.itemsize
        shape = tensor.shape if record is None else tensor.shape[:1]
        strides = [item * stride for stride in tensor.stride()] if record is None else [item]
        words += array_words(tensor.data_ptr(), item, shape, strides)
    values = np.array(words, np.int64)
    addresses = values.ctypes.data + values.itemsize * np.arange(len(words), dtype=np.int64)
    grid, block = (-(-rows // _THREADS_PER_BLOCK), 1, 1), (_THREADS_PER_BLOCK, 1, 1)
    loaded, stream = _loaded_on_gpu[function], torch.cuda.current_stream().cuda_stream
    _call_driver("cuLaunchKernel", loaded, *grid, *block, 0, stream, addresses.ctypes.data, 0)
