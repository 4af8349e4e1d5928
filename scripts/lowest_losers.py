"""How often an agent that follows suit with a loser plays its lowest, as a person would expect.

python -m scripts.lowest_losers champion-search --hands 300

It plays all four seats. Only choices count: two losers or more, short of the contract, no nil bid.
"""

from itertools import count

import tyro
from threadpoolctl import threadpool_limits

from spades_env import Game
from spades_env._core.bits import beating, lowest
from spades_env._core.layout import PLAYING
from spades_env._core.legal import action_of
from spades_env._core.rng import branch
from spades_env.agents import load_agent
from spades_env.view import View


def losers(view: View) -> list[int]:
    """The actions that follow suit and lose, lowest first: none if the choice does not count."""
    table, side = view._table, view.seat & 1
    short = view.counted_tricks[side] < view.contracts[side]
    if table["phase"] != PLAYING or not view.trick or 0 in view.bids or not short:
        return []
    cards, found = int(table["hands"][view.seat] & table["led"]) & ~beating(table["best_card"]), []
    while cards:
        found.append(action_of(table, lowest(cards)))
        cards &= cards - 1
    return found


def main(agent: str, /, *, hands: int = 300, seed: int = 4026) -> None:
    games = (Game(seed=branch(seed, match) % 2**62) for match in count())
    game, lows = next(games), []
    with threadpool_limits(1), load_agent(agent) as player:
        while hands > 0:
            choices, action = losers(game.view()), player.choose(game.view(), game.luck)
            if len(choices) > 1 and action in choices:
                lows.append(action == choices[0])
            hands -= bool(game.step(action))
            game = next(games) if game.over else game
    print(f"lowest in {sum(lows)} of {len(lows)} choices")


if __name__ == "__main__":
    tyro.cli(main)
