"""One iteration of PPO, from top to bottom. `loss.py` has the loss."""

from math import ceil

import numpy as np
import torch
from torch import Tensor

from spades_env._core.distinct import distinct_moves, representative
from spades_env._core.layout import BIDDING, TABLE, Floats, Ints, Tables
from spades_env.agents.bots.counting import nil_danger
from spades_env.agents.bots.standard_v1 import v1_move
from spades_env.training.advantages import estimate_targets, nil_bonuses
from spades_env.training.checkpoint import Checkpoint
from spades_env.training.devices import Ranks, device_kernel
from spades_env.training.hooks import load_hook
from spades_env.training.input_tensors import PolicyTensors
from spades_env.training.learner import anneal
from spades_env.training.loss import Schedule
from spades_env.training.metrics import Metrics, Stopwatch
from spades_env.training.minibatches import make_minibatches
from spades_env.training.self_play import SelfPlayLearner

_IMITATION_ENTROPY = 0.35  # keeps the imitating policy uncertain enough to explore afterwards
_IMITATED_NIL_DANGER = 0.7  # the imitated bot bids nil on any hand with less danger than this
_IMITATED_BLIND_NIL_PROB = 0.15


class PpoLearner(SelfPlayLearner):
    """A run has up to three phases: imitating a rule bot, warming the critic up, and PPO."""

    def __init__(self, start: Checkpoint, ranks: Ranks) -> None:
        config = start.config
        self._users_advantages = load_hook("advantages", config.advantages)
        super().__init__(start, ranks)
        hands_each = config.hands_per_iteration * ranks.size
        self._imitation_ends = 0 if config.start_from else ceil(config.imitation_hands / hands_each)
        self._ppo_begins = self._imitation_ends + ceil(config.critic_warmup_hands / hands_each)

    def _iterate(self, progress: float, rng: np.random.Generator, watch: Stopwatch) -> Metrics:
        config, networks, torch_rng = self.config, self.networks, self._torch_rng
        imitating = self.iteration < self._imitation_ends
        entropy = anneal(config.entropy, config.final_entropy, progress)
        schedule = Schedule(progress, config.bid_entropy_factor * entropy, entropy)
        roles: tuple[str, ...]
        if imitating:
            roles, began = ("bidder", "player"), 0
            schedule = Schedule(progress, _IMITATION_ENTROPY, _IMITATION_ENTROPY)
        elif self.iteration < self._ppo_begins:
            roles, began = (), 0
        else:
            roles, began = config.roles, self._ppo_begins
        bonus = anneal(config.nil_bonus, 0, self.hands / config.nil_bonus_hands)
        bonus *= not config.start_from

        with self._resetting_dead_units(progress, roles):
            # 1. Deal, and play one hand at every table.
            teacher = self._rule_bots_probs if imitating else None
            played = self._play(rng, watch, teacher, keep_model=imitating)

            # 2. Compute the rewards, advantages and returns.
            estimator = None if imitating else self._users_advantages
            targets = estimate_targets(played, networks, config, torch_rng, watch, estimator)
            bonuses = nil_bonuses(played.decisions.positions, played.decisions.moves, bonus)
            targets = targets._replace(advantages=targets.advantages + bonuses)

            # 3. Take the gradient steps.
            batches = make_minibatches(played, targets, config, roles, torch_rng, watch)
            rates = self._learning_rates(progress, roles, began)
            metrics = self._update(batches, rates, schedule, watch)

        self.hands += len(played.dealt) * self._ranks.size
        metrics |= targets.metrics | {"schedule/entropy_weight": schedule.card_entropy}
        if imitating:  # the bot made the moves, so the results are not the learner's
            return metrics
        return metrics | self._play_metrics(played) | {"schedule/nil_bonus": bonus}

    def _rule_bots_probs(self, inputs: PolicyTensors) -> Tensor:
        """What a new model copies: `standard-v1`'s moves, with more nils so that it learns them."""
        views = inputs.views
        rolls = torch.rand(len(views), generator=self._torch_rng, device=views.device)
        moves = torch.empty_like(rolls, dtype=torch.int64)
        _write_imitated_moves(len(views), views, rolls, moves)
        return (inputs.moves == moves[inputs.owners]).float()


@device_kernel(views=TABLE)
def _write_imitated_moves(first: int, last: int, views: Tables, rolls: Floats, moves: Ints) -> None:
    for index in range(first, last):
        view = views[index]
        seat, distinct = view.turn, distinct_moves(view)
        moves[index] = representative(distinct, v1_move(view))
        nil_is_legal = view.phase == BIDDING and distinct & 1 != 0
        if nil_is_legal and view.bids[seat ^ 2] != 0:
            if view.looked[seat]:
                bids_nil = nil_danger(view.rules.deck, view.hands[seat]) < _IMITATED_NIL_DANGER
            else:
                bids_nil = rolls[index] < _IMITATED_BLIND_NIL_PROB
            if bids_nil:
                moves[index] = 0
