from spades_env.agents.calling import legal_choice as choice_of  # FORWARD  # noqa
from spades_env.agents.calling import let_move as let_move  # FORWARD  # noqa
