from spades_env.agents.coach.judge import Decision as Decision  # FORWARD  # noqa
from spades_env.agents.coach.judge import Verdict as Verdict  # FORWARD  # noqa
