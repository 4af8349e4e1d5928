"""One iteration of training: deal, play, estimate advantages, update.

An iteration is a function of the checkpoint before it: each one seeds its own generators.
"""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from spades_env.agents.neural.model import Model
from spades_env.agents.neural.tensor_file import Tensors
from spades_env.training.checkpoint import Checkpoint
from spades_env.training.config import anneal
from spades_env.training.device.precision import allow_tf32
from spades_env.training.device.ranks import Ranks
from spades_env.training.league import League
from spades_env.training.matches import Matches
from spades_env.training.minibatches import Trajectories, minibatches
from spades_env.training.networks import Networks
from spades_env.training.optim.dead_units import restarting_dead_units
from spades_env.training.optim.optimizer import make_optimizer, optimizer_tensors
from spades_env.training.play_stats import play_stats
from spades_env.training.ppo import Minibatch, Objective
from spades_env.training.rollout import Rollout
from spades_env.training.stopwatch import Stopwatch

_WARM_UP_ITERATIONS = 10
_ITERATIONS_A_PAST_SELF = 100
_ITERATIONS_A_RESTART = 25
_LAST_RESTART = 0.8  # of the run: later, a new unit has no time to learn
_FROZEN = {"both": (), "bidder": ("player",), "player": ("bidder",)}


class Learner:
    def __init__(self, start: Checkpoint, ranks: Ranks) -> None:
        config = self.config = start.config
        self._start, self._ranks = start.model, ranks
        self.iteration, self.hands = start.progress.iterations, start.progress.hands
        torch.manual_seed(config.seed)
        self.networks = Networks.of(start.model, ranks.device)
        self._optimizer = make_optimizer(self.networks, config, start.optimizer)
        self.league = League(config, self.networks, start.past)
        self._objective = Objective(self.networks, config)
        self._shared_objective = ranks.share(self._objective, unused=bool(start.model.own))
        saved = start.matches[ranks.rank] if ranks.rank < len(start.matches) else {}
        self.matches = Matches(config, ranks.device, saved)
        self._torch_rng = torch.Generator(ranks.device)
        self._rollout = Rollout(self.league.players, self._torch_rng, config.learn)
        self._last_batch: Minibatch | None = None
        self._weights = list(self.networks.parameters())

    def model(self) -> Model:
        return replace(self._start, weights=self.networks.export())

    def optimizer_state(self) -> Tensors:
        return optimizer_tensors(self._optimizer, self.networks)

    @torch.no_grad()
    def is_sound(self) -> bool:
        """Whether all that a save would hold is finite, and still computes a finite loss."""
        numbers: list[Tensor] = [*self.networks.parameters()]
        numbers += [value for state in self._optimizer.state.values() for value in state.values()]
        if self._last_batch:
            numbers.append(self._objective(self._last_batch, 0, True)[0])
        return all(bool(tensor.isfinite().all()) for tensor in numbers)

    def iterate(self, progress: float, watch: Stopwatch) -> dict[str, float]:
        """Learn from one hand at every table. Returns the figures to log."""
        rng = np.random.default_rng([self.config.seed, self._ranks.rank, self.iteration])
        self._torch_rng.manual_seed(int(rng.integers(2**63)))
        torch.manual_seed(int(rng.integers(2**63)))  # for a user's module: dropout, say
        restarts = self.iteration % _ITERATIONS_A_RESTART == 0 and progress <= _LAST_RESTART
        dead_units = restarting_dead_units(
            self.networks, self.config.learn, self._ranks, self.iteration
        )
        with allow_tf32(True), dead_units if restarts else nullcontext():
            return self._iterate(progress, rng, watch)

    def _iterate(
        self, progress: float, rng: np.random.Generator, watch: Stopwatch
    ) -> dict[str, float]:
        config, league = self.config, self.league
        from_nothing = not config.start_from
        imitate = from_nothing and self.hands < config.imitation_hands
        bonus = anneal(config.nil_bonus, 0, self.hands / config.nil_bonus_hands) * from_nothing
        learn = "both" if imitate else config.learn
        if self.iteration % _ITERATIONS_A_PAST_SELF == 0 or not league.past or imitate:
            league.remember(self.model(), np.random.default_rng([config.seed, self.iteration]))

        with watch("engine"):
            tables = self.matches.deal(rng)
            dealt = tables.clone()
        drawn = league.draw(len(tables), rng)
        seating = torch.tensor(drawn, device=tables.device)
        decisions = self._rollout.play(tables, seating, imitate, watch)
        seated = seating.new_tensor(league.kinds())[seating].index_select(0, decisions.hands)
        played = Trajectories(dealt, tables, decisions, seated)
        batches, figures = minibatches(
            played, self.networks, config, learn, bonus, self._torch_rng, watch
        )
        figures |= self._update(batches, progress, learn, imitate, watch)
        self.iteration += 1
        self.hands += len(tables) * self._ranks.size
        return figures | play_stats(tables, drawn, league.names) | {"schedule/nil_bonus": bonus}

    def _update(
        self,
        batches: Iterator[Minibatch],
        progress: float,
        learn: str,
        imitate: bool,
        watch: Stopwatch,
    ) -> dict[str, float]:
        config = self.config
        entropy = anneal(config.entropy, config.final_entropy, progress)
        rate = anneal(config.learning_rate, config.final_learning_rate, progress)
        if config.start_from:  # the optimizer knows nothing yet, and the weights are worth keeping
            rate *= min((self.iteration + 1) / _WARM_UP_ITERATIONS, 1)
        for group in self._optimizer.param_groups:
            group["lr"] = rate * group["factor"]
        logged = []
        self.networks.train()
        for batch in batches:
            with watch("network"):
                loss, figures = self._shared_objective(batch, entropy, imitate)
                loss.backward()
                figures["gradient/norm"] = self._step(_FROZEN[learn])
            logged.append(torch.stack(list(figures.values())))
        self.networks.eval()
        self._last_batch = batch
        means = dict(zip(figures, torch.stack(logged).mean(dim=0).tolist(), strict=True))
        return means | {"schedule/learning_rate": rate, "schedule/entropy_weight": entropy}

    def _step(self, frozen: tuple[str, ...]) -> Tensor:
        """Returns the gradient's norm before any clipping."""
        for name, stack in self.networks.items():
            if name.startswith(frozen):
                stack.zero_grad()
        weights = [weight for weight in self._weights if weight.grad is not None]
        norm = nn.utils.clip_grad_norm_(weights, self.config.max_grad_norm or float("inf"))
        # Only the leader steps: on unlike processors, SOAP's bases would come out unlike.
        if self._ranks.leads:
            with allow_tf32(False):  # SOAP's weaker directions would be lost in the rounding
                self._optimizer.step()
        self._ranks.follow_leader(weights)
        self._optimizer.zero_grad()
        return norm
