"""Helpers for tiny training runs."""

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from spades_env.cli import main
from spades_env.training.checkpoint import CHECKPOINT_FILE, load_checkpoint
from spades_env.training.config import config_from

TINY = """\
hands_per_iteration = 64
minibatches = 2
imitation_hands = 64
checkpoint_seconds = 0.01
match_seconds = 0.3
match_pairs = 1
match_against = ["easy"]

[network]
player_trunk = [4]
player_head = [4]
bidder_trunk = [4]
bidder_head = [4]
critic = [4]
match = [4]
"""


def train(*flags):
    return main(["train", *map(str, flags)])


def configured(**settings):
    return config_from(settings)


def set_flags(**settings):
    return [flag for key, value in settings.items() for flag in ("--set", f"{key}={value}")]


def progress(folder):
    return load_checkpoint(folder / CHECKPOINT_FILE).progress


def weights(model):
    return {name: weight.tobytes() for name, weight in model.weights.items()}


def curves(folder):
    """The values of each curve in a run's log, by tag."""
    log = EventAccumulator(str(folder)).Reload()
    return {tag: [point.value for point in log.Scalars(tag)] for tag in log.Tags()["scalars"]}
