"""sb3-contrib's MaskablePPO learns to bid and play a hand beside and against `standard`."""

import sys

import gymnasium
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecNormalize

import spades_env  # noqa: F401  (registers Spades-v0)


def make_env() -> gymnasium.Env:
    return gymnasium.make("Spades-v0", episode="hand", opponents="standard")


def points_a_hand(model: MaskablePPO) -> float:
    """Its side's points less the opponents', on the same deals each time."""
    mean, _ = evaluate_policy(
        model, make_vec_env(make_env, 20, seed=1000), 400, deterministic=False
    )
    return mean


def main() -> None:
    envs = VecNormalize(make_vec_env(make_env, 32, seed=0), norm_obs=False)
    model = MaskablePPO(
        "MultiInputPolicy",
        envs,
        n_steps=56,
        batch_size=256,
        n_epochs=4,
        learning_rate=1e-3,
        gamma=1.0,
        seed=0,
    )
    curve = [points_a_hand(model)]
    print(f"     0 steps: {curve[0]:+6.1f} points a hand", flush=True)
    for _ in range(4):
        model.learn(16_000, reset_num_timesteps=False)
        curve.append(points_a_hand(model))
        print(f"{model.num_timesteps:6} steps: {curve[-1]:+6.1f} points a hand", flush=True)
    if curve[-1] < curve[0] + 50:
        sys.exit("it did not learn")


if __name__ == "__main__":
    main()
