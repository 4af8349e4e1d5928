from spades_env.agents.model_players import ReadablePlayer as ReadablePlayer  # FORWARD  # noqa
