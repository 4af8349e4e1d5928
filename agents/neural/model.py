"""A trained model, and its file."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from spades_env.agents.neural.architecture import Architecture
from spades_env.agents.neural.features.inputs import FEATURE_VERSION
from spades_env.agents.neural.network import Network
from spades_env.agents.neural.perceptron import Perceptron, Weights
from spades_env.agents.neural.tensor_file import check_version, read_tensors, write_tensors
from spades_env.errors import SpadesError, one_of, quote
from spades_env.rules import FIELDS, Rules

FORMAT_VERSION = 1
MAX_MODEL_BYTES = 256 * 2**20
PERCEPTRON = "perceptron"  # the kind of a model whose header names none

# For each rule, the values met in training. Those of SPANS stand for everything between them.
Coverage = dict[str, list[Any]]
SPANS = ("target", "losing_score")
COVERED = tuple(name for name in FIELDS if name != "max_hands")


@dataclass(frozen=True)
class Model:
    architecture: Architecture
    weights: Weights
    coverage: Coverage
    runs: list[dict[str, Any]] = field(default_factory=list)  # each run's config and budget

    def network(self) -> Network:
        return Perceptron(self.weights)

    def untrained_for(self, rules: Rules) -> list[str]:
        """The settings of `rules` that training never met, as `field=value`.

        A rule that is newer than the model was at its default.
        """
        strange = []
        for name in COVERED:
            value, known = getattr(rules, name), self.coverage.get(name, [getattr(Rules, name)])
            numbers = [number for number in known if isinstance(number, int)]
            spanned = name in SPANS and value is not None and bool(numbers)
            if value not in known and not (spanned and min(numbers) <= value <= max(numbers)):
                strange.append(f"{name}={value}".lower())
        return strange


def model_header(model: Model) -> dict[str, Any]:
    return {
        "kind": PERCEPTRON,
        "features": FEATURE_VERSION,
        "architecture": asdict(model.architecture),
        "rules": model.coverage,
        "runs": model.runs,
    }


def checked_model(path: Path, header: dict[str, Any], weights: Weights) -> Model:
    check_version(path, "features of version", header.get("features"), FEATURE_VERSION)
    try:
        one_of("kind of network", header.get("kind", PERCEPTRON), [PERCEPTRON])
        architecture = Architecture(**header["architecture"])
        coverage = {name: list(values) for name, values in header["rules"].items()}
        runs = [dict(run) for run in header["runs"]]
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise SpadesError(f"{path} has a damaged description: {quote(error)}") from None
    if {name: tensor.shape for name, tensor in weights.items()} != architecture.shapes():
        raise SpadesError(f"{path} holds weights that do not fit its architecture")
    for name, tensor in weights.items():
        if tensor.dtype != np.float32 or not np.isfinite(tensor).all():
            raise SpadesError(f"{path}: the weights {name} are not finite float32 numbers")
    return Model(architecture, weights, coverage, runs)


def save_model(path: Path, model: Model) -> None:
    write_tensors(path, "model", FORMAT_VERSION, model_header(model), model.weights)


def load_model(path: Path) -> Model:
    return checked_model(path, *read_tensors(path, "model", FORMAT_VERSION, MAX_MODEL_BYTES))
