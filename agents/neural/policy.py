from spades_env.agents.distinct import actions_of as actions_of  # FORWARD  # noqa
from spades_env.agents.neural.network import best_moves as best_moves  # FORWARD  # noqa
