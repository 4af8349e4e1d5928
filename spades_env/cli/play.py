"""`spades play`."""

import sys
from typing import Annotated, Literal

import tyro

from spades_env.errors import SpadesError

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
        partner: North. By default, the opponents' level.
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

    from spades_env.table import terminal
    from spades_env.table.lobby import Lobby
    from spades_env.table.storage.home import Home

    given = {"opponents": opponents, "partner": partner, "coach": coach, "preset": rules}
    flags = {option: value.strip() for option, value in given.items() if value is not None}
    home = Home()
    with terminal.forgiving_streams(home), Lobby(home, flags) as lobby:
        if resume:
            lobby.resume()
        elif mode or seed is not None:
            lobby.start(mode or "practice", seed)
        if plain or not terminal.has_screen():
            from spades_env.table.plain.prompt import PlainTable

            PlainTable(lobby, sys.stdin, sys.stdout).run()
        else:
            from spades_env.table.tui.app import SpadesApp

            SpadesApp(lobby, ascii_only=ascii or not terminal.has_unicode()).run_to_end()
