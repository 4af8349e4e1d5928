"""What kind of terminal the command has, if any."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from spades_env.errors import SpadesError, printable
from spades_env.table.storage.home import Home


def has_screen() -> bool:
    streams = (sys.stdin, sys.stdout)
    return all(s is not None and s.isatty() for s in streams) and os.environ.get("TERM") != "dumb"


def has_unicode() -> bool:
    try:
        "♠╭█".encode(sys.stdout.encoding or "ascii")
    except (UnicodeError, LookupError):
        return False
    return True


@contextmanager
def forgiving_streams(home: Home) -> Iterator[None]:
    """Stray bytes in or out are no crash, and no notice or error reaches the terminal raw."""
    sys.stdin = sys.stdin or io.StringIO()
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace", newline=None)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        yield
    except SpadesError as error:
        raise SpadesError(printable(str(error))) from None
    finally:
        for notice in home.take_notices():
            print(notice, file=sys.stderr)
