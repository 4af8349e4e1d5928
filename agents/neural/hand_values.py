from spades_env.agents.neural.network import hand_values as hand_values  # FORWARD  # noqa
from spades_env.agents.neural.network import write_hand_values as write_values  # FORWARD  # noqa
