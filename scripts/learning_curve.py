"""Draw a learning curve: python scripts/learning_curve.py PICTURE.png RUN [LATER_RUN ...]"""

import sys
from collections.abc import Iterable

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

PANELS = {
    "pool/standard-v1": "Lead per hand over standard-v1, exploring, over all rules",
    "loss/value": "The critic's squared error",
    "loss/player_belief": "Cross-entropy of who holds each unseen card",
    "entropy/player": "The card player's entropy",
}
MOST_POINTS = 80

Points = list[tuple[int, float]]


def scalars(run: str, tags: Iterable[str]) -> dict[str, Points]:
    """A log of release 0.1 has `standard` for `standard-v1`."""
    log = EventAccumulator(run, size_guidance={"scalars": 0}).Reload()
    logged = {tag: tag if tag in log.Tags()["scalars"] else tag.removesuffix("-v1") for tag in tags}
    return {tag: [(e.step, e.value) for e in log.Scalars(name)] for tag, name in logged.items()}


def averaged(points: Points, most: int) -> NDArray[np.float64]:
    """Hands and values, shape (2, n)."""
    groups = np.array_split(np.array(points), min(len(points), most))
    return np.array([group.mean(axis=0) for group in groups]).T


def curves(runs: list[str]) -> dict[str, Points]:
    """Each run goes on from the one before."""
    points: dict[str, Points] = {tag: [] for tag in PANELS}
    hands = 0
    for run in runs:
        for tag, more in scalars(run, PANELS).items():
            points[tag] += [(hands + step, value) for step, value in more]
        hands = points["loss/value"][-1][0]
    return points


def main(picture: str, runs: list[str]) -> None:
    figure = Figure(figsize=(10, 5.5), layout="constrained")
    panels = figure.subplots(2, 2, sharex=True).flat
    for axes, (tag, points) in zip(panels, curves(runs).items(), strict=True):
        hands, values = averaged(points, MOST_POINTS)
        axes.plot(hands / 1e6, values, ".-")
        axes.set_title(PANELS[tag], fontsize=10)
        axes.grid(alpha=0.3)
    figure.supxlabel("Millions of hands", fontsize=10)
    figure.savefig(picture, dpi=90)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
