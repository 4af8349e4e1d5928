"""`champion-v1`, with its bids shaded for a partner who has been bidding too few or too many.

From the project's folder:

spades eval examples.adaptive_partner:Adaptive+timid champion-v1+timid
"""

import numpy as np
from numpy.typing import NDArray

from spades_env.agents import Agent, Views, load_agent
from spades_env.cards import LOOK, NIL

CHANGES = np.array([-1, 0, 1])
PARTNER = 2  # seats are counted from the viewer
USUAL_SURPLUS = 1.0  # about how many more tricks than its bid a sound partner takes beside it
IMAGINED_HANDS = 3  # at that surplus, so that one odd hand does not move the estimate far


class Adaptive(Agent):
    def __init__(self, strength: float = 5.0) -> None:
        self.champion, self.strength = load_agent("champion-v1"), strength

    def act(self, views: Views, luck: NDArray[np.int64]) -> NDArray[np.int64]:
        probs = self.champion.weigh(views, luck)
        actions = probs.argmax(axis=1)
        rows = np.flatnonzero((actions > NIL) & (actions < LOOK))  # the bids of one trick or more
        # Of its own bid and the two next to it, the habit favours the higher or the lower.
        nearby = (actions[rows, None] + CHANGES).clip(NIL + 1, LOOK - 1)
        tilt = np.exp(self.strength * partners_habit(views[rows])[:, None] * CHANGES)
        best = (probs[rows[:, None], nearby] * tilt).argmax(axis=1)
        actions[rows] = nearby[np.arange(len(rows)), best]
        return actions


def partners_habit(views: Views) -> NDArray[np.float64]:
    """How many more tricks a hand than usual each partner has left unbid, in this match."""
    past = views.past_hands()
    bids, tricks = past["bids"][..., PARTNER], past["tricks"][..., PARTNER]
    counted = bids > 0  # neither a nil nor padding
    surplus = ((tricks - bids - USUAL_SURPLUS) * counted).sum(axis=1)
    return surplus / (counted.sum(axis=1) + IMAGINED_HANDS)
