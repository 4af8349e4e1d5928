from spades_env.agents.bots.standard import standard_card as careful_card  # FORWARD  # noqa
from spades_env.agents.bots.standard import standard_move as careful_move  # FORWARD  # noqa
