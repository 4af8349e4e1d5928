"""The agents and judges in use, each loaded once. Many tables and threads may share them."""

from collections.abc import Iterable
from threading import RLock

from spades_env.agents.base import Agent
from spades_env.agents.coach.judge import Judge
from spades_env.agents.names import load_agent, runs_code
from spades_env.errors import SpadesError, quote


class Roster:
    """`trusted` are the names that the command line gave. No other name may run code."""

    def __init__(self, trusted: Iterable[str] = ()) -> None:
        self._trusted = set(trusted)
        self._agents: dict[str, Agent] = {}
        self._judges: dict[str, Judge] = {}
        self._lock = RLock()

    def agent(self, name: str) -> Agent:
        with self._lock:
            if name not in self._agents:
                if runs_code(name) and name not in self._trusted:
                    raise SpadesError(
                        f"{quote(name)} is a program, and runs only if you name it on the "
                        "command line"
                    )
                self._agents[name] = load_agent(name)
            return self._agents[name]

    def judge(self, name: str) -> Judge:
        with self._lock:
            if name not in self._judges:
                self._judges[name] = Judge(self.agent(name))
            return self._judges[name]

    def restart_programs(self) -> None:
        """An outside program that has failed stays down, so a second try needs a new one."""
        with self._lock:
            for name in [name for name in self._agents if runs_code(name)]:
                self._judges.pop(name, None)
                self._agents.pop(name).close()

    def close(self) -> None:
        for agent in list(self._agents.values()):
            agent.close()
