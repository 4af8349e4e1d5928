"""OpenSpiel's information-set MCTS plays here, through an adapter over `Game`."""

import sys

import numpy as np
import pyspiel
from open_spiel.python.algorithms.ismcts import ISMCTSBot
from open_spiel.python.algorithms.mcts import RandomRolloutEvaluator

from spades_env import Game, View, action_name
from spades_env.agents import Agent, Views, evaluate, load_agent

KIND = pyspiel.GameType(
    short_name="spades_env",
    long_name="One hand of spades-env",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.SAMPLED_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=4,
    min_num_players=4,
    provides_information_state_string=True,
    provides_information_state_tensor=False,
    provides_observation_string=False,
    provides_observation_tensor=False,
)
SIZES = pyspiel.GameInfo(
    num_distinct_actions=69,
    max_chance_outcomes=0,
    num_players=4,
    min_utility=-20.0,
    max_utility=20.0,
    utility_sum=0.0,
    max_game_length=76,  # looks, bids, passes and cards
)


class OneHand(pyspiel.Game):
    def __init__(self, params: dict | None = None) -> None:
        super().__init__(KIND, SIZES, params or {})

    def new_initial_state(self) -> "HandState":
        return HandState(self, Game(episode="hand"))


class HandState(pyspiel.State):
    """The rest of `game`'s current hand. It returns the lead gained, in hundreds of points."""

    def __init__(self, parent: OneHand, game: Game) -> None:
        super().__init__(parent)
        self.game, self.points = game, None

    def clone(self) -> "HandState":
        twin = HandState(self.get_game(), self.game.copy())
        twin.points = self.points
        return twin

    def is_terminal(self) -> bool:
        return self.points is not None

    def current_player(self) -> int:
        return pyspiel.PlayerId.TERMINAL if self.is_terminal() else self.game.turn

    def _legal_actions(self, player: int) -> list[int]:
        return self.game.legal_actions

    def _apply_action(self, action: int) -> None:
        if result := self.game.step(action):
            self.points = result.points

    def _action_to_string(self, player: int, action: int) -> str:
        return action_name(action)

    def returns(self) -> list[float]:
        ours, theirs = self.points or (0, 0)
        return [(ours - theirs) / 100, (theirs - ours) / 100] * 2

    def information_state_string(self, player: int | None = None) -> str:
        view = self.game.view(player)
        return repr((view.hand, view.passed, view.received, view.bids, view.blind, view.plays))


class Ismcts(Agent):
    """The search only ever meets games dealt again from the seat's view."""

    def __init__(self, simulations: int = 30) -> None:
        self.simulations, self.bidder = simulations, load_agent("standard-v1")

    def act(self, views: Views, luck: np.ndarray) -> np.ndarray:
        actions = self.bidder.act(views, luck)
        for index, view in enumerate(views):
            if view.phase == "playing":
                actions[index] = self.search(view, np.random.RandomState(luck[index] % 2**32))
        return actions

    def search(self, view: View, rng: np.random.RandomState) -> int:
        parent = OneHand()

        def resample(*_: object) -> HandState:
            return HandState(parent, view.sample_game(rng.randint(2**31)))

        evaluator = RandomRolloutEvaluator(random_state=rng)
        bot = ISMCTSBot(parent, evaluator, 1.0, self.simulations, random_state=rng)
        bot.set_resampler(resample)
        return bot.step(resample())


def main() -> None:
    """Both sides bid alike, so the difference is in the cards."""
    opponent = "bids=standard-v1,cards=random"
    result = evaluate(Ismcts(), opponent, pairs=3, rules="max_hands=1", workers=1)
    print(f"leads random cards by {result.points_per_hand:+.1f} a hand in {result.matches} hands")
    if result.points_per_hand <= 0:
        sys.exit("the search gained nothing")


if __name__ == "__main__":
    main()
