"""Keeping one match on disk as it is played. Trouble with the disk is told, and play goes on."""

from spades_env.errors import SpadesError
from spades_env.table.storage.career import Career, update_career
from spades_env.table.storage.home import Home, KeptFileError
from spades_env.table.storage.saves import Save
from spades_env.table.storage.store import SaveLock, SaveStore

COUNTED_MODES = ("practice", "career", "daily")  # in the statistics and the measure of skill


class Keeper:
    def __init__(self, home: Home, save: Save, lock: SaveLock) -> None:
        self._home, self._save, self._lock = home, save, lock
        self.path = save.path  # moves to the records when the match ends
        self.career: Career | None = None  # as of the last finished hand, if that was counted
        self._trouble: str | None = None
        self.keep(count=bool(save.game.history))

    @property
    def is_saved(self) -> bool:
        return self._trouble is None

    def keep(self, *, count: bool) -> None:
        """Save, count, archive: in this order a kill at any point is made good on continuing."""
        self._write()
        counted = not count or self._count()
        if self._save.game.over and counted and self.is_saved:
            try:
                self.path = SaveStore(self._home).archive(self._save.path)
            except SpadesError as error:
                self._home.tell(f"The finished match stays with the saves: {error}.")

    def insist(self) -> None:
        try:
            self._save.write()
        except SpadesError as error:
            raise SpadesError(f"the match could not be saved: {error}") from None

    def close(self) -> None:
        self._lock.release()

    def _write(self) -> None:
        try:
            self._save.write()
        except SpadesError as error:
            self._trouble = f"The match is not being saved: {error}. You can play on."
            self._home.tell(self._trouble)
            return
        self.path = self._save.path
        if self._trouble:
            self._home.recovered(self._trouble, "The match is being saved again.")
            self._trouble = None

    def _count(self) -> bool:
        """False if it is worth trying again later."""
        mode = self._save.ticket.mode
        if mode not in COUNTED_MODES:
            return True
        self.career = None
        try:
            self.career = update_career(self._home, self._save)
        except SpadesError as error:
            self._home.tell(f"The career and statistics are not being updated: {error}.")
            return isinstance(error, KeptFileError) and mode != "career"
        return True
