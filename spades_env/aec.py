"""The PettingZoo environment.

| Import       | `spades_env.env()`                                           |
|--------------|--------------------------------------------------------------|
| Agents       | `player_0` to `player_3`; 0 and 2 are partners, as are 1, 3  |
| Actions      | `Discrete(69)`: 54 cards, bids 0 to 13, look                 |
| Observations | `{"observation": float32 vector, "action_mask": int8[69]}`   |
| Rewards      | at the end of a hand, the same for both partners             |
| Episode      | a match, or one hand                                         |
"""

from collections.abc import Iterator
from typing import Any

from gymnasium import spaces
from pettingzoo import AECEnv

from spades_env._core.episodes import POINTS
from spades_env._core.observation import Floats
from spades_env.cards import ACTIONS
from spades_env.episode import Illegal, Options, Reward, RulesLike, Settings, side_info
from spades_env.errors import IllegalActionError, SpadesError, unknown
from spades_env.game import Episode, Game, as_action
from spades_env.observation import (
    Observation,
    observation_space,
    observe_seat,
    state_space,
    states,
)
from spades_env.render import RENDER_METADATA, Frame, check_render_mode, render

AGENTS = ("player_0", "player_1", "player_2", "player_3")
_SEATS = {agent: seat for seat, agent in enumerate(AGENTS)}
_NO_REWARDS = dict.fromkeys(AGENTS, 0.0)


class _LoopError(SpadesError, AssertionError):
    """PettingZoo's own environments assert this."""


class SpadesEnv(AECEnv):
    """Four seats, one move at a time. `game` is the referee's `Game`.

    It checks its own actions and order of calls: PettingZoo's wrappers for that would cost more
    than the step does. An illegal action raises and changes nothing or, with `illegal="forfeit"`,
    ends the episode at its side's cost.
    """

    metadata = {"name": "spades_v0", "is_parallelizable": False, **RENDER_METADATA}  # noqa: RUF012
    _forfeit: float | None = None  # here, since pickles of release 0.1 lack these two
    _stepped = False

    def __init__(
        self,
        rules: RulesLike = None,
        episode: Episode = "match",
        render_mode: str | None = None,
        reward: Reward = "difference",
        *,
        illegal: Illegal = "raise",
        all_rules: bool = False,
    ) -> None:
        super().__init__()
        self._settings = Settings.checked(rules, episode, reward, all_rules)
        self._forfeit = self._settings.forfeit(illegal)
        self.render_mode = check_render_mode(render_mode)
        self.possible_agents = list(AGENTS)
        self.observation_spaces = dict.fromkeys(AGENTS, observation_space(all_rules))
        self.action_spaces = dict.fromkeys(AGENTS, spaces.Discrete(ACTIONS))
        self.state_space = state_space(all_rules)
        self._game: Game | None = None

    @property
    def game(self) -> Game:
        if self._game is None:
            raise SpadesError("call reset() first")
        return self._game

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[AGENTS[_seat_of(agent)]]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[AGENTS[_seat_of(agent)]]

    def reset(self, seed: int | None = None, options: Options = None) -> None:
        """`options` may fix `hands` (the first deal), `dealer`, `scores` and `bags`."""
        self._game = game = self._settings.new_game(seed, options, self._game)
        self.agents = list(AGENTS)
        self.rewards = _NO_REWARDS.copy()
        self._cumulative_rewards = _NO_REWARDS.copy()
        self.terminations = dict.fromkeys(AGENTS, False)
        self.truncations = dict.fromkeys(AGENTS, False)
        self._over, self._stepped = False, True
        self._skip_agent_selection = None
        self._note_scores(game)
        self._pass_turn(game)

    def step(self, action: Any) -> None:
        """Move for `agent_selection`."""
        game, self._stepped = self.game, True
        if self._over:
            self._retire(action)
            return
        try:
            result = game.step(action)
        except IllegalActionError:
            if self._forfeit is None or as_action(action) < 0:
                raise
            self._give_up(game, self._forfeit)
            return
        self._cumulative_rewards[self.agent_selection] = 0.0
        if result is None:
            self.rewards = _NO_REWARDS.copy()
        else:
            self._pay(self._settings.rewards(result), *self._settings.ending(game))
            self._note_scores(game)
        self._pass_turn(game)

    def _pay(self, by_side: list[float], terminated: bool, truncated: bool) -> None:
        self.rewards = dict(zip(AGENTS, by_side * 2, strict=True))
        self._accumulate_rewards()
        self.terminations = dict.fromkeys(AGENTS, terminated)
        self.truncations = dict.fromkeys(AGENTS, truncated)
        self._over = terminated or truncated

    def _give_up(self, game: Game, cost: float) -> None:
        """A reward that is zero-sum stays so."""
        offender = self.agent_selection
        rewards = [0.0 if self._settings.reward == POINTS else -cost] * 2
        rewards[_SEATS[offender] & 1] = cost
        self._cumulative_rewards[offender] = 0.0
        self._pay(rewards, terminated=True, truncated=False)
        self._pass_turn(game)
        self.infos[offender]["illegal_action"] = 1

    def _note_scores(self, game: Game) -> None:
        more = {} if self._forfeit is None else {"illegal_action": 0}
        self._side_infos = [side_info(game, side) | more for side in range(2)]

    def _pass_turn(self, game: Game) -> None:
        self.agent_selection = AGENTS[game._tables["turn"].item()]
        even, odd = self._side_infos
        self.infos = {
            "player_0": even.copy(),
            "player_1": odd.copy(),
            "player_2": even.copy(),
            "player_3": odd.copy(),
        }
        if self.render_mode == "human":
            self.render()

    def _retire(self, action: object) -> None:
        if not self.agents:
            raise IllegalActionError("the episode is over: call reset()")
        if action is not None:
            raise IllegalActionError("the episode is over: the only action left is None")
        self._was_dead_step(None)

    def observe(self, agent: str) -> Observation:
        return observe_seat(self.game._tables, _seat_of(agent), self._settings.all_rules)

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self._game is None or not self.agents:
            raise SpadesError("call reset() first")
        return super().last(observe)

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:
        if self._game is None:
            raise SpadesError("call reset() first")
        for turn in range(max_iter):
            if not self.agents:
                return
            if turn and not self._stepped:
                raise _LoopError("call step() or reset() in each turn of a loop over agent_iter")
            self._stepped = False
            yield self.agent_selection

    def state(self) -> Floats:
        """The whole position, all four hands included, for a central critic."""
        return states(self.game._tables, self._settings.all_rules)[0]

    def render(self) -> Frame:
        """The table as the seat to move sees it."""
        return render(self.game.view(), self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""


def _seat_of(agent: str) -> int:
    try:
        return _SEATS[agent]
    except (KeyError, TypeError):
        raise unknown("agent", agent, AGENTS) from None


env = raw_env = SpadesEnv
