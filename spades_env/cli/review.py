"""`spades review`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import tyro

from spades_env.cli.play import AgentFlag, Switch
from spades_env.errors import SpadesError, whole_number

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
) -> None:
    """Go through a played match with all hands open, and see which moves cost the most.

    Args:
        record: A record or a save. By default, the match that you played last.
        hand: Start at this hand; in lines of text, print only this hand.
        seat: Whose moves to judge: south, west, north or east. By default yours, or among bots all.
        coach: The judge: champion (the default), another model, or standard.
        plain: Lines of text instead of the drawn table. Chosen by itself without a terminal.
        ascii: Draw with ASCII characters only.
    """
    from spades_env.record import read_record
    from spades_env.table import terminal
    from spades_env.table.lobby import Lobby
    from spades_env.table.storage.home import Home
    from spades_env.table.storage.saves import newest_first
    from spades_env.table.study import Study

    home, flags = Home(), {} if coach is None else {"coach": coach.strip()}
    with terminal.forgiving_streams(home), Lobby(home, flags) as lobby:
        path = record or next(iter(newest_first(lobby.store.saves, lobby.store.records)), None)
        if path is None:
            raise SpadesError("you have played no match yet: name a record to review")
        played = read_record(path)
        study = Study(lobby, played.game, played.players, _SEATS.index(seat) if seat else None)
        first = 0 if hand is None else whole_number("--hand", hand, 1, study.hands) - 1
        if plain or not terminal.has_screen():
            from spades_env.table.plain.printer import Printer

            Printer(lobby, sys.stdout).review(
                study, range(study.hands) if hand is None else [first]
            )
        else:
            from spades_env.table.tui.app import ReviewApp

            ReviewApp(
                lobby, study, first, ascii_only=ascii or not terminal.has_unicode()
            ).run_to_end()
