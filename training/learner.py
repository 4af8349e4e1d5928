"""One iteration of training: deal, play, assign credit, update."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from spades_env._core.copies import copy_tables
from spades_env._core.jit import kernel
from spades_env._core.layout import Ints, Tables
from spades_env.agents.neural.model import Model
from spades_env.agents.tally import TALLY, add_hand, rates
from spades_env.training.config import Config, anneal
from spades_env.training.league import LEARNER, League, kinds
from spades_env.training.matches import Matches
from spades_env.training.minibatches import Played, minibatches
from spades_env.training.networks import Networks
from spades_env.training.ppo import Minibatch, Objective
from spades_env.training.ranks import Ranks
from spades_env.training.revival import reviving
from spades_env.training.rollout import Rollout
from spades_env.training.soap import Soap
from spades_env.training.stopwatch import Stopwatch

# These two define the reward and the baseline, where jitter is noise for the policy.
_RATE_FACTORS = {"match": 0.1, "critic": 0.5}
_WARM_UP_ITERATIONS = 10
_ITERATIONS_A_PAST_SELF = 100
_ITERATIONS_A_REVIVAL = 25
_LAST_REVIVAL = 0.8  # of the run: later, a new unit has no time to learn
_FROZEN = {"both": (), "bidder": ("player",), "player": ("bidder",)}


@kernel
def _tally_learners(tables: Tables, seating: Ints, tallies: NDArray[Any]) -> None:
    for index in range(len(tables)):
        for side in range(2):
            if seating[index, side] == LEARNER and seating[index, side + 2] == LEARNER:
                add_hand(tallies[0], tables[index], side)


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
        self._rng = np.random.default_rng([config.seed, ranks.rank, iteration])
        torch.manual_seed(config.seed)
        self.networks = Networks(start.architecture).to(ranks.device)
        if start.weights:
            self.networks.restore(start.weights)
        self.optimizer = _optimizer(self.networks, config)
        self.league = League(config, self._rng)
        self._objective = ranks.share(Objective(self.networks, config))
        self._matches = Matches(config, self._rng)
        self._rollout = Rollout(self.networks, self._rng, config.learn)

    def model(self) -> Model:
        start = self.start
        return Model(start.architecture, self.networks.export(), start.coverage, start.runs)

    def iterate(self, progress: float, watch: Stopwatch) -> dict[str, float]:
        """Learn from one hand at every table. Returns the figures to log."""
        if self.iteration % _ITERATIONS_A_REVIVAL or progress > _LAST_REVIVAL:
            return self._iterate(progress, watch)
        with reviving(self.networks, self.config.learn, self._ranks, self.iteration):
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
            dealt = copy_tables(tables)
        agents, seating = self.league.draw(len(tables))
        decisions = self._rollout.play(tables, agents, seating, imitate, watch)
        seated = kinds(agents, seating)[decisions.hands]
        played = Played(dealt, tables, decisions, seated)
        batches = minibatches(played, self.networks, config, bonus, self._rng, watch)
        figures = self._update(batches, progress, imitate, watch)
        self.iteration += 1
        self.hands += len(tables) * self._ranks.size

        tallies = np.zeros(1, TALLY)
        _tally_learners(tables, seating, tallies)
        habits = {f"play/{name}": rate for name, rate in rates(tallies).items() if rate is not None}
        return figures | habits | {"schedule/nil_bonus": bonus}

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
        means: dict[str, float] = defaultdict(float)
        for batch in batches:
            with watch("network"):
                loss, figures = self._objective(batch, entropy, imitate)
                loss.backward()
                for name, stack in self.networks.items():
                    if name.startswith(frozen):
                        stack.zero_grad()
                self.optimizer.step()
                self.optimizer.zero_grad()
            for name, figure in figures.items():
                means[name] += figure / config.minibatches
        return means | {"schedule/learning_rate": rate, "schedule/entropy_weight": entropy}
