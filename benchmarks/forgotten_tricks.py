"""`spades bench forgotten-tricks`: what the coach's advice loses without the earlier cards."""

import random
from collections import defaultdict
from dataclasses import replace
from itertools import groupby
from time import process_time

import numpy as np

from spades_env._core.bits import SUIT_CARDS
from spades_env.agents import load_agent
from spades_env.agents.coach.judge import Judge, canonical_view
from spades_env.agents.coach.typed_advice import advise
from spades_env.agents.coach.typed_position import read_position
from spades_env.agents.coach.typed_text import PositionText
from spades_env.agents.statistics import Z_95
from spades_env.benchmarks._self_play import self_play
from spades_env.cards import SUIT_NAMES
from spades_env.errors import SpadesError
from spades_env.game import View
from spades_env.wording import COMPASS, bid_words

_FIRST_TRICK, _LAST_TRICK = 6, 11


def typed_text(view: View) -> PositionText:
    """All of South's view, as a player would type it."""
    order = [(view.dealer + place) % 4 for place in range(1, 5)]
    bidders = [seat for seat in order if view.bids[seat] is not None]
    return PositionText(
        hand=" ".join(view.hand or ["unseen"]),
        bids=", ".join(f"{COMPASS[seat]} {bid_words(view, seat)}" for seat in bidders),
        played=" ".join(card for _, card in view.plays),
        score="{},{}".format(*view.scores),
        bags="{},{}".format(*view.bags),
        rules=str(view.rules),
    )


def _memories(view: View) -> dict[str, PositionText]:
    least = replace(
        typed_text(view),
        played=" ".join(card for _, card in view.trick),
        tricks=", ".join(f"{COMPASS[seat]} {view.tricks[seat]}" for seat in range(4)),
        broken=view.spades_broken,
    )
    gone = [card for _, card in view.plays[: len(view.plays) - len(view.trick)]]
    lacks = view._table["lacks"]
    shown = [
        (seat, suit) for seat in (1, 2, 3) for suit in range(4) if lacks[seat] & SUIT_CARDS[suit]
    ]
    voids = ", ".join(f"{COMPASS[seat]} {SUIT_NAMES[suit]}" for seat, suit in shown)
    return {
        "only the tricks won": least,
        "and the voids": replace(least, voids=voids),
        "and the cards gone": replace(least, voids=voids, gone=" ".join(gone)),
    }


def main(*, hands: int = 100, player: str = "champion", seed: int = 3026) -> None:
    """Ask for advice with less and less remembered, and judge it with everything remembered.

    It takes one real choice from tricks 6 to 11 of each hand. The judge is a search with eight
    times the usual budget, and a loss is in the chance of winning the match.

    Args:
        hands: How many hands to play.
        player: Who plays them, in all four seats.
        seed: Seeds the matches.
    """
    rng, losses, seconds = random.Random(seed), defaultdict(list), []
    with (
        load_agent("champion") as coach,
        load_agent(player) as agent,
        load_agent("standard") as bot,
    ):
        judge = Judge(coach)
        moves = ((hand, game.view()) for hand, game, _ in self_play(agent, hands, seed))
        for _, group in groupby(moves, lambda move: move[0]):
            views = [v for _, v in group if _FIRST_TRICK <= sum(v.tricks) + 1 <= _LAST_TRICK]
            rng.shuffle(views)
            view = next((v for v in views if len(judge.analyse(v).options) > 1), None)
            if view is None:
                continue
            view = canonical_view(view)
            choices = {"everything": judge.analyse(view).action, "standard": bot.choose(view, 0)}
            for memory, text in _memories(view).items():
                began = process_time()
                try:
                    choices[memory] = advise(judge, read_position(text)).hint.action
                except SpadesError:
                    losses[memory].append(np.nan)
                seconds.append(process_time() - began)
            truth = judge.second_opinion(view)
            for memory, action in choices.items():
                losses[memory].append(100 * truth.option(action).cost)
    for memory, found in losses.items():
        known = np.array(found)[~np.isnan(found)]
        noise = Z_95 * known.std(ddof=1) / len(known) ** 0.5
        figures = f"loses {known.mean():.2f}% ± {noise:.2f}"
        print(f"{memory:24} {figures}; no answer in {len(found) - len(known)} of {len(found)}")
    print(f"An answer takes a median of {np.median(seconds):.1f} seconds.")
