from spades_env._core.layout import copy_tables as copy_tables  # FORWARD  # noqa
from spades_env._core.layout import empty_tables as empty_tables  # FORWARD  # noqa
from spades_env._core.knowledge import hide_all as hide_all  # FORWARD  # noqa
