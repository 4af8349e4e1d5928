"""Positions with one clearly right answer, where the score, a nil or a set changes the usual move.

`python -m tests.agents.blind_spots AGENT...` prints how often each agent finds it, kind by kind.
"""
