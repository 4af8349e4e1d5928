"""Tianshou: four DQN learners, one in each seat of the PettingZoo environment."""

import logging

import numpy as np
import torch
from tianshou.algorithm import DQN, MultiAgentOffPolicyAlgorithm
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, PettingZooEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

import spades_env

TABLES = 8


def make_env() -> PettingZooEnv:
    return PettingZooEnv(spades_env.env(episode="hand", reward="win"))


def make_learner(env: PettingZooEnv) -> DQN:
    network = Net(
        state_shape=env.observation_space["observation"].shape, action_shape=69, hidden_sizes=[64]
    )
    policy = DiscreteQLearningPolicy(model=network, action_space=env.action_space, eps_training=0.2)
    return DQN(policy=policy, optim=AdamOptimizerFactory(lr=1e-3), n_step_return_horizon=4)


def main() -> None:
    logging.getLogger("tianshou").setLevel(logging.ERROR)  # it remarks on four returns a hand
    np.random.seed(0)
    torch.manual_seed(0)
    env, tables = make_env(), DummyVectorEnv([make_env] * TABLES)
    learners = [make_learner(env) for _ in env.agents]
    algorithm = MultiAgentOffPolicyAlgorithm(algorithms=learners, env=env)
    buffer = VectorReplayBuffer(10_000, TABLES)
    result = algorithm.run_training(
        OffPolicyTrainerParams(
            training_collector=Collector(algorithm, tables, buffer, exploration_noise=True),
            max_epochs=1,
            epoch_num_steps=10 * 56 * TABLES,
            collection_step_num_env_steps=56 * TABLES,
            update_step_num_gradient_steps_per_sample=0.02,
            batch_size=256,
            show_progress=False,
            verbose=False,
        )
    )
    print(f"trained on {result.train_episode} hands in {result.update_step} rounds of updates")


if __name__ == "__main__":
    main()
