"""The user's module whose run is stored in release-2/training/module-run."""

from torch import nn


class TinyPolicy(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(520, width), nn.Linear(width, 69))

    def forward(self, observation, action_mask, history):
        return self.layers(observation)
