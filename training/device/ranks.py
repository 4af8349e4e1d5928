"""One process or many: what changes under torchrun."""

import os
from collections.abc import Sequence
from typing import TypeVar

import torch
from torch import Tensor, distributed, nn

from spades_env.errors import SpadesError, quote

Value = TypeVar("Value")

MOST_RANKS = 4096


def _variable(name: str, default: int, low: int, high: int) -> int:
    text = os.environ.get(name, str(default)).strip()
    if not (text.isdecimal() and len(text) < 10 and low <= int(text) <= high):
        raise SpadesError(
            f"the variable {name} is {quote(text)}, and must be from {low} to {high} here: "
            "unset it, or start the ranks with torchrun"
        )
    return int(text)


class Ranks:
    def __init__(self, device: str) -> None:
        self.size = _variable("WORLD_SIZE", 1, 1, MOST_RANKS)
        self.rank = _variable("RANK", 0, 0, self.size - 1)
        if device == "cuda" and not torch.cuda.is_available():
            raise SpadesError('device is "cuda", but torch finds no GPU')
        self.device, backend = torch.device("cpu"), "gloo"
        if device != "cpu" and torch.cuda.is_available():
            gpus = torch.cuda.device_count()
            self.device = torch.device("cuda", _variable("LOCAL_RANK", 0, 0, MOST_RANKS) % gpus)
            torch.cuda.set_device(self.device)
            if _variable("LOCAL_WORLD_SIZE", 1, 1, MOST_RANKS) <= gpus:
                backend = "nccl"  # which refuses two ranks on one GPU
        if self.size > 1:
            try:
                distributed.init_process_group(backend)
            except (ValueError, RuntimeError) as error:
                cause = str(error).splitlines()[0]
                raise SpadesError(f"cannot join the other ranks: {cause}") from None

    @property
    def leads(self) -> bool:
        """Whether this is the rank that keeps the clock, steps the weights and writes the files."""
        return self.rank == 0

    def share(self, module: nn.Module, unused: bool) -> nn.Module:
        """`module`, with its gradients averaged over the ranks. Some weights may go `unused`."""
        if self.size == 1:
            return module
        return nn.parallel.DistributedDataParallel(module, find_unused_parameters=unused)

    @torch.no_grad()
    def follow_leader(self, weights: Sequence[Tensor]) -> None:
        """Give every rank the leader's values."""
        if self.size > 1:
            joined = nn.utils.parameters_to_vector(weights)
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
            distributed.destroy_process_group()
