"""How torch does its arithmetic while a run lasts: threads, denormals and TF32."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from threadpoolctl import threadpool_limits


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
    # Once anything has set `fp32_precision`, reading the older switch raises.
    if hasattr(torch.backends, "fp32_precision"):
        switch, value = "fp32_precision", ("ieee", "tf32")[allowed]
    else:
        switch, value = "allow_tf32", allowed  # type: ignore[assignment]
    before = getattr(matmul, switch)
    setattr(matmul, switch, value)
    try:
        yield
    finally:
        setattr(matmul, switch, before)
