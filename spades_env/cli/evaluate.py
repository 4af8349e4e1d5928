"""`spades eval`."""

from pathlib import Path
from typing import TYPE_CHECKING

from spades_env.cli.measuring import measure
from spades_env.cli.reports import print_hands, print_matches
from spades_env.errors import SpadesError
from spades_env.rules import Rules

if TYPE_CHECKING:
    from spades_env.agents import Agent
    from spades_env.agents.arena.duplicate import MatchSink

_USUAL_PAIRS, _USUAL_SPRT_PAIRS = 200, 20_000


def main(
    a: str,
    b: str,
    /,
    *,
    pairs: int | None = None,
    seed: int = 0,
    rules: str = "classic",
    json: bool = False,
    workers: int | None = None,
    records: Path | None = None,
    sprt: tuple[float, float] | None = None,
    hands: int | None = None,
    critic: bool = True,
    scores: str | None = None,
) -> None:
    """Play duplicate matches: each set of deals twice, with the sides swapped.

    Args:
        a: An agent: random, easy, standard, expert, champion, champion-search, a model's path,
            module:callable, cmd:COMMAND, bids=A,cards=B, or A+B for two different partners.
        b: Its opponent, named in the same way.
        pairs: How many pairs of matches: 200, or with --sprt at most 20,000.
        seed: Fixes the deals and the agents' luck.
        rules: A preset, with any changes: jokers or classic,target=300. With --hands, also
            several to pool: classic+whiz, or all.
        json: Print JSON instead of a table.
        workers: Threads to use; by default one for each core. The result is the same.
        records: A new or empty folder to get a record of every match, for `spades review`.
        sprt: Two gains in Elo, such as 0 20. Stop as soon as it is clear which is nearer to A's.
        hands: Instead of matches, play this many single deals from sampled scores. It measures
            small gains with less noise.
        critic: With --hands, also give the figures with the luck taken out.
        scores: With --hands, the agent whose matches against itself give the scores; by default B.
    """
    from spades_env.start import check_seed

    seed = check_seed(seed)
    if hands is None and (scores is not None or not critic):
        raise SpadesError("--scores and --no-critic go with --hands")
    if hands is None:
        _matches([a, b], Rules.parse(rules), seed, pairs, workers, records, sprt, json)
    elif pairs is None and records is None and sprt is None:
        _hands(
            [a, b] if scores is None else [a, b, scores], rules, seed, hands, workers, critic, json
        )
    else:
        raise SpadesError("--hands plays no matches, so it takes no --pairs, --records or --sprt")


def _matches(
    names: list[str],
    rules: Rules,
    seed: int,
    pairs: int | None,
    workers: int | None,
    records: Path | None,
    sprt: tuple[float, float] | None,
    json: bool,
) -> None:
    from spades_env.agents.arena.duplicate import play_pairs, summarise
    from spades_env.agents.arena.sequential import check_hypotheses

    sprt = check_hypotheses(sprt) if sprt else None
    usual = _USUAL_SPRT_PAIRS if sprt else _USUAL_PAIRS
    most = usual if pairs is None else pairs
    measure(
        names,
        [rules],
        most,
        lambda agents, progress: play_pairs(
            agents, rules, seed, most, workers, _recorder(records, rules, agents), progress, sprt
        ),
        lambda agents, chunks: summarise(agents, rules, seed, chunks, sprt),
        None if json else print_matches,
    )


def _hands(
    names: list[str],
    rules: str,
    seed: int,
    hands: int,
    workers: int | None,
    critic: bool,
    json: bool,
) -> None:
    from spades_env.agents.arena.hands import play_hands, pooled_rules, summarise_hands

    pool = pooled_rules(rules)
    measure(
        names,
        pool,
        hands,
        lambda agents, progress: play_hands(agents, pool, seed, hands, workers, critic, progress),
        lambda agents, chunks: summarise_hands(agents, seed, chunks),
        None if json else print_hands,
    )


def _recorder(folder: Path | None, rules: Rules, agents: list["Agent"]) -> "MatchSink | None":
    from spades_env.game import Game
    from spades_env.record import write_record

    if folder is None:
        return None
    if any(folder.glob("match-*.jsonl")):
        raise SpadesError(f"{folder} already holds records: choose another folder")

    def write(number: int, seed: int, a_side: int, actions: list[int]) -> None:
        game = Game(rules, seed)
        for action in actions:
            game.step(action)
        players = [agents[(seat & 1) ^ a_side].name_at(seat) for seat in range(4)]
        write_record(folder / f"match-{number + 1:05}.jsonl", game, players, people=())

    return write
