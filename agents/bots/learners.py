"""The levels between `easy` and `standard`. Each has lost some of the habits of the one below.

`novice` bids its high cards and likes to play them. `beginner` does too, but leads low and saves
its trumps until late in the hand. `improver` bids by the count and plays to win every trick. None
of them minds bags, attacks a nil or leaves anything to chance. Any of them may be a person's
partner, so all three cover a partner's nil and leave a partner's winner alone.
"""

from spades_env._core.bits import (
    DECK_CARDS,
    SIDE_CARDS,
    TRUMPS,
    Cards,
    beating,
    count,
    highest,
    lowest,
)
from spades_env._core.jit import kernel
from spades_env._core.layout import BIDDING, EXCHANGE, FREE, Table
from spades_env._core.moves import LOOK_BID, legal_bids, legal_cards
from spades_env.agents.bots.standard import standard_bid
from spades_env.agents.bots.standard_v1 import nearest_legal, trim_for_table
from spades_env.agents.bots.tactics import (
    card_to_pass,
    cover_nil,
    duck,
    follow_to_win,
    highest_ranked,
    lead_to_win,
    least_useful,
    live_nil,
    protect_own_nil,
    tricks_left,
)

LEARNERS = ("beginner", "novice", "improver")
_BEGINNER, _NOVICE, _IMPROVER = range(len(LEARNERS))

_SIDE_ACES_AND_KINGS = sum(0b11 << (13 * suit + 11) for suit in range(3))
_HIGH_TRUMPS = 4  # how many of the top trumps count as high cards
_LATE_TRICKS = 6  # `beginner` leads low and saves its trumps until this many tricks are left


@kernel
def count_high_cards(table: Table) -> int:
    """The mover's side aces, side kings and top trumps. `easy` bids by it, so it cannot change."""
    high_trumps = TRUMPS & -(2 << highest(DECK_CARDS[table.rules.deck]) - _HIGH_TRUMPS)
    return count(table.hands[table.turn] & (_SIDE_ACES_AND_KINGS | high_trumps))


@kernel
def _learner_bid(level: int, table: Table) -> int:
    if not table.looked[table.turn]:
        return LOOK_BID
    if table.rules.bidding != FREE:
        # Here nil is one of very few choices. In Suicide, refusing it forces it on the partner.
        return standard_bid(table, True)
    if level == _IMPROVER:
        return standard_bid(table, False)
    return nearest_legal(legal_bids(table), trim_for_table(table, count_high_cards(table)))


@kernel
def _play_high(table: Table, legal: Cards) -> int:
    """Lead the best side card, and win with the highest card unless nobody is left to play."""
    if not table.led:
        return highest_ranked(table, legal & SIDE_CARDS or legal)
    partner, winners = table.turn ^ 2, legal & beating(table.best_card)
    if not winners or (table.best_seat == partner and table.bids[partner] != 0):
        return least_useful(table, legal)
    return lowest(winners) if table.play_count & 3 == 3 else highest(winners)


@kernel
def _learner_card(level: int, table: Table) -> int:
    legal = legal_cards(table)
    if live_nil(table, table.turn):
        return protect_own_nil(table, legal)
    if live_nil(table, table.turn ^ 2):
        return cover_nil(table, legal, True)
    if level == _IMPROVER:
        return follow_to_win(table, legal, True) if table.led else lead_to_win(table, legal)
    if level == _BEGINNER and tricks_left(table) > _LATE_TRICKS:
        side_cards = legal & SIDE_CARDS or legal
        return _play_high(table, side_cards) if table.led else duck(table, side_cards)
    return _play_high(table, legal)


@kernel
def learner_move(level: int, table: Table) -> int:
    """`level` is an index into LEARNERS."""
    if table.phase == BIDDING:
        return _learner_bid(level, table)
    return card_to_pass(table) if table.phase == EXCHANGE else _learner_card(level, table)
