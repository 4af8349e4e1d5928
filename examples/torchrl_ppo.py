"""TorchRL: PPO on the Gymnasium vector environment."""

import gymnasium
import torch
from tensordict.nn import TensorDictModule, TensorDictSequential
from torchrl.envs import GymWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

import spades_env  # noqa: F401  (it registers Spades-v0)


def train_one_seat() -> None:
    tables = gymnasium.make_vec("Spades-v0", 128, episode="hand", autoreset_mode="Disabled")
    env = GymWrapper(tables, categorical_action_encoding=True)
    env.set_seed(0)
    inputs = tables.single_observation_space["observation"].shape[0]
    logits = TensorDictModule(MLP(inputs, 69, num_cells=[128]), ["observation"], ["logits"])
    legal = TensorDictModule(torch.Tensor.bool, ["action_mask"], ["mask"])
    actor = ProbabilisticActor(
        TensorDictSequential(logits, legal),
        in_keys=["logits", "mask"],
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    critic = ValueOperator(MLP(inputs, 1, num_cells=[128]), ["observation"])
    advantage = GAE(gamma=1.0, lmbda=0.95, value_network=critic)
    objective = ClipPPOLoss(actor, critic, entropy_bonus=False, normalize_advantage=True)
    optimiser = torch.optim.Adam(objective.parameters(), 2e-3)
    for update in range(41):
        with torch.no_grad():
            hands = env.rollout(14, actor)  # a bid and 13 cards
            points = hands["next", "reward"].sum(dim=1).mean()
            hands["next", "reward"] /= 100
            moves = advantage(hands).reshape(-1)
        for rows in torch.randperm(len(moves)).chunk(4):
            losses = objective(moves[rows])
            optimiser.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"]).backward()
            optimiser.step()
        if update % 10 == 0:
            print(f"{update * 128:5} hands: {points:+6.1f} points a hand", flush=True)


if __name__ == "__main__":
    torch.manual_seed(0)
    train_one_seat()
