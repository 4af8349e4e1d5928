"""One iteration of training: deal, play, assign credit, update."""

from collections.abc import Iterator
from contextlib import nullcontext

import numpy as np
import torch

from spades_env.agents.neural.model import Model
from spades_env.training.config import Config, anneal
from spades_env.training.device.ranks import Ranks, allow_tf32
from spades_env.training.league import League
from spades_env.training.matches import Matches
from spades_env.training.minibatches import Trajectories, minibatches
from spades_env.training.networks import Networks
from spades_env.training.optim.dead_units import restarting_dead_units
from spades_env.training.optim.soap import Soap
from spades_env.training.play_stats import play_stats
from spades_env.training.ppo import Minibatch, Objective
from spades_env.training.rollout import Rollout
from spades_env.training.stopwatch import Stopwatch

# These two define the reward and the baseline, where jitter is noise for the policy.
_RATE_FACTORS = {"match": 0.1, "critic": 0.5}
_WARM_UP_ITERATIONS = 10
_ITERATIONS_A_PAST_SELF = 100
_ITERATIONS_A_RESTART = 25
_LAST_RESTART = 0.8  # of the run: later, a new unit has no time to learn
_FROZEN = {"both": (), "bidder": ("player",), "player": ("bidder",)}


def _optimizer(networks: Networks, config: Config) -> torch.optim.Optimizer:
    groups = [
        {"params": stack.parameters(), "factor": _RATE_FACTORS.get(name, 1.0)}
        for name, stack in networks.items()
    ]
    kind = Soap if config.optimizer == "soap" else torch.optim.AdamW
    return kind(groups, config.learning_rate, weight_decay=config.weight_decay)


class Learner:
    """`start` is the model to go on from; with no weights, it says only the architecture."""

    def __init__(
        self, config: Config, start: Model, ranks: Ranks, iteration: int = 0, hands: int = 0
    ) -> None:
        self.config, self.start, self.iteration, self.hands = config, start, iteration, hands
        self._ranks = ranks
        rng = np.random.default_rng([config.seed, ranks.rank, iteration])
        self._rng = torch.Generator(ranks.device).manual_seed(int(rng.integers(2**63)))
        torch.manual_seed(config.seed)
        self.networks = Networks(start.architecture).to(ranks.device)
        if start.weights:
            self.networks.restore(start.weights)
        self.optimizer = _optimizer(self.networks, config)
        self.league = League(config, self.networks, rng)
        self._objective = ranks.share(Objective(self.networks, config))
        self._matches = Matches(config, rng, ranks.device)
        self._rollout = Rollout(self.league.players, self._rng, config.learn)

    def model(self) -> Model:
        start = self.start
        return Model(start.architecture, self.networks.export(), start.coverage, start.runs)

    def iterate(self, progress: float, watch: Stopwatch) -> dict[str, float]:
        """Learn from one hand at every table. Returns the figures to log."""
        restarts = self.iteration % _ITERATIONS_A_RESTART == 0 and progress <= _LAST_RESTART
        dead_units = restarting_dead_units(
            self.networks, self.config.learn, self._ranks, self.iteration
        )
        with allow_tf32(True), dead_units if restarts else nullcontext():
            return self._iterate(progress, watch)

    def _iterate(self, progress: float, watch: Stopwatch) -> dict[str, float]:
        config = self.config
        from_nothing = not config.start_from
        imitate = from_nothing and self.hands < config.imitation_hands
        bonus = anneal(config.nil_bonus, 0, self.hands / config.nil_bonus_hands) * from_nothing
        if self.iteration % _ITERATIONS_A_PAST_SELF == 0 or not self.league.past or imitate:
            self.league.remember(self.model())

        with watch("engine"):
            tables = self._matches.deal()
            dealt = tables.clone()
        drawn = self.league.draw(len(tables))
        seating = torch.tensor(drawn, device=tables.device)
        decisions = self._rollout.play(tables, seating, imitate, watch)
        seated = seating.new_tensor(self.league.kinds())[seating].index_select(0, decisions.hands)
        played = Trajectories(dealt, tables, decisions, seated)
        batches = minibatches(played, self.networks, config, bonus, self._rng, watch)
        figures = self._update(batches, progress, imitate, watch)
        self.iteration += 1
        self.hands += len(tables) * self._ranks.size
        return (
            figures | play_stats(tables, drawn, self.league.names) | {"schedule/nil_bonus": bonus}
        )

    def _update(
        self, batches: Iterator[Minibatch], progress: float, imitate: bool, watch: Stopwatch
    ) -> dict[str, float]:
        config = self.config
        entropy = anneal(config.entropy, config.final_entropy, progress)
        rate = anneal(config.learning_rate, config.final_learning_rate, progress)
        if config.start_from:  # the optimizer knows nothing yet, and the weights are worth keeping
            rate *= min((self.iteration + 1) / _WARM_UP_ITERATIONS, 1)
        for group in self.optimizer.param_groups:
            group["lr"] = rate * group["factor"]
        frozen = () if imitate else _FROZEN[config.learn]
        logged = []
        for batch in batches:
            with watch("network"):
                loss, figures = self._objective(batch, entropy, imitate)
                loss.backward()
                for name, stack in self.networks.items():
                    if name.startswith(frozen):
                        stack.zero_grad()
                with allow_tf32(False):  # SOAP's weaker directions would be lost in the rounding
                    self.optimizer.step()
                self.optimizer.zero_grad()
            logged.append(torch.stack(list(figures.values())))
        means = dict(zip(figures, torch.stack(logged).mean(dim=0).tolist(), strict=True))
        return means | {"schedule/learning_rate": rate, "schedule/entropy_weight": entropy}
