"""The rule bots as agents, and the simple ones among them.

`easy` counts its high cards and likes to play them. The partners differ as people do: each is
`standard-v1` with one habit of its own.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from spades_env._core.bits import SIDE_CARDS, beating, lowest
from spades_env._core.jit import kernel
from spades_env._core.layout import BIDDING, EXCHANGE, PLAYING, Ints, Table, Tables
from spades_env._core.moves import LOOK_BID, action_of, legal_bids, legal_cards, random_action
from spades_env._core.rng import advance, fraction
from spades_env._core.scoring import bag_cost, bids_itself
from spades_env.agents.base import Agent, check_inputs
from spades_env.agents.bots.counting import nil_danger
from spades_env.agents.bots.expert import Expert, ExpertV1
from spades_env.agents.bots.learners import LEARNERS, count_high_cards, learner_move
from spades_env.agents.bots.standard import standard_move
from spades_env.agents.bots.standard_v1 import (
    card_by_habit,
    nearest_legal,
    v1_bid,
    v1_card,
    v1_move,
)
from spades_env.agents.bots.tactics import (
    card_to_pass,
    follow_to_win,
    highest_ranked,
    lead_to_win,
    least_useful,
    live_nil,
    protect_own_nil,
    tricks_needed,
)
from spades_env.pickling import Picklable
from spades_env.views import Views

_PARTNERS = ("timid", "bold", "nil-lover", "careless", "bag-shy")
_TIMID, _BOLD, _NIL_LOVER, _CARELESS, _BAG_SHY = range(len(_PARTNERS))
RULE_BOTS = ("random", "easy", "noisy", "standard", "standard-v1", *_PARTNERS, *LEARNERS)
_RANDOM, _EASY, _NOISY, _STANDARD, _STANDARD_V1, _FIRST_PARTNER = range(6)
_FIRST_LEARNER = _FIRST_PARTNER + len(_PARTNERS)

_STRONG_BID = 3  # `bold` adds one to this bid and to higher ones
_TEMPTING_NIL = 1.0  # `nil-lover` bids nil below this `nil_danger`
_OVERBID_CHANCE = 0.3  # `easy`
_HIGHEST_CARD_CHANCE = 0.6  # `easy`
_FORGET_CHANCE = 0.5  # `careless`, of its partner's nil
_MISTAKE_CHANCE = 0.15  # `noisy`


@kernel
def _easy_bid(table: Table, rng: int) -> int:
    if not table.looked[table.turn]:
        return LOOK_BID
    bid = count_high_cards(table)
    return nearest_legal(legal_bids(table), max(bid + (fraction(rng) < _OVERBID_CHANCE), 1))


@kernel
def _easy_move(table: Table, rng: int) -> int:
    if table.phase == BIDDING:
        return _easy_bid(table, rng)
    if table.phase == EXCHANGE:
        return card_to_pass(table)
    legal = legal_cards(table)
    if live_nil(table, table.turn):
        return protect_own_nil(table, legal)
    if fraction(rng) < _HIGHEST_CARD_CHANCE or not table.led:
        return highest_ranked(table, legal if table.led else legal & SIDE_CARDS or legal)
    winners = legal & beating(table.best_card)
    return lowest(winners) if winners else least_useful(table, legal)


@kernel
def _partner_bid(kind: int, table: Table) -> int:
    seat, legal = table.turn, legal_bids(table)
    bid = v1_bid(table, kind != _TIMID)
    if bid == 0 or not table.looked[seat]:
        return bid
    if kind == _TIMID:
        return nearest_legal(legal, max(bid - 1, 1))
    if kind == _BOLD and bid >= _STRONG_BID:
        return nearest_legal(legal, bid + 1)
    may_nil = kind == _NIL_LOVER and legal & 1 != 0 and table.bids[seat ^ 2] != 0
    return 0 if may_nil and nil_danger(table.rules.deck, table.hands[seat]) < _TEMPTING_NIL else bid


@kernel
def _partner_card(kind: int, table: Table, rng: int) -> int:
    seat, legal = table.turn, legal_cards(table)
    if kind == _BOLD:
        return card_by_habit(table, legal, True, False)
    if kind == _BAG_SHY and bag_cost(table.rules) > 0 and not bids_itself(table):
        needed = tricks_needed(table, seat & 1)
        done_its_share = table.tricks[seat] >= table.bids[seat]
        return card_by_habit(table, legal, needed > done_its_share, False)
    covering = live_nil(table, seat ^ 2) and not live_nil(table, seat)
    if kind == _CARELESS and covering and fraction(rng) < _FORGET_CHANCE:
        return follow_to_win(table, legal, False) if table.led else lead_to_win(table, legal)
    return v1_card(table)


@kernel
def _partner_move(kind: int, table: Table, rng: int) -> int:
    """`kind` is an index into _PARTNERS."""
    if table.phase == BIDDING:
        return _partner_bid(kind, table)
    return _partner_card(kind, table, rng) if table.phase == PLAYING else v1_move(table)


@kernel
def bot_action(bot: int, view: Table, seed: int) -> int:
    """`bot` is an index into RULE_BOTS."""
    rng = advance(seed)
    if bot == _NOISY:  # `standard-v1`, but now and then `easy`'s bid or a random card
        mistake = _EASY if view.phase == BIDDING else _RANDOM
        bot = mistake if fraction(rng) < _MISTAKE_CHANCE else _STANDARD_V1
        rng = advance(rng)
    if bot == _RANDOM:
        return random_action(view, rng)
    if bot == _STANDARD:
        return action_of(view, standard_move(view))
    if bot >= _FIRST_LEARNER:
        return action_of(view, learner_move(bot - _FIRST_LEARNER, view))
    if bot >= _FIRST_PARTNER:
        return action_of(view, _partner_move(bot - _FIRST_PARTNER, view, rng))
    return action_of(view, _easy_move(view, rng) if bot == _EASY else v1_move(view))


@kernel
def _bot_actions(bot: int, views: Tables, seeds: Ints, actions: Ints) -> None:
    for index in range(len(views)):
        actions[index] = bot_action(bot, views[index], seeds[index])


class RuleBot(Picklable, Agent):
    """One of RULE_BOTS."""

    def __init__(self, kind: str) -> None:
        self.name = self.kind = kind

    def act(self, views: Views, luck: Ints) -> Ints:
        views, seeds = check_inputs(views, luck)
        actions = np.empty(len(views), np.int64)
        _bot_actions(RULE_BOTS.index(self.kind), views._tables, seeds, actions)
        return actions


# By name. An expert takes the number of deals.
EXPERTS: dict[str, type[Expert]] = {"expert": Expert, "expert-v1": ExpertV1}
BOTS: dict[str, Callable[[], Agent]] = {
    **{kind: partial(RuleBot, kind) for kind in RULE_BOTS},
    **EXPERTS,
}
