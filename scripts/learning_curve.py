"""Draw a learning curve: python scripts/learning_curve.py PICTURE.png RUN [LATER_RUN ...]"""

import sys

import numpy as np
from matplotlib.figure import Figure
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

PANELS = {
    "pool/standard": "Lead per hand over standard, exploring, over all rules",
    "loss/value": "The critic's squared error",
    "loss/player_belief": "Cross-entropy of who holds each unseen card",
    "entropy/player": "The card player's doubt (entropy)",
}
MOST_POINTS = 80


def curves(runs: list[str]) -> dict[str, list[tuple[int, float]]]:
    """Each run goes on from the one before."""
    points: dict[str, list[tuple[int, float]]] = {tag: [] for tag in PANELS}
    hands = 0
    for run in runs:
        log = EventAccumulator(run, size_guidance={"scalars": 0}).Reload()
        for tag in PANELS:
            points[tag] += [(hands + event.step, event.value) for event in log.Scalars(tag)]
        hands = points["loss/value"][-1][0]
    return points


def main(picture: str, runs: list[str]) -> None:
    figure = Figure(figsize=(10, 5.5), layout="constrained")
    panels = figure.subplots(2, 2, sharex=True).flat
    for axes, (tag, points) in zip(panels, curves(runs).items(), strict=True):
        groups = np.array_split(np.array(points), min(len(points), MOST_POINTS))
        hands, values = np.array([group.mean(axis=0) for group in groups]).T
        axes.plot(hands / 1e6, values, ".-")
        axes.set_title(PANELS[tag], fontsize=10)
        axes.grid(alpha=0.3)
    figure.supxlabel("Millions of hands", fontsize=10)
    figure.savefig(picture, dpi=90)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
