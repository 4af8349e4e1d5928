"""Terminal output that the commands share: a progress bar, warnings, and figures as text."""

import ctypes
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from threading import Lock
from time import monotonic
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Column, Table

from spades_env.errors import printable
from spades_env.wording import percent

if TYPE_CHECKING:
    from spades_env.agents import Agent
    from spades_env.rules import Rules

_SECONDS_PER_LOG_LINE = 60


class ProgressBar:
    """A bar on a terminal. When the output goes to a log, a line once a minute."""

    def __init__(self, progress: Progress, total: float, logged: bool) -> None:
        self._progress, self._total, self._logged = progress, total, logged
        self._task = progress.add_task("", total=total)
        self._done, self._last_line, self._lock = 0.0, monotonic(), Lock()

    def show(self, done: float, text: str = "") -> None:
        self._done = done
        self._progress.update(self._task, completed=done, description=text)
        if self._logged and monotonic() - self._last_line >= _SECONDS_PER_LOG_LINE:
            self._last_line = monotonic()
            share = percent(min(done / self._total, 1))
            print(f"{share} {text}".rstrip(), file=sys.stderr, flush=True)

    def advance(self, amount: float) -> None:
        with self._lock:
            self.show(self._done + amount)


@contextmanager
def progress_bar(total: float, shown: bool = True) -> Iterator[ProgressBar]:
    """Show a bar on standard error, so that standard output holds only the result."""
    console, live = Console(stderr=True), shown and sys.stderr.isatty()
    text = TextColumn("{task.description}", markup=False)
    columns = BarColumn(20), TaskProgressColumn(), TimeRemainingColumn(), text
    with Progress(*columns, console=console, transient=True, disable=not live) as progress:
        yield ProgressBar(progress, total, logged=shown and not live)


@contextmanager
def stdout_to_stderr() -> Iterator[None]:
    """Send whatever users' bots print, from Python or from C, to standard error."""
    sys.stdout.flush()
    real_stdout = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        with suppress(OSError):  # failing to write a bot's output is not our failure
            sys.stdout.flush()
        if sys.platform != "win32":
            ctypes.CDLL(None).fflush(None)
        os.dup2(real_stdout, 1)
        os.close(real_stdout)


def plain_console() -> Console:
    """A console that never reads users' names as markup, nor wraps them in a file or a pipe."""
    width = None if sys.stdout.isatty() else sys.maxsize
    return Console(markup=False, emoji=False, highlight=False, width=width)


def warn_of_caveats(agents: Iterable["Agent"], *rule_sets: "Rules") -> None:
    for caveat in dict.fromkeys(agent.caveat(rules) for agent in agents for rules in rule_sets):
        if caveat:
            print(f"warning: {printable(caveat)}", file=sys.stderr)


def format_figure(value: float | None, spec: str) -> str:
    """Like `format`, with a dash for None. A spec like `.1%` is a share, for `percent` to write."""
    if share := re.fullmatch(r"\.(\d)%", spec):
        return percent(value, int(share[1]))
    return "-" if value is None else format(value, spec)


def span(interval: tuple[float, float], spec: str) -> str:
    return " to ".join(format_figure(end, spec) for end in interval)


def figures_table(headers: list[str]) -> Table:
    """A column of labels, and then one of figures under each header."""
    columns = (Column(printable(header), justify="right", overflow="fold") for header in headers)
    return Table(Column("", overflow="fold"), *columns, box=box.SIMPLE_HEAD)


def with_interval(
    value: float | None, interval: tuple[float, float] | None, spec: str, gap: str = " "
) -> str:
    return format_figure(value, spec) + (f"{gap}({span(interval, spec)})" if interval else "")
