from spades_env.agents.search.rollouts import move_values as move_values  # FORWARD  # noqa
from spades_env.agents.search.rollouts import play_on as play_on  # FORWARD  # noqa
