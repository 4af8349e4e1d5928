"""`spades play`."""

import sys
from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, Annotated, Literal

import tyro

from spades_env.errors import SpadesError

if TYPE_CHECKING:
    from spades_env.table.lobby import Lobby

Opening = Callable[[], None]
AgentFlag = Annotated[str | None, tyro.conf.arg(metavar="AGENT", help_behavior_hint="")]
Switch = tyro.conf.FlagCreatePairsOff[bool]


def main(
    *,
    opponents: AgentFlag = None,
    partner: AgentFlag = None,
    coach: AgentFlag = None,
    rules: Annotated[str | None, tyro.conf.arg(metavar="RULES", help_behavior_hint="")] = None,
    mode: Annotated[
        Literal["practice", "career", "daily", "guided"] | None,
        tyro.conf.arg(metavar="MODE", help_behavior_hint=""),
    ] = None,
    seed: Annotated[int | None, tyro.conf.arg(metavar="S", help_behavior_hint="")] = None,
    resume: Annotated[Switch, tyro.conf.arg(name="continue")] = False,
    plain: Switch = False,
    ascii: Switch = False,
) -> None:
    """Sit down with bots. Flags hold for this run; options set at the table are remembered.

    Args:
        opponents: West and East: easy, standard, expert, champion (the default) or any agent.
        partner: North. By default the opponents' level; beside champion, champion-search.
        coach: Who gives hints and judges reviews: champion (the default) or any agent.
        rules: A preset and changes to it, like jokers,target=300.
        mode: Skip the menu: practice, career, daily or guided.
        seed: Start a practice match on the deals of this seed.
        resume: Go on with the newest saved match.
        plain: Lines of text instead of the drawn table. Chosen by itself without a terminal.
        ascii: Draw with ASCII characters only.
    """
    if resume and (mode or rules or seed is not None):
        raise SpadesError("--continue takes its mode, rules and seed from the save: leave them out")
    if seed is not None and mode not in (None, "practice"):
        raise SpadesError(f"--seed is for practice: --mode {mode} deals its own cards")
    if rules and mode in ("daily", "guided"):
        raise SpadesError(f"--mode {mode} is always played under the classic rules")

    from spades_env.start import check_seed
    from spades_env.table import terminal, warmup
    from spades_env.table.lobby import Lobby, partner_beside
    from spades_env.table.storage.home import Home

    if seed is not None:
        check_seed(seed)
    given = {"opponents": opponents, "partner": partner, "coach": coach, "preset": rules}
    flags = {option: value.strip() for option, value in given.items() if value is not None}
    home = Home()
    with terminal.forgiving_streams(home), Lobby(home, flags) as lobby:

        def opening() -> None:
            if lobby.table is None and resume:
                lobby.resume()
            elif lobby.table is None and (mode or seed is not None):
                lobby.start(mode or "practice", seed)

        def agents_wanted() -> list[str]:
            """A lesson has its own players, and a save's are not known until it can be read."""
            chosen = lobby.preferences
            others = ["standard"] if resume or mode == "guided" else []
            partner = partner_beside(chosen.opponents, chosen.partner)
            return [chosen.opponents, partner, chosen.coach, *others]

        try:
            warming_up = warmup.under_way(agents_wanted)
            if plain or not terminal.has_screen():
                has_quit = _play_in_lines(lobby, opening, warming_up)
            else:
                has_quit = _play_on_screen(
                    lobby, opening, warming_up, ascii or not terminal.has_unicode()
                )
        except KeyboardInterrupt:
            has_quit = True
        if has_quit and lobby.table:
            lobby.table.match.insist_on_saving()


def _play_in_lines(lobby: "Lobby", opening: Opening, warming_up: "Future[None] | None") -> bool:
    """Whether the player asked to stop."""
    from spades_env.table.plain.prompt import PlainTable
    from spades_env.table.warmup import on_late_compile

    table = PlainTable(lobby, sys.stdin, sys.stdout)
    try:
        if warming_up:
            table.wait_for(warming_up)
        if not table.has_quit:
            on_late_compile(lambda notice: print(notice, file=sys.stderr, flush=True))
            opening()
            table.run()
    except KeyboardInterrupt:
        table.say("")
        table.say_goodbye()
        raise
    return table.has_quit


def _play_on_screen(
    lobby: "Lobby", opening: Opening, warming_up: "Future[None] | None", ascii_only: bool
) -> bool:
    from spades_env.table.tui.app import SpadesApp

    if not warming_up:
        opening()  # so that a mistake in the flags is an error here, and no screen is opened
    SpadesApp(lobby, opening, warming_up, ascii_only=ascii_only).run_to_end()
    return True
