"""Write `champion`'s play as a dataset: python imitation_dataset.py [FILE.npz] [STEPS]."""

import sys
from pathlib import Path

import numpy as np

import spades_env
from spades_env.agents import load_agent

TABLES = 256


def collect(steps: int) -> dict[str, np.ndarray]:
    """A row for each decision with a choice in it, holding only what the mover could see."""
    teacher, batch = load_agent("champion-v1"), spades_env.Batch(TABLES, observe=False)
    batch.reset(seed=0)
    parts = []
    for _ in range(steps):
        views, actions = batch.views(), batch.ask(teacher)
        rows = spades_env.observe(views) | {"history": views.history(), "action": actions}
        # Of equivalent cards, the lowest has the probability of them all.
        rows["probs"] = teacher.weigh(views, np.zeros(TABLES, np.int64))
        has_choice = rows["action_mask"].sum(axis=1) > 1
        parts.append({name: column[has_choice] for name, column in rows.items()})
        batch.step(actions)
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def main(file: str = "runs/champion-play.npz", steps: str = "112") -> None:
    dataset, path = collect(int(steps)), Path(file)
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(path, **dataset)
    print(f"wrote {path}")
    for name, column in dataset.items():
        print(f"  {name:<12} {column.dtype!s:<8} {column.shape}")


if __name__ == "__main__":
    main(*sys.argv[1:])
