"""A determinised search, using only public names: try each card in deals that fit the view."""

import sys

import numpy as np

from spades_env import Batch, View
from spades_env.agents import Agent, Views, evaluate, load_agent


class Determinised(Agent):
    """Bids as `rollout` does, and plays the card that scores best when `rollout` plays on."""

    def __init__(self, deals: int = 16, rollout: str = "standard-v1") -> None:
        self.deals, self.rollout = deals, load_agent(rollout)

    def act(self, views: Views, luck: np.ndarray) -> np.ndarray:
        actions = self.rollout.act(views, luck)
        for index, view in enumerate(views):
            if view.phase == "playing" and len(view.legal_actions) > 1:
                leads = self.mean_leads(view, np.random.default_rng(abs(luck[index])))
                actions[index] = view.legal_actions[leads.argmax()]
        return actions

    def mean_leads(self, view: View, rng: np.random.Generator) -> np.ndarray:
        """For each legal card, its side's mean lead in points, over the same deals."""
        cards = view.legal_actions
        games = [view.sample_game(seed) for seed in rng.integers(2**53, size=self.deals)]
        batch = Batch(len(cards) * self.deals, episode="hand", observe=False)
        batch.load(games * len(cards))
        step = batch.step(np.repeat(cards, self.deals))
        while not step.terminated.all():  # every table has as many cards left
            step = batch.step(batch.ask(self.rollout))
        return step.rewards[:, view.seat % 2].reshape(len(cards), self.deals).mean(axis=1)


def main() -> None:
    """Both sides bid alike, so the difference is in the cards."""
    opponent = "bids=standard-v1,cards=easy"
    result = evaluate(Determinised(), opponent, pairs=12, rules="max_hands=1", workers=1)
    low, high = result.points_per_hand_ci
    print(f"leads easy's cards by {result.points_per_hand:+.1f} a hand ({low:+.1f} to {high:+.1f})")
    if result.points_per_hand <= 0:
        sys.exit("the search gained nothing")


if __name__ == "__main__":
    main()
