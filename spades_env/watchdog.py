"""A small process that kills a command which outlives its second Ctrl-C or SIGTERM.

The command cannot do this itself: while a bot is in a C call that holds the GIL, no Python runs in
any thread. But Python's C handler still writes each signal's number to the wakeup file, whichever
Python handler is installed, and the watchdog reads that. However the command ends, the watchdog
then kills the outside programs that are left.

The watchdog runs this file as a script, so it imports only the standard library.
"""

import atexit
import os
import signal
import struct
import subprocess
import sys
from contextlib import suppress
from threading import Timer

_SECONDS_TO_EXIT = 2.0  # after the second signal, for a command that can still end in order
# A message is one byte: a signal's number, or one of these. The last two have a group's id next.
_FORGET_SIGNALS, _ADD_GROUP, _REMOVE_GROUP = 253, 254, 255
_GROUP_ID = struct.Struct("i")

_pipe: int | None = None  # to this process's watchdog, if it has one


def start() -> None:
    """Watch this process until it exits. Windows has neither SIGTERM nor process groups."""
    global _pipe
    if sys.platform == "win32":
        return
    reader, _pipe = os.pipe()
    os.set_blocking(_pipe, False)
    signal.set_wakeup_fd(_pipe, warn_on_full_buffer=False)
    command = [sys.executable, "-I", "-S", __file__, str(os.getpid())]
    # In a session of its own, it does not get the terminal's Ctrl-C.
    watchdog = subprocess.Popen(command, stdin=reader, start_new_session=True)
    os.close(reader)
    os.register_at_fork(after_in_child=_disconnect)  # a child's signals are not the command's
    # Handlers run in reverse order, so any that a bot registers are still watched.
    atexit.register(watchdog.wait)
    atexit.register(_disconnect)


def forget_signals() -> None:
    """Count from zero again, because the last Ctrl-C stopped one task and not the command."""
    _send(bytes([_FORGET_SIGNALS]))


def add_group(group: int) -> None:
    """Have a process group killed if the command ends before `remove_group`."""
    _send(bytes([_ADD_GROUP]) + _GROUP_ID.pack(group))


def remove_group(group: int) -> None:
    _send(bytes([_REMOVE_GROUP]) + _GROUP_ID.pack(group))


def _send(message: bytes) -> None:
    if _pipe is not None:
        with suppress(OSError):  # the command works without its watchdog
            os.write(_pipe, message)


def _disconnect() -> None:
    global _pipe
    if _pipe is not None:
        pipe, _pipe = _pipe, None
        signal.set_wakeup_fd(-1)
        os.close(pipe)


def _watch(command: int) -> None:
    """Read messages until the command has ended, which closes the pipe."""

    def kill_command() -> None:
        if os.getppid() == command:  # once it has ended, another process may have its id
            os.kill(command, signal.SIGKILL)

    groups: set[int] = set()
    signals, timer, read = 0, Timer(_SECONDS_TO_EXIT, kill_command), sys.stdin.buffer.read
    while message := read(1):
        if message[0] in (signal.SIGINT, signal.SIGTERM):
            signals += 1
            if signals == 2:
                timer.start()
        elif message[0] == _FORGET_SIGNALS:
            timer.cancel()
            signals, timer = 0, Timer(_SECONDS_TO_EXIT, kill_command)
        elif message[0] == _ADD_GROUP:
            groups.update(_GROUP_ID.unpack(read(_GROUP_ID.size)))
        elif message[0] == _REMOVE_GROUP:
            groups.difference_update(_GROUP_ID.unpack(read(_GROUP_ID.size)))
    timer.cancel()
    for group in groups:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, signal.SIGKILL)


if __name__ == "__main__":
    _watch(int(sys.argv[1]))
