"""A policy of your own, which attends over the cards played. From the project's folder:

spades train examples/own_network.toml --out runs/own
spades eval runs/own@examples.own_network:CardAttention easy
"""

import torch
from torch import Tensor, nn

OBSERVATION, ACTIONS, CARDS, PLAYS = 520, 69, 54, 52


class CardAttention(nn.Module):
    def __init__(self, width: int = 128, heads: int = 4, token: int = 16) -> None:
        super().__init__()
        self.heads = heads
        self.state = nn.Sequential(nn.Linear(OBSERVATION, width), nn.ReLU())
        # A token is a card, who played it and when. Row 0 of each table is for a play yet to come.
        self.card = nn.Embedding(1 + CARDS, token)
        self.seat = nn.Embedding(1 + 4, token)
        self.place = nn.Parameter(torch.randn(PLAYS, token))
        self.query = nn.Linear(width, heads * token)
        self.policy = nn.Sequential(
            nn.Linear(width + heads * token, width), nn.ReLU(), nn.Linear(width, ACTIONS)
        )

    def forward(self, observation: Tensor, action_mask: Tensor, history: Tensor) -> Tensor:
        """Map inputs of shapes (n, 520), (n, 69) and (n, 52, 2) to unmasked logits, (n, 69)."""
        state = self.state(observation)
        seats, cards = (history + 1).unbind(dim=2)
        tokens = self.card(cards) + self.seat(seats) + self.place
        queries = self.query(state).view(len(state), self.heads, -1)
        scores = queries @ tokens.mT / tokens.shape[-1] ** 0.5
        played = (cards > 0)[:, None]
        # Before the first card there is nothing to attend to, and the result is zero.
        weights = scores.masked_fill(~played, -1e4).softmax(dim=2) * played
        return self.policy(torch.cat([state, (weights @ tokens).flatten(1)], dim=1))
