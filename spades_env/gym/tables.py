from spades_env.gym.vector import TableEnv as OneTable  # FORWARD  # noqa
from spades_env.gym.vector import TableEnvs as Singles  # FORWARD  # noqa
