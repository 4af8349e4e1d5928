"""`spades site`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import tyro

from spades_env.errors import SpadesError, printable

if TYPE_CHECKING:
    from spades_env.table.profile import Profile
    from spades_env.table.research import ReportRow

_REPORT_NOTE = """\
Only people who agreed to research are counted, in hands where nobody had help or changed seats.
Each person counts once, and the 95% intervals are over people. A lead is in points a hand.
Won leaves out undecided matches, so it flatters people who quit when they are losing."""


def main(
    task: Literal["backup", "restore", "report"],
    file: Annotated[Path | None, tyro.conf.arg(metavar="[FILE]", help_behavior_hint="")] = None,
    /,
) -> None:
    """Look after the table's folder, which $SPADES_HOME names.

    Args:
        task: backup writes FILE, also while the site runs. restore puts FILE back, once the site
            is stopped. report says how people fare against and beside each level.
        file: The backup.
    """
    from spades_env.table.profile import DATABASE_NAME, Profile, home_folder
    from spades_env.table.store.backup import back_up, restore

    database = home_folder() / DATABASE_NAME
    if task == "report":
        if file:
            raise SpadesError("spades site report takes no file: it prints the report")
        require_a_site()
        with Profile() as profile:
            print_report(profile)
    elif file is None:
        raise SpadesError(f"name the backup: spades site {task} FILE")
    elif task == "backup":
        back_up(database, file)
        print(printable(f"Backed up {database} to {file.absolute()}."))
    else:
        kept = restore(file, database)
        print(printable(f"Restored {database} from {file.absolute()}."))
        if kept:
            print(printable(f"The database that was there is kept as {kept.name}."))


def require_a_site() -> None:
    """Opening a profile would make an empty one in a folder that is mistyped."""
    from spades_env.table.profile import DATABASE_NAME, home_folder

    if not (home_folder() / DATABASE_NAME).exists():
        raise SpadesError(f"there is no site in {home_folder()}: set SPADES_HOME to its folder")


def print_report(profile: "Profile") -> None:
    from spades_env.table.research import report

    if profile.database.is_stand_in:
        raise SpadesError(f"there is no report: {profile.database.in_memory_because}")
    rows = report(profile)
    if not rows:
        print("Nobody who has agreed to research has finished a hand without help yet.")
        return
    lines = [["", "People", "Hands", "Lead", "Undecided", "Matches", "Won"], *map(_cells, rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for label, *figures in lines:
        print(label.ljust(widths[0]), *map(str.rjust, figures, widths[1:]), sep="   ")
    print(f"\n{_REPORT_NOTE}")


def _cells(row: "ReportRow") -> list[str]:
    from spades_env.table.match import agent_title

    against = agent_title(row.against)
    label = f"Beside {agent_title(row.beside)}, against" if row.beside else "Against"
    lead, won = f"{row.lead:+.1f}", "-"
    if row.lead_interval:
        lead += " ({:+.1f} to {:+.1f})".format(*row.lead_interval)
    if row.win_rate is not None and row.win_interval:
        won = "{:.0%} ({:.0%} to {:.0%})".format(row.win_rate, *row.win_interval)
    return [
        f"{label} {against}",
        str(row.people),
        str(row.hands),
        lead,
        str(row.undecided),
        str(row.matches),
        won,
    ]
