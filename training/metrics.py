"""A run's TensorBoard log, and its periodic matches against the bots."""

import json
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from statistics import fmean

from torch.utils.tensorboard import SummaryWriter

from spades_env.agents.arena.duplicate import evaluate
from spades_env.agents.base import Agent
from spades_env.training.config import Config

# These matches guide the choice of a model, so their deals are kept apart from any small seed.
_SELECTION_SEED = 2**60


class Metrics:
    """Steps are hands played. Figures are averaged between writes."""

    def __init__(self, folder: Path, config: Config, hands: int) -> None:
        self._config = config
        self._figures: dict[str, list[float]] = defaultdict(list)
        # A killed run may have logged past its checkpoint; purging drops that stretch.
        self._writer = SummaryWriter(str(folder), purge_step=hands + 1 if hands else None)
        lines = json.dumps(asdict(config), indent=2).splitlines()
        self._writer.add_text("config", "\n".join("    " + line for line in lines), hands)

    def note(self, figures: dict[str, float]) -> None:
        for name, figure in figures.items():
            self._figures[name].append(figure)

    def write(self, hands: int) -> None:
        for name, figures in self._figures.items():
            self._writer.add_scalar(name, fmean(figures), hands)
        self._figures.clear()
        self._writer.flush()

    def play_matches(self, player: Agent, opponents: list[Agent], hands: int) -> dict[str, float]:
        """Log matches under the run's most frequent rules, and return the win rates."""
        config, win_rates = self._config, {}
        rules = max(config.rules, key=config.rules.__getitem__)
        for opponent in opponents:
            seed, pairs = _SELECTION_SEED + hands, config.match_pairs
            result = evaluate(player, opponent, pairs=pairs, seed=seed, rules=rules, workers=1)
            win_rates[opponent.name] = result.win_rate
            self._writer.add_scalar(f"win_rate/{opponent.name}", result.win_rate, hands)
            self._writer.add_scalar(f"lead/{opponent.name}", result.points_per_hand, hands)
        return win_rates

    def close(self) -> None:
        self._writer.close()
