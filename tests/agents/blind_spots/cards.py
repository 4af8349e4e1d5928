"""Card problems, found among the positions that bots reach."""

from functools import cache

import numpy as np

from spades_env import Batch, Rules, View
from spades_env._core.bits import SLOTS
from spades_env._core.layout import PLAYING, pack_rules
from spades_env._core.legal import legal_cards
from spades_env.agents import load_agent
from spades_env.agents.search.endgame import PLANS, solve
from spades_env.agents.search.sampling import every_deal
from tests.agents.blind_spots.kinds import BEATING, EITHER, SETTLED_NOW, SOLVED, facts_of, holds

MARGIN = 0.2  # in value, about 20 points: by how much a wrong card must be worse on average
SCORES_TRIED = 4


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
    return views, facts_of(views)


def _needing_the_rest(views, offset):
    """With the bid of the seat `offset` from the mover raised until its side needs every trick."""
    views, facts, rows = views.copy(), facts_of(views), np.arange(len(views))
    seats = (views["turn"] + offset) & 3
    spare = facts["their_slack" if offset & 1 else "our_slack"]
    can = (views["bids"][rows, seats] > 0) & (spare > 0) & (spare < 4)
    views["bids"][rows, seats] += spare
    return views.compress(can)


def _candidates(seed, tables, rules, terms):
    unbid = "first_hand" in rules
    views, facts = _reached(seed, rules, 100) if unbid else _reached(seed, "", tables)
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(holds(facts, terms)))
    views = views.take(rows[:2000])
    views["rules"] = pack_rules(Rules.parse(rules))
    return views


def _legal(view):
    return np.flatnonzero(legal_cards(view[0]) >> np.arange(SLOTS) & 1)


def _takes(view, cards):
    return BEATING[view[0]["best_card"]] >> cards & 1 == 1


def _settled_now(seed, tables, takes, terms):
    for table in _candidates(seed, tables, "", terms):
        view = np.array([table])
        cards = _legal(view)
        yield View(view), set(cards[_takes(view, cards) == takes].tolist())


def _near_the_finish(view, rng):
    """Scores from which what was bid would just about end the match, and bags near the penalty."""
    table = view[0]
    for side in range(2):
        bids = table["bids"][side::2].astype(int)
        made = 10 * np.maximum(bids, 0).sum() + 100 * (bids == 0).sum() * rng.choice([-1, 1, 1])
        table["scores"][side] = min(
            500 - made - rng.choice([rng.integers(6), rng.integers(150)]), 499
        )
        table["bags"][side] = table["rules"]["bag_limit"] - rng.integers(1, 6)


def _proved(view, deals):
    """The cards that need no later guess to do as well as any card does in every deal."""
    cards = _legal(view)
    values = np.stack([solve(deals, card) for card in cards])
    wrong = (values.max(axis=0) - values).mean(axis=1) > MARGIN
    best = values.max(axis=0) - 1e-4
    right = ~wrong
    right[right] = [
        any((solve(deals, c, plan) > best).all() for plan in PLANS) for c in cards[right]
    ]
    return cards[right] if right.any() and wrong.any() and (right | wrong).all() else None


def _fits(view, deals, takes):
    right = _proved(view, deals)
    return right is not None and (takes is EITHER or (_takes(view, right) == takes).all())


def _solved(seed, tables, takes, terms, rules=""):
    rng = np.random.default_rng(seed)
    views = _candidates(seed, tables, rules, f"{terms} late")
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
