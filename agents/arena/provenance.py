"""What made a result: the package's version, and each agent's resolved name and weights."""

from collections.abc import Sequence
from functools import cache
from importlib import metadata
from itertools import count
from typing import Any

from spades_env.agents.base import Agent, Combined, Partnership
from spades_env.agents.external.adapters import ThreadedAgent
from spades_env.agents.model_players import NetworkPlayer
from spades_env.agents.names import resolved_name

# By the name that the result uses: the resolved `name`, `sha256`, and for two agents `parts`.
AgentDetails = dict[str, dict[str, Any]]


@cache
def package_version() -> str | None:
    """The installed version, or None in a checkout that was never installed."""
    try:
        return metadata.version("spades-env")
    except metadata.PackageNotFoundError:
        return None


def agent_details(agents: Sequence[Agent]) -> AgentDetails:
    """A result's `agents`. Different objects may share a name, so the later ones are numbered."""
    details: AgentDetails = {}
    for agent in agents:
        entry = _describe(agent)
        keys = (agent.name if number == 1 else f"{agent.name} ({number})" for number in count(1))
        details[next(key for key in keys if details.get(key, entry) == entry)] = entry
    return details


def _describe(agent: Agent) -> dict[str, Any]:
    if isinstance(agent, ThreadedAgent):
        return _describe(agent._agent) | {"name": agent.name}
    if isinstance(agent, Combined):
        parts = [_describe(part) for part in agent.parts]
        form = "{}+{}" if isinstance(agent, Partnership) else "bids={},cards={}"
        name = form.format(*(part["name"] for part in parts))
        return {"name": name, "sha256": None, "parts": parts}
    sha256 = agent.sha256 if isinstance(agent, NetworkPlayer) else None
    return {"name": resolved_name(agent.name), "sha256": sha256}
