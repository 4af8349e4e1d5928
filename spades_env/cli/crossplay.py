"""`spades crossplay`."""

from math import comb, nan
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import tyro
from rich import box
from rich.table import Column, Table

from spades_env.cli.measuring import (
    check_plot,
    explain_truncation,
    measure,
    save_plot,
    worker_count,
)
from spades_env.cli.output import format_figure, plain_console, span
from spades_env.errors import printable
from spades_env.rules import Rules

if TYPE_CHECKING:
    from spades_env.agents.arena.tournaments import Crossplay

_DEFAULT_AGENTS = ("champion", "standard", "noisy", "easy")


def main(
    agents: Annotated[tuple[str, ...], tyro.conf.arg(metavar="AGENT...")] = _DEFAULT_AGENTS,
    /,
    *,
    opponents: str = "standard-v1",
    pairs: int = 100,
    seed: int = 0,
    rules: str = "classic",
    json: bool = False,
    plot: Path | None = None,
    workers: int | None = None,
) -> None:
    """Seat every agent beside every other, and beside itself, against the same opponents.

    Args:
        agents: Two or more agents, named as for `spades eval`.
        opponents: The side that they all play against.
        pairs: Pairs of matches for each partnership.
        seed: Fixes the deals, which every partnership shares, and the agents' random choices.
        rules: A preset, with any changes: jokers or classic,target=300.
        json: Print JSON instead of tables.
        plot: Also draw a heat map in this .png, .svg or .pdf file.
        workers: Cores to use; by default all. The result is the same.
    """
    from spades_env.agents.arena import tournaments
    from spades_env.agents.arena.duplicate import play_pairings
    from spades_env.game_start import check_seed

    parsed, seed = Rules.parse(rules), check_seed(seed)
    tournaments.check_agents("cross-play", agents)
    check_plot(plot)
    matrix = measure(
        [*agents, opponents],
        [parsed],
        pairs * comb(len(agents) + 1, 2),
        lambda players, progress: play_pairings(
            tournaments.crossplay_pairings(players, parsed, seed),
            pairs,
            worker_count(workers),
            None,
            progress,
        ),
        lambda players, results: tournaments.summarise_crossplay(players[:-1], results),
        None if json else _print_tables,
    )
    if plot:
        _draw(matrix, plot)


def _print_tables(matrix: "Crossplay") -> None:
    played = f"{matrix.partnerships[0].matches} matches each, {matrix.rules}, seed {matrix.seed}"
    print(f"Partners against {printable(matrix.opponents)}: {played}")
    names = [printable(name) for name in matrix.agents]
    figures = [("lead per hand", matrix.points_per_hand, matrix.points_per_hand_ci, "+.1f")]
    if any(result.win_rate is not None for result in matrix.partnerships):
        title = "score" if any(result.truncated for result in matrix.partnerships) else "wins"
        figures.append((title, matrix.win_rate, matrix.win_rate_ci, ".0%"))
    for title, values, intervals, spec in figures:
        columns = (Column(name, justify="right", overflow="fold") for name in names)
        table = Table(Column(title, overflow="fold"), *columns, box=box.SIMPLE_HEAD)
        for name, row, ends in zip(names, values, intervals, strict=True):
            table.add_row(name, *(format_figure(value, spec) for value in row))
            table.add_row("", *(span(end, spec) if end else "" for end in ends), style="dim")
        plain_console().print(table)
    print("Under each figure is its 95% interval, over pairs.")
    explain_truncation(matrix.partnerships)


def _draw(matrix: "Crossplay", path: Path) -> None:
    from matplotlib.colors import CenteredNorm
    from matplotlib.figure import Figure

    names = [printable(name) for name in matrix.agents]
    leads = [[nan if lead is None else lead for lead in row] for row in matrix.points_per_hand]
    figure = Figure(figsize=(3.5 + 0.8 * len(names), 2 + 0.8 * len(names)), layout="constrained")
    axes = figure.subplots()
    image = axes.imshow(leads, cmap="RdBu", norm=CenteredNorm())
    for row, (cells, intervals) in enumerate(zip(leads, matrix.points_per_hand_ci, strict=True)):
        for column, (lead, ends) in enumerate(zip(cells, intervals, strict=True)):
            text = f"{lead:+.1f}" + (f"\n±{(ends[1] - ends[0]) / 2:.1f}" if ends else "")
            colour = "white" if abs(lead) > 0.6 * image.get_clim()[1] else "black"
            axes.text(column, row, text, ha="center", va="center", color=colour)
    axes.set_xticks(range(len(names)), names, rotation=45, ha="right", parse_math=False)
    axes.set_yticks(range(len(names)), names, parse_math=False)
    axes.set_title(f"Partners against {printable(matrix.opponents)}", parse_math=False)
    figure.colorbar(image, label="lead in points a hand, with 95% interval")
    save_plot(figure, path)
