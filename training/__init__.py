"""Self-play training with PPO.

Start with `ppo.py`, which is one iteration from top to bottom. `run.py` repeats it, with logs and
saves in between.
"""
