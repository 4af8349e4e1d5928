"""The `spades` command. Each subcommand is a module whose `main` tyro reads the flags from.

Those modules import Numba, torch and Textual inside `main`, so that `--help` answers at once.
"""

import os
import sys
from importlib import import_module
from importlib.metadata import version

from spades_env.errors import SpadesError, unknown

_COMMANDS = {
    "play": ("play", "sit down with bots"),
    "web": ("web", "the same table in a browser, alone or with friends"),
    "advise": ("advise", "ask what to bid or play in any position"),
    "review": ("review", "go through a played match, move by move"),
    "train": ("train", "train a bidder and a card player by self-play"),
    "eval": ("evaluate", "play duplicate matches between two agents"),
    "ladder": ("ladder", "rate many agents by a round robin"),
    "crossplay": ("crossplay", "seat every agent as every other's partner"),
    "bench": ("bench", "measure speed"),
    "serve": ("serve", "put an agent behind the line protocol"),
}
_INTERRUPTED = 130


def _usage() -> str:
    rows = [f"  {command:<11}{job}" for command, (_, job) in _COMMANDS.items()]
    return "\n".join(["usage: spades COMMAND [--help]", "", *rows])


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

    import tyro

    if not {"-h", "--help"} & set(flags):
        from spades_env._core.jit import on_first_compile

        notice = "Compiling the engine. This happens once, and takes up to a minute."
        on_first_compile(lambda: print(notice, file=sys.stderr, flush=True))
    module = import_module(f"spades_env.cli.{_COMMANDS[command][0]}")
    tyro.cli(module.main, prog=f"spades {command}", args=flags)


def main(arguments: list[str] | None = None) -> int:
    try:
        _run(sys.argv[1:] if arguments is None else arguments)
    except SpadesError as error:
        print(f"spades: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        # Whoever read our output has gone; keep Python's last flush from complaining.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return 0
