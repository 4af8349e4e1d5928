"""`spades review`."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack, nullcontext
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import tyro

from spades_env.cli.output import progress_bar, results_only
from spades_env.cli.play import AgentFlag, Switch
from spades_env.errors import SpadesError, whole_number

if TYPE_CHECKING:
    from spades_env.table.study import Study

_SEATS = ("south", "west", "north", "east")


def main(
    record: Annotated[Path | None, tyro.conf.arg(metavar="RECORD", help_behavior_hint="")] = None,
    /,
    *,
    hand: Annotated[int | None, tyro.conf.arg(metavar="N", help_behavior_hint="")] = None,
    seat: Annotated[
        Literal["south", "west", "north", "east"] | None,
        tyro.conf.arg(metavar="SEAT", help_behavior_hint=""),
    ] = None,
    coach: AgentFlag = None,
    plain: Switch = False,
    ascii: Switch = False,
    json: Switch = False,
) -> None:
    """Go through a played match with all hands open, and see which moves cost the most.

    Args:
        record: A record or a save. By default, the match that you played last.
        hand: Start at this hand; in lines of text or JSON, give only this hand.
        seat: Whose moves to judge: south, west, north or east. By default yours, or among bots all.
        coach: The judge: champion (the default), another model, or standard.
        plain: Lines of text instead of the drawn table. Chosen by itself without a terminal.
        ascii: Draw with ASCII characters only.
        json: Print the count of decisions, the mistakes and each seat's skill as JSON.
    """
    from spades_env.record import read_record
    from spades_env.table import terminal
    from spades_env.table.lobby import Lobby
    from spades_env.table.storage.home import Home
    from spades_env.table.storage.store import newest_first
    from spades_env.table.study import Study

    home, flags = Home(), {} if coach is None else {"coach": coach.strip()}
    with terminal.forgiving_streams(home), ExitStack() as stack:
        with results_only() if json else nullcontext():
            lobby = stack.enter_context(Lobby(home, flags))
        path = record or next(iter(newest_first(lobby.store.saves, lobby.store.records)), None)
        if path is None:
            raise SpadesError("you have played no match yet: name a record to review")
        study = Study.of_record(lobby, read_record(path), _SEATS.index(seat) if seat else None)
        first = 0 if hand is None else whole_number("--hand", hand, 1, study.hands) - 1
        hands = range(study.hands) if hand is None else [first]
        if json:
            _print_json(study, hands)
        elif plain or not terminal.has_screen():
            from spades_env.table.plain.printer import Printer

            Printer(lobby, sys.stdout).review(study, hands)
        else:
            from spades_env.table.tui.app import ReviewApp
            from spades_env.table.warmup import under_way, wait_for

            if warming_up := under_way(lambda: [study.coach.name]):
                wait_for(warming_up)  # the command has given its own notice
            ascii_only = ascii or not terminal.has_unicode()
            ReviewApp(lobby, study, first, ascii_only=ascii_only).run_to_end()


def _print_json(study: "Study", hands: Sequence[int]) -> None:
    from spades_env.agents.coach import review

    judge, game, seats, decisions = study.coach, study.game, study.seats, []
    with results_only(), progress_bar(len(study.unjudged(hands))) as bar:
        for hand in hands:
            for decision in review.review_hand(judge, game, hand, seats, study.names):
                decisions.append(decision)
                bar.advance(1)
        report = review.report(judge, game, hands, seats, study.names, decisions=decisions)
    print(dumps(report))
