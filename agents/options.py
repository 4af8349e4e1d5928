from spades_env.agents.distinct import distinct_moves as distinct_moves  # FORWARD  # noqa
from spades_env.agents.distinct import representative as stand_in  # FORWARD  # noqa
