"""`spades export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import tyro

from spades_env.cli.play import Switch
from spades_env.cli.site import print_report, require_a_site
from spades_env.errors import SpadesError, printable

if TYPE_CHECKING:
    from spades_env.table.profile import Profile

_SHARED = "shared-"  # with which the name of each shared record begins
_OWN_FOLDERS = ("records", "saves", "tables")  # an export would overwrite the files there


def main(
    folder: Annotated[Path, tyro.conf.arg(metavar="DIR", help_behavior_hint="")],
    /,
    *,
    no_seeds: Switch = False,
    shared: Switch = False,
) -> None:
    """Write each of your stored matches, finished or not, as a record.

    Today's daily deal, and any unfinished match but practice, give only their finished hands and
    no seed.

    Args:
        folder: Where to write them. An earlier export of the same match there is replaced.
        no_seeds: Write each hand's deal instead of the match's seed, which also decides the deals
            that are still to come.
        shared: Write instead the matches of all the players who have agreed to research, with no
            names and no seeds, and print how they fare.
    """
    from spades_env.table.profile import Profile
    from spades_env.table.terminal import safe_streams
    from spades_env.wording import plural

    if shared:
        require_a_site()
    with Profile() as profile, safe_streams(profile.notices):
        if folder.resolve() in (profile.folder.resolve() / name for name in _OWN_FOLDERS):
            raise SpadesError(f"{folder} is one of the table's own folders: name another")
        if profile.database.is_stand_in:
            raise SpadesError(f"nothing was exported: {profile.database.in_memory_because}")
        written = (
            _write_shared(profile, folder) if shared else _write_own(profile, folder, no_seeds)
        )
        print(f"Wrote {plural(written, 'record')} to {printable(str(folder.absolute()))}.")
        if shared:
            print_report(profile)


def _records_in(folder: Path) -> set[str]:
    return {path.name for path in folder.glob("*.jsonl")}


def _write_own(profile: "Profile", folder: Path, no_seeds: bool) -> int:
    if any(name.startswith(_SHARED) for name in _records_in(folder)):
        raise SpadesError(f"{folder} holds shared records: add --shared, or name another folder")
    if profile.matches.is_empty():
        raise SpadesError(f"there is no match to export in {profile.folder}")
    written = 0
    for match in profile.matches.newest_first():
        is_secret = match.is_seed_secret
        if match.game.history or not is_secret:
            path = folder / match.file_name
            match.write_record(path, with_seed=not no_seeds, finished_hands_only=is_secret)
            written += 1
    if not written:
        raise SpadesError("there is nothing to export yet: no hand has been finished")
    return written


def _write_shared(profile: "Profile", folder: Path) -> int:
    """The folder then holds just what may be shared now, so an earlier export's other files go."""
    from spades_env.files import write_atomically
    from spades_env.table.research import shared_matches

    prefix = f"{_SHARED}{profile.site.alias('site')[:6]}-"  # another site's are not ours to remove
    earlier = _records_in(folder)
    if private := sorted(name for name in earlier if not name.startswith(prefix)):
        raise SpadesError(
            f"{folder} holds other records, such as {private[0]}, which are not this site's shared "
            "ones: name another folder"
        )
    written = set()
    folder.mkdir(parents=True, exist_ok=True)
    for each in shared_matches(profile):
        if each.may_be_published:
            written.add(name := prefix + each.match.file_name)
            write_atomically(folder / name, each.record_text().encode())
    for name in earlier - written:
        (folder / name).unlink()
    if withdrawn := len(earlier - written):
        print(f"Removed {withdrawn} of an earlier export's records, which may no longer be shared.")
    return len(written)
