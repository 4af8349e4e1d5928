"""Evaluate on a Dask cluster, lose a worker on the way, and get the same result as on one core.

Needs the `dask` extra. This cluster is two processes that listen only on this machine. For a real
one, use `Client(address)`, and install the same release of spades-env on every machine.
"""

import logging
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from distributed import Client, LocalCluster
from numpy.typing import NDArray

from spades_env.agents import Agent, Views, evaluate, load_agent


class Crashing(Agent):
    """Plays as `standard`, but ends the first process in which it finds the file `trigger`."""

    name = "crashing"

    def __init__(self, trigger: Path) -> None:
        self.trigger, self.player = trigger, load_agent("standard")

    def act(self, views: Views, luck: NDArray[np.int64]) -> NDArray[np.int64]:
        try:
            self.trigger.unlink()
        except FileNotFoundError:
            return self.player.act(views, luck)
        os._exit(1)


def main() -> None:
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,  # Python code uses one core a process.
        host="127.0.0.1",
        dashboard_address=None,
        silence_logs=logging.CRITICAL,
    )
    with cluster, Client(cluster) as client, TemporaryDirectory() as folder:
        agent = Crashing(Path(folder, "trigger"))
        alone = evaluate(agent, "standard-v1", pairs=200, workers=1)
        agent.trigger.touch()
        # Dask gives a dead worker's tasks to another, and a task's matches depend only on the seed.
        shared = evaluate(agent, "standard-v1", pairs=200, executor=client.get_executor())
        print(f"a worker died: {not agent.trigger.exists()}")
    print(f"wins: {alone.win_rate:.1%} on one core, {shared.win_rate:.1%} on the cluster")
    print(f"the same result: {shared == alone}")


if __name__ == "__main__":
    main()
