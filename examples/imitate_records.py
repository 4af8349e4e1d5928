"""Clone the moves in records with a loop of your own. From the project's folder:

spades eval standard easy --pairs 100 --records runs/games
python -m examples.imitate_records runs/games runs/clone.safetensors
spades eval runs/clone.safetensors@examples.own_network:CardAttention random
"""

import sys

import torch
from torch.nn.functional import cross_entropy

from examples.own_network import CardAttention
from spades_env import observe
from spades_env.agents.teacher import save_module
from spades_env.record import decisions

BATCH = 256


def main(records: str, model_file: str, epochs: str = "3") -> None:
    views, actions = decisions(records, distinct=True)
    module = CardAttention(width=64)
    optimizer = torch.optim.Adam(module.parameters(), 3e-3)
    for epoch in range(int(epochs)):
        for rows in torch.randperm(len(views)).split(BATCH):
            batch = views[rows.numpy()]
            seen = observe(batch, distinct=True)
            mask = torch.tensor(seen["action_mask"]).bool()
            history = torch.tensor(batch.history()).long()
            logits = module(torch.tensor(seen["observation"]), mask, history)
            loss = cross_entropy(
                logits.where(mask, -torch.inf), torch.tensor(actions[rows.numpy()])
            )
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        print(f"epoch {epoch + 1}: the last batch's loss is {loss.item():.3f}")
    save_module(module, model_file, arguments={"width": 64})


if __name__ == "__main__":
    main(*sys.argv[1:])
