"""The training loop's speed, for `spades bench`."""

from spades_env.agents.neural.model import Model
from spades_env.training.checkpoint import Checkpoint
from spades_env.training.config import Config
from spades_env.training.device.precision import limited_threads
from spades_env.training.device.ranks import Ranks
from spades_env.training.learner import Learner
from spades_env.training.stopwatch import Stopwatch


def measure_training(seconds: float) -> dict[str, float]:
    """Hands a second at the default settings, past imitation, and each part's share of the time."""
    config = Config(device="cpu")
    with limited_threads(config.threads):
        learner = Learner(Checkpoint(config, Model(config.network, {}, {})), Ranks(config.device))
        while learner.hands <= config.imitation_hands + config.hands_per_iteration:
            learner.iterate(0, Stopwatch())
        hands, watch = learner.hands, Stopwatch()
        while watch.elapsed < seconds:
            learner.iterate(0, watch)
        return {"hands_per_second": (learner.hands - hands) / watch.elapsed, **watch.shares()}
