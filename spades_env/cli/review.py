"""`spades review`."""

import sys
from collections.abc import Sequence
from contextlib import nullcontext
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import tyro

from spades_env.cli.output import progress_bar, stdout_to_stderr
from spades_env.cli.play import AgentFlag, Switch, option_flags
from spades_env.errors import SpadesError, whole_number

if TYPE_CHECKING:
    from spades_env.table.reviewing import ReviewPresenter


def main(
    record: Annotated[Path | None, tyro.conf.arg(metavar="[FILE]", help_behavior_hint="")] = None,
    /,
    *,
    hand: Annotated[int | None, tyro.conf.arg(metavar="N", help_behavior_hint="")] = None,
    seat: Annotated[str | None, tyro.conf.arg(metavar="SEAT", help_behavior_hint="")] = None,
    coach: AgentFlag = None,
    plain: Switch = False,
    ascii: Switch = False,
    json: Switch = False,
) -> None:
    """Go through a played match with all hands open, and see which moves cost the most.

    Args:
        record: A record or a scorepad. By default, the match that you played last.
        hand: Start at this hand; in lines of text or JSON, give only this hand.
        seat: Whose moves to judge: south, west, north, east or a player's name. By default
            those of the people or, among bots, everyone's.
        coach: The judge: champion (the default), another model, or standard.
        plain: Lines of text instead of the drawn table. Chosen by itself without a terminal.
        ascii: Draw with ASCII characters only.
        json: Print the count of decisions, the mistakes and each seat's skill as JSON.
    """
    if plain + ascii + json > 1:
        raise SpadesError("--plain, --ascii and --json are kinds of output: give only one")

    from spades_env.table import terminal
    from spades_env.table.lobby import Lobby
    from spades_env.table.profile import Profile

    flags = option_flags(coach=coach)
    with Profile(flags) as profile, terminal.safe_streams(profile.notices), Lobby(profile) as lobby:
        with stdout_to_stderr() if json else nullcontext():
            lobby.check_flags()
            review = lobby.review(record, seat)
        first = 0 if hand is None else whole_number("--hand", hand, 1, review.hands) - 1
        hands = range(review.hands) if hand is None else [first]
        if json:
            _print_json(review, hands)
        elif plain or not terminal.has_screen():
            from spades_env.table.plain.printer import Printer

            Printer(lobby, sys.stdout).print_review(review, hands)
        else:
            from spades_env.table.precompile import precompile_for, wait_for
            from spades_env.table.tui.app import ReviewApp

            if compiling := precompile_for(lambda: [review.coach.name]):
                wait_for(compiling)  # the command has given its own notice
            ascii_only = ascii or not terminal.has_unicode()
            ReviewApp(lobby, review, first, ascii_only=ascii_only).run_to_end()


def _print_json(presenter: "ReviewPresenter", hands: Sequence[int]) -> None:
    with stdout_to_stderr(), progress_bar(len(presenter.unjudged(hands))) as bar:
        for _ in presenter.judge(hands):
            bar.advance(1)
        report = presenter.review.report(hands, presenter.seats)
    print(dumps(report))
