from spades_env.position import HandResult as HandResult  # FORWARD  # noqa
from spades_env.position import SideScore as SideScore  # FORWARD  # noqa
