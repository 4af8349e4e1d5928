"""`spades eval AGENT... --suite NAME`. It takes any number of agents, so it has its own parser."""

from typing import TYPE_CHECKING

from spades_env.cli.measuring import measure, worker_count
from spades_env.cli.output import figures_table, plain_console, with_interval
from spades_env.errors import SpadesError, printable

if TYPE_CHECKING:
    from spades_env.agents.arena.suites import SuiteResult

# The flags of `spades eval` that would change what is played.
_FIXED = ("pairs", "seed", "rules", "records", "sprt", "hands", "critic", "no-critic", "scores")


def asks_for_suite(words: list[str]) -> bool:
    """Whether the words after `spades eval` have --suite. A flag that it cannot take raises."""
    flags = [word[2:].partition("=")[0] for word in words if word.startswith("--")]
    for flag in flags:
        if flag in _FIXED and "suite" in flags:
            raise SpadesError(f"a suite is always played the same way: leave out --{flag}")
    return "suite" in flags


def main(
    agents: tuple[str, ...], /, *, suite: str, json: bool = False, workers: int | None = None
) -> None:
    """Play a frozen benchmark, whose score can be compared with anybody's.

    Args:
        agents: An agent, or several to pool, such as the seeds of one recipe.
        suite: strength-v1, against fixed opponents; or teamwork-v1, beside held-out partners.
        json: Print JSON instead of a table.
        workers: Cores to use; by default all. The result is the same.
    """
    from spades_env.agents.arena.suites import check_suite, play_suite, summarise_suite
    from spades_env.rules import Rules

    fixed, cores = check_suite(suite, agents), worker_count(workers)
    measure(
        agents,
        [Rules.parse(fixture.rules) for fixture in fixed.fixtures],
        fixed.pairs * len(fixed.fixtures) * len(agents),
        lambda players, progress: play_suite(players, suite, cores, progress=progress),
        lambda players, rows: summarise_suite(players, suite, rows),
        None if json else _print_suite,
    )


def _print_suite(result: "SuiteResult") -> None:
    score = with_interval(result.score, result.score_ci, ".1%")
    if len(result.runs) == 1:
        print(f"{result.suite} of {printable(result.runs[0]['agent'])}: {score}")
    else:
        print(f"{result.suite} of {len(result.runs)} agents, pooled: {score}")
        for run in result.runs:
            own = with_interval(run["score"], run["score_ci"], ".1%")
            print(f"  {printable(run['agent'])}: {own}")
    table = figures_table(["rules", "wins", "lead per hand"])
    for row in result.rows:
        table.add_row(
            f"beside {row.partner}" if row.partner else f"against {row.opponent}",
            row.rules,
            with_interval(row.win_rate, row.win_rate_ci, ".1%"),
            with_interval(row.points_per_hand, row.points_per_hand_ci, "+.1f"),
        )
    table.caption = f"Intervals are 95%. spades-env {result.version}."
    plain_console().print(table)
