"""Run the examples whose scripts are named, or else all of them. Fails if any of them does."""

import os
import subprocess
import sys
from pathlib import Path

EVAL = ["-m", "spades_env", "eval"]
EXAMPLES = {
    "my_bot.py": [*EVAL, "my_bot:move", "easy", "--pairs", "10"],
    "my_program.py": [*EVAL, f'cmd:"{sys.executable}" my_program.py', "easy", "--pairs", "10"],
}
SCRIPTS = (
    "dask_cluster.py",
    "determinised_search.py",
    "imitation_dataset.py",
    "openspiel_ismcts.py",
    "rllib_ppo.py",
    "batch_self_play.py",
    "maskable_ppo.py",
    "torchrl_four_seats.py",
    "torchrl_ppo.py",
    "tianshou_dqn.py",
)


def main(*names: str) -> None:
    failed = []
    settings = {"OMP_NUM_THREADS": "1", **os.environ}  # these networks are too small for more
    for name in names or (*EXAMPLES, *SCRIPTS):
        print(f"\n{name}", flush=True)
        command = [sys.executable, *EXAMPLES.get(name, [name])]
        if subprocess.run(command, cwd=Path(__file__).parent, env=settings, check=False).returncode:
            failed.append(name)
    if failed:
        sys.exit("failed: " + ", ".join(failed))


if __name__ == "__main__":
    main(*sys.argv[1:])
