"""The loops behind the vector environment, where one seat is the learner's at every table."""

from spades_env._core.deal import start_match
from spades_env._core.episodes import Flags, next_seed, settle
from spades_env._core.jit import kernel
from spades_env._core.layout import Ints, Tables
from spades_env._core.legal import is_legal
from spades_env._core.observation import Floats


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
def next_seeds(tables: Tables, rows: Ints, seeds: Ints) -> None:
    for index in range(len(rows)):
        seeds[index] = next_seed(tables[rows[index]].seed)


@kernel
def restart_rows(tables: Tables, rows: Ints, seeds: Ints) -> None:
    for index in range(len(rows)):
        start_match(tables[rows[index]], seeds[index])
