from spades_env.position import Play as Play  # FORWARD  # noqa
from spades_env.position import Position as Position  # FORWARD  # noqa
from spades_env.game import View as View  # FORWARD  # noqa
from spades_env.views import Views as Views  # FORWARD  # noqa
from spades_env.views import _IndexingError as _IndexingError  # FORWARD  # noqa
from spades_env.position import card_names as card_names  # FORWARD  # noqa
