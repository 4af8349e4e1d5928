from spades_env.agents.bots.standard import sure_trumps as sure_trumps  # FORWARD  # noqa
