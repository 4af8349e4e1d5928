"""What a finished run says of itself, in report.json: its held-out accuracy, and its control."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from spades_env.agents.arena.duplicate import Evaluation, evaluate
from spades_env.agents.arena.provenance import package_version
from spades_env.agents.names import load_agent
from spades_env.agents.statistics import Doubles, ratio_interval
from spades_env.files import write_atomically
from spades_env.training.checkpoint import MODEL_FILE, snapshot_path
from spades_env.training.config import PAST, Config
from spades_env.training.imitation import Imitator
from spades_env.training.learner import Learner

REPORT_FILE = "report.json"

Report = dict[str, Any]

# Training's seeds are negative, and those of the periodic matches are just above 2**60.
_CONTROL_SEED = 2**61


def has_report(config: Config) -> bool:
    return bool(config.imitate or config.control_pairs)


def write_report(folder: Path, learner: Learner) -> Report:
    report: Report = {
        "version": package_version(),
        "sha256": sha256((folder / MODEL_FILE).read_bytes()).hexdigest(),
    }
    if isinstance(learner, Imitator):
        held_out = learner.held_out()
        report["held_out"] = {
            role: {
                "decisions": held_out[f"decisions/{role}"],
                "accuracy": held_out.get(f"accuracy/{role}"),
                "cross_entropy": held_out.get(f"loss/{role}"),
            }
            for role in learner.config.roles
        }
    if learner.config.control_pairs:
        report["against"] = dict(_play_with_control(folder, learner))
    write_atomically(folder / REPORT_FILE, (json.dumps(report, indent=2) + "\n").encode())
    return report


def _play_with_control(folder: Path, learner: Learner) -> Iterator[tuple[str, Report]]:
    """Play the trained weights, and the starting ones, against each opponent on the same cards."""
    config = learner.config

    def play(path: Path, opponent: str) -> Evaluation:
        player = load_agent(f"{path.absolute()}{f'@{config.module}' if config.module else ''}")
        player.name = path.relative_to(folder).as_posix()  # the same wherever the run is
        pairs, rules = config.control_pairs, learner.main_rules
        return evaluate(player, opponent, pairs=pairs, seed=_CONTROL_SEED, rules=rules, workers=1)

    for opponent in config.opponents:
        if opponent != PAST:
            control = play(snapshot_path(folder, 0), opponent)
            trained = play(folder / MODEL_FILE, opponent)
            gains = _pair_scores(trained) - _pair_scores(control)
            results = {"trained": asdict(trained), "control": asdict(control)}
            interval = ratio_interval(gains, np.ones_like(gains)) if gains.any() else None
            yield opponent, {"gain": float(gains.mean()), "gain_ci": interval} | results


def _pair_scores(result: Evaluation) -> Doubles:
    return np.array([pair["score"] for pair in result.pair_results])
