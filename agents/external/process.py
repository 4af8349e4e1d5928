"""A child process that answers lines in order. However it misbehaves, its caller never hangs."""

import os
import shlex
import signal
import subprocess
import sys
import weakref
from collections import deque
from concurrent.futures import Future, wait
from contextlib import suppress
from queue import SimpleQueue
from threading import Lock, Semaphore, Thread
from time import monotonic
from typing import IO

from spades_env import watchdog
from spades_env.agents.external.protocol import read_lines
from spades_env.errors import SpadesError

FIRST_ANSWER_FACTOR = 6  # the first answer may take longer, while the bot starts
POLL_SECONDS = 0.05  # on Windows, only a timed wait can be interrupted


class AlreadyFailedError(Exception):
    """The process failed on an earlier request than this one."""


def command_line(command: str, platform: str) -> str | list[str]:
    """The command as `Popen` takes it. On Windows, each program splits its own command line."""
    return command.strip() if platform == "win32" else shlex.split(command) or [""]


def _kill(child: subprocess.Popen[bytes]) -> None:
    """Kill the process, and any that it started."""
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
    watchdog.remove_group(child.pid)
    child.kill()
    child.wait()


class Process:
    """At most `pipeline` lines are unanswered at a time, and each answer may take `seconds`."""

    def __init__(self, command: str, seconds: float, pipeline: int) -> None:
        line, pipe = command_line(command, sys.platform), subprocess.PIPE
        self._child = subprocess.Popen(line, stdin=pipe, stdout=pipe, start_new_session=True)
        watchdog.add_group(self._child.pid)
        self._kill = weakref.finalize(self, _kill, self._child)  # also runs as Python exits
        self._seconds, self._timeout = seconds, FIRST_ANSWER_FACTOR * seconds
        self._lock, self._pipeline_slots = Lock(), Semaphore(pipeline)
        self._awaited: deque[Future[bytes]] = deque()
        self._waiting_since = monotonic()
        self._failure: str | None = None
        # Threads do the reading and writing, because a pipe can block for ever either way.
        self._unsent: SimpleQueue[bytes | None] = SimpleQueue()
        self._sent: SimpleQueue[bool] = SimpleQueue()  # True for each line, and False at the end
        Thread(target=self._write, args=[self._child.stdin], daemon=True).start()
        Thread(target=self._read, args=[self._child.stdout], daemon=True).start()

    @property
    def backlog(self) -> int:
        return len(self._awaited)

    def send(self, line: bytes) -> Future[bytes]:
        answer: Future[bytes] = Future()
        with self._lock:
            if self._failure:
                raise AlreadyFailedError(self._failure)
            if not self._awaited:
                self._waiting_since = monotonic()
            self._awaited.append(answer)
            self._unsent.put(line)
        return answer

    def receive(self, answer: Future[bytes]) -> bytes:
        while not wait([answer], POLL_SECONDS).done:
            if monotonic() - self._waiting_since > self._timeout:
                self._fail(
                    f"it gave no answer in {self._timeout:g} seconds (does it flush each line? "
                    "cmd(timeout=SECONDS): allows more time)"
                )
        return answer.result(0)

    def _write(self, stream: IO[bytes]) -> None:
        with suppress(OSError), stream:
            while (
                (line := self._unsent.get())
                and self._pipeline_slots.acquire()
                and not self._failure
            ):
                self._sent.put(True)
                stream.write(line)
                stream.flush()
        self._sent.put(False)

    def _read(self, stream: IO[bytes]) -> None:
        """Read one answer for each line sent, so that a flood fills the pipe and not our memory."""
        with suppress(OSError), stream:
            lines = read_lines(stream)
            while self._sent.get() and (line := next(lines, None)):
                with self._lock:
                    if self._awaited:
                        self._waiting_since, self._timeout = monotonic(), self._seconds
                        self._awaited.popleft().set_result(line)
                self._pipeline_slots.release()
            # Keep the pipe open while the program exits, in case it still writes something.
            self.wait(1)
        status = self._child.returncode
        how = "it closed its output" if status is None else f"exit status {status}"
        self._fail(f"it ended without answering ({how})")

    def _fail(self, cause: str) -> None:
        """Fail all the waiting requests. The oldest is reported as the one that went wrong."""
        with self._lock:
            self._failure = self._failure or cause
            for place, answer in enumerate(self._awaited):
                answer.set_exception((AlreadyFailedError if place else SpadesError)(cause))
            self._awaited.clear()
        self._unsent.put(None)
        self._pipeline_slots.release()

    def close_input(self) -> None:
        """Close the process's input, which tells it to exit."""
        self._fail("it was closed")

    def wait(self, seconds: float) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(max(seconds, 0))

    def kill(self) -> None:
        self._kill()
