from spades_env.agents.arena.statistics import SequentialTest as SequentialTest  # FORWARD  # noqa
