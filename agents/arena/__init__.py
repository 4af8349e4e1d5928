"""Measuring agents: duplicate matches, ratings and their statistics."""

from spades_env.agents.arena.duplicate import Evaluation

__all__ = ["Evaluation"]  # pickles of release 0.1 name it here
