"""`gymnasium.make("Spades-v0")`: the learner has one seat, and agents have the other three."""

import warnings
from contextlib import ExitStack
from functools import lru_cache
from numbers import Integral
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from spades_env._core.layout import copy_tables
from spades_env.agents import Agent, load_agent
from spades_env.agents.base import Partnership
from spades_env.agents.calling import let_move
from spades_env.cards import ACTIONS
from spades_env.episode import EpisodeSettings, Illegal, Options, Reward, RulesLike, side_info
from spades_env.errors import IllegalActionError, SpadesError, quote, whole_number
from spades_env.game import Episode, Game, as_action
from spades_env.game_start import MAX_SEED
from spades_env.gym.hand_info import ENDING_SIZE, hand_info, write_endings
from spades_env.observation import Observation, observation_space, observe_seat
from spades_env.past_hands import PastHands
from spades_env.pickling import Picklable
from spades_env.position import HandResult
from spades_env.render import RENDER_METADATA, check_render_mode, render
from spades_env.rules import Rules

_ONLY_ROW = np.zeros(1, np.int64)
_CACHED_MATCHES = 256
_ASSIGNED = -1  # the value of `np_random_seed` once the user has assigned `np_random`


class OtherSeats(Picklable):
    """The agents in the three seats that are not the learner's. `seat` is the learner's."""

    def __init__(self, seat: int, opponents: str | Agent, partner: str | Agent | None) -> None:
        self.seat = whole_number("seat", seat, 0, 3)
        self._owned: list[Agent] = []  # to close; an `Agent` that was passed in is not ours
        with ExitStack() as on_failure:
            on_failure.callback(self.close)
            self.opponents = self._load(opponents)
            self.partner = self.opponents if partner is None else self._load(partner)
            if partner is not None and isinstance(self.partner, Partnership):
                raise SpadesError(f"partner is one seat, but {quote(self.partner.name)} is two")
            on_failure.pop_all()

    def _load(self, name: str | Agent) -> Agent:
        agent = load_agent(name)
        if agent is not name:
            self._owned.append(agent)
        return agent

    def warn_about(self, rules: Rules) -> None:
        for caveat in {self.opponents.caveat(rules), self.partner.caveat(rules)} - {None}:
            warnings.warn(str(caveat), stacklevel=3)

    def agent_at(self, seat: int) -> Agent:
        return self.partner if seat == self.seat ^ 2 else self.opponents

    def close(self) -> None:
        while self._owned:
            self._owned.pop().close()


class OneSeatEnv(Picklable, gymnasium.Env[Observation, Any]):
    """One step is the learner's move, and all the agents' moves up to its next turn.

    `rules`, `episode`, `render_mode`, `reward` and `all_rules` are as for `spades_env.env`.

    Args:
        opponents: An agent, or its name.
        partner: The same, for the seat opposite. By default it is the opponents' agent.
        seat: The learner's seat.
        illegal: With "forfeit", an illegal action ends the episode. That is the default, because
            Gymnasium lets any action of the space be stepped. With "raise", it raises and changes
            nothing.

    Raises:
        SpadesError: An argument is invalid, or an agent cannot be loaded.
    """

    metadata = RENDER_METADATA

    def __init__(
        self,
        rules: RulesLike = None,
        episode: Episode = "match",
        render_mode: str | None = None,
        reward: Reward = "difference",
        *,
        opponents: str | Agent = "standard",
        partner: str | Agent | None = None,
        seat: int = 0,
        illegal: Illegal = "forfeit",
        all_rules: bool = False,
    ) -> None:
        self._settings = EpisodeSettings.checked(rules, episode, reward, all_rules)
        self.render_mode = check_render_mode(render_mode)
        self._forfeit_reward = self._settings.forfeit_reward(illegal)
        self._other_seats = OtherSeats(seat, opponents, partner)
        self._other_seats.warn_about(self._settings.rules)
        self.observation_space = observation_space(all_rules)
        self.action_space = gymnasium.spaces.Discrete(ACTIONS)
        self._game: Game | None = None
        self._may_step = False

    @property
    def game(self) -> Game:
        """The episode's `Game`, with every card in sight."""
        if self._game is None:
            raise SpadesError("call reset() first")
        return self._game

    def reset(
        self, *, seed: int | None = None, options: Options = None
    ) -> tuple[Observation, dict[str, Any]]:
        first = self._game is None
        game_seed = implicit_seed(self, first) if seed is None else deal_seed(seed)
        self._game = self._settings.new_game(game_seed, options, self._game)
        super().reset(seed=None if seed is None else int(seed))
        self._let_others_move()
        return self._report(illegal=False)

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if not self._may_step:
            raise SpadesError("no episode is in progress: call reset()")
        number = as_action(action)
        try:
            result = self.game.step(number)
        except IllegalActionError:
            if self._forfeit_reward is None or number < 0:
                raise
            self._may_step = False
            observation, info = self._report(illegal=True)
            return observation, self._forfeit_reward, True, False, info
        # The learner moves in every hand, so a step ends one at most.
        result = self._let_others_move() or result
        side = self._other_seats.seat & 1
        reward = 0.0 if result is None else self._settings.rewards(result)[side]
        observation, info = self._report(illegal=False, result=result)
        return observation, reward, *self._settings.ending(self.game), info

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal actions as bools of shape (69,), under the name that sb3-contrib looks for."""
        return self._observe()["action_mask"].astype(np.bool_)

    def render(self) -> Any:
        """The table as the learner sees it."""
        return render(self.game.view(self._other_seats.seat), self.render_mode)

    def close(self) -> None:
        self._other_seats.close()

    def _let_others_move(self) -> HandResult | None:
        """Returns the hand's result, if their moves ended it."""
        game, result = self.game, None
        self._may_step = False  # it stays false if an agent raises
        while (seat := game.turn) is not None and seat != self._other_seats.seat:
            agent = self._other_seats.agent_at(seat)
            past = _as_one_table(game._past_hands())
            action = let_move(agent, copy_tables(game._tables), _ONLY_ROW, past)[0]
            result = game.step(action) or result
        self._may_step = seat is not None
        return result

    def _observe(self) -> Observation:
        return observe_seat(self.game._tables, self._other_seats.seat, self._settings.all_rules)

    def _report(
        self, illegal: bool, result: HandResult | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        observation, info = self._observe(), side_info(self.game, self._other_seats.seat & 1)
        info |= {"illegal_action": int(illegal), "action_mask": observation["action_mask"].copy()}
        endings = np.zeros((1, ENDING_SIZE), np.int16)
        if result is not None:
            write_endings(result._tables, _ONLY_ROW, self._other_seats.seat, endings)
        return observation, info | hand_info(endings[0])


@lru_cache(maxsize=_CACHED_MATCHES)  # they stay the same for all the moves of a hand
def _as_one_table(past_hands: bytes) -> PastHands:
    return PastHands.of([past_hands])


def deal_seed(seed: object) -> int:
    """A game's seed from one of Gymnasium's, which may have 128 bits. The lowest 63 are used."""
    if isinstance(seed, bool) or not isinstance(seed, Integral) or int(seed) < 0:
        raise SpadesError(f"seed must be a whole number from 0 up, not {quote(seed)}")
    return int(seed) & MAX_SEED


def implicit_seed(env: Any, first: bool) -> int | None:
    """The game's seed for a reset without one, or None to derive it from the previous game's."""
    if env.np_random_seed == _ASSIGNED:
        return int(env.np_random.integers(MAX_SEED))
    return deal_seed(env.np_random_seed) if first else None
