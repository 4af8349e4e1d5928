from spades_env.game_start import MAX_SEED as MAX_SEED  # FORWARD  # noqa
from spades_env.game_start import GameStart as Start  # FORWARD  # noqa
from spades_env.game_start import card_slot as card_slot  # FORWARD  # noqa
from spades_env.game_start import check_seed as check_seed  # FORWARD  # noqa
