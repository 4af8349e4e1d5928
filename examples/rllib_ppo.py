"""RLlib's PPO learns all four seats with one masked policy, in this process alone.

RLlib tries out a new environment with random actions that ignore the mask, so it needs
`illegal="forfeit"`. On a cluster, `config.build_algo().train()` takes the place of the loop here.
"""

import os
import sys
from typing import Any

# A Ray cluster, even a local one, asks the network which cloud it is in. So none may start.
os.environ["RAY_ENABLE_AUTO_CONNECT"] = "0"

import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.multi_agent_env_runner import MultiAgentEnvRunner
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.tune.registry import register_env
from torch import nn

import spades_env

HANDS = 20  # for each update
MOVES = 56  # four bids and 52 cards


class MaskedPolicy(TorchRLModule, ValueFunctionAPI):
    def setup(self) -> None:
        inputs = self.observation_space["observation"].shape[0]
        self.body = nn.Sequential(nn.Linear(inputs, 64), nn.ReLU(), nn.Linear(64, 69 + 1))

    def _forward(self, batch: dict[str, Any], **_: Any) -> dict[str, torch.Tensor]:
        seen = batch[Columns.OBS]
        logits = self.body(seen["observation"])[:, :69]
        return {Columns.ACTION_DIST_INPUTS: logits.masked_fill(seen["action_mask"] == 0, -1e9)}

    def compute_values(self, batch: dict[str, Any], embeddings: Any = None) -> torch.Tensor:
        return 100 * self.body(batch[Columns.OBS]["observation"])[:, 69]


def make_env(_: object) -> PettingZooEnv:
    return PettingZooEnv(spades_env.env(episode="hand", reward="points", illegal="forfeit"))


def main(iterations: str = "3") -> None:
    register_env("spades", make_env)
    config = (
        PPOConfig()
        .environment("spades")
        .env_runners(num_env_runners=0)
        .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
        .rl_module(rl_module_spec=RLModuleSpec(MaskedPolicy))
        .training(lr=3e-3, gamma=1.0)
        .debugging(seed=0)
    )
    runner = MultiAgentEnvRunner(config)
    learner = config.build_learner_group(spaces=runner.get_spaces())
    for iteration in range(1, int(iterations) + 1):
        runner.set_state({"rl_module": learner.get_weights()})
        hands = runner.sample(num_episodes=HANDS)
        if min(map(len, hands)) < MOVES:
            sys.exit("a hand was forfeited, so the mask is not being used")
        points = sum(hand.get_return() for hand in hands) / (4 * HANDS)
        print(f"{iteration * HANDS:5} hands: {points:+6.1f} points a side", flush=True)
        steps = {"num_env_steps_sampled_lifetime": iteration * HANDS * MOVES}
        learner.update(episodes=hands, timesteps=steps, num_epochs=2, minibatch_size=256)


if __name__ == "__main__":
    main(*sys.argv[1:])
