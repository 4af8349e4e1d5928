"""Guessing how a hand's earlier tricks went, for a player who remembers only who won them.

The search needs a whole position, so the forgotten tricks are filled in by simulated annealing. The
state is a grid of cards, with a row for each seat and a column for each trick, and a step swaps two
of them. A *fault* is an illegal card, or anything that contradicts the player's memory. Faults cost
more at each step, until none is left. Among the grids without a fault, those are likelier in which
the bids fit the hands and the cards follow the usual habits.
"""

from math import exp, log
from typing import NamedTuple

import numpy as np

from spades_env._core.bits import (
    DECK_CARDS,
    SIDE_CARDS,
    SLOTS,
    SUIT_CARDS,
    TRUMPS,
    Cards,
    beating,
    count,
    highest,
    lowest,
)
from spades_env._core.jit import kernel
from spades_env._core.knowledge import bid_counts_trumps
from spades_env._core.layout import Ints, Table, Tables
from spades_env._core.moves import legal_cards, play_card
from spades_env._core.rng import advance, branch, fraction, pick
from spades_env.agents.bots.counting import nil_danger, suggested_bid
from spades_env.agents.bots.tactics import live_nil

_STEPS = 60_000
_FIRST_FAULT_COST, _LAST_FAULT_COST = 2.0, 24.0  # costs are negative logs of a chance
_OWN_WAY = 0.2  # the chance that a player picks any legal card, in place of a usual one
_COST_PER_TRICK_MISBID, _COST_PER_NIL_DANGER = 1.0, 2.0
_TRIES_PER_GUESS = 4
_NOT_KNOWN = -1


class Memory(NamedTuple):
    """What the player remembers. Cards are slots, and each array of four is by seat.

    Attributes:
        forgotten: How many tricks are forgotten. They are the hand's first.
        tricks: How many of those each seat took.
        later_plays: Shape (n, 2). The seat and the card of every play since.
        seat: The player's seat, which is to move.
        hand: The cards that it holds.
        gone: Cards that were played in the forgotten tricks.
        voids: The cards that each seat is known not to hold now.
        broken: 1 if spades are broken, 0 if they are not, and -1 if that is not known.
    """

    forgotten: int
    tricks: Ints
    later_plays: Ints
    seat: int
    hand: Cards
    gone: Cards
    voids: Ints
    broken: int


def guess_histories(start: Tables, memory: Memory, number: int) -> list[list[int]]:
    """Up to `number` guesses, each with the slots of the forgotten cards in the order played.

    `start` is the table before the first lead. There are no guesses if none was found that fits.
    """
    guesses: list[list[int]] = []
    for attempt in range(number * _TRIES_PER_GUESS):
        grid, free = _first_grid(start[0], memory, attempt)
        tables, history = start.repeat(2), np.zeros(4 * memory.forgotten, np.int64)
        if _anneal(tables, memory, grid, free, attempt, history):
            guesses.append(history.tolist())
        if len(guesses) == number:
            break
    return guesses


def _first_grid(table: Table, memory: Memory, seed: int) -> tuple[Ints, Ints]:
    """A grid with the unknown cards placed at random, and the cells that hold those cards."""
    grid = np.full((4, 13), _NOT_KNOWN, np.int64)
    for place, (seat, card) in enumerate(memory.later_plays):
        grid[seat, memory.forgotten + place // 4] = card
    held = [slot for slot in range(SLOTS) if memory.hand >> slot & 1]
    grid[memory.seat, 13 - len(held) :] = held
    deck = [slot for slot in range(SLOTS) if DECK_CARDS[table["rules"]["deck"]] >> slot & 1]
    free = np.flatnonzero(grid == _NOT_KNOWN)
    grid.flat[free] = sorted(set(deck) - set(grid.flat), key=lambda slot: branch(seed, slot))
    return grid, free


@kernel
def _anneal(
    tables: Tables, memory: Memory, grid: Ints, free: Ints, rng: int, history: Ints
) -> bool:
    """Write the last history that had no fault, and say whether there was one."""
    faults, cost = _replay(tables, memory, grid)
    is_found = False
    for step in range(_STEPS):
        rng = advance(rng)
        fault_cost = _FIRST_FAULT_COST * (_LAST_FAULT_COST / _FIRST_FAULT_COST) ** (step / _STEPS)
        _change(grid, free, memory.forgotten, rng)
        new_faults, new_cost = _replay(tables, memory, grid)
        rise = fault_cost * (new_faults - faults) + new_cost - cost
        if fraction(branch(rng, 1)) >= exp(-rise):
            _change(grid, free, memory.forgotten, rng)  # the same change undoes itself
            continue
        faults, cost = new_faults, new_cost
        if not faults:
            is_found = True
            for place in range(len(history)):
                history[place] = tables[1].plays[place]
    return is_found


@kernel
def _change(grid: Ints, free: Ints, forgotten: int, rng: int) -> None:
    """Swap two whole tricks, two cards of one trick, or any two cards that are not known."""
    kind, one, other = pick(rng, 8), branch(rng, 2), branch(rng, 3)
    if kind == 0:
        for seat in range(4):
            _swap(grid, (seat, pick(one, forgotten)), (seat, pick(other, forgotten)))
    elif kind == 1:
        trick = pick(branch(rng, 4), forgotten)
        _swap(grid, (pick(one, 4), trick), (pick(other, 4), trick))
    else:
        cells = free[pick(one, len(free))], free[pick(other, len(free))]
        _swap(grid, divmod(cells[0], 13), divmod(cells[1], 13))


@kernel
def _swap(grid: Ints, one: tuple[int, int], other: tuple[int, int]) -> None:
    grid[one], grid[other] = grid[other], grid[one]


@kernel
def _replay(tables: Tables, memory: Memory, grid: Ints) -> tuple[int, float]:
    """Play the grid's cards at the second table. Returns its faults, and how unlikely it is."""
    tables[1] = tables[0]
    table, faults, cost = tables[1], 0, 0.0
    for seat in range(4):
        table.hands[seat] = 0
        for trick in range(13):
            table.hands[seat] |= 1 << grid[seat, trick]
        if bid_counts_trumps(table, seat):
            faults += abs(count(table.hands[seat] & TRUMPS) - table.bids[seat])
        else:
            cost += _bid_cost(table, seat)

    for place in range(4 * memory.forgotten):
        card = grid[table.turn, place // 4]
        is_legal = legal_cards(table) >> card & 1
        faults += 1 - is_legal
        cost += _card_cost(table, card) if is_legal else 0.0
        play_card(table, card)
    leader = memory.later_plays[0, 0] if len(memory.later_plays) else memory.seat
    faults += (table.turn != leader) + count(memory.gone & ~table.played)
    for seat in range(4):
        faults += max(table.tricks[seat] - memory.tricks[seat], 0)

    table.turn = leader
    for place in range(len(memory.later_plays)):
        faults += 1 - (legal_cards(table) >> memory.later_plays[place, 1] & 1)
        play_card(table, memory.later_plays[place, 1])
    for seat in range(4):
        faults += count(table.hands[seat] & memory.voids[seat])
    return faults + (memory.broken != _NOT_KNOWN and memory.broken != table.broken), cost


@kernel
def _bid_cost(table: Table, seat: int) -> float:
    deck, hand, bid = table.rules.deck, table.hands[seat], table.bids[seat]
    if bid < 0 or table.blind[seat]:
        return 0.0
    if bid == 0:
        return _COST_PER_NIL_DANGER * nil_danger(deck, hand)
    return _COST_PER_TRICK_MISBID * abs(suggested_bid(deck, hand) - bid)


@kernel
def _card_cost(table: Table, card: int) -> float:
    legal = legal_cards(table)
    usual = _usual_cards(table, legal)
    return -log(_OWN_WAY / count(legal) + (1 - _OWN_WAY) * (usual >> card & 1) / count(usual))


@kernel
def _usual_cards(table: Table, legal: Cards) -> Cards:
    """What most players would consider. Asking a bot would take fifty times as long."""
    live = DECK_CARDS[table.rules.deck] & ~table.played
    lowest_cards = highest_cards = masters = 0
    for suit in range(4):
        cards = legal & SUIT_CARDS[suit]
        if cards:
            lowest_cards |= 1 << lowest(cards)
            highest_cards |= 1 << highest(cards)
            masters |= cards & 1 << highest(live & SUIT_CARDS[suit])
    has_nil = live_nil(table, table.turn)
    if not table.led:
        return lowest_cards if has_nil else _side_cards_first(masters, lowest_cards | masters)
    winners = legal & beating(table.best_card)
    if has_nil:
        losers = legal & ~winners
        return 1 << highest(losers) if losers else lowest_cards
    if not winners or table.best_seat == table.turn ^ 2:
        return _side_cards_first(lowest_cards, lowest_cards)
    return 1 << lowest(winners) | winners & highest_cards & table.led


@kernel
def _side_cards_first(cards: Cards, otherwise: Cards) -> Cards:
    return cards & SIDE_CARDS if cards & SIDE_CARDS else otherwise
