"""`standard-v1`: which piece of advice applies now. It reads only what the seat to move knows.

Feature version 1 reads its playout, so its moves never change. `careful.py` improves on it.
"""

from spades_env._core.bits import Cards, lowest
from spades_env._core.jit import kernel
from spades_env._core.layout import BIDDING, EXCHANGE, HAND_OVER, PLAYING, Table
from spades_env._core.legal import legal_cards
from spades_env._core.moves import make_move, play_card
from spades_env._core.scoring import new_bags
from spades_env.agents.bots.bidding import choose_bid
from spades_env.agents.bots.nils import attack_nil, choose_pass, cover_nil, dodge
from spades_env.agents.bots.reading import live_nil, tricks_left, tricks_needed
from spades_env.agents.bots.reasons import Choice, Reason
from spades_env.agents.bots.tricks import duck, follow_to_win, lead_to_win

_DUCKING_BAGS = 7


@kernel
def set_in_reach(table: Table) -> bool:
    """Whether one or two more tricks would set the other side."""
    theirs = tricks_needed(table, 1 - (table.turn & 1))
    return theirs > 0 and 0 <= tricks_left(table) - theirs <= 1


@kernel
def wants_tricks(table: Table) -> bool:
    """False only when a trick would be a costly bag, with no set of the other side in reach."""
    side = table.turn & 1
    if tricks_needed(table, side) > 0 or set_in_reach(table):
        return True
    return not table.rules.bag_penalty or table.bags[side] + new_bags(table, side) < _DUCKING_BAGS


@kernel
def advise_card(table: Table, legal: Cards, wanted: bool) -> Choice:
    """The card to play out of `legal`. `wanted` is whether tricks are welcome."""
    seat = table.turn
    if legal & (legal - 1) == 0:
        return lowest(legal), Reason.FORCED
    if live_nil(table, seat):
        return dodge(table, legal)
    if live_nil(table, seat ^ 2):
        return cover_nil(table, legal)
    needed = tricks_needed(table, seat & 1)
    # A nil is attacked by losing tricks, so only while the contract has tricks to spare.
    spare = tricks_left(table) - needed - max(tricks_needed(table, 1 - (seat & 1)), 0)
    for offset in (3, 1):
        other = (seat + offset) & 3
        if live_nil(table, other):
            caught = table.led != 0 and table.best_seat == other
            if needed <= 0 or spare > 1 or (caught and needed < tricks_left(table)):
                return attack_nil(table, legal, other, wanted)
    if not wanted:
        return duck(table, legal)
    return follow_to_win(table, legal) if table.led else lead_to_win(table, legal)


@kernel
def choose_card(table: Table) -> Choice:
    legal = legal_cards(table)
    return advise_card(table, legal, legal & (legal - 1) != 0 and wants_tricks(table))


@kernel
def standard_choice(table: Table) -> Choice:
    if table.phase == BIDDING:
        return choose_bid(table, True)
    return choose_pass(table) if table.phase == EXCHANGE else choose_card(table)


@kernel
def play_out(table: Table) -> None:
    """Finish the hand with `standard-v1` in every seat."""
    while table.phase < PLAYING:
        make_move(table, standard_choice(table)[0])
    while table.phase != HAND_OVER:
        play_card(table, choose_card(table)[0])
