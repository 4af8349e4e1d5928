"""The agents and coaches that tables use: the local player's, and those of a site's visitors."""

from collections.abc import Iterable, Mapping
from functools import partial
from threading import Event, RLock

from spades_env.agents.base import Agent, AgentError
from spades_env.agents.coach.judge import Judge
from spades_env.agents.names import load_agent, runs_code
from spades_env.agents.pooled import PooledAgent, PooledJudge, snapshot
from spades_env.errors import SpadesError, quote
from spades_env.table.match import OFFERED, agent_title, level_of
from spades_env.table.processes import ProcessPool


class AgentPool:
    """Agents and their judges by name, each loaded once. Threads may share it.

    Args:
        trusted: The names that the command line gave. No other name may run code.
        shared: Another pool, which loads every agent that runs no code of the user's.
        cancellable: Run Python bots on threads of their own, so that `stop_programs` frees whoever
            is waiting for one that hangs.
    """

    def __init__(
        self, trusted: Iterable[str], shared: "AgentPool | None" = None, cancellable: bool = False
    ) -> None:
        self._trusted, self._shared = set(trusted), shared
        self._cancel = Event() if cancellable else None
        self._processes: ProcessPool | None = None
        self._offered: dict[str, Agent] = {}
        self._agents: dict[str, Agent] = {}
        self._judges: dict[str, Judge] = {}
        self._lock = RLock()

    @property
    def offered(self) -> tuple[str, ...]:
        """The agents that the options list besides the levels."""
        return self._shared.offered if self._shared else tuple(self._offered)

    def serve_site(self, processes: ProcessPool, offers: Mapping[str, str]) -> None:
        """From now on, agents that run no code think in `processes`, as do those in `offers`.

        Args:
            processes: The pool.
            offers: By the title that visitors see, the name that loads each offered agent.

        Raises:
            SpadesError: An offered agent cannot be loaded.
        """
        with self._lock:
            self._processes = processes
            self._agents.clear()
            self._judges.clear()
            for title, name in offers.items():
                with load_agent(name, cancel=Event()) as loaded:
                    loaded.name = title  # its caveats then hold no path
                    self._offered[OFFERED + title] = _pooled(name, loaded, processes)

    def for_one_table(self, cancellable: bool) -> "AgentPool":
        """A pool that starts its own outside programs, so that a stalled one holds up one table."""
        return AgentPool(self._trusted, self, cancellable)

    def agent(self, name: str) -> Agent:
        if self._shared and not runs_code(name):
            return self._shared.agent(name)
        if name.startswith(OFFERED):
            if name not in self._offered:
                raise SpadesError(f"this server does not offer {quote(agent_title(name))} now")
            return self._offered[name]
        with self._lock:
            if name not in self._agents:
                if runs_code(name) and name not in self._trusted:
                    raise AgentError(
                        f"{quote(name)} is a program, and runs only if you name it on the "
                        "command line"
                    )
                agent = load_agent(name, cancel=self._cancel)
                self._agents[name] = (
                    _pooled(name, agent, self._processes) if self._processes else agent
                )
            return self._agents[name]

    def loads_on_first_use(self, name: str) -> bool:
        """Whether to leave a user's bot to the thread that asks for its move, as it may hang.

        The command line named it, so it has loaded once already. A model is not left, because the
        table has to say at once whether it was trained for the rules.
        """
        is_bot = name in self._trusted and runs_code(name) and "@" not in name
        return is_bot and self._cancel is not None

    def judge(self, name: str) -> Judge:
        if self._shared and not runs_code(name):
            return self._shared.judge(name)
        with self._lock:
            if name not in self._judges:
                agent = self.agent(name)
                if self._processes and isinstance(agent, PooledAgent):
                    self._judges[name] = PooledJudge(agent, partial(self._processes.run, "advice"))
                else:
                    self._judges[name] = Judge(agent)
            return self._judges[name]

    def stop_programs(self) -> bool:
        """Close the user's programs and Python bots, and return whether any was loaded.

        Each starts afresh when it is next needed.
        """
        if self._cancel:
            self._cancel.set()  # first, because a bot that hangs as it loads holds the lock
        with self._lock:
            if self._cancel:
                self._cancel = Event()
            names = [name for name in self._agents if runs_code(name)]
            for name in names:
                self._judges.pop(name, None)
                self._agents.pop(name).close()
        return bool(names)


class VisitorAgents(AgentPool):
    """All that a site's visitors can seat: the levels and the offered agents of the host's pool."""

    def __init__(self, hosts: AgentPool) -> None:
        super().__init__((), hosts)

    def for_one_table(self, cancellable: bool) -> AgentPool:
        return self

    def agent(self, name: str) -> Agent:
        return super().agent(_open_to_visitors(name))

    def judge(self, name: str) -> Judge:
        return super().judge(_open_to_visitors(name))


def _open_to_visitors(name: str) -> str:
    if not (level_of(name) or name.startswith(OFFERED)):
        raise SpadesError(f"this site does not offer {quote(name)}")
    return name


def _pooled(name: str, loaded: Agent, processes: ProcessPool) -> Agent:
    if runs_code(name):
        return PooledAgent(name, loaded, partial(processes.run, "programs"))
    # A model's file may be replaced by training, and every process must play the same weights.
    source = name if level_of(name) else snapshot(loaded, processes.folder)
    return PooledAgent(source, loaded, partial(processes.run, "moves"))
