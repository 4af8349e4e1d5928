"""A user's module that asks for past hands."""

from torch import nn


class CountingPolicy(nn.Module):
    """It bids the number of hands that it remembers."""

    def __init__(self):
        super().__init__()
        self.counts = set()

    def forward(self, observation, action_mask, history, past_hands):
        counts = (past_hands["dealer"] >= 0).sum(dim=1)
        assert counts.equal(past_hands["count"])
        self.counts.update(counts.tolist())
        return nn.functional.one_hot(54 + counts, 69).float()
