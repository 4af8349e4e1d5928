"""Other people's bots: a Python callable, or a program that speaks the line protocol."""

import json
import os
import shlex
import signal
import subprocess
import sys
from abc import abstractmethod
from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from importlib import import_module
from pathlib import Path
from queue import Empty, Queue
from threading import Lock, Thread

import numpy as np

from spades_env._core.layout import Ints
from spades_env.agents.base import Agent, AgentError
from spades_env.agents.external.protocol import MAX_LINE_BYTES, describe, read_action, read_lines
from spades_env.errors import SpadesError, quote
from spades_env.files import json_object
from spades_env.game import as_action
from spades_env.refusal import why_illegal
from spades_env.view import View, Views

_TIMEOUT_VARIABLE = "SPADES_CMD_TIMEOUT"
_SECONDS_A_MOVE = 10.0
_FIRST_MOVE_FACTOR = 6  # a program may have to load, or compile


class OneAtATime(Agent):
    """Asks for each move by itself, never from two threads at once, and checks the answer."""

    def __init__(self) -> None:
        self._lock = Lock()

    @abstractmethod
    def _ask(self, view: View) -> tuple[object, int]:
        """The answer as given, and as an action."""

    def act(self, views: Views, luck: Ints) -> Ints:
        actions = []
        for view in views:
            try:
                with self._lock:
                    given, action = self._ask(view)
                if action not in view.legal_actions:
                    raise SpadesError(f"{quote(given)} is illegal: {why_illegal(view, action)}")
            except SpadesError as error:
                raise AgentError(f"agent {quote(self.name)} failed: {error}") from error
            actions.append(action)
        return np.array(actions, np.int64)


class Function(OneAtATime):
    def __init__(self, function: Callable[[View], object]) -> None:
        super().__init__()
        self._function = function

    def _ask(self, view: View) -> tuple[object, int]:
        try:
            move = self._function(View(view._tables.copy()))
        except Exception as error:
            raise SpadesError(f"it raised {_describe_failure(error)}") from error
        return move, as_action(move)


def _describe_failure(error: Exception) -> str:
    frame = error.__traceback__
    while frame and frame.tb_next:
        frame = frame.tb_next
    file = frame.tb_frame.f_code.co_filename if frame else "<>"
    place = f" ({file}, line {frame.tb_lineno})" if frame and not file.startswith("<") else ""
    return f"{type(error).__name__}: {error}{place}"


def load_callable(name: str) -> Agent:
    """`module:callable`: a function from a view to a move, an `Agent`, or a subclass of it."""
    module, _, attribute = name.partition(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        found: object = reduce(getattr, attribute.split("."), import_module(module))
        if isinstance(found, type) and issubclass(found, Agent):
            found = found()
    except Exception as error:
        raise AgentError(f"cannot load {quote(name)}: {_describe_failure(error)}") from error
    if isinstance(found, Agent):
        return found
    if not callable(found):
        raise AgentError(f"{quote(name)} is neither a function nor an Agent")
    return Function(found)


def _seconds_a_move() -> float:
    text = os.environ.get(_TIMEOUT_VARIABLE, str(_SECONDS_A_MOVE))
    with suppress(ValueError):
        if 0 < float(text) <= 86_400:
            return float(text)
    raise AgentError(f"{_TIMEOUT_VARIABLE} must be a number of seconds, not {quote(text)}")


class Program(OneAtATime):
    """`cmd:COMMAND`. The command is split as a shell would split it, but no shell runs."""

    def __init__(self, command: str) -> None:
        super().__init__()
        self._seconds = _seconds_a_move()
        self._patience = _FIRST_MOVE_FACTOR * self._seconds
        self._failure: str | None = None
        try:
            words = shlex.split(command, posix=os.name == "posix") or [""]
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(words, stdin=pipe, stdout=pipe, start_new_session=True)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise AgentError(f"cannot start {quote('cmd:' + command)}: {cause}") from None
        # Threads do the talking, because a pipe can block for ever in either direction.
        self._requests: Queue[bytes | None] = Queue()
        self._replies: Queue[bytes | None] = Queue()
        Thread(target=self._talk, daemon=True).start()

    def _talk(self) -> None:
        to_program, from_program = self._process.stdin, self._process.stdout
        assert to_program and from_program
        lines = read_lines(from_program)
        with suppress(OSError), from_program, to_program:
            while request := self._requests.get():
                to_program.write(request)
                to_program.flush()
                self._replies.put(next(lines, None))
        self._replies.put(None)

    def _ask(self, view: View) -> tuple[object, int]:
        line = self._exchange(json.dumps(describe(view)).encode() + b"\n")
        text = line.decode(errors="replace").strip()
        if len(line) > MAX_LINE_BYTES:
            raise SpadesError(f"its answer is longer than the limit of {MAX_LINE_BYTES:,} bytes")
        try:
            reply = json_object(text)
            return reply["action"], read_action(reply["action"])
        except (SpadesError, KeyError) as error:
            cause = 'it has no "action"' if isinstance(error, KeyError) else error
            raise SpadesError(f"it answered {quote(text)}: {cause}") from None

    def _exchange(self, request: bytes) -> bytes:
        if self._failure is None:
            self._requests.put(request)
            try:
                if line := self._replies.get(timeout=self._patience):
                    self._patience = self._seconds
                    return line
                self._failure = f"it ended without answering (exit status {self._end()})"
            except Empty:
                self._failure = (
                    f"it gave no answer in {self._patience:g} seconds (does it flush each line? "
                    f"{_TIMEOUT_VARIABLE} allows more time)"
                )
        raise SpadesError(self._failure)

    def _end(self) -> int:
        """Close its input, allow it a moment to leave, then end it with whatever it started."""
        self._requests.put(None)
        try:
            return self._process.wait(1)
        except subprocess.TimeoutExpired:
            if sys.platform == "win32":
                self._process.kill()
            else:
                os.killpg(self._process.pid, signal.SIGKILL)
            return self._process.wait()

    def close(self) -> None:
        self._end()
