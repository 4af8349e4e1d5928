"""Plain PyTorch on the batch: one network learns all four seats by actor-critic self-play."""

import sys

import numpy as np
import torch
from torch import nn
from torch.distributions import Categorical

import spades_env
from spades_env.agents import Agent, Views, evaluate

TABLES = 128
MOVES = 56  # four bids and 52 cards, so every table ends its hand on the same step


class Network(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.body = nn.Sequential(nn.Linear(inputs, 128), nn.ReLU(), nn.Linear(128, 69 + 1))

    def forward(
        self, observations: np.ndarray, masks: np.ndarray
    ) -> tuple[Categorical, torch.Tensor]:
        output = self.body(torch.from_numpy(observations))
        logits = output[:, :69].masked_fill(torch.from_numpy(masks == 0), -1e9)
        return Categorical(logits=logits, validate_args=False), output[:, 69]


class Player(Agent):
    """The network as an agent, for `evaluate`."""

    def __init__(self, network: Network) -> None:
        self.network = network

    def act(self, views: Views, luck: np.ndarray) -> np.ndarray:
        seen = spades_env.observe(views)
        policy, _ = self.network(seen["observation"], seen["action_mask"])
        return policy.logits.argmax(dim=1).numpy()


def main() -> None:
    torch.manual_seed(0)
    batch = spades_env.Batch(TABLES, episode="hand", reward="points")
    step = batch.reset(seed=0)
    network = Network(step.observations.shape[1])
    optimiser = torch.optim.Adam(network.parameters(), 3e-3)
    curve = []
    for update in range(201):
        moves = []
        for _ in range(MOVES):
            with torch.no_grad():
                actions = network(step.observations, step.masks)[0].sample().numpy()
            moves.append((step.observations, step.masks, actions, step.seats % 2))
            step = batch.step(actions)
        observations, masks, actions, sides = map(np.concatenate, zip(*moves, strict=True))
        # Each move is credited with what the hand paid to the mover's side.
        returns = torch.from_numpy(step.rewards[np.tile(np.arange(TABLES), MOVES), sides]) / 100

        policy, values = network(observations, masks)
        advantages = returns - values
        gain = policy.log_prob(torch.from_numpy(actions)) * advantages.detach()
        loss = (0.5 * advantages**2 - gain - 0.01 * policy.entropy()).mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        if update % 50 == 0:
            curve.append(step.rewards.mean())
            print(f"{update * TABLES:6} hands: {curve[-1]:+6.1f} points a side", flush=True)

    result = evaluate(Player(network), "easy", pairs=50, workers=1)
    print(f"wins {result.win_rate:.0%} of {result.matches} matches against easy")
    if curve[-1] < curve[0] + 100:
        sys.exit("it did not learn")


if __name__ == "__main__":
    main()
