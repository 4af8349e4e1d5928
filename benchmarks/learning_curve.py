"""`spades bench learning-curve`: pictures of training runs, drawn from their TensorBoard logs."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from spades_env.cli.measuring import check_plot, save_plot
from spades_env.errors import SpadesError

Points = list[tuple[int, float]]  # hands played, and the value there

_TITLES = {
    "pool/standard-v1": "Lead per hand over standard-v1, exploring, over all rules",
    "loss/value": "The critic's squared error",
    "loss/player_belief": "Cross-entropy of who holds each unseen card",
    "entropy/player": "The card player's entropy",
    "critic/explained_variance": "The critic's explained variance",
    "play/nil_success": "Nils made, exploring",
}
_TAGS = ("pool/standard-v1", "loss/value", "loss/player_belief", "entropy/player")
_MAX_POINTS = 80


def main(*, runs: tuple[Path, ...], plot: Path) -> None:
    """Draw four curves of a training run.

    Args:
        runs: The run's folder, and then those of any runs that each continued the one before.
        plot: The .png, .svg or .pdf file to write.
    """
    joined: dict[str, Points] = {tag: [] for tag in _TAGS}
    earlier_hands = 0
    for run in runs:
        for tag, points in read_curves(run, _TAGS).items():
            joined[tag] += [(earlier_hands + hands, value) for hands, value in points]
        earlier_hands = joined["loss/value"][-1][0]
    draw_curves(plot, [joined])


def read_curves(run: Path, tags: tuple[str, ...]) -> dict[str, Points]:
    if not run.is_dir():
        raise SpadesError(f"{run} is not a run's folder")
    log = EventAccumulator(str(run), size_guidance={"scalars": 0}).Reload()
    if missing := set(tags) - set(log.Tags()["scalars"]):
        raise SpadesError(f"the log in {run} has no curve {min(missing)}")
    return {tag: [(event.step, event.value) for event in log.Scalars(tag)] for tag in tags}


def draw_curves(plot: Path, runs: list[dict[str, Points]]) -> None:
    """Draw four panels, with a line for each run in each."""
    if not runs or not all(runs[0].values()):
        raise SpadesError("--runs takes at least one run's folder")
    check_plot(plot)
    figure = Figure(figsize=(10, 5.5), layout="constrained")
    panels = figure.subplots(2, 2, sharex=True).ravel()
    for number, curves in enumerate(runs, 1):
        for axes, (tag, points) in zip(panels, curves.items(), strict=True):
            groups = np.array_split(np.array(points), min(len(points), _MAX_POINTS))
            hands, values = np.array([group.mean(axis=0) for group in groups]).T
            axes.plot(hands / 1e6, values, ".-", label=f"run {number}")
            axes.set_title(_TITLES[tag], fontsize=10)
            axes.grid(alpha=0.3)
    if len(runs) > 1:
        panels[0].legend()
    figure.supxlabel("Millions of hands", fontsize=10)
    save_plot(figure, plot, dpi=90)
