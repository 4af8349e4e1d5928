from spades_env.pettingzoo_envs import SpadesEnv as SpadesEnv  # FORWARD  # noqa
from spades_env.pettingzoo_envs import _LoopError as _LoopError  # FORWARD  # noqa
from spades_env.pettingzoo_envs import env as env  # FORWARD  # noqa
