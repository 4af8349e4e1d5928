from spades_env.agents.external.adapters import load_callable as load_callable  # FORWARD  # noqa
