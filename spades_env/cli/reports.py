"""The tables that `spades eval` prints."""

from typing import TYPE_CHECKING, Any

from rich import box
from rich.table import Column, Table

from spades_env.cli.output import plain_console, with_interval
from spades_env.errors import printable

if TYPE_CHECKING:
    from spades_env.agents.arena.duplicate import Evaluation
    from spades_env.agents.arena.hands import Gain, HandEvaluation
    from spades_env.agents.arena.sequential import SequentialTest

_NILS = {
    "nil_rate": ("bids that are nil", ".1%"),
    "nil_success": ("nils made", ".1%"),
    "blind_nil_rate": ("bids that are blind nil", ".2%"),
    "blind_nil_success": ("blind nils made", ".1%"),
}
_SIDE = {
    "points_per_hand": ("points a hand", ".1f"),
    "mean_contract": ("mean contract", ".2f"),
    "set_rate": ("contracts set", ".1%"),
    "bags_per_hand": ("bags a hand", ".2f"),
    **_NILS,
}
_SEAT = {
    "mean_bid": ("mean bid", ".2f"),
    "tricks_per_hand": ("tricks a hand", ".2f"),
    "short_rate": ("short of its own bid", ".1%"),
    **_NILS,
}


def print_matches(result: "Evaluation") -> None:
    lead = with_interval(result.points_per_hand, result.points_per_hand_ci, "+.1f")
    truncated = f", {result.truncated} truncated" if result.truncated else ""
    scores = [pair["score"] for pair in result.pair_results]
    won, lost = sum(score > 0.5 for score in scores), sum(score < 0.5 for score in scores)
    _print_title(result, f"{result.matches} matches{truncated}")
    print(f"  wins            {with_interval(result.win_rate, result.win_rate_ci, '.1%')}")
    print(f"  pairs           {won} won, {len(scores) - won - lost} split, {lost} lost")
    print(f"  lead per hand   {lead}")
    print(f"  hands per match {result.hands_per_match:.1f}")
    if result.sprt:
        print(f"  sequential test {_verdict(result.sprt)}")
    _print_statistics(result)


def _verdict(test: "SequentialTest") -> str:
    first, second = f"{test.elo0:+g}", f"{test.elo1:+g}"
    words = {
        "H0": f"H0: nearer {first} Elo than {second}",
        "H1": f"H1: nearer {second} Elo than {first}",
        None: f"undecided between {first} and {second} Elo",
    }
    return f"{words[test.accepted]} (LLR {test.llr:.2f}, bound {test.bound:.2f})"


def print_hands(result: "HandEvaluation") -> None:
    _print_title(result, f"{result.hands} deals, of which {result.differed} went differently")
    rows: dict[str, Gain] = {"as played": result}
    if result.luck_adjusted:
        rows["luck taken out"] = result.luck_adjusted
    if len(result.by_rules) > 1:
        rows |= result.by_rules
    table = _table(["lead per hand", "match chance per hand", "wins that implies"])
    for label, gain in rows.items():
        table.add_row(
            label,
            with_interval(gain.points_per_hand, gain.points_per_hand_ci, "+.1f", "\n"),
            with_interval(gain.chance_per_hand, gain.chance_per_hand_ci, "+.2%", "\n"),
            with_interval(gain.win_rate, gain.win_rate_ci, ".1%", "\n"),
        )
    plain_console().print(table)
    _print_statistics(result)


def _print_title(result: "Evaluation | HandEvaluation", played: str) -> None:
    a, b = printable(result.a), printable(result.b)
    print(f"{a} against {b}: {played}, {result.rules}, seed {result.seed}")


def _table(heads: list[str]) -> Table:
    columns = (Column(printable(head), justify="right", overflow="fold") for head in heads)
    return Table(Column("", overflow="fold"), *columns, box=box.SIMPLE_HEAD)


def _rates_table(
    heads: list[str], columns: list[dict[str, Any]], rows: dict[str, tuple[str, str]]
) -> Table:
    table = _table(heads)
    for key, (label, form) in rows.items():
        values = (column[key] for column in columns)
        table.add_row(label, *("-" if value is None else format(value, form) for value in values))
    return table


def _print_statistics(result: "Evaluation | HandEvaluation") -> None:
    tables = [_rates_table([result.a, result.b], list(result.sides.values()), _SIDE)]
    for side, seats in zip((result.a, result.b), (result.seats or {}).values(), strict=False):
        if seats[0]["agent"] != seats[1]["agent"]:
            tables.append(_rates_table([seat["agent"] for seat in seats], seats, _SEAT))
            tables[-1].columns[0].header = f"seats of {printable(side)}"
    tables[0].caption = "Intervals are 95%."
    plain_console().print(*tables)
