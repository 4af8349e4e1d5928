from spades_env.agents.neural.features.policy_inputs import count_options as count_options  # FORWARD  # noqa
from spades_env.agents.neural.features.policy_inputs import encode as encode  # FORWARD  # noqa
from spades_env.agents.neural.features.policy_inputs import write_bids as write_bids  # FORWARD  # noqa
from spades_env.agents.neural.features.policy_inputs import write_cards as write_cards  # FORWARD  # noqa
