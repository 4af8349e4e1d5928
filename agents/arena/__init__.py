"""Measuring agents: duplicate matches and hands, tournaments, and their statistics."""

from spades_env.agents.arena.duplicate import Evaluation as Evaluation  # FORWARD  # noqa
