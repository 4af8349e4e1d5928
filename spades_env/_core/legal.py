from spades_env._core.moves import LOOK_BID as LOOK_BID  # FORWARD  # noqa
from spades_env._core.moves import action_of as action_of  # FORWARD  # noqa
from spades_env._core.moves import first_illegal as first_illegal  # FORWARD  # noqa
from spades_env._core.moves import legal_cards as legal_cards  # FORWARD  # noqa
from spades_env._core.moves import legal_moves as legal_moves  # FORWARD  # noqa
from spades_env._core.moves import move_of as move_of  # FORWARD  # noqa
