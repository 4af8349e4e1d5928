"""From finished hands to what the networks learn from: rewards, advantages and returns."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from spades_env._core.distinct import actions_of, distinct_masks
from spades_env._core.layout import BIDDING, NOBODY, TABLE, Floats, Ints, Tables
from spades_env.agents.calling import users_code
from spades_env.agents.model_players import NetworkPlayer
from spades_env.agents.neural.model import Model
from spades_env.agents.neural.network import write_hand_values
from spades_env.agents.search.rollouts import move_values
from spades_env.cards import ACTIONS
from spades_env.errors import SpadesError, quote
from spades_env.training.config import Config
from spades_env.training.devices import device_kernel, table_field, tables_array
from spades_env.training.input_tensors import encode_for_critic, encode_scores, past_at
from spades_env.training.metrics import Metrics, Stopwatch
from spades_env.training.networks import Networks
from spades_env.training.rollout import Trajectories
from spades_env.views import Views, views_of

# How many positions the critic reads at a time: what fits in a CPU's cache, or fills a GPU.
_CRITIC_BATCH = {"cpu": 1024, "cuda": 2**18}
_BLIND_NIL_BONUS_FACTOR = 2


class Targets(NamedTuple):
    advantages: Tensor  # of every decision
    critic_inputs: Tensor  # of the sample of decisions that the critic learns from
    returns: Tensor  # of that sample
    scores: Tensor  # (2, hands, width) the match model's input at the start of each hand
    final_win_probs: Tensor  # side 0's chance in the match at the end of each hand
    metrics: Metrics


class AdvantageInputs:
    """What an advantage estimator is given: the learner's n decisions, hand by hand and in order.

    Both sides' decisions are here. Every value and reward is that of the side that is to move.

    Attributes:
        values: Shape (n,). The critic's value of each position.
        rewards: Shape (n,). The reward with which each decision's hand ended.
        hands: Shape (n,). The index of that hand.
        sides: Shape (n,). The side to move, 0 or 1.
        log_probs: Shape (n,). The log probability of the move that was made.
        gae_lambda: The run's setting.
    """

    def __init__(
        self,
        played: Trajectories,
        networks: Networks,
        values: Tensor,
        rewards: Tensor,
        gae_lambda: float,
    ) -> None:
        # `rewards` has side 0's reward for each hand.
        decisions, self._played, self._networks = played.decisions, played, networks
        self.hands, self.log_probs = decisions.hands, decisions.log_probs
        self.sides = table_field(decisions.positions, "turn").long() & 1
        self._signs = 1 - 2 * self.sides
        self.values, self.rewards = values, self._signs * rewards[self.hands]
        self.gae_lambda = gae_lambda
        numbers = torch.arange(len(rewards) + 1, device=values.device)
        self._starts = torch.searchsorted(self.hands, numbers)

    def next_values(self, values: Tensor) -> Tensor:
        """Look one decision ahead.

        Args:
            values: Shape (n,). A value for each decision, for the side that makes it.

        Returns:
            Shape (n,). The value of the next decision in the same hand or, after the last one, the
            reward. The sign is reversed where the next decision is the other side's.
        """
        is_last = self.hands.diff(append=self.hands.new_tensor([-1])) != 0
        return torch.where(is_last, self.rewards, self._signs * (self._signs * values).roll(-1))

    def discounted_sum(self, terms: Tensor, decay: float) -> Tensor:
        """Add up terms over the rest of each hand.

        Args:
            terms: Shape (n,). A term for each decision, for the side that makes it.
            decay: What each later term is multiplied by, once for each step ahead.

        Returns:
            Shape (n,). Each decision's own term plus the later ones, with the signs of the other
            side's terms reversed.
        """
        sums, starts = (self._signs * terms).float().contiguous(), self._starts
        _sum_backwards(len(starts) - 1, starts, sums.new_tensor([decay]), sums)
        return self._signs * sums

    def gae(self, gae_lambda: float) -> Tensor:
        """Generalised advantage estimation (GAE), with no discount within a hand.

        Args:
            gae_lambda: From 0, which trusts the critic's next value, to 1, which uses the reward.

        Returns:
            Shape (n,). The advantages that training uses by default.
        """
        return self.discounted_sum(self.next_values(self.values) - self.values, gae_lambda)

    @cached_property
    def views(self) -> Views:
        """What each seat could see."""
        past = past_at(self._played.past, self.hands)
        return views_of(self._positions, np.arange(len(self.hands)), past)[0]

    @cached_property
    def actions(self) -> Tensor:
        """Shape (n,): the action that was taken."""
        return self._tensor(actions_of(self._positions, self._played.decisions.moves.cpu().numpy()))

    def probs(self) -> Tensor:
        """Shape (n, 69): the policy. The lowest of equivalent cards has their probability."""
        return self._tensor(self._player.weigh(self.views, np.zeros(len(self.hands), np.int64)))

    def action_values(self) -> Tensor:
        """Shape (n, 69): the critic's value after each distinct move, and 0 for other actions.

        It runs the critic for every option, on the processor, which doubles the time of training.
        """
        positions, network = self._positions, self._player.network
        rows, actions = distinct_masks(positions).nonzero()
        values = np.zeros((len(positions), ACTIONS), np.float32)
        for first in range(0, len(rows), _CRITIC_BATCH["cpu"]):
            part = slice(first, first + _CRITIC_BATCH["cpu"])
            deals, tried = positions.take(rows[part]), actions[part].copy()
            values[rows[part], tried] = move_values(network, deals, tried, cards_ahead=0)
        return self._tensor(values)

    @cached_property
    def _positions(self) -> Tables:
        return tables_array(self._played.decisions.positions)

    @cached_property
    def _player(self) -> NetworkPlayer:
        networks = self._networks
        return NetworkPlayer(
            Model(networks.architecture, networks.export(), {}, user_module=networks.user_module)
        )

    def _tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.as_tensor(array, device=self.values.device)


@device_kernel()
def _sum_backwards(first: int, last: int, starts: Ints, decay: Floats, terms: Floats) -> None:
    for hand in range(first, last):
        for index in range(starts[hand + 1] - 2, starts[hand] - 1, -1):
            terms[index] += decay[0] * terms[index + 1]


@torch.no_grad()
def estimate_targets(
    played: Trajectories,
    networks: Networks,
    config: Config,
    rng: torch.Generator,
    watch: Stopwatch,
    users_estimator: Callable[[AdvantageInputs], object] | None = None,
) -> Targets:
    """Work out each hand's reward, and from it the targets of all the networks.

    docs/training.md gives the reward as an equation. The critic learns from bids and cards alike
    whichever role is being trained, because search asks it about both.
    """
    dealt, finished = played.dealt, played.finished
    rolls = torch.rand(len(played.decisions.moves), generator=rng, device=rng.device)
    for_critic = rolls < config.critic_share
    values, critic_inputs = _critic_values(played, networks, for_critic, watch)

    scores = encode_scores(dealt)
    final_win_probs = _win_probs(networks, finished, encode_scores(finished))
    chance_gained = final_win_probs - _win_probs(networks, dealt, scores)
    rewards = torch.empty_like(chance_gained)
    _write_rewards(len(rewards), dealt, finished, chance_gained, rewards)

    inputs = AdvantageInputs(played, networks, values, rewards, config.gae_lambda)
    advantages, metrics = inputs.gae(config.gae_lambda), _critic_metrics(inputs)
    returns = values + advantages
    if users_estimator and len(values):
        with users_code(f"advantages {config.advantages} failed"):
            answer = users_estimator(inputs)
        is_pair = isinstance(answer, tuple) and len(answer) == 2
        pair: Any = answer if is_pair else (answer, returns)
        advantages, returns = (_checked(config.advantages, each, values) for each in pair)
    return Targets(advantages, critic_inputs, returns[for_critic], scores, final_win_probs, metrics)


def _checked(name: str, answer: object, like: Tensor) -> Tensor:
    if not (isinstance(answer, Tensor) and answer.shape == like.shape):
        gave = f"shape {tuple(answer.shape)}" if isinstance(answer, Tensor) else quote(answer)
        raise SpadesError(
            f"advantages {name} must return a tensor of shape {tuple(like.shape)}, not {gave}"
        )
    if not answer.isfinite().all():
        raise SpadesError(f"advantages {name} returned a number that is not finite")
    return answer.to(like)


def _critic_values(
    played: Trajectories, networks: Networks, keep_input: Tensor, watch: Stopwatch
) -> tuple[Tensor, Tensor]:
    """The critic's value of every decision, and its inputs where `keep_input` is true."""
    decisions, values, kept_inputs = played.decisions, [], []
    columns = decisions.positions, played.seat_kinds, decisions.contexts, keep_input
    batches = (column.split(_CRITIC_BATCH[keep_input.device.type]) for column in columns)
    for positions, seat_kinds, contexts, keep in zip(*batches, strict=True):
        with watch("features"):
            inputs = encode_for_critic(positions, seat_kinds, contexts)
            kept_inputs.append(inputs.index_select(0, keep.nonzero()[:, 0]))
        with watch("network"):
            values.append(networks.critic_values(inputs))
    return torch.cat(values), torch.cat(kept_inputs)


def _win_probs(networks: Networks, tables: Tensor, scores: Tensor) -> Tensor:
    """Side 0's chance of winning each match. It is 1 or 0 once the match has been won."""
    winners = table_field(tables, "winner")
    return torch.where(winners == NOBODY, networks.match_logits(scores).sigmoid(), winners == 0)


@device_kernel(dealt=TABLE, ended=TABLE)
def _write_rewards(
    first: int, last: int, dealt: Tables, ended: Tables, gained: Floats, out: Floats
) -> None:
    write_hand_values(dealt[first:last], ended[first:last], gained[first:last], out[first:last])


def _critic_metrics(inputs: AdvantageInputs) -> Metrics:
    """The share of the rewards' variance that the critic predicts, if they vary.

    GAE's returns are built from the critic's own values, so measuring on them would flatter it.
    """
    if len(inputs.rewards) < 2 or not (variance := float(inputs.rewards.var())):
        return {}
    unexplained = float((inputs.rewards - inputs.values).var())
    return {"critic/explained_variance": 1 - unexplained / variance}


def nil_bonuses(positions: Tensor, moves: Tensor, points: float) -> Tensor:
    """A bonus for each bid of nil. Early nils fail, so without it the bidder stops trying them."""
    nils = (table_field(positions, "phase") == BIDDING) & (moves == 0)
    movers = table_field(positions, "turn").long()[:, None]
    looked = table_field(positions, "looked").gather(1, movers)[:, 0]
    return nils * torch.where(looked == 0, _BLIND_NIL_BONUS_FACTOR, 1) * (points / 100)
