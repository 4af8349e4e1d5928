from spades_env.agents.external.adapters import ProgramBot as Program  # FORWARD  # noqa
