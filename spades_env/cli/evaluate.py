"""`spades eval`, and the tables that it prints."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import tyro
from rich.table import Table

from spades_env.cli.measuring import measure, worker_count
from spades_env.cli.output import figures_table, format_figure, plain_console, with_interval
from spades_env.errors import SpadesError, printable
from spades_env.rules import Rules

if TYPE_CHECKING:
    from spades_env.agents.arena.duplicate import Evaluation, MatchCallback
    from spades_env.agents.arena.hands import HandEvaluation
    from spades_env.agents.statistics import SequentialTest

_DEFAULT_PAIRS, _DEFAULT_SPRT_PAIRS = 200, 20_000
# Left to itself, tyro lets an optional pair take every word up to the next flag, agents too.
_TWO_NUMBERS = tyro.constructors.PrimitiveConstructorSpec[tuple[float, float] | None](
    nargs=2,
    metavar="ELO0 ELO1",
    instance_from_str=lambda words: (float(words[0]), float(words[1])),
    is_instance=lambda value: value is None or isinstance(value, tuple),
    str_from_instance=lambda value: list(map(str, value or [None])),
)

# Each statistic's label, and its format.
_NIL_ROWS = {
    "nil_rate": ("bids that are nil", ".1%"),
    "nil_success": ("nils made", ".1%"),
    "blind_nil_rate": ("bids that are blind nil", ".2%"),
    "blind_nil_success": ("blind nils made", ".1%"),
}
_SIDE_ROWS = {
    "points_per_hand": ("points a hand", ".1f"),
    "mean_contract": ("mean contract", ".2f"),
    "set_rate": ("contracts set", ".1%"),
    "bags_per_hand": ("bags a hand", ".2f"),
    **_NIL_ROWS,
}
_SEAT_ROWS = {
    "mean_bid": ("mean bid", ".2f"),
    "tricks_per_hand": ("tricks a hand", ".2f"),
    "short_rate": ("short of its own bid", ".1%"),
    **_NIL_ROWS,
}


def main(
    a: Annotated[str, tyro.conf.arg(metavar="A")],
    b: Annotated[str, tyro.conf.arg(metavar="B")],
    /,
    *,
    pairs: int | None = None,
    seed: int = 0,
    rules: str = "classic",
    json: bool = False,
    workers: int | None = None,
    records: Path | None = None,
    sprt: Annotated[tuple[float, float] | None, _TWO_NUMBERS] = None,
    hands: int | None = None,
    critic: tyro.conf.DisallowNone[bool | None] = None,
    scores: str | None = None,
) -> None:
    """Play duplicate matches: each set of deals twice, with the sides swapped.

    For a frozen benchmark: spades eval AGENT... --suite strength-v1, or --suite teamwork-v1.

    Args:
        a: An agent: random, a level such as easy, standard or champion-search, a model's path,
            module:callable, cmd:COMMAND, bids=A,cards=B, or A+B for two different partners.
        b: Its opponent, named in the same way.
        pairs: How many pairs of matches: 200, or with --sprt at most 20,000.
        seed: Fixes the deals and the agents' random choices.
        rules: A preset, with any changes: jokers or classic,target=300. With --hands, also
            several to pool: classic+whiz, or all.
        json: Print JSON instead of a table.
        workers: Cores to use; by default all. The result is the same.
        records: A new or empty folder to get a record of every match, for `spades review`.
        sprt: Two gains in Elo, such as 0 20. Stop as soon as it is clear which is nearer to A's.
        hands: Instead of matches, play this many single deals from sampled scores. It measures
            small gains with less noise.
        critic: With --hands, also give the figures with the luck taken out; by default wherever
            the critic knows the scoring.
        scores: With --hands, the agent whose matches against itself give the scores; by default B.
    """
    from spades_env.agents.arena.duplicate import play_pairs, summarise_pairs
    from spades_env.agents.arena.hands import parse_rule_sets, play_hands, summarise_hands
    from spades_env.agents.statistics import check_hypotheses
    from spades_env.game_start import check_seed

    workers = worker_count(workers)
    seed = check_seed(seed)
    if hands is not None:
        if pairs is not None or records is not None or sprt is not None:
            raise SpadesError("--hands plays no matches: leave out --pairs, --records and --sprt")
        rule_sets = parse_rule_sets(rules)
        measure(
            [a, b] if scores is None else [a, b, scores],
            rule_sets,
            hands,
            lambda agents, progress: play_hands(
                agents, rule_sets, seed, hands, workers, critic, progress
            ),
            lambda agents, chunks: summarise_hands(agents, seed, chunks),
            None if json else _print_hands,
        )
        return

    if scores is not None or critic is not None:
        raise SpadesError("--scores, --critic and --no-critic go with --hands")
    parsed, sprt = Rules.parse(rules), check_hypotheses(sprt) if sprt else None
    if pairs is None:
        pairs = _DEFAULT_SPRT_PAIRS if sprt else _DEFAULT_PAIRS
    on_match = _record_writer(records, parsed) if records else None
    measure(
        [a, b],
        [parsed],
        pairs,
        lambda agents, progress: play_pairs(
            agents, parsed, seed, pairs, workers, on_match, progress, sprt
        ),
        lambda agents, chunks: summarise_pairs(agents, parsed, seed, chunks, sprt),
        None if json else _print_matches,
    )


def _record_writer(folder: Path, rules: Rules) -> "MatchCallback":
    from spades_env.game import Game
    from spades_env.record import write_record

    if any(folder.glob("match-*.jsonl")):
        raise SpadesError(f"{folder} already holds records: choose another folder")

    def write(number: int, seed: int, players: list[str], actions: list[int]) -> None:
        game = Game(rules, seed)
        for action in actions:
            game.step(action)
        write_record(folder / f"match-{number + 1:05}.jsonl", game, players, people=())

    return write


def _print_matches(result: "Evaluation") -> None:
    lead = with_interval(result.points_per_hand, result.points_per_hand_ci, "+.1f")
    scores = [pair["score"] for pair in result.pair_results]
    won, lost = sum(score > 0.5 for score in scores), sum(score < 0.5 for score in scores)
    _print_title(result, f"{result.matches} matches")
    if result.truncated:
        unfinished = f"{result.truncated} with no winner within max_hands"
        print(f"  matches         {result.won} won, {result.lost} lost, {unfinished}")
    if result.win_rate is not None:
        share = with_interval(result.win_rate, result.win_rate_ci, ".1%")
        if result.truncated:
            print(f"  score           {share}, with no winner as half a win")
        else:
            print(f"  wins            {share}")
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


def _print_hands(result: "HandEvaluation") -> None:
    from spades_env.agents.arena.hands import labelled_gains

    _print_title(result, f"{result.hands} deals, of which {result.differed} went differently")
    rows = labelled_gains(result)
    table = figures_table(["lead per hand", "match chance per hand", "wins that implies"])
    for label, gain in rows.items():
        table.add_row(
            label,
            with_interval(gain.points_per_hand, gain.points_per_hand_ci, "+.1f", "\n"),
            with_interval(gain.chance_per_hand, gain.chance_per_hand_ci, "+.2%", "\n"),
            with_interval(gain.win_rate, gain.win_rate_ci, ".1%", "\n"),
        )
    plain_console().print(table)
    if any(gain.win_rate is None for gain in rows.values()):
        print("A dash is a figure that single hands cannot measure here: use --pairs.")
    _print_statistics(result)


def _print_title(result: "Evaluation | HandEvaluation", played: str) -> None:
    a, b = printable(result.a), printable(result.b)
    print(f"{a} against {b}: {played}, {result.rules}, seed {result.seed}")


def _rates_table(
    headers: list[str], columns: list[dict[str, Any]], rows: dict[str, tuple[str, str]]
) -> Table:
    table = figures_table(headers)
    for key, (label, spec) in rows.items():
        table.add_row(label, *(format_figure(column[key], spec) for column in columns))
    return table


def _print_statistics(result: "Evaluation | HandEvaluation") -> None:
    tables = [_rates_table([result.a, result.b], list(result.sides.values()), _SIDE_ROWS)]
    for side, seats in zip((result.a, result.b), (result.seats or {}).values(), strict=False):
        if seats[0]["agent"] != seats[1]["agent"]:
            tables.append(_rates_table([seat["agent"] for seat in seats], seats, _SEAT_ROWS))
            tables[-1].columns[0].header = f"seats of {printable(side)}"
    tables[0].caption = "Intervals are 95%."
    plain_console().print(*tables)
