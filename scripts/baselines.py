"""The table and curves of docs/baselines.md: python scripts/baselines.py PICTURE.png RUN ..."""

import sys

from learning_curve import averaged, scalars
from matplotlib.figure import Figure

from spades_env.agents import evaluate

PANELS = {
    "pool/standard-v1": "Lead per hand over standard-v1, exploring, over all rules",
    "critic/explained_variance": "The critic's explained variance",
    "play/nil_success": "Nils made, exploring",
    "entropy/player": "The card player's entropy",
}
OPPONENTS = {"standard-v1": 500, "champion-v1": 150}  # pairs of matches
SEED = 3026


def draw(picture: str, runs: list[str]) -> None:
    figure = Figure(figsize=(9, 5), layout="constrained")
    panels = figure.subplots(2, 2, sharex=True).ravel()
    for number, run in enumerate(runs, 1):
        for axes, (tag, points) in zip(panels, scalars(run, PANELS).items(), strict=True):
            hands, values = averaged(points, 40)
            axes.plot(hands / 1000, values, label=f"seed {number}")
            axes.set_title(PANELS[tag], fontsize=10)
            axes.grid(alpha=0.3)
    panels[0].legend()
    figure.supxlabel("Thousands of hands", fontsize=10)
    figure.savefig(picture, dpi=80)


def cells(run: str, opponent: str, pairs: int) -> str:
    result = evaluate(run, opponent, pairs=pairs, seed=SEED, workers=1)
    wins = "{:.1%} ({:.1%} to {:.1%})".format(result.win_rate, *result.win_rate_ci)
    lead = "{:+.1f} ({:+.1f} to {:+.1f})".format(result.points_per_hand, *result.points_per_hand_ci)
    return f"{wins} | {lead}"


def main(picture: str, runs: list[str]) -> None:
    draw(picture, runs)
    for number, run in enumerate(runs, 1):
        print(
            f"| {number} |", *(f"{cells(run, *each)} |" for each in OPPONENTS.items()), flush=True
        )


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
