"""The rule-based bots as agents."""

from collections.abc import Callable
from functools import partial

import numpy as np

from spades_env._core.bits import SLOTS
from spades_env._core.jit import kernel
from spades_env._core.layout import BIDDING, TABLE, Ints, Table, Tables
from spades_env._core.legal import action_of, random_action
from spades_env._core.redeal import scratch
from spades_env._core.rng import advance, fraction
from spades_env.agents.base import Agent, checked
from spades_env.agents.bots.careful import careful_move
from spades_env.agents.bots.easy import easy_move
from spades_env.agents.bots.expert import DEALS, expert_actions
from spades_env.agents.bots.population import PARTNERS, partner_move
from spades_env.agents.bots.standard import standard_choice
from spades_env.view import Views

# Kinds, not names: pickles hold them, so the kind "standard" is `standard-v1` for good.
RULE_BOTS = ("random", "easy", "standard", "noisy", "standard-v2", *PARTNERS)
_RANDOM, _EASY, _STANDARD, _NOISY, _CAREFUL, _FIRST_PARTNER = range(6)
_SLIP = 0.15


@kernel
def bot_action(bot: int, view: Table, seed: int) -> int:
    """`bot` is a place in RULE_BOTS."""
    roll = advance(seed)
    if bot == _NOISY:  # `standard-v1` with slips: now and then `easy`'s bid, or any card at all
        slip = _EASY if view.phase == BIDDING else _RANDOM
        bot, roll = _STANDARD if fraction(roll) >= _SLIP else slip, advance(roll)
    if bot == _RANDOM:
        return random_action(view, roll)
    if bot == _CAREFUL:
        return action_of(view, careful_move(view))
    if bot >= _FIRST_PARTNER:
        return action_of(view, partner_move(bot - _FIRST_PARTNER, view, roll))
    return action_of(view, easy_move(view, roll) if bot == _EASY else standard_choice(view)[0])


@kernel
def _bot_actions(bot: int, views: Tables, seeds: Ints, actions: Ints) -> None:
    for index in range(len(views)):
        actions[index] = bot_action(bot, views[index], seeds[index])


class RuleBot(Agent):
    def __init__(self, name: str) -> None:
        self.name = self.kind = name

    def act(self, views: Views, luck: Ints) -> Ints:
        views, seeds = checked(views, luck)
        actions = np.empty(len(views), np.int64)
        _bot_actions(RULE_BOTS.index(self.kind), views._tables, seeds, actions)
        return actions


class Expert(Agent):
    """`expert-v1`."""

    name = "expert"
    _careful = False

    def __init__(self, deals: int = DEALS) -> None:
        self.deals = deals

    def act(self, views: Views, luck: Ints) -> Ints:
        views, seeds = checked(views, luck)
        actions = np.empty(len(views), np.int64)
        room, values = np.empty(2, TABLE), np.empty(SLOTS)
        expert_actions(
            views._tables, seeds, self.deals, self._careful, room, scratch(), values, actions
        )
        return actions


class CarefulExpert(Expert):
    """`expert`."""

    _careful = True


EXPERTS: dict[str, Callable[[int], Agent]] = {"expert": CarefulExpert, "expert-v1": Expert}
BOTS: dict[str, Callable[[], Agent]] = {
    **{kind: partial(RuleBot, kind) for kind in ("random", "easy", "noisy", *PARTNERS)},
    "standard": partial(RuleBot, "standard-v2"),
    "standard-v1": partial(RuleBot, "standard"),
    **{name: partial(expert, DEALS) for name, expert in EXPERTS.items()},
}
