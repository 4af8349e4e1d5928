"""What `eval`, `ladder` and `crossplay` share: playing behind a bar, and keeping what is done."""

import io
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, TypeVar

from spades_env.cli.output import progress_bar, results_only, warn_of_caveats
from spades_env.errors import SpadesError
from spades_env.files import write_atomically
from spades_env.rules import Rules

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from spades_env.agents import Agent
    from spades_env.agents.arena.tables import Progress

Part = TypeVar("Part")
Result = TypeVar("Result")

_MOST_AGENTS = 64
_PICTURES = (".png", ".svg", ".pdf")


def measure(
    names: Sequence[str],
    pool: Sequence[Rules],
    total: int,
    play: Callable[[list["Agent"], "Progress"], Iterable[Part]],
    summarise: Callable[[list["Agent"], list[Part]], Result],
    print_table: Callable[[Result], None] | None,
) -> Result:
    """Play and print, as JSON if there is no `print_table`. `total` is the work, in pairs.

    If an error or Ctrl-C ends the play, the finished parts are printed before it goes on its way.
    """
    from spades_env.agents.arena.duplicate import loaded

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
        with results_only(), loaded(names) as agents:
            warn_of_caveats(agents, *pool)
            with progress_bar(total) as bar:
                for part in play(agents, advance):
                    parts.append(part)
    except BaseException:
        if parts:
            report(finished=False)
        raise
    return report(finished=True)


def check_agents(what: str, names: Sequence[str]) -> None:
    if not 2 <= len({name.strip() for name in names}) == len(names) <= _MOST_AGENTS:
        raise SpadesError(f"{what} takes from 2 to {_MOST_AGENTS} agents, each named once")


def check_plot(path: Path | None) -> None:
    if path and path.suffix.lower() not in _PICTURES:
        raise SpadesError(f"--plot takes a file that ends in {', '.join(_PICTURES)}")
    if path and not find_spec("matplotlib"):
        raise SpadesError("--plot needs matplotlib: install spades-env's plot extra")


def save_plot(figure: "Figure", path: Path) -> None:
    picture = io.BytesIO()
    figure.savefig(picture, format=path.suffix[1:].lower(), dpi=150)
    write_atomically(path, picture.getvalue())
