"""Episodes: their seeds, their rewards, and what follows the end of a hand."""

from spades_env._core.deal import EPISODE_STREAM, next_hand, open_bidding, start_match
from spades_env._core.jit import inlined, kernel
from spades_env._core.layout import HAND_OVER, NOBODY, Flags, Floats, Ints, Table, Tables
from spades_env._core.moves import is_legal
from spades_env._core.rng import branch

POINTS, DIFFERENCE, WIN = range(3)  # the kinds of reward
_SEED_BITS = 2**63 - 1


@kernel
def _derived_seed(seed: int, label: int) -> int:
    return branch(branch(seed, EPISODE_STREAM), label) & _SEED_BITS


@kernel
def next_seed(seed: int) -> int:
    """The seed of the episode that follows the one with this seed."""
    return _derived_seed(seed, -1)


@kernel
def derive_seeds(seed: int, seeds: Ints) -> None:
    for index in range(len(seeds)):
        seeds[index] = _derived_seed(seed, index)


@kernel
def start_tables(
    tables: Tables, seeds: Ints, template: Tables, same_hands: bool, same_dealer: bool
) -> None:
    """Start a match at each table, with the scores and bags of `template[0]`.

    The two flags say whether to copy its cards and its dealer as well.
    """
    for index in range(len(tables)):
        table = tables[index]
        start_match(table, seeds[index])
        for side in range(2):
            table.scores[side], table.bags[side] = template[0].scores[side], template[0].bags[side]
        if same_hands:
            for seat in range(4):
                table.hands[seat] = template[0].hands[seat]
        if same_dealer:
            table.dealer = template[0].dealer
        open_bidding(table)


@kernel
def hand_reward(table: Table, side: int, reward: int, one_hand: bool) -> int:
    """A side's reward for the hand that has just ended."""
    lead = table.points[side] - table.points[1 - side]
    if reward == POINTS:
        return table.points[side]
    if reward == DIFFERENCE:
        return lead
    if one_hand:
        return (lead > 0) - (lead < 0)
    return (table.winner == side) - (table.winner == 1 - side)


@inlined
def settle(table: Table, reward: int, one_hand: bool, rewards: Floats) -> tuple[bool, bool]:
    """If the last move ended the hand, add its rewards by side, and deal the next if there is one.

    Returns whether the episode is terminated, and whether it is truncated.
    """
    if table.phase != HAND_OVER:
        return False, False
    for side in range(2):
        rewards[side] += hand_reward(table, side, reward, one_hand)
    if one_hand or table.winner != NOBODY:
        return True, False
    if table.match_over:
        return False, True
    next_hand(table)
    return False, False


# The rest are the loops of the vector environment, most of them over chosen rows of its tables.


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
