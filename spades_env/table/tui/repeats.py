"""Telling a deliberate key or click from one that only repeats the one before."""

REPEAT_SECONDS = 1.0  # longer than a keyboard waits before it repeats a key that is held


class Repeats:
    """Follows the presses of one device: the keyboard or the mouse.

    A terminal does not report that a key has been released. So a press that hurried the table, or
    made a move, counts as going on until there is a pause or a different press.
    """

    def __init__(self) -> None:
        self.is_repeat = False  # whether the latest press repeats one that was spent
        self._is_spent = False
        self._latest: object = None
        self._time = 0.0

    def note(self, press: object, time: float) -> None:
        """`press` is a key's name, or the cell that was clicked."""
        is_same = press == self._latest and time - self._time < REPEAT_SECONDS
        self.is_repeat = self._is_spent = self._is_spent and is_same
        self._latest, self._time = press, time

    def spend(self) -> None:
        """The latest press has had its effect, and repeating it must have no other."""
        self._is_spent = True
