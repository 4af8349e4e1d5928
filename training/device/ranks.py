"""One process or many: what changes under torchrun."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import torch
from threadpoolctl import threadpool_limits
from torch import distributed, nn

from spades_env.errors import SpadesError

Value = TypeVar("Value")


@contextmanager
def limited_threads(threads: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    # The moments of unused weights decay into denormals, which are very slow.
    torch.set_flush_denormal(True)
    try:
        with threadpool_limits(threads, "blas"):
            yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(before)


@contextmanager
def allow_tf32(allowed: bool) -> Iterator[None]:
    """Whether a GPU may multiply matrices in TF32, which is several times faster."""
    matmul = torch.backends.cuda.matmul
    before, matmul.allow_tf32 = matmul.allow_tf32, allowed
    try:
        yield
    finally:
        matmul.allow_tf32 = before


class Ranks:
    def __init__(self, device: str) -> None:
        self.rank = int(os.environ.get("RANK", 0))
        self.size = int(os.environ.get("WORLD_SIZE", 1))
        if device == "cuda" and not torch.cuda.is_available():
            raise SpadesError('device is "cuda", but torch finds no GPU')
        self.device = torch.device("cpu")
        if device != "cpu" and torch.cuda.is_available():
            self.device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
            torch.cuda.set_device(self.device)
        if self.size > 1:
            distributed.init_process_group("nccl" if self.device.type == "cuda" else "gloo")

    @property
    def leads(self) -> bool:
        """Whether this is the rank that keeps the clock and writes the files."""
        return self.rank == 0

    def share(self, module: nn.Module) -> nn.Module:
        """`module`, with its gradients averaged over the ranks."""
        return nn.parallel.DistributedDataParallel(module) if self.size > 1 else module

    def gather(self, value: Value) -> list[Value]:
        """Every rank's value, the leader's first."""
        values = [value] * self.size
        if self.size > 1:
            distributed.all_gather_object(values, value)
        return values

    def close(self) -> None:
        if self.size > 1:
            distributed.destroy_process_group()
