"""Measure one gain by whole matches and by single hands: do they agree, and at what cost?

python scripts/compare_measures.py A B --pairs 1000 --hands 8000
"""

from time import process_time

import tyro

from spades_env.agents import evaluate, evaluate_hands, load_agent


def main(a: str, b: str, /, *, pairs: int = 500, hands: int = 4000, seed: int = 3026) -> None:
    """The last column is how many times fewer CPU-seconds give the matches' interval of wins."""
    with load_agent(a) as first, load_agent(b) as second:
        evaluate(first, second, pairs=1, rules="max_hands=1")  # so that no loading is timed
        evaluate_hands(first, second, hands=1, rules="max_hands=1")
        times = [process_time()]
        matches = evaluate(first, second, pairs=pairs, seed=seed, workers=1)
        times.append(process_time())
        plain = evaluate_hands(first, second, hands=hands, seed=seed, workers=1, critic=False)
        times.append(process_time())
        adjusted = evaluate_hands(first, second, hands=hands, seed=seed, workers=1).luck_adjusted
        times.append(process_time())
    costs = []
    for index, (label, gain) in enumerate(
        {"matches": matches, "hands": plain, "luck taken out": adjusted}.items()
    ):
        if gain and gain.win_rate_ci and gain.points_per_hand_ci:
            seconds = times[index + 1] - times[index]
            wins, points = (
                (high - low) / 2 for low, high in (gain.win_rate_ci, gain.points_per_hand_ci)
            )
            costs.append(wins**2 * seconds)
            print(
                f"{label:15} wins {gain.win_rate:.1%} ± {wins:.1%}, "
                f"lead {gain.points_per_hand:+.1f} ± {points:.1f}, "
                f"{seconds:.1f} s, {costs[0] / costs[-1]:.1f}x"
            )


if __name__ == "__main__":
    tyro.cli(main)
