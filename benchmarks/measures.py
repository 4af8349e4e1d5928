"""`spades bench measures`: do whole matches and single hands agree, and what does each cost?"""

from functools import partial
from time import process_time

from spades_env.agents import evaluate, evaluate_hands, load_agent
from spades_env.cli.output import with_interval


def main(*, a: str, b: str, pairs: int = 500, hands: int = 4000, seed: int = 3026) -> None:
    """Measure A against B by whole matches, by single hands, and with the luck taken out.

    The last column is how many times fewer CPU-seconds give the same interval of wins as matches.

    Args:
        a: An agent.
        b: Its opponent.
        pairs: How many pairs of matches to play.
        hands: How many single deals to play.
        seed: Fixes the deals and the agents' random choices.
    """
    with load_agent(a) as first, load_agent(b) as second:
        by_matches = partial(evaluate, first, second, seed=seed, workers=1)
        by_hands = partial(evaluate_hands, first, second, seed=seed, workers=1)
        by_matches(pairs=1, rules="max_hands=1")  # so that no loading or compiling is timed
        by_hands(hands=1, rules="max_hands=1")
        costs = []
        for label, measure in (
            ("matches", lambda: by_matches(pairs=pairs)),
            ("hands", lambda: by_hands(hands=hands, critic=False)),
            ("luck taken out", lambda: by_hands(hands=hands).luck_adjusted),
        ):
            began = process_time()
            gain, seconds = measure(), process_time() - began
            if gain is None:
                continue
            wins = with_interval(gain.win_rate, gain.win_rate_ci, ".1%")
            lead = with_interval(gain.points_per_hand, gain.points_per_hand_ci, "+.1f")
            line = f"{label:15} wins {wins}, lead {lead}, {seconds:.1f} s"
            if gain.win_rate_ci:
                costs.append((gain.win_rate_ci[1] - gain.win_rate_ci[0]) ** 2 * seconds)
                line += f", {costs[0] / costs[-1]:.1f}x"
            print(line)
