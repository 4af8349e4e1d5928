"""Card problems, found among the positions that bots reach."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from spades_env._core.bits import SLOTS
from spades_env._core.layout import PLAYING, Ints, Tables, pack_rules
from spades_env._core.moves import legal_cards
from spades_env.agents import load_agent
from spades_env.agents.search.endgame import PLANS, solve
from spades_env.agents.search.hidden_cards import every_deal
from spades_env.agents.search.params import SearchParams
from spades_env.batch import Batch
from spades_env.benchmarks.blind_spots.bid_problems import Problem
from spades_env.benchmarks.blind_spots.card_kinds import (
    BEATING,
    EITHER,
    SETTLED_NOW,
    SOLVED,
    Facts,
    facts_of,
    holds,
)
from spades_env.game import View
from spades_env.rules import Rules

MARGIN = 0.2  # A wrong card must be this much worse on average, in value: about 20 points.
SCORES_TRIED = 4


@cache
def _reached(seed: int, rules: str, tables: int) -> tuple[Tables, Facts]:
    """Views from play between bots of different styles, with their facts."""
    seen: list[Tables] = []
    for players in map(load_agent, ("nil-lover+noisy", "bold+nil-lover", "bids=bold,cards=noisy")):
        batch = Batch(tables, rules, episode="hand")
        batch.reset(seed=seed + len(seen))
        for step in range(52):
            views = batch.views()
            seen.append(views._tables.compress(views._tables["phase"] == PLAYING))
            batch.step(players.act(views, np.arange(tables) + tables * step))
    found = np.concatenate(seen)
    late = found.compress(found["play_count"] >= 40)
    found = np.concatenate([found, *(_needing_the_rest(late, offset) for offset in range(4))])
    return found, facts_of(found)


def _needing_the_rest(views: Tables, offset: int) -> Tables:
    """Raise the bid of the seat `offset` from the mover until its side needs every trick left."""
    views, facts, rows = views.copy(), facts_of(views), np.arange(len(views))
    seats = (views["turn"] + offset) & 3
    spare = facts["their_slack" if offset & 1 else "our_slack"]
    can = (views["bids"][rows, seats] > 0) & (spare > 0) & (spare < 4)
    views["bids"][rows, seats] += spare
    return views.compress(can)


def _candidates(seed: int, tables: int, rules: str, terms: str) -> Tables:
    unbid = "first_hand" in rules
    views, facts = _reached(seed, rules, 100) if unbid else _reached(seed, "", tables)
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(holds(facts, terms)))
    views = views.take(rows[:2000])
    views["rules"] = pack_rules(Rules.parse(rules))
    return views


def _legal(view: Tables) -> Ints:
    return np.flatnonzero(legal_cards(view[0]) >> np.arange(SLOTS) & 1)


def _takes(view: Tables, cards: Ints) -> NDArray[np.bool_]:
    return BEATING[view[0]["best_card"]] >> cards & 1 == 1


def _settled_now(seed: int, tables: int, takes: bool, terms: str) -> Iterator[Problem]:
    for table in _candidates(seed, tables, "", terms):
        view = np.array([table])
        cards = _legal(view)
        yield View(view), set(cards[_takes(view, cards) == takes].tolist())


def _move_near_the_finish(view: Tables, rng: np.random.Generator) -> None:
    """Set scores from which the bids would just about end the match, and bags near the penalty."""
    table = view[0]
    for side in range(2):
        bids = table["bids"][side::2].astype(int)
        made = 10 * np.maximum(bids, 0).sum() + 100 * (bids == 0).sum() * rng.choice([-1, 1, 1])
        short_by = rng.choice([rng.integers(6), rng.integers(150)])
        table["scores"][side] = min(500 - made - short_by, 499)
        table["bags"][side] = table["rules"]["bag_limit"] - rng.integers(1, 6)


def _proved(view: Tables, deals: Tables) -> Ints:
    """The cards that need no later guess to do as well as any card does in every deal.

    There are none unless all the other cards, of which there is at least one, are clearly wrong.
    """
    cards = _legal(view)
    values = np.stack([solve(deals, card) for card in cards])
    wrong = (values.max(axis=0) - values).mean(axis=1) > MARGIN
    best = values.max(axis=0) - 1e-4
    right = ~wrong
    right[right] = [
        any((solve(deals, c, plan) > best).all() for plan in PLANS) for c in cards[right]
    ]
    return cards[right] if wrong.any() and (right | wrong).all() else cards[:0]


def _fits(view: Tables, deals: Tables, takes: bool | None) -> bool:
    right = _proved(view, deals)
    return len(right) > 0 and (takes is EITHER or bool((_takes(view, right) == takes).all()))


def _solved(
    seed: int, tables: int, takes: bool | None, terms: str, rules: str = ""
) -> Iterator[Problem]:
    rng = np.random.default_rng(seed)
    views = _candidates(seed, tables, rules, f"{terms} late")
    for row in range(min(len(views), tables // 10)):
        view = views.take([row])
        deals = every_deal(view, SearchParams())
        for _ in range(SCORES_TRIED):
            _move_near_the_finish(view, rng)
            deals["scores"], deals["bags"] = view["scores"], view["bags"]
            # A few of the deals are enough to reject most positions.
            if all(_fits(view, some, takes) for some in (deals[::40].copy(), deals)):
                yield View(view), set(_proved(view, deals).tolist())
                break


def card_problems(seed: int, tables: int) -> dict[str, Iterator[Problem]]:
    """The problems found at `tables` tables of bots' play, by the name of their kind."""
    settled = {name: _settled_now(seed, tables, *kind) for name, kind in SETTLED_NOW.items()}
    return settled | {name: _solved(seed, tables, *kind) for name, kind in SOLVED.items()}
