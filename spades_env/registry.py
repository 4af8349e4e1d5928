"""The environments' ids. The version changes when an observation, a reward or a deal does."""

import gymnasium
import pettingzoo

GYMNASIUM_ID = "Spades-v0"
PETTINGZOO_ID = "spades_v0"


def register_environments() -> None:
    """Entry points are given by name, so that nothing is loaded until one is made."""
    if GYMNASIUM_ID not in gymnasium.registry:
        gymnasium.register(
            GYMNASIUM_ID,
            entry_point="spades_env.gym.one_seat:OneSeatEnv",
            vector_entry_point="spades_env.gym.vector:OneSeatVectorEnv",
        )
    if hasattr(pettingzoo, "register"):  # older releases have no registry
        pettingzoo.register("aec", PETTINGZOO_ID, entry_point="spades_env.aec:env")
        pettingzoo.register(
            "parallel", PETTINGZOO_ID, entry_point="spades_env.parallel:parallel_env"
        )
