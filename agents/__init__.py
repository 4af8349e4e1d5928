"""Players, and the arena that measures them. Nothing here imports torch."""

from spades_env.agents.arena.duplicate import evaluate
from spades_env.agents.arena.hands import evaluate_hands
from spades_env.agents.base import Agent, AgentError
from spades_env.agents.names import load_agent
from spades_env.views import Views

__all__ = ["Agent", "AgentError", "Views", "evaluate", "evaluate_hands", "load_agent"]
