"""TorchRL: its PettingZoo wrapper on both forms of the environment, and a collector on each."""

import torch
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.envs import MarlGroupMapType, PettingZooWrapper, check_env_specs
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor

import spades_env

MOVES_IN_A_HAND = 56  # four bids and 52 cards


def shared_policy(env: PettingZooWrapper) -> ProbabilisticActor:
    """One network for all four seats, which TorchRL stacks under the key "agents"."""
    observation, logits = ("agents", "observation", "observation"), ("agents", "logits")
    network = MLP(env.observation_spec[observation].shape[-1], 69, num_cells=[128])
    return ProbabilisticActor(
        TensorDictModule(network, [observation], [logits]),
        in_keys={"logits": logits, "mask": ("agents", "action_mask")},
        out_keys=[env.action_key],
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )


def main() -> None:
    torch.manual_seed(0)
    for name, make in (("AEC", spades_env.env), ("parallel", spades_env.parallel_env)):
        env = PettingZooWrapper(
            make(episode="hand"),
            group_map=MarlGroupMapType.ALL_IN_ONE_GROUP,
            use_mask=True,
            return_state=True,
            seed=0,
        )
        check_env_specs(env)
        assert len(env.rollout(100)) == MOVES_IN_A_HAND
        frames = 4 * MOVES_IN_A_HAND
        collector = Collector(env, shared_policy(env), frames_per_batch=frames, total_frames=frames)
        for moves in collector:
            assert moves["next", "done"].sum() == 4
            assert moves["agents", "action_log_prob"].isfinite().all()
            points = moves["next", "agents", "reward"].sum(dim=0).flatten().tolist()
            print(f"{name}: four hands paid the seats {points}")
        collector.shutdown()


if __name__ == "__main__":
    main()
