"""`spades ladder`."""

from math import comb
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
from spades_env.cli.output import plain_console, with_interval
from spades_env.errors import printable
from spades_env.rules import Rules
from spades_env.wording import percent

if TYPE_CHECKING:
    from spades_env.agents.arena.tournaments import Ladder

_DEFAULT_AGENTS = ("standard", "easy", "expert", "champion")


def main(
    agents: Annotated[tuple[str, ...], tyro.conf.arg(metavar="AGENT...")] = _DEFAULT_AGENTS,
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
        seed: Fixes the deals and the agents' random choices.
        rules: A preset, with any changes: jokers or classic,target=300.
        json: Print JSON instead of a table.
        plot: Also draw the ratings in this .png, .svg or .pdf file.
        workers: Cores to use; by default all. The result is the same.
    """
    from spades_env.agents.arena.duplicate import play_pairings
    from spades_env.agents.arena.tournaments import check_agents, ladder_pairings, summarise_ladder
    from spades_env.game_start import check_seed

    parsed, seed = Rules.parse(rules), check_seed(seed)
    check_agents("a ladder", agents)
    check_plot(plot)
    ladder = measure(
        agents,
        [parsed],
        pairs * comb(len(agents), 2),
        lambda players, progress: play_pairings(
            ladder_pairings(players, parsed, seed), pairs, worker_count(workers), None, progress
        ),
        lambda players, pairings: summarise_ladder(players, pairings, seed),
        None if json else _print_table,
    )
    if plot:
        _draw(ladder, plot)


def _print_table(ladder: "Ladder") -> None:
    if ladder.ratings:
        _print_ratings(ladder)
    else:
        for match in ladder.pairings:
            share = with_interval(match.win_rate, match.win_rate_ci, ".1%")
            print(f"  {printable(match.a)} against {printable(match.b)}: {share}")
    explain_truncation(ladder.pairings)


def _print_ratings(ladder: "Ladder") -> None:
    from spades_env.agents.arena.tournaments import elo_text, is_ordered_by_lead

    by_lead, wins = is_ordered_by_lead(ladder.pairings), {}
    for match in ladder.pairings:
        if by_lead or match.win_rate is None:
            cells = f"{match.points_per_hand:+.1f}", f"{-match.points_per_hand:+.1f}"
        else:
            cells = percent(match.win_rate), percent(1 - match.win_rate)
        wins[match.a, match.b], wins[match.b, match.a] = cells
    places = range(1, len(ladder.ratings) + 1)
    table = Table(
        "",
        Column("agent", overflow="fold"),
        Column("Elo (95% interval)", no_wrap=True),
        *(Column(f"v {place}", justify="right", no_wrap=True) for place in places),
        box=box.SIMPLE_HEAD,
    )
    for place, rating in zip(places, ladder.ratings, strict=True):
        results = (wins.get((rating.agent, other.agent), "") for other in ladder.ratings)
        table.add_row(str(place), printable(rating.agent), elo_text(rating), *results)
    plain_console().print(table)
    if by_lead:
        print("Some played without a winner, so the order and the columns are the lead a hand.")


def _draw(ladder: "Ladder", path: Path) -> None:
    from matplotlib.figure import Figure

    ratings = ladder.ratings[::-1]
    figure = Figure(figsize=(7, 1.2 + 0.4 * len(ratings)), layout="constrained")
    axes = figure.subplots()
    known = [end for rating in ratings for end in rating.elo_ci if end is not None]
    margin = max(max(known) - min(known), 100) / 6
    for row, rating in enumerate(ratings):
        low, high = rating.elo_ci
        left = (min(known) - margin, "<") if low is None else (low, "|")
        right = (max(known) + margin, ">") if high is None else (high, "|")
        axes.plot([left[0], right[0]], [row, row], color="C0")
        estimate = [] if rating.elo is None else [(rating.elo, "o")]
        for elo, marker in [left, right, *estimate]:
            axes.plot(elo, row, marker, color="C0")
    names = [printable(rating.agent) for rating in ratings]
    axes.set_yticks(range(len(ratings)), names, parse_math=False)
    axes.set_xlabel("Elo, with 95% interval; an arrow is an open end")
    axes.margins(y=0.15)
    axes.grid(axis="x", alpha=0.3)
    save_plot(figure, path)
