"""`spades play`."""

import sys
from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, Annotated, Literal

import tyro

from spades_env.errors import SpadesError

if TYPE_CHECKING:
    from spades_env.table.lobby import Lobby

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
        opponents: West and East: easy, beginner, novice, improver, standard, advanced, expert,
            master, champion (the default), grandmaster, or any other agent.
        partner: North. By default the opponents' level; beside champion, champion-search.
        coach: Who gives hints and judges reviews: champion (the default) or any agent.
        rules: A preset and changes to it, like jokers,target=300.
        mode: Skip the menu: practice, career, daily or guided.
        seed: Start a practice match on the deals of this seed.
        resume: Go on with the newest saved match.
        plain: Lines of text instead of the drawn table. Chosen by itself without a terminal.
        ascii: Draw with ASCII characters only.
    """
    if resume and (mode, rules, seed) != (None, None, None):
        raise SpadesError("--continue takes its mode, rules and seed from the save: leave them out")
    if plain and ascii:
        raise SpadesError("--ascii is for the drawn table: with --plain, leave it out")
    if seed is not None and mode not in (None, "practice"):
        raise SpadesError(f"--seed is for practice: --mode {mode} deals its own cards")
    if rules is not None and mode in ("daily", "guided"):
        raise SpadesError(f"--mode {mode} is always played under the classic rules")

    from spades_env.game_start import check_seed
    from spades_env.table import terminal
    from spades_env.table.lobby import Lobby
    from spades_env.table.precompile import precompile_for
    from spades_env.table.profile import Profile
    from spades_env.wording import sentence

    if seed is not None:
        check_seed(seed)
    flags = option_flags(opponents=opponents, partner=partner, coach=coach, preset=rules)
    is_drawn = not plain and terminal.has_screen()
    with (
        Profile(flags) as profile,
        terminal.safe_streams(profile.notices),
        Lobby(profile, cancellable_bots=is_drawn) as lobby,
    ):
        lobby.check_flags()

        def open_first_match() -> None:
            if lobby.session is None and resume:
                lobby.resume_newest()
            elif lobby.session is None and (mode or seed is not None):
                lobby.start_as_flagged(mode or "practice", seed)

        def agents_wanted() -> list[str]:
            """A lesson has its own players, and a saved match's are unknown until it is read."""
            chosen = lobby.preferences
            others = ["standard"] if resume or mode == "guided" else []
            return [chosen.opponents, chosen.partner_agent, chosen.coach, *others]

        try:
            compiling = precompile_for(agents_wanted)
            if not is_drawn:
                has_quit = _play_in_lines(lobby, open_first_match, compiling)
            else:
                ascii_only = ascii or not terminal.has_unicode()
                has_quit = _play_on_screen(lobby, open_first_match, compiling, ascii_only)
        except KeyboardInterrupt:
            has_quit = True
        try:
            profile.matches.require_saved()
        except SpadesError as error:
            if has_quit:
                raise
            profile.notices.add(sentence(error))


def option_flags(**given: str | None) -> dict[str, str]:
    """The table's options that the command line has set."""
    return {option: value.strip() for option, value in given.items() if value is not None}


def _play_in_lines(
    lobby: "Lobby", open_first_match: Callable[[], None], compiling: "Future[None] | None"
) -> bool:
    """Returns whether the player asked to stop."""
    from spades_env.table.plain.prompt import PlainTable
    from spades_env.table.precompile import on_late_compile

    table = PlainTable(lobby, sys.stdin, sys.stdout)
    try:
        if compiling:
            table.wait_for(compiling)
        if not table.has_quit:
            on_late_compile(lambda notice: print(notice, file=sys.stderr, flush=True))
            open_first_match()
            table.run()
    except KeyboardInterrupt:
        table.say("")
        table.say_goodbye()
        raise
    return table.has_quit


def _play_on_screen(
    lobby: "Lobby",
    open_first_match: Callable[[], None],
    compiling: "Future[None] | None",
    ascii_only: bool,
) -> bool:
    from spades_env.table.tui.app import SpadesApp

    if not compiling:
        open_first_match()  # a mistake in the flags is then an error, before any screen opens
    SpadesApp(lobby, open_first_match, compiling, ascii_only=ascii_only).run_to_end()
    return True
