from spades_env.agents.calling import import_object as import_object  # FORWARD  # noqa
from spades_env.agents.calling import users_code as users_code  # FORWARD  # noqa
