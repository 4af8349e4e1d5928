from spades_env._core.knowledge import DealCounts as Ways  # FORWARD  # noqa
from spades_env._core.knowledge import count_deals as count_deals  # FORWARD  # noqa
from spades_env._core.knowledge import hidden_cards as hidden_cards  # FORWARD  # noqa
from spades_env._core.knowledge import invent_passes as invent_passes  # FORWARD  # noqa
from spades_env._core.knowledge import redeal as redeal  # FORWARD  # noqa
from spades_env._core.knowledge import empty_deal_counts as scratch  # FORWARD  # noqa
from spades_env._core.knowledge import suit_limits as _share  # FORWARD  # noqa
