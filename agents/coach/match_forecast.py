"""The chance of winning a match from the score between hands, under any rules.

A network's model of the match knows only the rules that it was trained for, and never `max_hands`.
Where it does not apply, the rest of the match is simulated: the network plays a *stock* of hands
once, and each simulated match draws its hands from that stock and scores them by the real rules.
"""

from dataclasses import replace

import numpy as np

from spades_env._core.deal import next_hand, start_match, start_matches
from spades_env._core.jit import kernel
from spades_env._core.layout import (
    HAND_OVER,
    NOBODY,
    Flags,
    Floats,
    Ints,
    Tables,
    blank_tables,
    copy_tables,
    empty_tables,
)
from spades_env._core.rng import advance, branch, pick
from spades_env._core.scoring import score_hand
from spades_env.agents.neural.network import AdaptedNetwork, Network, hand_values
from spades_env.agents.search.rollouts import play_on
from spades_env.rules import Rules

LEAST_OPEN_CHANCE = 0.0001  # An undecided chance is at least this far from 0 and from 1.

_STOCK_TABLES, _STOCK_ROUNDS = 64, 12
_MATCHES = 1000  # simulated from each score
# Hardly any match gains fewer points a hand than this, or runs over by more hands than this.
_SLOW_POINTS, _SPARE_HANDS = 16, 10
_BEST_CONTRACT = 200  # points, under `ten_for_200`


class SimulatingNetwork(AdaptedNetwork):
    """A network whose match chances are simulated under one set of rules."""

    def __init__(self, network: Network, rules: Rules) -> None:
        super().__init__(network)
        self._stock = _play_stock(network, replace(rules, first_hand_bids_itself=False))

    def match_chances(self, tables: Tables) -> Floats:
        """A match with no winner counts as half a win, or nothing would warn against a loss."""
        shares = self._winner_shares(tables)
        return shares[:, 0] + shares[:, NOBODY] / np.float32(2)

    def no_winner_chances(self, tables: Tables) -> Floats:
        return self._winner_shares(tables)[:, NOBODY]

    def critic_applies(self, tables: Tables) -> Flags:
        return super().critic_applies(tables) & ~limit_is_near(tables)

    def finished_values(self, before: Tables, after: Tables) -> Floats:
        """Near `max_hands`, play to win in time and, as far as nobody will, play for points."""
        if not limit_is_near(before).any():
            return super().finished_values(before, after)
        gained = self.match_chances(after) - self.match_chances(before)
        lead = (after["points"][:, 0] - after["points"][:, 1]).astype(np.float32)
        return hand_values(before, after, gained) + self.no_winner_chances(before) * lead / 100

    def _winner_shares(self, tables: Tables) -> Floats:
        """Shape (n, 3): the shares of matches that side 0, side 1 and NOBODY win."""
        # Many rollouts end at the same score, which is simulated only once.
        facts = tables["scores"], tables["bags"], tables["winner"], _hands_to_come(tables)
        _, firsts, places = np.unique(
            np.column_stack(facts), axis=0, return_index=True, return_inverse=True
        )
        counts = np.zeros((len(firsts), 3), np.float32)
        _count_winners(tables.take(firsts), self._stock, empty_tables(1), counts)
        return counts[places.ravel()] / np.float32(_MATCHES)


def _hands_to_come(tables: Tables) -> Ints:
    """The most hands that may still be scored, including one that is in play."""
    return tables["rules"]["max_hands"] - tables["hand_number"] - (tables["phase"] == HAND_OVER)


def limit_is_near(tables: Tables) -> Flags:
    """Whether `max_hands` might stop each match."""
    points_to_go = tables["rules"]["target"] - tables["scores"].max(axis=1)
    return _hands_to_come(tables) < points_to_go / _SLOW_POINTS + _SPARE_HANDS


def is_out_of_reach(rules: Rules, tables: Tables, side: int) -> Flags:
    """Whether each match has no winner, and too few hands left for the side to become one."""
    hands, nil = _hands_to_come(tables), max(rules.nil_points, rules.blind_nil_points)
    best_hand = nil + max(nil, _BEST_CONTRACT) + 13 * max(rules.overtrick_points, 0)
    falls_short = tables["scores"][:, side] + hands * best_hand < rules.target
    needs_target = rules.losing_score is None and not rules.boston
    return (tables["winner"] == NOBODY) & ((hands == 0) | (falls_short & needs_target))


def _play_stock(network: Network, rules: Rules) -> Tables:
    """Finished hands from whole matches, so that they hold the blind nils of a losing side too."""
    tables, stock = blank_tables(_STOCK_TABLES, rules), []
    start_matches(tables, np.arange(_STOCK_TABLES))
    for _ in range(_STOCK_ROUNDS):
        play_on(network, tables)
        stock.append(copy_tables(tables))
        _deal_again(tables)
    return np.concatenate(stock)


@kernel
def _deal_again(tables: Tables) -> None:
    for index in range(len(tables)):
        table = tables[index]
        if table.winner == NOBODY:
            next_hand(table)
        else:
            start_match(table, branch(table.seed, -1))


@kernel
def _count_winners(starts: Tables, stock: Tables, spare: Tables, counts: Floats) -> None:
    """Simulate matches from each start, and count them by their winner.

    Every start gets the same hands, so that the gap between two scores has little noise. Each two
    matches get the same hands with the sides swapped, so that the stock favours neither side.
    """
    for index in range(len(starts)):
        start = starts[index]
        for match in range(_MATCHES):
            spare[0] = start
            table, rng = spare[0], match >> 1
            table.hand_number += start.phase == HAND_OVER
            while table.winner == NOBODY and table.hand_number < table.rules.max_hands:
                rng = advance(rng)
                hand = stock[pick(rng, len(stock))]
                for seat in range(4):
                    source = seat ^ (match & 1)
                    table.bids[seat], table.blind[seat] = hand.bids[source], hand.blind[source]
                    table.tricks[seat] = hand.tricks[source]
                score_hand(table)
                table.hand_number += 1
            counts[index, table.winner] += 1
