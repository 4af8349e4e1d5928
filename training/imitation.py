"""Supervised learning alone: from an agent that plays, or from records."""

from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from hashlib import sha256
from math import ceil
from statistics import fmean

import numpy as np
import torch
from torch import Tensor

from spades_env._core.bits import SLOTS
from spades_env._core.distinct import actions_of, moves_of, representative_actions
from spades_env._core.layout import Flags, Floats, Ints, unpack_rules
from spades_env.agents.base import Agent, AgentError
from spades_env.agents.calling import illegal_move_error, users_code
from spades_env.agents.model_players import SearchPlayer
from spades_env.agents.names import load_agent
from spades_env.agents.neural.architecture import MODULE
from spades_env.agents.neural.features.critic_inputs import ITSELF
from spades_env.agents.neural.perceptron import Weights
from spades_env.agents.teacher import Teacher
from spades_env.cards import ACTIONS
from spades_env.errors import SpadesError
from spades_env.record import hands_in_records
from spades_env.recorded_hands import RecordedHands
from spades_env.training.advantages import estimate_targets
from spades_env.training.checkpoint import Checkpoint, RecordsState, RunProgress
from spades_env.training.dealing import TrainingMatches, with_rules_met
from spades_env.training.devices import Ranks, tables_tensor
from spades_env.training.input_tensors import PolicyTensors, encode_contexts
from spades_env.training.learner import Learner
from spades_env.training.loss import Loss, Schedule
from spades_env.training.metrics import Metrics, Stopwatch
from spades_env.training.minibatches import make_minibatches
from spades_env.training.networks import part_of
from spades_env.training.rollout import Decisions, Trajectories
from spades_env.training.self_play import SelfPlayLearner
from spades_env.views import Views

_HELD_OUT_SHARE = 0.1
_MOST_HELD_OUT_HANDS = 2000  # more would slow each check, and sharpen it little
_MOST_HANDS_BETWEEN_CHECKS = 20_000
_MOST_HALVINGS = 5
_HELD_OUT_BATCH = 512  # hands


class Imitator(Learner):
    """A learner whose policy copies other moves. Its critic and beliefs learn as they do in PPO."""

    @abstractmethod
    def _held_out_hands(self) -> Iterable[Trajectories]:
        """Hands from matches that it never learns from."""

    def _learn(
        self, played: Trajectories, rates: dict[str, float], progress: float, watch: Stopwatch
    ) -> Metrics:
        config, rng = self.config, self._torch_rng
        targets = estimate_targets(played, self.networks, config, rng, watch)
        batches = make_minibatches(played, targets, config, config.roles, rng, watch)
        return self._update(batches, rates, Schedule(progress), watch) | targets.metrics

    @torch.no_grad()
    def held_out(self) -> Metrics:
        """The losses and accuracies on held-out matches, by tag, and each role's `decisions/*`."""
        # The critic is judged by the real rewards, in every position.
        config = replace(self.config, critic_share=1, gae_lambda=1, epochs=1, minibatches=1)
        loss, watch = Loss(self.networks, config), Stopwatch()
        rng = torch.Generator(self._ranks.device).manual_seed(0)
        totals: Metrics = defaultdict(float)
        counts: Counter[str] = Counter()
        for played in self._held_out_hands():
            targets = estimate_targets(played, self.networks, config, rng, watch)
            (batch,) = make_minibatches(played, targets, config, config.roles, rng, watch)
            sizes = {"bidder": len(batch.bids.chosen), "player": len(batch.cards.chosen)}
            for tag, value in loss(batch, Schedule())[1].items():
                size = sizes.get(part_of(tag.partition("/")[2]), len(batch.returns))
                totals[tag] += size * float(value)
                counts[tag] += size
        sizes = {f"decisions/{role}": counts[f"loss/{role}"] for role in config.roles}
        return {tag: total / max(counts[tag], 1) for tag, total in totals.items()} | sizes


class AgentImitator(SelfPlayLearner, Imitator):
    """The teacher plays the learner's seats. Each iteration has new hands, so nothing overfits."""

    def __init__(self, start: Checkpoint, ranks: Ranks) -> None:
        super().__init__(start, ranks)
        name = start.config.imitate
        self._agent = load_agent(name)
        self._search = Teacher(name) if isinstance(self._agent, SearchPlayer) else None

    def _iterate(self, progress: float, rng: np.random.Generator, watch: Stopwatch) -> Metrics:
        roles = self.config.roles
        with self._resetting_dead_units(progress, roles):
            played = self._play(rng, watch, self._teachers_probs)
            self.hands += len(played.dealt) * self._ranks.size
            return self._learn(played, self._learning_rates(progress, roles), progress, watch)

    def _held_out_hands(self) -> Iterator[Trajectories]:
        rng, matches = self._seed_iteration(), TrainingMatches(self.config, self._ranks.device)
        self.pool.draw_past_model(rng)
        matches.seat(self.pool.draw_seating(len(matches.deal(rng)), rng))
        yield self._play_hands(matches, self._teachers_probs, Stopwatch())

    def _teachers_probs(self, inputs: PolicyTensors) -> Tensor:
        """An option's probability is that of all the equivalent cards that it represents."""
        views, rng = inputs.as_views(), self._torch_rng
        seeds = torch.randint(2**62, (len(views),), generator=rng, device=rng.device).cpu().numpy()
        represented_by = representative_actions(views._tables)
        if self._search:
            by_action = self._search.probs(views)
        else:
            by_action = _checked_weights(self._agent, views, seeds, represented_by >= 0)
        rows, actions = by_action.nonzero()
        merged = np.zeros_like(by_action)
        np.add.at(merged, (rows, represented_by[rows, actions]), by_action[rows, actions])
        owners = inputs.owners.cpu().numpy()
        options = actions_of(views._tables, inputs.moves.cpu().numpy(), owners)
        return inputs.situations.new_tensor(merged[owners, options])

    def close(self) -> None:
        with self._agent:
            super().close()


def _checked_weights(agent: Agent, views: Views, seeds: Ints, legal: Flags) -> Floats:
    """`agent.weigh`, for an agent that may be anyone's. It gets a copy, which it may change."""
    with users_code(f"agent {agent.name!r} failed"):
        weights = np.asarray(agent.weigh(views[:], seeds), np.float32)
    is_sound = weights.shape == (len(views), ACTIONS) and (weights >= 0).all()
    if not (is_sound and np.allclose(weights.sum(axis=1), 1, atol=1e-3)):
        raise AgentError(f"{agent.name} must weigh the 69 actions with numbers that add up to 1")
    for row, action in np.argwhere((weights > 0) & ~legal)[:1].tolist():
        raise illegal_move_error(agent, views[row], action)
    return weights


class RecordImitator(Imitator):
    """An iteration is one pass over the records, or over a sample of very many.

    After each, any part of the model whose held-out loss has not fallen goes back to its weights
    from before, and its learning rate is halved. So the model is always the best one so far. A part
    stops after a few halvings, and the run ends when all have stopped.
    """

    def __init__(self, start: Checkpoint, ranks: Ranks) -> None:
        super().__init__(start, ranks)
        config = self.config
        hands = hands_in_records(config.imitate, config.seats)
        arrays = hands.dealt["hands"], hands.actions, hands.wanted
        self._sha256 = sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()
        if start.records and start.records.sha256 != self._sha256:
            raise SpadesError(
                f"the records in {config.imitate} have changed, so other matches would be held "
                "out: put them back as they were, or begin a new run"
            )
        self._training, self._held_out = _split(hands)
        packed = Counter(self._training.dealt["rules"].tolist())
        met = [unpack_rules(rules) for rules, _ in packed.most_common()]
        self.main_rules = str(met[0])
        self._start_model = replace(start.model, coverage=with_rules_met(start.model.coverage, met))
        self._halvings = dict(start.records.halvings) if start.records else {}
        self._best_losses = self._losses_by_part(self.held_out())
        if not self._best_losses.keys() - {"critic"}:
            raise SpadesError(f"the records in {config.imitate} hold too few choices to learn from")

    def _iterate(self, progress: float, rng: np.random.Generator, watch: Stopwatch) -> Metrics:
        config, ranks, before = self.config, self._ranks, self.networks.export()
        scheduled = self._learning_rates(progress, config.roles)
        rates = {
            part: rate / 2 ** self._halvings.get(_judged_as(part), 0)
            for part, rate in scheduled.items()
            if _judged_as(part) in self._parts_learning()
        }
        # Every rank draws the same order, and takes its own share of each batch.
        order = np.random.default_rng([config.seed, self.iteration]).permutation(
            len(self._training)
        )
        order = order[:_MOST_HANDS_BETWEEN_CHECKS]
        batches, logged = ceil(len(order) / (config.hands_per_iteration * ranks.size)), []
        for rows in np.array_split(order, batches):
            with watch("engine"):
                played = self._replay(self._training.take(rows[ranks.rank :: ranks.size]))
            logged.append(self._learn(played, rates, progress, watch))
        self.hands += len(order)

        self._undo_what_got_worse(before, ranks.gather(held_out := self.held_out())[0])
        self.converged = not self._parts_learning()
        metrics = {tag: fmean(each[tag] for each in logged if tag in each) for tag in logged[0]}
        shown = (tag for tag in held_out if tag.startswith(("loss/", "accuracy/")))
        return metrics | {f"held_out_{tag}": held_out[tag] for tag in shown}

    def _parts_learning(self) -> list[str]:
        return [part for part in self._best_losses if self._halvings.get(part, 0) < _MOST_HALVINGS]

    def _undo_what_got_worse(self, before: Weights, held_out: Metrics) -> None:
        losses, weights = self._losses_by_part(held_out), self.networks.export()
        worse = [part for part in losses if not losses[part] < self._best_losses[part]]
        for part in filter(worse.__contains__, self._parts_learning()):
            # Until it has seen as many hands as there are, a rise is noise and not overfitting.
            self._halvings[part] = self._halvings.get(part, 0) + (self.hands >= len(self._training))
        self._best_losses |= {part: loss for part, loss in losses.items() if part not in worse}
        undone = {name: before[name] for name in weights if _judged_as(part_of(name)) in worse}
        self.networks.restore(weights | undone)

    def _losses_by_part(self, held_out: Metrics) -> dict[str, float]:
        """A part that has no held-out decisions is left out, and does not learn."""
        losses: dict[str, float] = defaultdict(float, critic=held_out["loss/value"])
        for role in self.config.roles:
            if held_out[f"decisions/{role}"]:
                losses[MODULE if self.config.module else role] += held_out[f"loss/{role}"]
                losses[role] += self.config.belief_weight * held_out[f"loss/{role}_belief"]
        return dict(losses)

    def _held_out_hands(self) -> Iterator[Trajectories]:
        rows = np.arange(len(self._held_out))
        for first in rows[::_HELD_OUT_BATCH]:
            yield self._replay(self._held_out.take(rows[first : first + _HELD_OUT_BATCH]))

    def _replay(self, hands: RecordedHands) -> Trajectories:
        replay, device = hands.replay(distinct=True), self._ranks.device
        positions = tables_tensor(replay.positions, device)
        moves = torch.tensor(moves_of(replay.positions, replay.actions), device=device)
        decisions = Decisions(
            positions,
            hands=moves.new_tensor(replay.hands),
            moves=moves,
            log_probs=torch.zeros(len(moves), device=device),
            contexts=encode_contexts(positions),
            teacher_probs=torch.eye(SLOTS, device=device)[moves],
        )
        dealt, ends = tables_tensor(hands.dealt, device), tables_tensor(replay.ends, device)
        seat_kinds = moves.new_full((len(moves), 4), ITSELF)
        return Trajectories(dealt, ends, decisions, seat_kinds, hands.past)

    def checkpoint(self, progress: RunProgress, snapshot: bool) -> Checkpoint:
        state = RecordsState(self._sha256, dict(self._halvings))
        return replace(super().checkpoint(progress, snapshot), records=state)


def _judged_as(part: str) -> str:
    """The match model has no fixed target, but it defines the rewards that the critic predicts."""
    return "critic" if part == "match" else part


def _split(hands: RecordedHands) -> tuple[RecordedHands, RecordedHands]:
    """The finished hands to learn from, and those to hold out.

    Matches that begin with the same deal, such as a duplicate pair, stay on the same side.
    """
    rows = np.flatnonzero(hands.finished & hands.wanted.any(axis=1))
    deals, match_of, sizes = np.unique(
        hands.first_deals[rows], axis=0, return_inverse=True, return_counts=True
    )
    if len(deals) < 2:
        raise SpadesError(
            "learning from records needs finished hands, with moves of the chosen seats, from two "
            f"or more matches with different deals, and these records have {len(deals)}"
        )
    order = np.argsort([sha256(deal.tobytes()).hexdigest() for deal in deals])
    wanted = min(_HELD_OUT_SHARE * len(rows), _MOST_HELD_OUT_HANDS)
    number = min(int(np.searchsorted(sizes[order].cumsum(), wanted)) + 1, len(deals) - 1)
    is_held_out = np.isin(match_of.ravel(), order[:number])
    return hands.take(rows[~is_held_out]), hands.take(rows[is_held_out])
