"""`spades export`."""

from pathlib import Path
from typing import Annotated

import tyro

from spades_env.cli.play import Switch
from spades_env.errors import SpadesError, printable

_OWN_FOLDERS = ("records", "saves", "tables")  # an export would overwrite the files there


def main(
    folder: Annotated[Path, tyro.conf.arg(metavar="DIR", help_behavior_hint="")],
    /,
    *,
    no_seeds: Switch = False,
) -> None:
    """Write each of your stored matches, finished or not, as a record.

    Today's daily deal, and any unfinished match but practice, give only their finished hands and
    no seed.

    Args:
        folder: Where to write them. An earlier export of the same match there is replaced.
        no_seeds: Write each hand's deal instead of the match's seed, which also decides the deals
            that are still to come.
    """
    from spades_env.table.profile import Profile
    from spades_env.table.terminal import safe_streams
    from spades_env.wording import plural

    with Profile() as profile, safe_streams(profile.notices):
        if folder.resolve() in (profile.folder.resolve() / name for name in _OWN_FOLDERS):
            raise SpadesError(f"{folder} is one of the table's own folders: name another")
        if profile.database.is_stand_in:
            raise SpadesError(f"nothing was exported: {profile.database.in_memory_because}")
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
    print(f"Wrote {plural(written, 'record')} to {printable(str(folder.absolute()))}.")
