"""Players, and the arena that measures them. Nothing here imports torch."""

from spades_env.agents.arena.duplicate import evaluate
from spades_env.agents.arena.hands import evaluate_hands
from spades_env.agents.arena.suites import evaluate_suite
from spades_env.agents.arena.tournaments import evaluate_crossplay, evaluate_ladder
from spades_env.agents.base import Agent, AgentError
from spades_env.agents.names import load_agent
from spades_env.views import Views

__all__ = [
    "Agent",
    "AgentError",
    "Views",
    "evaluate",
    "evaluate_crossplay",
    "evaluate_hands",
    "evaluate_ladder",
    "evaluate_suite",
    "load_agent",
]
