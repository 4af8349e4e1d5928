from spades_env.agents.model_players import NetworkPlayer as NetworkPlayer  # FORWARD  # noqa
