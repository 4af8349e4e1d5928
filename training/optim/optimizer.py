"""A run's optimizer, and its state as named tensors."""

from collections.abc import Sequence

import torch

from spades_env.agents.neural.tensor_file import Tensors, part
from spades_env.training.config import Config
from spades_env.training.networks import Networks
from spades_env.training.optim import soap

# These two define the reward and the baseline, where jitter is noise for the policy.
_RATE_FACTORS = {"match": 0.1, "critic": 0.5}


def state_shapes(optimizer: str, shape: Sequence[int]) -> dict[str, tuple[int, ...]]:
    if optimizer == "adam":
        return {"step": (), "exp_avg": tuple(shape), "exp_avg_sq": tuple(shape)}
    return soap.state_shapes(shape)


def make_optimizer(networks: Networks, config: Config, state: Tensors) -> torch.optim.Optimizer:
    """`state` is what `optimizer_tensors` gave, or empty."""
    groups = [
        {"params": list(stack.parameters()), "factor": _RATE_FACTORS.get(name, 1.0)}
        for name, stack in networks.items()
    ]
    kind = soap.Soap if config.optimizer == "soap" else torch.optim.AdamW
    optimizer = kind(groups, config.learning_rate, weight_decay=config.weight_decay)
    for name, weight in networks.named_parameters():
        for key, value in part(state, f"{name}/").items():
            device = "cpu" if key == "step" else weight.device
            optimizer.state[weight][key] = torch.tensor(value, device=device)
    return optimizer


def optimizer_tensors(optimizer: torch.optim.Optimizer, networks: Networks) -> Tensors:
    """By "<weight's name>/<state's name>"."""
    return {
        f"{name}/{key}": value.cpu().contiguous().numpy()
        for name, weight in networks.named_parameters()
        for key, value in optimizer.state.get(weight, {}).items()
    }
