"""Run every example, after `pip install ".[examples]"`. Fails if any of them does."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

EVAL = ["-m", "spades_env", "eval"]
EXAMPLES = [
    [*EVAL, "my_bot:move", "easy", "--pairs", "10"],
    [*EVAL, "cmd:" + shlex.join([sys.executable, "my_program.py"]), "easy", "--pairs", "10"],
    ["batch_self_play.py"],
    ["maskable_ppo.py"],
    ["torchrl_ppo.py"],
    ["tianshou_dqn.py"],
]


def main() -> None:
    failed = []
    settings = {"OMP_NUM_THREADS": "1", **os.environ}  # these networks are too small for more
    for arguments in EXAMPLES:
        print(f"\n$ python {shlex.join(arguments)}", flush=True)
        command = [sys.executable, *arguments]
        if subprocess.run(command, cwd=Path(__file__).parent, env=settings, check=False).returncode:
            failed.append(shlex.join(arguments))
    if failed:
        sys.exit("failed: " + "; ".join(failed))


if __name__ == "__main__":
    main()
