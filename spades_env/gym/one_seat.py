"""`gymnasium.make("Spades-v0")`: one step is the learner's move and all up to its next."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from spades_env._core.copies import copy_tables
from spades_env.agents import Agent
from spades_env.agents.seating import let_move
from spades_env.cards import ACTIONS
from spades_env.episode import Illegal, Options, Reward, RulesLike, Settings, side_info
from spades_env.errors import IllegalActionError, SpadesError
from spades_env.game import Episode, Game, as_action
from spades_env.gym.company import Company
from spades_env.gym.seeding import deal_seed, own_seed
from spades_env.observation import Observation, observation_space, observe_seat
from spades_env.render import RENDER_METADATA, check_render_mode, render

_ONLY_ROW = np.zeros(1, np.int64)


class OneSeatEnv(gymnasium.Env[Observation, Any]):
    """The learner sits in `seat`. The partner is the same agent as the opponents unless named.

    Gymnasium lets any action of the space be stepped, so by default an illegal one forfeits the
    episode. With `illegal="raise"` it raises and changes nothing.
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
        self._settings = Settings.checked(rules, episode, reward, all_rules)
        self.render_mode = check_render_mode(render_mode)
        self._forfeit = self._settings.forfeit(illegal)
        self._company = Company(seat, opponents, partner)
        self._company.warn_about(self._settings.rules)
        self.observation_space = observation_space(all_rules)
        self.action_space = gymnasium.spaces.Discrete(ACTIONS)
        self._game: Game | None = None
        self._may_step = False

    @property
    def game(self) -> Game:
        """The referee's `Game`."""
        if self._game is None:
            raise SpadesError("call reset() first")
        return self._game

    def reset(
        self, *, seed: int | None = None, options: Options = None
    ) -> tuple[Observation, dict[str, Any]]:
        dealt = own_seed(self, first=self._game is None) if seed is None else deal_seed(seed)
        self._game = self._settings.new_game(dealt, options, self._game)
        super().reset(seed=None if seed is None else int(seed))
        self._let_others_move()
        return self._report(illegal=False)

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if not self._may_step:
            raise SpadesError("no episode is in progress: call reset()")
        number = as_action(action)
        try:
            reward = self._move(number)
        except IllegalActionError:
            if self._forfeit is None or number < 0:
                raise
            self._may_step = False
            observation, info = self._report(illegal=True)
            return observation, self._forfeit, True, False, info
        reward += self._let_others_move()
        observation, info = self._report(illegal=False)
        return observation, reward, *self._settings.ending(self.game), info

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal actions, under the name that sb3-contrib looks for."""
        return self._observe()["action_mask"].astype(np.bool_)

    def render(self) -> Any:
        """The table as the learner sees it."""
        return render(self.game.view(self._company.seat), self.render_mode)

    def close(self) -> None:
        self._company.close()

    def _move(self, action: int) -> float:
        result = self.game.step(action)
        return 0.0 if result is None else self._settings.rewards(result)[self._company.seat & 1]

    def _let_others_move(self) -> float:
        game, reward = self.game, 0.0
        self._may_step = False  # and it stays so if an agent fails
        while (seat := game.turn) is not None and seat != self._company.seat:
            agent = self._company.agent_at(seat)
            reward += self._move(let_move(agent, copy_tables(game._tables), _ONLY_ROW)[0])
        self._may_step = seat is not None
        return reward

    def _observe(self) -> Observation:
        return observe_seat(self.game._tables, self._company.seat, self._settings.all_rules)

    def _report(self, illegal: bool) -> tuple[Observation, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        observation, info = self._observe(), side_info(self.game, self._company.seat & 1)
        info |= {"illegal_action": int(illegal), "action_mask": observation["action_mask"].copy()}
        return observation, info
