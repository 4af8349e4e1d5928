from spades_env.game import illegal_reason as why_illegal  # FORWARD  # noqa
