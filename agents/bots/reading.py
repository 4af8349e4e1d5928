from spades_env.agents.bots.tactics import looks_safe as holds_up  # FORWARD  # noqa
from spades_env.agents.bots.tactics import live_nil as live_nil  # FORWARD  # noqa
from spades_env.agents.bots.tactics import tricks_needed as tricks_needed  # FORWARD  # noqa
