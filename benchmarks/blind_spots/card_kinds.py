"""The kinds of card problem.

Each kind says whether the right cards take the trick, then the facts that must hold for the seat
to move, as `holds` reads them, and then any house rule.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from spades_env._core.bits import FIRST_TRUMP, SLOTS, beating
from spades_env._core.layout import Tables

Facts = dict[str, NDArray[Any]]

BEATING = np.array([beating(card) for card in range(SLOTS)])
TAKE, LEAVE, EITHER = True, False, None

# At any trick, with a level score and no bags: this trick alone settles a nil or a set.
SETTLED_NOW = {
    "take the trick that sets them": (TAKE, "last no_nil they_lead they_need_all no_trumps"),
    "overtake the partner's nil": (TAKE, "last partner_leads nil_leads !my_nil !void"),
    "trump the partner's nil": (TAKE, "last partner_leads nil_leads !my_nil void"),
    "leave their nil on top": (LEAVE, "last they_lead nil_leads we_made they_made"),
    "leave their nil on top, beside ours": (LEAVE, "last they_lead nil_leads partners_nil we_made"),
    "duck on one's own nil": (LEAVE, "last my_nil !nil_leads !void !they_need_all"),
    "do not trump on one's own nil": (LEAVE, "last my_nil !nil_leads void !they_need_all"),
}

# In the last three tricks, with the match at stake: proved in every deal that fits.
SOLVED: dict[str, tuple[bool | None, str] | tuple[bool, str, str]] = {
    "take a trick that the contract must have": (TAKE, "last no_nil they_lead we_need_all"),
    "overtake a failed nil": (TAKE, "last partner_leads partner_failed we_need_all"),
    "after a failed nil, let the partner win": (LEAVE, "choice partner_leads i_failed !we_made"),
    "give up one's own nil for the match": (TAKE, "last my_nil they_need_all"),
    "spare their nil for a better trick": (TAKE, "last they_lead nil_leads"),
    "take a bag for its point": (TAKE, "choice no_nil we_made they_made"),
    "duck a penalty bag, or hand them one": (LEAVE, "choice no_nil we_made they_made"),
    "leave them a trick that they need": (LEAVE, "last they_lead they_need_all"),
    "set them whatever the bags": (TAKE, "choice we_made they_need_all"),
    "lose on purpose once set": (LEAVE, "choice no_nil we_are_set"),
    "lose a trick that the contract needs": (LEAVE, "last we_need_all they_made"),
    "lead for the contract": (EITHER, "on_lead no_nil !we_made"),
    "lead against their nil": (EITHER, "on_lead their_nil"),
    "lead beside the partner's nil": (EITHER, "on_lead partners_nil"),
    "keep the card that will win": (EITHER, "loses no_nil !we_made"),
    "shed the card that would break one's nil": (EITHER, "loses my_nil"),
    "take bags that pay": (TAKE, "choice we_made they_made", "bag_points=0,overtrick_points=10"),
    "duck overtricks that cost points": (LEAVE, "choice we_made they_made", "overtrick_points=-10"),
    "duck the fifth bag": (LEAVE, "choice we_made", "bag_limit=5"),
    "take tricks that lessen a set": (TAKE, "choice we_are_set", "set_penalty=short"),
    "give up a cheap nil for a set": (TAKE, "last my_nil they_need_all", "nil_points=25"),
    "take the tricks of a hand with no bids": (TAKE, "choice", "first_hand_bids_itself=true"),
}


def facts_of(views: Tables) -> Facts:
    """Each fact as an array over `views`. Here a seat *leads* if its card is winning the trick."""
    rows, seat = np.arange(len(views)), views["turn"].astype(int)
    places = rows[:, None], (seat[:, None] + np.arange(4)) & 3
    bids, tricks = views["bids"][places].astype(int), views["tricks"][places]
    hand, top = views["hands"][rows, seat], (views["best_seat"] - seat) & 3
    needs = np.maximum(bids, 0) - tricks * (bids != 0)
    ours, theirs = needs[:, ::2].sum(axis=1), needs[:, 1::2].sum(axis=1)
    live, failed = (bids == 0) & (tricks == 0), (bids == 0) & (tricks > 0)
    follows, left = views["led"] != 0, 13 - views["play_count"] // 4
    legal = np.where(hand & views["led"], hand & views["led"], hand)
    winners = legal & BEATING[views["best_card"]]
    choice = follows & (winners != 0) & (winners != legal) & (left < 13)
    return {
        "late": (left == 2) | (left == 3),
        "on_lead": ~follows,
        "void": follows & (hand & views["led"] == 0),
        "no_trumps": hand >> FIRST_TRUMP == 0,
        "loses": follows & (winners == 0),
        "choice": choice,  # between taking the trick and leaving it
        "last": choice & (views["play_count"] & 3 == 3),
        "partner_leads": top == 2,
        "they_lead": top & 1 == 1,
        "nil_leads": live[rows, top],
        "our_slack": left - ours,
        "their_slack": left - theirs,
        "we_made": ours <= 0,
        "they_made": theirs <= 0,
        "we_need_all": ours == left,
        "they_need_all": theirs == left,
        "we_are_set": ours > left,
        "no_nil": (bids != 0).all(axis=1),
        "my_nil": live[:, 0],
        "partners_nil": live[:, 2],
        "their_nil": live[:, 1] | live[:, 3],
        "i_failed": failed[:, 0],
        "partner_failed": failed[:, 2],
    }


def holds(facts: Facts, terms: str) -> NDArray[np.bool_]:
    """Where all the facts named in `terms` are true. One that starts with `!` must be false."""
    each = [facts[term.lstrip("!")] ^ (term[0] == "!") for term in terms.split()]
    return np.logical_and.reduce(each)
