"""`spades ladder`."""

import io
import json as json_module
from contextlib import ExitStack
from dataclasses import asdict
from importlib.util import find_spec
from math import comb
from pathlib import Path
from typing import TYPE_CHECKING

from rich import box
from rich.table import Column, Table

from spades_env.cli.output import (
    plain_console,
    printable,
    progress_bar,
    warn_of_caveats,
    with_interval,
)
from spades_env.errors import SpadesError
from spades_env.files import write_atomically
from spades_env.rules import Rules

if TYPE_CHECKING:
    from spades_env.agents.arena.ratings import Ladder

_USUAL_AGENTS = ("standard", "easy", "expert", "champion")
_MOST_AGENTS = 64
_PICTURES = (".png", ".svg", ".pdf")


def main(
    agents: tuple[str, ...] = _USUAL_AGENTS,
    /,
    *,
    pairs: int = 100,
    seed: int = 0,
    rules: str = "classic",
    json: bool = False,
    plot: Path | None = None,
    workers: int | None = None,
) -> None:
    """Play a round robin of duplicate matches, and fit Elo ratings. The first agent is rated 0.

    Args:
        agents: Two or more agents, named as for `spades eval`.
        pairs: Pairs of matches between each two agents.
        seed: Fixes the deals and the agents' luck.
        rules: A preset, with any changes: jokers or classic,target=300.
        json: Print JSON instead of a table.
        plot: Also draw the ratings in this .png, .svg or .pdf file.
        workers: Threads to use; by default one for each core.
    """
    from spades_env.agents import load_agent
    from spades_env.agents.arena.ratings import play_ladder
    from spades_env.start import check_seed

    house, seed = Rules.parse(rules), check_seed(seed)
    if not 2 <= len(agents) <= _MOST_AGENTS or len(set(agents)) < len(agents):
        raise SpadesError(f"a ladder takes from 2 to {_MOST_AGENTS} agents, each named once")
    if plot and plot.suffix.lower() not in _PICTURES:
        raise SpadesError(f"--plot takes a file that ends in {', '.join(_PICTURES)}")
    if plot and not find_spec("matplotlib"):
        raise SpadesError("--plot needs matplotlib: install spades-env's plot extra")
    with ExitStack() as stack:
        players = [stack.enter_context(load_agent(name)) for name in agents]
        warn_of_caveats(players, house)
        with progress_bar(pairs * comb(len(players), 2)) as bar:
            ladder = play_ladder(players, house, seed, pairs, workers, bar.advance)
    if json:
        print(json_module.dumps(asdict(ladder), indent=2))
    else:
        _print_table(ladder)
    if plot:
        _draw(ladder, plot)


def _print_table(ladder: "Ladder") -> None:
    wins = {(match.a, match.b): f"{match.win_rate:.0%}" for match in ladder.pairings}
    wins |= {(match.b, match.a): f"{1 - match.win_rate:.0%}" for match in ladder.pairings}
    places = range(1, len(ladder.ratings) + 1)
    table = Table(
        "",
        Column("agent", overflow="fold"),
        Column("Elo (95% interval)", no_wrap=True),
        *(Column(f"v {place}", justify="right") for place in places),
        box=box.SIMPLE_HEAD,
    )
    for place, rating in zip(places, ladder.ratings, strict=True):
        results = (wins.get((rating.agent, other.agent), "") for other in ladder.ratings)
        elo = with_interval(rating.elo, rating.elo_ci, ".0f")
        table.add_row(str(place), printable(rating.agent), elo, *results)
    plain_console().print(table)


def _draw(ladder: "Ladder", path: Path) -> None:
    from matplotlib.figure import Figure

    ratings = ladder.ratings[::-1]
    figure = Figure(figsize=(7, 1.2 + 0.4 * len(ratings)), layout="constrained")
    axes = figure.subplots()
    for row, rating in enumerate(ratings):
        axes.plot(rating.elo_ci, [row, row], "|-", color="C0")
        axes.plot(rating.elo, row, "o", color="C0")
    names = [printable(rating.agent) for rating in ratings]
    axes.set_yticks(range(len(ratings)), names, parse_math=False)
    axes.set_xlabel("Elo, with 95% interval")
    axes.margins(y=0.15)
    axes.grid(axis="x", alpha=0.3)
    picture = io.BytesIO()
    figure.savefig(picture, format=path.suffix[1:].lower(), dpi=150)
    write_atomically(path, picture.getvalue())
