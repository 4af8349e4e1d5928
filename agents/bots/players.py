"""The rule-based bots as agents."""

import numpy as np

from spades_env._core.bits import SLOTS
from spades_env._core.jit import kernel
from spades_env._core.layout import BIDDING, TABLE, Ints, Tables
from spades_env._core.legal import action_of, random_action
from spades_env._core.luck import advance, fraction
from spades_env._core.redeal import scratch
from spades_env.agents.base import Agent, checked_luck
from spades_env.agents.bots.easy import easy_move
from spades_env.agents.bots.expert import DEALS, expert_actions
from spades_env.agents.bots.standard import standard_choice
from spades_env.view import Views

_SLIP = 0.15


@kernel
def _random(views: Tables, luck: Ints, actions: Ints) -> None:
    for index in range(len(views)):
        actions[index] = random_action(views[index], advance(luck[index]))


@kernel
def _easy(views: Tables, luck: Ints, actions: Ints) -> None:
    for index in range(len(views)):
        actions[index] = action_of(views[index], easy_move(views[index], advance(luck[index])))


@kernel
def _standard(views: Tables, luck: Ints, actions: Ints) -> None:
    for index in range(len(views)):
        actions[index] = action_of(views[index], standard_choice(views[index])[0])


@kernel
def _noisy(views: Tables, luck: Ints, actions: Ints) -> None:
    """`standard` with slips: now and then `easy`'s bid, or any card at all."""
    for index in range(len(views)):
        view, roll = views[index], advance(luck[index])
        if fraction(roll) >= _SLIP:
            actions[index] = action_of(view, standard_choice(view)[0])
        elif view.phase == BIDDING:
            actions[index] = action_of(view, easy_move(view, advance(roll)))
        else:
            actions[index] = random_action(view, advance(roll))


_KERNELS = {"random": _random, "easy": _easy, "standard": _standard, "noisy": _noisy}
RULE_BOTS = tuple(_KERNELS)


class RuleBot(Agent):
    def __init__(self, name: str) -> None:
        self.name = self.kind = name

    def act(self, views: Views, luck: Ints) -> Ints:
        actions = np.empty(len(views), np.int64)
        _KERNELS[self.kind](views._tables, checked_luck(views, luck), actions)
        return actions


class Expert(Agent):
    name = "expert"

    def __init__(self, deals: int = DEALS) -> None:
        self.deals = deals

    def act(self, views: Views, luck: Ints) -> Ints:
        actions = np.empty(len(views), np.int64)
        room, worths = np.empty(2, TABLE), np.empty(SLOTS)
        luck = checked_luck(views, luck)
        expert_actions(views._tables, luck, self.deals, room, scratch(), worths, actions)
        return actions
