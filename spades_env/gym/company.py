"""What the two Gymnasium environments share: who sits where."""

import warnings
from contextlib import ExitStack

from spades_env.agents import Agent, load_agent
from spades_env.errors import whole_number
from spades_env.rules import Rules


class Company:
    """The agents in the three seats that are not the learner's."""

    def __init__(self, seat: int, opponents: str | Agent, partner: str | Agent | None) -> None:
        self.seat = whole_number("seat", seat, 0, 3)
        self._loaded: list[Agent] = []  # an agent that came ready-made is its owner's to close
        with ExitStack() as on_failure:
            on_failure.callback(self.close)
            self.opponents = self._load(opponents)
            self.partner = self.opponents if partner is None else self._load(partner)
            on_failure.pop_all()

    def _load(self, name: str | Agent) -> Agent:
        agent = load_agent(name)
        if agent is not name:
            self._loaded.append(agent)
        return agent

    def warn_about(self, rules: Rules) -> None:
        for caveat in {self.opponents.caveat(rules), self.partner.caveat(rules)} - {None}:
            warnings.warn(str(caveat), stacklevel=3)

    def agent_at(self, seat: int) -> Agent:
        return self.partner if seat == self.seat ^ 2 else self.opponents

    def close(self) -> None:
        while self._loaded:
            self._loaded.pop().close()
