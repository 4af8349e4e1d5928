"""A learner whose hands come from matches that it plays with its pool."""

from dataclasses import replace

import numpy as np
import torch

from spades_env.training.checkpoint import Checkpoint, RunProgress
from spades_env.training.config import PAST
from spades_env.training.dealing import TrainingMatches
from spades_env.training.devices import Ranks
from spades_env.training.learner import Learner
from spades_env.training.metrics import Metrics, Stopwatch, play_metrics
from spades_env.training.pool import PlayerPool
from spades_env.training.rollout import Rollout, TeacherProbs, Trajectories

_ITERATIONS_PER_PAST_MODEL = 100
# With `partner_per = "match"`, how long one earlier model goes on playing as "past". It divides the
# number above, so the list of models never changes in between.
_ITERATIONS_PER_PAST_PARTNER = 25


class SelfPlayLearner(Learner):
    def __init__(self, start: Checkpoint, ranks: Ranks) -> None:
        super().__init__(start, ranks)
        saved = start.matches[ranks.rank] if ranks.rank < len(start.matches) else {}
        self.matches = TrainingMatches(self.config, ranks.device, saved)
        self.pool = PlayerPool(self.config, self.networks, start.past)
        self._rollout = Rollout(self.pool.members, self._torch_rng, self.config.roles)

    def _play(
        self,
        rng: np.random.Generator,
        watch: Stopwatch,
        teacher: TeacherProbs | None = None,
        keep_model: bool = False,
    ) -> Trajectories:
        """Play the next hand of every match.

        Args:
            rng: The iteration's generator.
            watch: Gets the time spent.
            teacher: Makes the moves in the learner's seats, if it is given.
            keep_model: Add today's weights to the pool's earlier models, even if it is not due.
        """
        config, pool, matches = self.config, self.pool, self.matches
        keep_model |= self.iteration % _ITERATIONS_PER_PAST_MODEL == 0 or not pool.past
        if keep_model:
            pool.add_past_model(self.model(), np.random.default_rng([config.seed, self.iteration]))
        if config.partner_per == "match":
            period, iterations_in = divmod(self.iteration, _ITERATIONS_PER_PAST_PARTNER)
            pool.draw_past_model(np.random.default_rng([config.seed, self._ranks.rank, period]))
            if PAST in pool.names and (keep_model or not iterations_in):
                matches.abandon_those_of(pool.names.index(PAST))  # it is another player now
        else:
            pool.draw_past_model(rng)
        with watch("engine"):
            matches.deal(rng)
        matches.seat(pool.draw_seating(config.hands_per_iteration, rng))
        return self._play_hands(matches, teacher, watch)

    def _play_hands(
        self, matches: TrainingMatches, teacher: TeacherProbs | None, watch: Stopwatch
    ) -> Trajectories:
        tables, past = matches.tables, matches.past_hands()
        dealt, seats = tables.clone(), torch.tensor(matches.seating, device=tables.device)
        decisions = self._rollout.play(tables, seats, watch, teacher, past)
        matches.remember_hands()
        seat_kinds = seats.new_tensor(self.pool.kinds())[seats].index_select(0, decisions.hands)
        return Trajectories(dealt, tables, decisions, seat_kinds, past)

    def _play_metrics(self, played: Trajectories) -> Metrics:
        return play_metrics(played.finished, self.matches.seating, self.pool.names)

    def checkpoint(self, progress: RunProgress, snapshot: bool) -> Checkpoint:
        matches = self._ranks.gather(self.matches.state())
        return replace(super().checkpoint(progress, snapshot), past=self.pool.past, matches=matches)

    def close(self) -> None:
        self.pool.close()
