"""What every kind of run has on each rank: the networks, the optimizer, and gradient steps.

Every iteration seeds its own generators, so it depends only on the checkpoint before it.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from spades_env.agents.calling import users_code
from spades_env.agents.neural.architecture import MODULE
from spades_env.agents.neural.model import Model
from spades_env.agents.teacher import model_without_search
from spades_env.training.checkpoint import Checkpoint, RunProgress
from spades_env.training.devices import Ranks, fast_matrix_products
from spades_env.training.hooks import load_hook
from spades_env.training.loss import Loss, Schedule
from spades_env.training.metrics import Metrics, Stopwatch
from spades_env.training.minibatches import Minibatch
from spades_env.training.networks import Networks, part_of, resetting_dead_units
from spades_env.training.optimizers import make_optimizer, optimizer_tensors

_WARM_UP_ITERATIONS = 10
_ITERATIONS_PER_UNIT_RESET = 25
_LAST_UNIT_RESET = 0.8  # a share of the budget: after it, a new unit would have no time to learn


class Learner(ABC):
    """The state of a run on one rank.

    Attributes:
        hands: How many all the ranks have learned from.
        converged: Whether the run has found that more training would do harm.
        main_rules: The rules that it meets most often.
    """

    def __init__(self, start: Checkpoint, ranks: Ranks) -> None:
        config = self.config = start.config
        self._start_model, self._ranks = start.model, ranks
        self.iteration, self.hands = start.progress.iterations, start.progress.hands
        self.converged = start.progress.converged
        self.main_rules = max(config.rules, key=config.rules.__getitem__)
        torch.manual_seed(config.seed)
        self.networks = Networks.from_model(start.model, ranks.device)
        self._optimizer = make_optimizer(self.networks, config, start.optimizer)
        reference = None
        if config.reference:
            reference = Networks.from_model(model_without_search(config.reference), ranks.device)
        self._loss = Loss(self.networks, config, reference, load_hook("loss", config.loss))
        self._parallel_loss = ranks.data_parallel(self._loss, bool(start.model.user_module))
        self._torch_rng = torch.Generator(ranks.device)
        self._last_batch: Minibatch | None = None
        self._weights = list(self.networks.parameters())

    def iterate(self, progress: float, watch: Stopwatch) -> Metrics:
        """Learn from some more hands, and return metrics by TensorBoard tag.

        `progress` is the share of the budget that is spent, which the schedules follow.
        """
        rng = self._seed_iteration()
        with fast_matrix_products(True):
            metrics = self._iterate(progress, rng, watch)
        self.iteration += 1
        return metrics

    @abstractmethod
    def _iterate(self, progress: float, rng: np.random.Generator, watch: Stopwatch) -> Metrics:
        """Like `iterate`. It must add to `hands`."""

    def _seed_iteration(self) -> np.random.Generator:
        rng = np.random.default_rng([self.config.seed, self._ranks.rank, self.iteration])
        self._torch_rng.manual_seed(int(rng.integers(2**63)))
        torch.manual_seed(int(rng.integers(2**63)))  # a user's module may have dropout
        return rng

    def _resetting_dead_units(
        self, progress: float, roles: tuple[str, ...]
    ) -> AbstractContextManager[None]:
        if self.iteration % _ITERATIONS_PER_UNIT_RESET or progress > _LAST_UNIT_RESET:
            return nullcontext()
        return resetting_dead_units(self.networks, roles, self._ranks, self.iteration)

    def _learning_rates(
        self, progress: float, roles: tuple[str, ...], steps_began: int = 0
    ) -> dict[str, float]:
        """The rate for each part of the model that learns, of which `roles` are the policies.

        `steps_began` is the iteration in which the policies took their first step.
        """
        config = self.config
        rate = anneal(config.learning_rate, config.final_learning_rate, progress)
        if config.start_from:  # a new optimizer's first steps would damage trained weights
            rate *= min((self.iteration - steps_began + 1) / _WARM_UP_ITERATIONS, 1)
        return dict.fromkeys((*roles, MODULE, "match", "critic") if roles else ["critic"], rate)

    def _update(
        self,
        batches: Iterator[Minibatch],
        rates: Mapping[str, float],
        schedule: Schedule,
        watch: Stopwatch,
    ) -> Metrics:
        """Take a gradient step on each minibatch. A part that is not in `rates` is frozen."""
        config, logged = self.config, defaultdict(list)
        for name, group in zip(self.networks, self._optimizer.param_groups, strict=True):
            group["lr"] = rates.get(part_of(name), 0.0) * group["lr_factor"]
        users_own = config.module or config.loss
        self.networks.train()
        for batch in batches:
            with watch("network"):
                loss, metrics = self._parallel_loss(batch, schedule)
                with users_code(f"cannot train with {users_own}") if users_own else nullcontext():
                    loss.backward()
                    metrics["gradient/norm"] = self._step(rates)
            for tag, value in metrics.items():
                logged[tag].append(value)
            self._last_batch = batch
        self.networks.eval()
        # Each rank has changed its own buffers, such as BatchNorm's, but a save holds the leader's.
        for buffer in self.networks.buffers():
            self._ranks.broadcast([buffer])
        means = torch.stack([torch.stack(values).mean() for values in logged.values()]).tolist()
        return dict(zip(logged, means, strict=True)) | {
            "schedule/learning_rate": max(rates.values())
        }

    def _step(self, rates: Mapping[str, float]) -> Tensor:
        """Apply the gradient, and return its norm before any clipping."""
        for name, stack in self.networks.items():
            if part_of(name) not in rates:
                stack.zero_grad()
        weights = [weight for weight in self._weights if weight.grad is not None]
        norm = nn.utils.clip_grad_norm_(weights, self.config.max_grad_norm or float("inf"))
        if weights:
            # Only the leader steps, because SOAP's bases would differ between kinds of processor.
            if self._ranks.is_leader:
                with fast_matrix_products(False):  # rounding would lose SOAP's weaker directions
                    self._optimizer.step()
            self._ranks.broadcast(weights)
        self._optimizer.zero_grad()
        return norm.to(self._ranks.device)

    def model(self) -> Model:
        return replace(self._start_model, weights=self.networks.export())

    def checkpoint(self, progress: RunProgress, snapshot: bool) -> Checkpoint:
        """The whole run's state. Every rank must call this together."""
        optimizer = optimizer_tensors(self._optimizer, self.networks)
        return Checkpoint(
            self.config, self.model(), progress, optimizer=optimizer, snapshot=snapshot
        )

    @torch.no_grad()
    def is_finite(self) -> bool:
        """Whether the weights, the optimizer's state and a freshly computed loss are all finite."""
        numbers: list[Tensor] = [*self.networks.parameters()]
        numbers += [value for state in self._optimizer.state.values() for value in state.values()]
        if self._last_batch:
            numbers.append(Loss(self.networks, self.config)(self._last_batch, Schedule())[0])
        return all(bool(tensor.isfinite().all()) for tensor in numbers)

    def close(self) -> None:  # noqa: B027
        """Release the agents that it has loaded."""


def anneal(first: float, final: float, progress: float) -> float:
    return first + (final - first) * min(progress, 1.0)
