"""Other people's bots as agents: `module:callable` in Python, and `cmd:COMMAND` as a program."""

import inspect
import json
import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import partial
from threading import Event, Lock
from time import monotonic
from typing import Any

import numpy as np

from spades_env._core.layout import Floats, Ints
from spades_env.agents.base import Agent, AgentError, MoveError, check_inputs
from spades_env.agents.calling import import_object, users_code
from spades_env.agents.external.bot_threads import BotThreads, NoAnswerError
from spades_env.agents.external.process import AlreadyFailedError, Process
from spades_env.agents.external.protocol import MOST_PAST_HANDS, describe, read_answer
from spades_env.errors import SpadesError, one_of, quote, whole_number
from spades_env.game import View, as_action, illegal_reason
from spades_env.pickling import reduce_to_call
from spades_env.rules import Rules
from spades_env.views import Views

Arguments = dict[str, Any] | None  # None if the name has no brackets
_Source = tuple[str, Arguments, dict[str, Any]]  # what `load_callable` was given

_DEFAULT_TIMEOUT = 10.0  # seconds for each answer of a program, or of a server's Python bot
_SECONDS_TO_EXIT = 1.0
_SECONDS_TO_EXIT_AFTER_CTRL_C = 0.1
_MOST_PROCESSES, _LONGEST_PIPELINE = 256, 1024


class PythonBot(Agent):
    """Calls a user's function for each move, one call at a time, and checks its answer."""

    _useful_batch = 1

    def __init__(
        self, function: Callable[[View], object], source: _Source, threads: BotThreads | None
    ) -> None:
        self._function, self._source, self._threads = function, source, threads
        self._lock = Lock()
        self._close_count = 0

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is loaded by name again, so even a lambda or a closure can be pickled."""
        return reduce_to_call(load_callable, self._source, {"name": self.name})

    def act(self, views: Views, luck: Ints) -> Ints:
        views, _ = check_inputs(views, luck)
        actions, close_count = np.empty(len(views), np.int64), self._close_count
        for index, view in enumerate(views):
            with _naming_failure(self, index), self._lock:
                if self._close_count != close_count:
                    raise SpadesError("it was closed")
                move = self._ask(View(view._tables.copy(), view._past))
                actions[index] = _require_legal(view, move, as_action(move))
        return actions

    def _ask(self, view: View) -> object:
        def call() -> object:
            with users_code("it raised"):
                return self._function(view)

        if not self._threads:
            return call()
        return self._threads.call((view._tables.tobytes(), view._past), call)

    def close(self) -> None:
        """Make any `act` that is running on another thread stop."""
        self._close_count += 1
        if self._threads:
            self._threads.close()


class ThreadedAgent(Agent):
    """Calls a user's own `Agent` on other threads, so that the caller can stop waiting for it."""

    def __init__(self, agent: Agent, source: _Source, threads: BotThreads) -> None:
        self._agent, self._source, self._threads = agent, source, threads
        self._useful_batch = agent._useful_batch

    def __reduce__(self) -> tuple[Any, ...]:
        return reduce_to_call(load_callable, self._source, {"name": self.name})

    def act(self, views: Views, luck: Ints) -> Ints:
        return self._ask("act", *check_inputs(views, luck))

    def weigh(self, views: Views, luck: Ints) -> Floats:
        return self._ask("weigh", *check_inputs(views, luck))

    def _ask(self, method: str, views: Views, seeds: Ints) -> Any:
        failure = f"agent {quote(self.name)} failed"
        call = users_code(failure)(partial(getattr(self._agent, method), views, seeds))
        past = tuple(array.tobytes() for array in views._past.to_arrays().values())
        request = method, views._tables.tobytes(), past, seeds.tobytes()
        try:
            return self._threads.call(request, call)
        except NoAnswerError as error:
            raise AgentError(f"{failure}: {error}") from error

    def caveat(self, rules: Rules) -> str | None:
        return self._agent.caveat(rules)

    def close(self) -> None:
        self._threads.close()
        # The agent's own `close` may wait for a call that hangs.
        call = users_code(f"cannot close agent {quote(self.name)}")(self._agent.close)
        with suppress(NoAnswerError):
            BotThreads(self._threads.bot, _SECONDS_TO_EXIT).call("close", call)


def _needs_no_view(function: Callable[..., object], arguments: dict[str, Any]) -> bool:
    """Whether `arguments` alone are enough to call the function, which makes it a factory."""
    try:
        inspect.signature(function).bind(**arguments)
    except TypeError:
        inspect.signature(function).bind(None, **arguments)  # raises if a view does not fit either
        return False
    return True


def load_callable(
    name: str,
    arguments: Arguments = None,
    options: dict[str, Any] | None = None,
    cancel: Event | None = None,
) -> Agent:
    """Load a function from a view to a move, an `Agent`, or a factory that returns either.

    `options` are those of `python(...):`, and `cancel` is as for `load_agent`. With neither a time
    limit nor `cancel`, the bot runs on its caller's thread, which is faster.
    """
    source = (name, arguments, options := options or {})
    for option in options:
        one_of("option of python", option, ("timeout",))
    seconds = _timeout_seconds(options, "SPADES_PYTHON_TIMEOUT")
    if seconds is None and cancel is None:
        bot = _build_bot(name, arguments)
        return bot if isinstance(bot, Agent) else PythonBot(bot, source, None)
    # A bot in an endless loop competes for the GIL with every other thread until it is interrupted.
    seconds = seconds or _DEFAULT_TIMEOUT
    loading, playing = (BotThreads(repr(source), seconds, cancel) for _ in range(2))
    try:
        bot = loading.call("load", partial(_build_bot, name, arguments))
    except NoAnswerError as error:
        raise AgentError(f"cannot load {quote(name)}: {error}") from None
    if isinstance(bot, Agent):
        return ThreadedAgent(bot, source, playing)
    return PythonBot(bot, source, playing)


def _build_bot(name: str, arguments: Arguments) -> Agent | Callable[[View], object]:
    found = import_object(name)
    with users_code(f"cannot load {quote(name)}"):
        if isinstance(found, type) and (issubclass(found, Agent) or arguments is not None):
            found = found(**arguments or {})
        elif arguments is not None:
            if not callable(found):
                raise AgentError(f"{quote(name)} takes no arguments")
            is_factory = _needs_no_view(found, arguments)
            found = found(**arguments) if is_factory else partial(found, **arguments)
    if not isinstance(found, Agent) and not callable(found):
        raise AgentError(f"{quote(name)} is neither a function nor an Agent")
    return found


def _timeout_seconds(options: dict[str, Any], variable: str) -> float | None:
    """The option `timeout`, or else the environment's `variable`. None if neither is given."""
    if "timeout" in options:
        name, value = "timeout", options["timeout"]
    elif variable in os.environ:
        name, value = variable, os.environ[variable]
    else:
        return None
    with suppress(ValueError):
        if 0 < float(str(value)) <= 86_400:
            return float(str(value))
    raise AgentError(f"{name} must be a number of seconds, not {quote(value)}")


class ProgramBot(Agent):
    """A program that speaks the line protocol.

    The command is split as a shell would split it, but no shell runs.
    """

    def __init__(self, command: str, options: dict[str, Any]) -> None:
        for option in options:
            one_of("option of cmd", option, ("processes", "pipeline", "timeout", "past_hands"))
        processes = whole_number("processes", options.get("processes", 1), 1, _MOST_PROCESSES)
        # The default is 1, because a simple bot may treat each read as one whole request.
        pipeline = whole_number("pipeline", options.get("pipeline", 1), 1, _LONGEST_PIPELINE)
        seconds = _timeout_seconds(options, "SPADES_CMD_TIMEOUT") or _DEFAULT_TIMEOUT
        past_hands = options.get("past_hands", MOST_PAST_HANDS)
        self._past_hands = whole_number("past_hands", past_hands, 0, MOST_PAST_HANDS)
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
        return reduce_to_call(ProgramBot, self._source, {"name": self.name})

    def act(self, views: Views, luck: Ints) -> Ints:
        views, seeds = check_inputs(views, luck)
        actions = np.empty(len(views), np.int64)
        try:
            pairs = zip(views, seeds.tolist(), strict=True)
            asked = [self._ask(describe(view, seed, self._past_hands)) for view, seed in pairs]
            for index, (process, answer) in enumerate(asked):
                with _naming_failure(self, index):
                    given, action = read_answer(process.receive(answer))
                    actions[index] = _require_legal(views[index], given, action)
        except AlreadyFailedError as error:
            raise AgentError(f"agent {quote(self.name)} failed: {error}") from None
        return actions

    def _ask(self, request: dict[str, Any]) -> tuple[Process, Future[bytes]]:
        process = min(self._processes, key=lambda process: process.backlog)
        return process, process.send(json.dumps(request).encode() + b"\n")

    def close(self) -> None:
        """Close each process's input, give it a moment to exit, then kill it and its children."""
        interrupted = isinstance(sys.exception(), KeyboardInterrupt)
        seconds = _SECONDS_TO_EXIT_AFTER_CTRL_C if interrupted else _SECONDS_TO_EXIT
        deadline = monotonic() + seconds
        try:
            for process in self._processes:
                process.close_input()
            for process in self._processes:
                process.wait(deadline - monotonic())
        finally:
            for process in self._processes:
                process.kill()


def _require_legal(view: View, given: object, action: int) -> int:
    if action not in view.legal_actions:
        raise SpadesError(f"{quote(given)} is illegal: {illegal_reason(view, action)}")
    return action


@contextmanager
def _naming_failure(agent: Agent, index: int) -> Iterator[None]:
    """Add the agent's name, and the index of the view, to an error raised in the block."""
    try:
        yield
    except SpadesError as error:
        raise MoveError(f"agent {quote(agent.name)} failed: {error}", index) from error
