"""The `spades` command. Each subcommand is a module, whose `main` declares its flags to tyro.

Those modules import Numba, torch and Textual inside `main`, so that `--help` answers at once.
"""

import atexit
import io
import os
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial, wraps
from importlib import import_module
from importlib.metadata import version
from inspect import getdoc
from itertools import takewhile
from threading import current_thread, main_thread

from spades_env import watchdog
from spades_env.errors import SpadesError, printable, unknown

# Each command's module in this package, and its line in `spades --help`.
_COMMANDS = {
    "play": ("play", "sit down with bots"),
    "web": ("web", "the same table in a browser, alone or with friends"),
    "advise": ("advise", "ask what to bid or play in any position"),
    "review": ("review", "go through a played match, move by move"),
    "export": ("export", "write your stored matches as records"),
    "site": ("site", "back up or restore a site, or report how its people fare"),
    "train": ("train", "train a bidder and a card player by self-play"),
    "eval": ("evaluate", "play duplicate matches between two agents"),
    "ladder": ("ladder", "rate many agents by a round robin"),
    "crossplay": ("crossplay", "seat every agent as every other's partner"),
    "bench": ("bench", "measure speed, or run another benchmark"),
    "serve": ("serve", "put an agent behind the line protocol"),
}
_SHOW_THEIR_OWN_COMPILE_NOTICE = ("play", "web")
_REPEATABLE_FLAGS = (
    "--set",
    "--proxy",
    "--offer",
    "--limit",
    "--played",
    "--trick",
    "--gone",
    "--voids",
    "--help",
)
_EXIT_FAILURE, _EXIT_BAD_INPUT, _EXIT_SIGNAL_BASE = 1, 2, 128


class _Terminated(KeyboardInterrupt):
    """SIGTERM or SIGHUP, which unwind a command as Ctrl-C does. Its argument is the signal."""


def _usage() -> str:
    rows = [f"  {command:<11}{summary}" for command, (_, summary) in _COMMANDS.items()]
    return "\n".join(["usage: spades COMMAND [--help]", "", *rows])


def _refuse_repeated_flags(words: list[str]) -> None:
    """tyro would keep the last value of a flag, and silently drop the others."""
    seen: dict[str, str] = {}
    for word in takewhile(lambda word: word != "--", words):
        flag = word.partition("=")[0].replace("_", "-")
        if not flag.startswith("--") or flag in _REPEATABLE_FLAGS:
            continue
        name = flag.removeprefix("--").removeprefix("no-")
        if seen.get(name) == flag:
            raise SpadesError(f"{flag} is given twice")
        if name in seen:
            raise SpadesError(f"give {seen[name]} or {flag}, not both")
        seen[name] = flag


def _run(arguments: list[str]) -> None:
    if not arguments or arguments[0] in ("-h", "--help"):
        print(_usage())
        return
    command, *flags = arguments
    if command == "--version":
        print(version("spades-env"))
        return
    if command not in _COMMANDS:
        raise unknown("command", command, _COMMANDS)
    _refuse_repeated_flags(flags)

    import numpy  # noqa: F401  (only a BLAS that is loaded can be limited)
    import tyro
    from threadpoolctl import threadpool_limits

    if command not in _SHOW_THEIR_OWN_COMPILE_NOTICE and not {"-h", "--help"} & set(flags):
        from spades_env._core.jit import on_first_compile

        notice = "Compiling the engine for this command. That is done once, in up to a minute."
        on_first_compile(lambda: print(notice, file=sys.stderr, flush=True))
    module = import_module(f"spades_env.cli.{_COMMANDS[command][0]}")
    if command == "bench":  # it has no `main` of its own, and hands over to a benchmark's
        command, module, flags = module.select_benchmark(flags)
    elif command == "eval" and (suite := import_module("spades_env.cli.suite")).asks_for_suite(
        flags
    ):
        module = suite
    # tyro would keep the line breaks within a flag's description, and then wrap it as well.
    module.main.__doc__ = re.sub(r"\n {8}", " ", getdoc(module.main) or "")
    parse = partial(tyro.cli, prog=f"spades {command}", config=(tyro.conf.DisallowNone,))
    if (escaped := [printable(flag) for flag in flags]) != flags:
        # tyro's errors repeat the flags as they are, so let it find any mistake in escaped ones.
        parse(wraps(module.main)(lambda *_, **__: None), args=escaped)
    # Our matrix products are small. On a busy machine, BLAS's threads only wait for each other.
    with threadpool_limits(1, "blas"):
        parse(module.main, args=flags)


@contextmanager
def _signals_as_interrupts() -> Iterator[None]:
    def interrupt(number: int, _: object) -> None:
        raise _Terminated(number)

    with ExitStack() as stack:
        for number in signal.Signals if current_thread() is main_thread() else ():
            # A signal that is being ignored, as under nohup, stays ignored.
            if number.name in ("SIGTERM", "SIGHUP") and signal.getsignal(number) == signal.SIG_DFL:
                stack.callback(signal.signal, number, signal.signal(number, interrupt))
        yield


def _explain(error: BaseException) -> tuple[int, str]:
    """The exit status for an error, and its cause in one line."""
    if isinstance(error, SpadesError):
        return _EXIT_BAD_INPUT, str(error)
    if isinstance(error, KeyboardInterrupt):
        number = error.args[0] if isinstance(error, _Terminated) else signal.SIGINT
        return _EXIT_SIGNAL_BASE + number, f"interrupted by {signal.Signals(number).name}"
    if isinstance(error, OSError) and error.strerror:
        target = error.filename or "the input or output"
        return _EXIT_FAILURE, f"cannot use {target}: {error.strerror}"
    if isinstance(error, MemoryError):
        return _EXIT_FAILURE, "out of memory"
    return _EXIT_FAILURE, f"{type(error).__name__}: {error} (PYTHONDEVMODE=1 shows where)"


def _run_for_status(arguments: list[str]) -> int:
    try:
        if sys.stdout is None:
            raise SpadesError("standard output is closed")
        if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
            sys.stdout.reconfigure(errors="backslashreplace")  # for names that it cannot encode
        with _signals_as_interrupts():
            try:
                _run(arguments)
            finally:
                sys.stdout.flush()
    except (Exception, KeyboardInterrupt) as error:
        if sys.flags.dev_mode:
            raise
        status, cause = _explain(error)
        with suppress(OSError):
            print(f"spades: {printable(cause)}", file=sys.stderr)
        return status
    return 0


def _close_stdout() -> None:
    """Discard all later output: a bot may print at exit, and a failed flush would fail again."""
    with suppress(OSError, AttributeError):
        sys.stdout.flush()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


def main(arguments: list[str] | None = None) -> int:
    """Run a command line, by default this process's, and return the exit status."""
    if arguments is None:
        watchdog.start()
    status = _run_for_status(sys.argv[1:] if arguments is None else arguments)
    if arguments is None:
        atexit.register(_close_stdout)  # registered last, so it runs before any bot's handler
    return status
