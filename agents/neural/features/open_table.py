from spades_env.agents.neural.features.critic_inputs import ITSELF as ITSELF  # FORWARD  # noqa
from spades_env.agents.neural.features.critic_inputs import OTHER_NETWORK as OTHER_NETWORK  # FORWARD  # noqa
from spades_env.agents.neural.features.critic_inputs import RULE_BOT as RULE_BOT  # FORWARD  # noqa
from spades_env.agents.neural.features.critic_inputs import encode_match as encode_match  # FORWARD  # noqa
from spades_env.agents.neural.features.critic_inputs import encode_open as encode_open  # FORWARD  # noqa
from spades_env.agents.neural.features.critic_inputs import write_matches as write_matches  # FORWARD  # noqa
from spades_env.agents.neural.features.critic_inputs import write_open as write_open  # FORWARD  # noqa
