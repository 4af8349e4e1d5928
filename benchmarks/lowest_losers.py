"""`spades bench lowest-losers`: whether an agent's losing cards look natural to a person."""

from threadpoolctl import threadpool_limits

from spades_env._core.bits import SLOTS, beating
from spades_env._core.moves import action_of
from spades_env.agents import load_agent
from spades_env.benchmarks._self_play import self_play
from spades_env.game import View


def main(*, agent: str = "champion-search", hands: int = 300, seed: int = 4026) -> None:
    """Count how often an agent that follows suit with a losing card plays its lowest.

    A move counts only if the seat has two such cards or more, its side is short of its contract,
    and nobody has bid nil.

    Args:
        agent: Who plays all four seats.
        hands: How many hands to play.
        seed: Seeds the matches.
    """
    was_lowest = []
    with threadpool_limits(1), load_agent(agent) as player:
        for _, game, action in self_play(player, hands, seed):
            losers = _losers(game.view())
            if len(losers) > 1 and action in losers:
                was_lowest.append(action == losers[0])
    print(f"lowest in {sum(was_lowest)} of {len(was_lowest)} choices")


def _losers(view: View) -> list[int]:
    """The actions that follow suit and lose, lowest first. None where the move does not count."""
    table, side = view._table, view.seat & 1
    if not view.trick or 0 in view.bids or view.counted_tricks[side] >= view.contracts[side]:
        return []
    cards = int(table["hands"][view.seat] & table["led"]) & ~beating(table["best_card"])
    return [action_of(table, slot) for slot in range(SLOTS) if cards >> slot & 1]
