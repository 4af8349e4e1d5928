"""Card problems, found among the positions that bots reach."""

from functools import cache
from types import SimpleNamespace

import numpy as np

from spades_env import Batch, Rules, View
from spades_env._core.bits import FIRST_TRUMP, SLOTS, beating
from spades_env._core.layout import PLAYING, pack_rules
from spades_env._core.legal import legal_cards
from spades_env.agents import load_agent
from spades_env.agents.search.endgame import PLANS, solve
from spades_env.agents.search.sampling import every_deal

MARGIN = 0.2  # in value, about 20 points: by how much a wrong card must be worse on average
SCORES_TRIED = 4
BEATING = np.array([beating(card) for card in range(SLOTS)])


@cache
def _reached(seed, rules, tables):
    """Views from play between unlike bots, with their facts."""
    seen = []
    for players in map(load_agent, ("nil-lover+noisy", "bold+nil-lover", "bids=bold,cards=noisy")):
        batch = Batch(tables, rules, episode="hand")
        batch.reset(seed=seed + len(seen))
        for step in range(52):
            views = batch.views()
            seen.append(views._tables.compress(views._tables["phase"] == PLAYING))
            batch.step(players.act(views, np.arange(tables) + tables * step))
    views = np.concatenate(seen)
    late = views.compress(views["play_count"] >= 40)
    views = np.concatenate([views, *(_needing_the_rest(late, offset) for offset in range(4))])
    return views, _facts(views)


def _needing_the_rest(views, offset):
    """With the bid of the seat `offset` from the mover raised, so that its side needs every trick."""
    views, facts, rows = views.copy(), _facts(views), np.arange(len(views))
    seats = (views["turn"] + offset) & 3
    spare = facts.left - (facts.theirs if offset & 1 else facts.ours)
    can = (views["bids"][rows, seats] > 0) & (spare > 0) & (spare < 4)
    views["bids"][rows, seats] += spare
    return views.compress(can)


def _facts(views):
    """What the kinds below are stated in, for the seat to move."""
    rows, seat = np.arange(len(views)), views["turn"].astype(int)
    bids, tricks, hand = (views[name].astype(int) for name in ("bids", "tricks", "hands"))
    hand, top = hand[rows, seat], (views["best_seat"] - seat) & 3
    bids, tricks = (x[rows[:, None], (seat[:, None] + np.arange(4)) & 3] for x in (bids, tricks))
    needs = np.maximum(bids, 0) - tricks * (bids != 0)
    live, dead = (bids == 0) & (tricks == 0), (bids == 0) & (tricks > 0)
    legal, winners = np.where(hand & views["led"], hand & views["led"], hand), BEATING[views["best_card"]]
    follows, left = views["led"] != 0, 13 - views["play_count"] // 4
    choice = follows & (legal & winners != 0) & (legal & ~winners != 0) & (left < 13)
    return SimpleNamespace(
        left=left, leads=~follows, discards=follows & (hand & views["led"] == 0),
        choice=choice, last=choice & (views["play_count"] & 3 == 3), loses=follows & (legal & winners == 0),
        ours=needs[:, 0] + needs[:, 2], theirs=needs[:, 1] + needs[:, 3],
        our_tricks=tricks[:, 0] + tricks[:, 2], their_tricks=tricks[:, 1] + tricks[:, 3],
        my_nil=live[:, 0], partners_nil=live[:, 2], their_nil=live[:, 1] | live[:, 3],
        no_nil=~(bids == 0).any(axis=1), my_dead_nil=dead[:, 0], partners_dead_nil=dead[:, 2],
        partner_on_top=top == 2, nil_on_top=live[rows, top], they_are_on_top=top & 1 == 1,
        trumps=sum(hand >> card & 1 for card in range(FIRST_TRUMP, SLOTS)),
    )  # fmt: skip


TAKE, LEAVE, EITHER = True, False, None

# At any trick, with a level score and no bags: this trick alone settles a nil or a contract.
SETTLED_NOW = {
    "take the trick that sets them": (TAKE, lambda f: f.last & f.no_nil & f.they_are_on_top & (f.theirs == f.left) & (f.trumps == 0)),
    "overtake the partner's nil": (TAKE, lambda f: f.last & f.partner_on_top & f.nil_on_top & ~f.my_nil & ~f.discards),
    "trump the partner's nil": (TAKE, lambda f: f.last & f.partner_on_top & f.nil_on_top & ~f.my_nil & f.discards),
    "leave their nil on top": (LEAVE, lambda f: f.last & f.they_are_on_top & f.nil_on_top & (f.ours <= 0) & (f.theirs <= 0)),
    "leave their nil on top, beside ours": (LEAVE, lambda f: f.last & f.they_are_on_top & f.nil_on_top & f.partners_nil & (f.ours <= 1) & (f.left > 2)),
    "duck on one's own nil": (LEAVE, lambda f: f.last & f.my_nil & ~f.nil_on_top & ~f.discards & (f.theirs < f.left)),
    "do not trump on one's own nil": (LEAVE, lambda f: f.last & f.my_nil & ~f.nil_on_top & f.discards & (f.theirs < f.left)),
}  # fmt: skip

# In the last three tricks, with the match at stake or a house rule: proved in every deal that fits.
# Each kind gives whether the right cards take the trick, the position, and the rules.
SOLVED = {
    "take a trick that the contract must have": (TAKE, lambda f: f.last & f.no_nil & f.they_are_on_top & (f.ours == f.left), ""),
    "overtake a failed nil, whose trick would not count": (TAKE, lambda f: f.last & f.partner_on_top & f.partners_dead_nil & (f.ours == f.left), ""),
    "after a failed nil, leave the partner its trick": (LEAVE, lambda f: f.last & f.partner_on_top & f.my_dead_nil & (f.ours == f.left), ""),
    "give up one's own nil for the match": (TAKE, lambda f: f.last & f.my_nil & (f.theirs == f.left), ""),
    "let the partner's nil fail for the match": (LEAVE, lambda f: f.last & f.partner_on_top & f.nil_on_top, ""),
    "spare their nil for a trick that matters more": (TAKE, lambda f: f.last & f.they_are_on_top & f.nil_on_top, ""),
    "take a bag for its point": (TAKE, lambda f: f.choice & f.no_nil & (f.ours <= 0) & (f.theirs <= 0), ""),
    "duck a penalty bag, or hand them one": (LEAVE, lambda f: f.choice & f.no_nil & (f.ours <= 0) & (f.theirs <= 0), ""),
    "refuse a set that costs the match": (LEAVE, lambda f: f.last & f.they_are_on_top & (f.theirs == f.left), ""),
    "set them whatever the bags": (TAKE, lambda f: f.choice & (f.ours <= 0) & (f.theirs == f.left), ""),
    "lose on purpose once set": (LEAVE, lambda f: f.choice & f.no_nil & (f.ours > f.left), ""),
    "give up the contract to bag them": (LEAVE, lambda f: f.last & (f.ours == f.left) & (f.theirs <= 0), ""),
    "lead for the contract": (EITHER, lambda f: f.leads & f.no_nil & (f.ours > 0), ""),
    "lead to break their nil": (EITHER, lambda f: f.leads & f.their_nil, ""),
    "lead to cover the partner's nil": (EITHER, lambda f: f.leads & f.partners_nil, ""),
    "keep the card that will win": (EITHER, lambda f: f.loses & f.no_nil & (f.ours > 0), ""),
    "shed the card that would break one's nil": (EITHER, lambda f: f.loses & f.my_nil, ""),
    "take bags that cost nothing": (TAKE, lambda f: f.choice & (f.ours <= 0) & (f.theirs <= 0), "bag_points=0,overtrick_points=10"),
    "duck overtricks that cost points": (LEAVE, lambda f: f.choice & (f.ours <= 0) & (f.theirs <= 0), "overtrick_points=-10"),
    "duck the fifth bag": (LEAVE, lambda f: f.choice & (f.ours <= 0), "bag_limit=5"),
    "take tricks that lessen a set": (TAKE, lambda f: f.choice & (f.ours > f.left), "set_penalty=short"),
    "give up a cheap nil for a set": (TAKE, lambda f: f.last & f.my_nil & (f.theirs == f.left), "nil_points=25"),
    "take every trick of a hand with no bids": (TAKE, lambda f: f.choice, "first_hand_bids_itself=true"),
}  # fmt: skip


def _candidates(seed, tables, rules, holds):
    unbid = "first_hand" in rules
    views, facts = _reached(seed, rules, 100) if unbid else _reached(seed, "", tables)
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(holds(facts)))
    views = views.take(rows[:2000])
    views["rules"] = pack_rules(Rules.parse(rules))
    return views


def _legal(view):
    return np.flatnonzero(legal_cards(view[0]) >> np.arange(SLOTS) & 1)


def _takes(view, cards):
    return BEATING[view[0]["best_card"]] >> cards & 1 == 1


def _settled_now(seed, tables, takes, holds):
    for table in _candidates(seed, tables, "", holds):
        view = np.array([table])
        cards = _legal(view)
        yield View(view), set(cards[_takes(view, cards) == takes].tolist())


def _near_the_finish(view, rng):
    """Scores from which what was bid would just about end the match, and bags near the penalty."""
    table = view[0]
    for side in range(2):
        bids = table["bids"][side::2].astype(int)
        made = 10 * np.maximum(bids, 0).sum() + 100 * (bids == 0).sum() * rng.choice([-1, 1, 1])
        table["scores"][side] = min(500 - made - rng.choice([rng.integers(6), rng.integers(150)]), 499)
        table["bags"][side] = table["rules"]["bag_limit"] - rng.integers(1, 6)


def _proved(view, deals):
    """The cards that need no later guess to do as well as any card does in every deal."""
    cards = _legal(view)
    values = np.stack([solve(deals, card) for card in cards])
    wrong = (values.max(axis=0) - values).mean(axis=1) > MARGIN
    right = np.array([
        not is_wrong and any((solve(deals, card, plan) > values.max(axis=0) - 1e-4).all() for plan in PLANS)
        for card, is_wrong in zip(cards, wrong, strict=True)
    ])  # fmt: skip
    return cards[right] if right.any() and wrong.any() and (right | wrong).all() else None


def _fits(view, deals, takes):
    right = _proved(view, deals)
    return right is not None and (takes is EITHER or (_takes(view, right) == takes).all())


def _solved(seed, tables, takes, holds, rules):
    rng = np.random.default_rng(seed)
    views = _candidates(seed, tables, rules, lambda f: holds(f) & (f.left <= 3) & (f.left > 1))
    for row in range(min(len(views), tables // 10)):
        view = views.take([row])
        deals = every_deal(view)
        for _ in range(SCORES_TRIED):
            _near_the_finish(view, rng)
            deals["scores"], deals["bags"] = view["scores"], view["bags"]
            # A few of the deals are enough to reject most positions.
            if all(_fits(view, some, takes) for some in (deals[::40].copy(), deals)):
                yield View(view), set(_proved(view, deals).tolist())
                break


def card_problems(seed, tables):
    """By kind, an iterator over views and their right actions."""
    settled = {name: _settled_now(seed, tables, *kind) for name, kind in SETTLED_NOW.items()}
    return settled | {name: _solved(seed, tables, *kind) for name, kind in SOLVED.items()}
