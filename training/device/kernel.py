"""Kernels over torch tensors: one loop on the processor, or a thread for each row on a GPU."""

from collections.abc import Callable
from inspect import signature
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from spades_env._core.jit import kernel
from spades_env._core.layout import TABLE, Tables
from spades_env.training.device import cuda


class DeviceKernel:
    """A kernel `(first, last, *arrays)` whose rows from `first` to `last` depend on no others.

    It is called with the number of rows and then contiguous tensors. `records` names the arguments
    that it reads as records, each held in one row of its tensor.
    """

    def __init__(self, function: Callable[..., None], records: dict[str, np.dtype[Any]]) -> None:
        self._kernel = kernel(function)
        self._records = tuple(records.get(name) for name in signature(function).parameters)[2:]

    def __call__(self, rows: int, *tensors: Tensor) -> None:
        assert all(map(Tensor.is_contiguous, tensors))
        if not rows:
            return
        if not tensors[0].is_cuda:
            self._kernel(0, rows, *map(_array, tensors, self._records))
        elif cuda.runs_kernels():
            cuda.launch(self._kernel, self._records, rows, tensors)
        else:
            copies = [tensor.cpu() for tensor in tensors]
            self(rows, *copies)
            for tensor, written in zip(tensors, copies, strict=True):
                tensor.copy_(written)


def device_kernel(**records: np.dtype[Any]) -> Callable[[Callable[..., None]], DeviceKernel]:
    return lambda function: DeviceKernel(function, records)


def _array(tensor: Tensor, record: np.dtype[Any] | None) -> NDArray[Any]:
    return tensor.numpy() if record is None else np.frombuffer(tensor.numpy(), record)


def tables_tensor(tables: Tables, device: torch.device) -> Tensor:
    """A row of bytes for each table."""
    return torch.tensor(tables.view(np.int8).reshape(len(tables), TABLE.itemsize), device=device)


def tables_array(tables: Tensor) -> Tables:
    return _array(tables.cpu(), TABLE)


def field(tables: Tensor, name: str) -> Tensor:
    """A field of the tables that is made of bytes."""
    assert TABLE.fields is not None
    kind, offset = TABLE.fields[name][:2]
    assert kind.base.itemsize == 1
    return tables[:, offset : offset + kind.itemsize] if kind.shape else tables[:, offset]
