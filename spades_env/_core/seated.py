"""The loops behind the vector environment, where one seat is the learner's at every table."""

from spades_env._core.deal import start_match
from spades_env._core.episodes import Flags, Masks, next_seed, settle
from spades_env._core.jit import kernel
from spades_env._core.layout import Ints, Tables
from spades_env._core.legal import is_legal, write_mask
from spades_env._core.observation import Floats, write_observation


@kernel
def mark_illegal(tables: Tables, actions: Ints, illegal: Flags) -> None:
    for index in range(len(tables)):
        illegal[index] = not is_legal(tables[index], actions[index])


@kernel
def settle_rows(
    tables: Tables,
    rows: Ints,
    reward: int,
    one_hand: bool,
    rewards: Floats,
    terminated: Flags,
    truncated: Flags,
) -> None:
    for row in rows:
        terminated[row], truncated[row] = settle(tables[row], reward, one_hand, rewards[row])


@kernel
def restart_rows(tables: Tables, rows: Ints) -> None:
    for row in rows:
        start_match(tables[row], next_seed(tables[row].seed))


@kernel
def observe_all(tables: Tables, seat: int, vectors: Floats, masks: Masks) -> None:
    """The seat's observation at each table, where it is to move or the episode has ended."""
    for index in range(len(tables)):
        write_observation(tables[index], seat, vectors[index])
        write_mask(tables[index], masks[index])
