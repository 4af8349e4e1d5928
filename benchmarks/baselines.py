"""`spades bench baselines`: the table and the picture in docs/baselines.md."""

from pathlib import Path

from spades_env.agents import evaluate
from spades_env.benchmarks.learning_curve import draw_curves, read_curves
from spades_env.cli.output import with_interval

_TAGS = ("pool/standard-v1", "critic/explained_variance", "play/nil_success", "entropy/player")
_PAIRS_BY_OPPONENT = {"standard-v1": 500, "expert": 100, "champion-v1": 150}
_SEED = 3026


def main(*, runs: tuple[Path, ...], plot: Path) -> None:
    """Draw runs' curves, and print their wins and leads against three fixed opponents.

    Args:
        runs: The folders of runs with different seeds. Each gets a row of a Markdown table.
        plot: The .png, .svg or .pdf file to write.
    """
    draw_curves(plot, [read_curves(run, _TAGS) for run in runs])
    for number, run in enumerate(runs, 1):
        cells = [str(number)]
        for opponent, pairs in _PAIRS_BY_OPPONENT.items():
            result = evaluate(str(run.resolve()), opponent, pairs=pairs, seed=_SEED, workers=1)
            cells.append(with_interval(result.win_rate, result.win_rate_ci, ".1%"))
            cells.append(with_interval(result.points_per_hand, result.points_per_hand_ci, "+.1f"))
        print("|", " | ".join(cells), "|", flush=True)
