"""Large arrays that are new to the caller, in memory that is not new to the process."""

import weakref
from typing import Any

import numpy as np

from spades_env._core.batch.native import CACHE_LINE
from spades_env._core.observation import Floats

_KEPT = 2  # a loop still holds one step's array while it asks for the next


def _aligned(size: int) -> memoryview:
    memory = np.empty(size + CACHE_LINE, np.uint8)
    return memory[-memory.ctypes.data % CACHE_LINE :][:size].data


class Recycler:
    """Hands out aligned, uninitialised arrays of one shape, in the memory of those since dropped.

    The system takes back a freed array of many megabytes, and zeroes it again for the next step.
    That costs more than the observations do.
    """

    def __init__(self, shape: tuple[int, int]) -> None:
        self._shape = shape
        self._lent: list[tuple[memoryview, weakref.ref[Floats]]] = []

    def take(self) -> Floats:
        if not self._shape[1]:
            return np.empty(self._shape, np.float32)
        free = next((n for n, (_, user) in enumerate(self._lent) if user() is None), None)
        if free is None:
            memory = _aligned(4 * self._shape[0] * self._shape[1])
        else:
            memory, _ = self._lent.pop(free)
        # Over a memoryview, this array is the base of all its views, so it outlives them.
        flat = np.frombuffer(memory, np.float32)
        self._lent = [*self._lent, (memory, weakref.ref(flat))][-_KEPT:]
        return flat.reshape(self._shape)

    def __reduce__(self) -> tuple[Any, ...]:
        return Recycler, (self._shape,)
