"""`cmd:COMMAND`: a program that speaks the line protocol, as an agent."""

import json
import os
import sys
from concurrent.futures import Future
from contextlib import suppress
from time import monotonic
from typing import Any

import numpy as np

from spades_env._core.layout import Ints
from spades_env.agents.base import Agent, AgentError, checked
from spades_env.agents.external.answers import blamed, legal_action
from spades_env.agents.external.process import TIMEOUT_VARIABLE, AlreadyFailedError, Process
from spades_env.agents.external.protocol import describe, read_answer
from spades_env.errors import one_of, quote, whole_number
from spades_env.view import Views

_SECONDS_A_MOVE = 10.0
_SECONDS_TO_LEAVE, _SECONDS_IN_HASTE = 1.0, 0.1
_MOST_PROCESSES, _LONGEST_PIPELINE = 256, 1024


def _seconds_a_move(given: object) -> float:
    name, value = "timeout", given
    if given is None:
        name, value = TIMEOUT_VARIABLE, os.environ.get(TIMEOUT_VARIABLE, _SECONDS_A_MOVE)
    with suppress(ValueError):
        if 0 < float(str(value)) <= 86_400:
            return float(str(value))
    raise AgentError(f"{name} must be a number of seconds, not {quote(value)}")


class Program(Agent):
    """The command is split as a shell would split it, but no shell runs."""

    def __init__(self, command: str, options: dict[str, Any]) -> None:
        for option in options:
            one_of("option of cmd", option, ("processes", "pipeline", "timeout"))
        processes = whole_number("processes", options.get("processes", 1), 1, _MOST_PROCESSES)
        # One by default: a bot may take each read from its input for one whole request.
        pipeline = whole_number("pipeline", options.get("pipeline", 1), 1, _LONGEST_PIPELINE)
        seconds = _seconds_a_move(options.get("timeout"))
        self._source, self._useful_batch = (command, options), processes * pipeline
        self._processes: list[Process] = []
        try:
            for _ in range(processes):
                self._processes.append(Process(command, seconds, pipeline))
        except (OSError, ValueError) as error:
            self.close()
            cause = getattr(error, "strerror", None) or error
            raise AgentError(f"cannot start {quote('cmd:' + command)}: {cause}") from None

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy starts processes of its own."""
        return Program, self._source, {"name": self.name}

    def act(self, views: Views, luck: Ints) -> Ints:
        views, luck = checked(views, luck)
        actions = np.empty(len(views), np.int64)
        try:
            asked = [self._ask(describe(v, int(seed))) for v, seed in zip(views, luck, strict=True)]
            for index, (process, answer) in enumerate(asked):
                with blamed(self, index):
                    given, action = read_answer(process.receive(answer))
                    actions[index] = legal_action(views[index], given, action)
        except AlreadyFailedError as error:
            raise AgentError(f"agent {quote(self.name)} failed: {error}") from None
        return actions

    def _ask(self, request: dict[str, Any]) -> tuple[Process, Future[bytes]]:
        process = min(self._processes, key=lambda process: process.backlog)
        return process, process.send(json.dumps(request).encode() + b"\n")

    def close(self) -> None:
        """Close their input, allow them a moment to leave, then end them and all they started."""
        interrupted = isinstance(sys.exception(), KeyboardInterrupt)
        deadline = monotonic() + (_SECONDS_IN_HASTE if interrupted else _SECONDS_TO_LEAVE)
        try:
            for process in self._processes:
                process.hang_up()
            for process in self._processes:
                process.wait(deadline - monotonic())
        finally:
            for process in self._processes:
                process.kill()
