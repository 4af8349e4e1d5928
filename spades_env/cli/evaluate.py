"""`spades eval`."""

import json as json_module
from dataclasses import asdict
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
from spades_env.rules import Rules

if TYPE_CHECKING:
    from spades_env.agents.arena.duplicate import Evaluation, MatchSink

_HABITS = {
    "points_per_hand": ("points a hand", ".1f"),
    "mean_contract": ("mean contract", ".2f"),
    "set_rate": ("contracts set", ".1%"),
    "bags_per_hand": ("bags a hand", ".2f"),
    "nil_rate": ("bids that are nil", ".1%"),
    "nil_success": ("nils made", ".1%"),
    "blind_nil_rate": ("bids that are blind nil", ".2%"),
    "blind_nil_success": ("blind nils made", ".1%"),
}


def main(
    a: str,
    b: str,
    /,
    *,
    pairs: int = 200,
    seed: int = 0,
    rules: str = "classic",
    json: bool = False,
    workers: int | None = None,
    records: Path | None = None,
) -> None:
    """Play duplicate matches: each set of deals twice, with the sides swapped.

    Args:
        a: An agent: random, easy, standard, expert, champion, champion-search, a model's path,
            module:callable, cmd:COMMAND, bids=A,cards=B, or A+B for two different partners.
        b: Its opponent, named in the same way.
        pairs: How many pairs of matches.
        seed: Fixes the deals and the agents' luck.
        rules: A preset, with any changes: jokers or classic,target=300.
        json: Print JSON instead of a table.
        workers: Threads to use; by default one for each core. The result is the same.
        records: A new or empty folder to get a record of every match, for `spades review`.
    """
    from spades_env.agents import load_agent
    from spades_env.agents.arena.duplicate import play_pairs, summarise
    from spades_env.start import check_seed

    house, seed = Rules.parse(rules), check_seed(seed)
    sink = _recorder(records, house, a, b) if records else None
    with load_agent(a) as first, load_agent(b) as second:
        agents = [first, second]
        warn_of_caveats(agents, house)
        with progress_bar(pairs) as bar:
            played = play_pairs(agents, house, seed, pairs, workers, sink, bar.advance)
    result = summarise(agents, house, seed, played)
    if json:
        print(json_module.dumps(asdict(result), indent=2))
    else:
        _print_table(result)


def _recorder(folder: Path, rules: Rules, a: str, b: str) -> "MatchSink":
    from spades_env.game import Game
    from spades_env.record import write_record

    if any(folder.glob("match-*.jsonl")):
        raise SpadesError(f"{folder} already holds records: choose another folder")

    def write(number: int, seed: int, a_side: int, actions: list[int]) -> None:
        game = Game(rules, seed)
        for action in actions:
            game.step(action)
        players = [b, a, b, a] if a_side else [a, b, a, b]
        write_record(folder / f"match-{number + 1:05}.jsonl", game, players)

    return write


def _print_table(result: "Evaluation") -> None:
    console, a, b = plain_console(), printable(result.a), printable(result.b)
    lead = with_interval(result.points_per_hand, result.points_per_hand_ci, "+.1f")
    truncated = f", {result.truncated} truncated" if result.truncated else ""
    print(
        f"{a} against {b}: {result.matches} matches{truncated}, {result.rules}, seed {result.seed}"
    )
    print(f"  wins            {with_interval(result.win_rate, result.win_rate_ci, '.1%')}")
    print(f"  lead per hand   {lead}")
    print(f"  hands per match {result.hands_per_match:.1f}")
    columns = (Column(name, justify="right", overflow="fold") for name in (a, b))
    table = Table("", *columns, box=box.SIMPLE_HEAD, caption="Intervals are 95%, over pairs.")
    for key, (label, form) in _HABITS.items():
        values = (result.sides[side][key] for side in "ab")
        table.add_row(label, *("-" if value is None else format(value, form) for value in values))
    console.print(table)
