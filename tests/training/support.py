"""Tiny runs."""

from spades_env.cli import main
from spades_env.training.checkpoint import load_checkpoint
from spades_env.training.folder import CHECKPOINT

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


def sets(**settings):
    return [flag for key, value in settings.items() for flag in ("--set", f"{key}={value}")]


def progress(folder):
    return load_checkpoint(folder / CHECKPOINT).progress


def weights(model):
    return {name: weight.tobytes() for name, weight in model.weights.items()}
