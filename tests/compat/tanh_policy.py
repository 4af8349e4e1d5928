"""The class behind release-2/module-model/. Its layers must stay as they are."""

from torch import nn


class TinyPolicy(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(520, width), nn.Tanh(), nn.Linear(width, 69))

    def forward(self, observation, action_mask, history):
        return self.layers(observation)
