"""Quick copies of a few tables.

NumPy makes and copies a structured array field by field, and Numba is slow to recognise a lone
record. Each takes longer than a move does, so these go through bytes and arrays.
"""

import numpy as np

from spades_env._core.jit import kernel
from spades_env._core.knowledge import hide
from spades_env._core.layout import TABLE, Tables


def empty_tables(size: int) -> Tables:
    return np.frombuffer(bytearray(size * TABLE.itemsize), TABLE)


def copy_tables(tables: Tables) -> Tables:
    return np.frombuffer(bytearray(tables.tobytes()), TABLE)


@kernel
def hide_all(tables: Tables, seat: int) -> None:
    for index in range(len(tables)):
        hide(tables[index], seat)
