from spades_env.agents.neural.architecture import MODULE as MODULE  # FORWARD  # noqa
from spades_env.agents.neural.architecture import UserModule as OwnModule  # FORWARD  # noqa
