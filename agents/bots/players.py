from spades_env.agents.bots.rule_bots import BOTS as BOTS  # FORWARD  # noqa
from spades_env.agents.bots.expert import Expert as CarefulExpert  # FORWARD  # noqa
from spades_env.agents.bots.rule_bots import EXPERTS as EXPERTS  # FORWARD  # noqa
from spades_env.agents.bots.expert import ExpertV1 as Expert  # FORWARD  # noqa
from spades_env.agents.bots.rule_bots import RULE_BOTS as RULE_BOTS  # FORWARD  # noqa
from spades_env.agents.bots.rule_bots import RuleBot as RuleBot  # FORWARD  # noqa
from spades_env.agents.bots.rule_bots import bot_action as bot_action  # FORWARD  # noqa
