"""Calling a Python bot on another thread, so that the caller can stop waiting for it."""

import ctypes
from collections.abc import Callable, Hashable
from threading import Event, Lock, Thread
from time import monotonic
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from spades_env.agents.external.process import FIRST_ANSWER_FACTOR, POLL_SECONDS
from spades_env.errors import SpadesError

Answer = TypeVar("Answer")

_ABANDONED_SECONDS = 10.0  # after which a call that nobody is waiting for is interrupted


class OutOfTime(BaseException):
    """Raised inside a bot. It is not an `Exception`, which the bot's own code might catch."""


class NoAnswerError(SpadesError):
    """The bot ran out of time, or was closed."""


class _Call(Thread):
    def __init__(self, work: Callable[[], object]) -> None:
        super().__init__(name="python-bot", daemon=True)
        self._work = work
        self._answer: object = None
        self._error: BaseException | None = None
        self.is_awaited, self.was_interrupted, self._is_watched = True, False, False

    def run(self) -> None:
        try:
            self._answer = self._work()
        except BaseException as error:
            self._error = error

    def result(self) -> Any:
        if self._error is not None:
            raise self._error
        return self._answer

    def interrupt(self) -> None:
        """Raise `OutOfTime` in the thread when it next runs Python code.

        An endless loop would otherwise compete for the GIL, and slow the process from then on.
        """
        if self.ident and self.is_alive():
            self.was_interrupted = True
            thread, error = ctypes.c_ulong(self.ident), ctypes.py_object(OutOfTime)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, error)

    def abandon(self) -> None:
        """Let it run on for a while, because a page that was reloaded will ask again."""
        self.is_awaited = False
        if not self._is_watched:
            self._is_watched = True
            Thread(
                target=self._interrupt_if_abandoned, name="python-bot-watch", daemon=True
            ).start()

    def _interrupt_if_abandoned(self) -> None:
        while self.is_alive() and not self.was_interrupted:
            self.join(_ABANDONED_SECONDS)
            if not self.is_awaited:
                self.interrupt()


# Python cannot end a thread that is blocked. So whoever asks the same bot the same question waits
# for the earlier call, and asking again, as a reloaded page does, leaves no further thread behind.
_ABANDONED: WeakValueDictionary[Hashable, _Call] = WeakValueDictionary()
_LOCK = Lock()


class BotThreads:
    """The calls of one bot.

    Args:
        bot: Tells this bot from others. Copies of a bot have the same value.
        seconds: How long a call may take. The first gets longer.
        cancel: Setting it has the effect of `close`.
    """

    def __init__(self, bot: Hashable, seconds: float, cancel: Event | None = None) -> None:
        self.bot, self._seconds, self._cancel = bot, seconds, cancel or Event()
        self._limit = FIRST_ANSWER_FACTOR * self._seconds
        self._awaited: dict[_Call, Hashable] = {}
        self._closed = False

    def call(self, question: Hashable, work: Callable[[], Answer]) -> Answer:
        """Return `work()`, whose answer must depend only on the bot and on `question`."""
        call, limit = self._begin((self.bot, question), work), self._limit
        deadline = monotonic() + limit
        try:
            while call.is_alive():
                self._require_open()
                if monotonic() > deadline:
                    call.interrupt()
                    raise NoAnswerError(
                        f"it gave no answer in {limit:g} seconds "
                        "(python(timeout=SECONDS): allows more time)"
                    )
                call.join(POLL_SECONDS)
        finally:
            with _LOCK:
                if (key := self._awaited.pop(call, None)) and call.is_alive():
                    _ABANDONED[key] = call
                    call.abandon()
        if call.was_interrupted:  # while an earlier caller had it
            return self.call(question, work)
        self._limit = self._seconds
        return call.result()

    def close(self) -> None:
        """Make every call raise, including those that are waiting."""
        with _LOCK:
            self._closed = True
            # A new copy of the bot may be asked before the waiting threads have woken.
            for call, key in self._awaited.items():
                _ABANDONED[key] = call
                call.abandon()
            self._awaited.clear()

    def _begin(self, key: Hashable, work: Callable[[], object]) -> _Call:
        with _LOCK:
            self._require_open()
            call = _ABANDONED.pop(key, None)
            if call is None or not call.is_alive():
                call = _Call(work)
                call.start()
            self._awaited[call], call.is_awaited = key, True
        return call

    def _require_open(self) -> None:
        if self._closed or self._cancel.is_set():
            raise NoAnswerError("it was closed")
