"""Running Python that a user has named, so that its failures are theirs and not ours."""

import pkgutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import current_thread, main_thread
from traceback import extract_tb

from spades_env.agents.base import AgentError
from spades_env.errors import quote


def describe_failure(error: BaseException) -> str:
    """One line: what was raised, and where."""
    frames = extract_tb(error.__traceback__)
    known = frames and not frames[-1].filename.startswith("<")
    place = f" ({frames[-1].filename}, line {frames[-1].lineno})" if known else ""
    return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}{place}"


@contextmanager
def users_code(failure: str) -> Iterator[None]:
    """Whatever the block raises, `SystemExit` too, becomes an `AgentError`. Ctrl-C passes."""
    try:
        yield
    except AgentError:
        raise
    except BaseException as error:
        if isinstance(error, KeyboardInterrupt) and current_thread() is main_thread():
            raise
        raise AgentError(f"{failure}: {describe_failure(error)}") from error


def import_object(name: str) -> object:
    """What `module:attribute` names, in the environment or the current folder."""
    with users_code(f"cannot load {quote(name)}"):
        if str(Path.cwd()) not in sys.path:
            sys.path.append(str(Path.cwd()))
        return pkgutil.resolve_name(name)
