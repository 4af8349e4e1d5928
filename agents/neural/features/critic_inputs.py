"""The inputs of the critic, which sees all four hands, and of the model of the match."""

from math import tanh

import numpy as np

from spades_env._core.bits import DECK_CARDS, SPADES, SUIT_CARDS, count, highest
from spades_env._core.deal import moves_made
from spades_env._core.jit import kernel
from spades_env._core.layout import FREE, HAND_OVER, NO_BID, TABLE, Floats, Ints, Table, Tables
from spades_env._core.scoring import contract, counted_tricks
from spades_env.agents.bots.standard_v1 import play_out
from spades_env.agents.match_value import hand_value, hands_left, lead_logit
from spades_env.agents.neural.features.context import nearness, with_contexts
from spades_env.agents.neural.features.inputs import MATCH, OPEN_TABLE, Row, Rows, flat
from spades_env.agents.neural.features.suits import place_of, suit_places

ITSELF, RULE_BOT, OTHER_NETWORK = range(3)  # who sits in a seat


@kernel
def _write_hands(table: Table, row: Row) -> None:
    places, live = suit_places(table), DECK_CARDS[table.rules.deck] & ~table.played
    left, right = table.hands[(table.turn + 1) & 3], table.hands[(table.turn + 3) & 3]
    # The two bits of a holder's offset from the mover.
    odd, far = left | right, table.hands[table.turn ^ 2] | right
    for suit in range(4):
        place, cards = place_of(places, suit), live & SUIT_CARDS[suit]
        row.led_suit[place] = table.led == SUIT_CARDS[suit]
        first, depth = (0, 9) if suit == SPADES else (9 + 5 * (place - 1), 5)
        for offset in range(4):
            held, at = table.hands[(table.turn + offset) & 3] & cards, 4 * place + offset
            row.lengths[at], row.voids[at] = count(held) / 3, held == 0
            row.lowest[at] = count(cards & (held & -held) - 1) * (held != 0) / max(count(cards), 1)
        for rank in range(first, first + depth):
            top = cards & 1 << highest(cards | 1)
            cards &= ~top
            row.holders[4 * rank + (top & odd != 0) + 2 * (top & far != 0)] = top != 0


@kernel
def _write_playout(table: Table, end: Table, row: Row) -> None:
    """Write how `standard-v1` ends the hand: a noisy guide, but far cheaper than learning one."""
    us = table.turn & 1
    for offset in range(4):
        seat = (table.turn + offset) & 3
        row.playout_tricks[offset] = (end.tricks[seat] - table.tricks[seat]) / 3
        row.playout_nils[offset] = end.bids[seat] == 0 and end.tricks[seat] > 0
    for index in range(2):
        margin = counted_tricks(end, us ^ index) - contract(end, us ^ index)
        row.playout_margins[5 * index + min(max(margin, -2), 2) + 2] = 1
    row.playout_value = min(max(hand_value(table, end, us), -4.0), 4.0)


@kernel
def _leads_to(table: Table, end: Table) -> bool:
    """Whether `end`, the playout of an earlier table, passed through this table's position."""
    # Only training's tables, whose seeds are negative, can be matched: sampled deals have no seed.
    if table.seed >= 0 or table.seed != end.seed or table.hand_number != end.hand_number:
        return False
    for seat in range(4):
        same_cards = table.hands[seat] | table.played_by[seat] == end.played_by[seat]
        if table.bids[seat] == NO_BID:
            same_bid = not (table.looked[seat] and end.blind[seat])
        else:
            same_bid = table.bids[seat] == end.bids[seat] and table.blind[seat] == end.blind[seat]
        if not (same_cards and same_bid):
            return False
    play = table.play_count - 1
    while play >= 0 and table.plays[play] == end.plays[play]:
        play -= 1
    return play < 0


@kernel
def write_open(tables: Tables, seated: Ints, scratch: Tables, rows: Rows) -> None:
    """Write the OPEN_HANDS block. Successive positions of a hand share a playout where they can.

    `seated` has shape (n, 4), and says who sits in each seat. `scratch` is one table to work on.
    """
    for index in range(len(tables)):
        table, row = tables[index], rows[index].cards
        _write_hands(table, row)
        goes_on = index > 0 and moves_made(tables[index - 1]) < moves_made(table)
        if not (goes_on and _leads_to(table, scratch[0])):
            scratch[0] = table
            play_out(scratch[0])
        _write_playout(table, scratch[0], row)
        for offset in range(4):
            who = seated[index, (table.turn + offset) & 3]
            if who != ITSELF:
                row.strangers[2 * offset + who - 1] = 1


def encode_open(tables: Tables) -> Floats:
    """The critic's input for whole tables, with the model itself in every seat."""
    rows = np.zeros(len(tables), OPEN_TABLE)
    write_open(tables, np.full((len(tables), 4), ITSELF), np.empty(1, TABLE), rows)
    return with_contexts(rows, tables)


@kernel
def _write_match(table: Table, us: int, row: Row) -> None:
    rules, ours, theirs = table.rules, table.scores[us], table.scores[1 - us]
    for index in range(2):
        row.to_target[index] = nearness(rules.target - table.scores[us ^ index])
        row.to_floor[index] = nearness(table.scores[us ^ index] - rules.losing_score)
        row.bags[index] = table.bags[us ^ index] / 6
    row.lead = tanh((ours - theirs) / 200)
    row.hands_left = min(hands_left(rules, ours, theirs), 20.0) / 8
    row.deals = (table.dealer + (table.phase == HAND_OVER)) & 1 == us
    if rules.bidding != FREE:
        row.rules[rules.bidding - 1] = 1
    row.rules[3], row.rules[4] = rules.blind_nil, 1 - rules.bag_penalty
    row.rules[5], row.rules[6] = rules.nil_exchange / 2, rules.blind_nil_exchange / 2
    row.rules[7], row.rules[8] = rules.min_team_bid / 4, rules.ten_for_200
    logit = lead_logit(rules, ours, theirs, table.bags[us], table.bags[1 - us])
    row.logit = min(max(logit, -8.0), 8.0)


@kernel
def write_matches(tables: Tables, first_side: Rows, second_side: Rows) -> None:
    for index in range(len(tables)):
        for side in range(2):
            _write_match(tables[index], side, (second_side if side else first_side)[index])


def encode_match(tables: Tables) -> Floats:
    """Shape (2, n, width): the score as each side sees it. The formula's logit comes last."""
    rows = np.zeros((2, len(tables)), MATCH)
    write_matches(tables, rows[0], rows[1])
    return np.stack([flat(rows[0]), flat(rows[1])])
