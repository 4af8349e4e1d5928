"""Training: PPO self-play, and imitation.

Start with `ppo.py`, which is one iteration from top to bottom. `run.py` repeats it, with logs and
saves in between.
"""
