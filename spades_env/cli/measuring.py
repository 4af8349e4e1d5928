"""What `eval`, `ladder` and `crossplay` share: running a measurement, and saving its plot."""

import io
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, TypeVar

from spades_env.cli.output import progress_bar, stdout_to_stderr, warn_of_caveats
from spades_env.errors import SpadesError
from spades_env.files import write_atomically
from spades_env.rules import Rules
from spades_env.threads import usable_cores

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from spades_env.agents import Agent
    from spades_env.agents.arena.duplicate import Evaluation
    from spades_env.agents.arena.runner import ProgressCallback

Part = TypeVar("Part")
Result = TypeVar("Result")

# For each kind of plot, the metadata that leaves out the date.
_PLOT_SUFFIXES: dict[str, dict[str, None]] = {
    ".png": {},
    ".svg": {"Date": None},
    ".pdf": {"CreationDate": None},
}


def measure(
    names: Sequence[str],
    rule_sets: Sequence[Rules],
    total_pairs: int,
    play: Callable[[list["Agent"], "ProgressCallback"], Iterable[Part]],
    summarise: Callable[[list["Agent"], list[Part]], Result],
    print_table: Callable[[Result], None] | None,
) -> Result:
    """Load the agents, play with a progress bar, and print the result: as JSON without a table.

    If an error or Ctrl-C ends the play, the parts that were finished are printed first.
    """
    from spades_env.agents.arena.runner import loaded_agents

    parts: list[Part] = []
    pairs_done, hands_done, lock = 0.0, 0, Lock()

    def report(finished: bool) -> Result:
        result: Any = summarise(agents, parts)
        if print_table is None:
            print(json.dumps(asdict(result) | {"finished": finished}, indent=2))
        else:
            if not finished:
                print("Cut short. This much was finished:")
            print_table(result)
        return result

    def advance(pairs: float, hands: int) -> None:
        nonlocal pairs_done, hands_done
        with lock:
            pairs_done, hands_done = pairs_done + pairs, hands_done + hands
            bar.show(pairs_done, f"{hands_done:,} hands")

    try:
        with stdout_to_stderr(), loaded_agents(names) as agents:
            warn_of_caveats(agents, *rule_sets)
            with progress_bar(total_pairs) as bar:
                for part in play(agents, advance):
                    parts.append(part)
    except BaseException:
        if parts:
            report(finished=False)
        raise
    return report(finished=True)


def explain_truncation(results: Sequence["Evaluation"]) -> None:
    """Say what a table of scores means, if some of its matches had no winner."""
    truncated, matches = sum(r.truncated for r in results), sum(r.matches for r in results)
    if truncated == matches:
        print("No match had a winner within max_hands, so there are no wins to compare.")
    elif truncated:
        print(
            f"{truncated} of {matches} matches had no winner within max_hands. A score counts "
            "each as half a win."
        )


def worker_count(workers: int | None) -> int:
    """A command's bot shares no variables with its caller, so it may always run in processes."""
    return usable_cores() if workers is None else workers


def check_plot(path: Path | None) -> None:
    if path and path.suffix.lower() not in _PLOT_SUFFIXES:
        raise SpadesError(f"--plot takes a file that ends in {', '.join(_PLOT_SUFFIXES)}")
    if path and not find_spec("matplotlib"):
        raise SpadesError("--plot needs matplotlib: install spades-env's plot extra")


def save_plot(figure: "Figure", path: Path, dpi: int = 150) -> None:
    """The same figure gives the same bytes."""
    from matplotlib import rc_context

    picture, suffix = io.BytesIO(), path.suffix.lower()
    with rc_context({"svg.hashsalt": "spades"}):  # An SVG's ids are otherwise random.
        figure.savefig(picture, format=suffix[1:], dpi=dpi, metadata=_PLOT_SUFFIXES[suffix])
    write_atomically(path, picture.getvalue())
