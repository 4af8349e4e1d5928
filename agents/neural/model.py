"""A trained model, and its file."""

from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from spades_env.agents.neural.architecture import Architecture
from spades_env.agents.neural.features.inputs import FEATURE_VERSION
from spades_env.agents.neural.network import Network
from spades_env.agents.neural.own import MODULE, OwnModule
from spades_env.agents.neural.perceptron import Perceptron, Weights
from spades_env.agents.neural.tensor_file import check_version, read_tensors, write_tensors
from spades_env.errors import SpadesError, one_of, quote
from spades_env.rules import FIELDS, Rules

FORMAT_VERSION = 2
MAX_MODEL_BYTES = 256 * 2**20
PERCEPTRON = "perceptron"  # the kind of a model whose header names none
# Each kind is written in the oldest format that holds it, for older releases to read.
_FORMATS = {PERCEPTRON: 1, MODULE: 2}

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
    own: OwnModule | None = None  # a user's policy, in place of the built-in one

    @property
    def kind(self) -> str:
        return MODULE if self.own else PERCEPTRON

    def network(self) -> Network:
        if not self.own:
            return Perceptron(self.weights)
        try:
            from spades_env.agents.neural.torch_adapter import ModuleNetwork
        except ImportError:
            raise SpadesError(f"{self.own.name} needs torch: install the train extra") from None
        return ModuleNetwork(self.own, self.weights)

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
    header = {
        "kind": model.kind,
        "features": FEATURE_VERSION,
        "architecture": asdict(model.architecture),
        "rules": model.coverage,
        "runs": model.runs,
    }
    return header | ({MODULE: asdict(model.own)} if model.own else {})


def checked_model(path: Path, header: dict[str, Any], weights: Weights) -> Model:
    """The model that a file describes. Its `own` class has only the file's word for it."""
    check_version(path, "features of version", header.get("features"), FEATURE_VERSION)
    try:
        kind = one_of("kind of network", header.get("kind", PERCEPTRON), _FORMATS)
        own = OwnModule(**header[MODULE]) if kind == MODULE else None
        architecture = Architecture(**header["architecture"])
        coverage = {name: list(values) for name, values in header["rules"].items()}
        runs = [dict(run) for run in header["runs"]]
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise SpadesError(f"{path} has a damaged description: {quote(error)}") from None
    ours = {k: v for k, v in weights.items() if not (own and k.startswith(f"{MODULE}."))}
    if {name: tensor.shape for name, tensor in ours.items()} != architecture.shapes(not own):
        raise SpadesError(f"{path} holds weights that do not fit its architecture")
    for name, tensor in weights.items():
        # A module's buffers may be counts, or masks of minus infinity.
        plain = tensor.dtype == np.float32 and np.isfinite(tensor).all()
        if not plain and (name in ours or np.isnan(tensor).any()):
            raise SpadesError(f"{path}: the weights {quote(name)} are not finite float32 numbers")
    return Model(architecture, weights, coverage, runs, own)


def save_model(path: Path, model: Model) -> None:
    header = model_header(model)
    checked_model(path, header, model.weights)  # what could not be loaded replaces nothing
    write_tensors(path, "model", _FORMATS[model.kind], MAX_MODEL_BYTES, header, model.weights)


def read_model(path: Path) -> Model:
    """Only to look at: use `load_model` for one that is to play."""
    return checked_model(path, *read_tensors(path, "model", FORMAT_VERSION, MAX_MODEL_BYTES))


def load_model(path: Path, module: str | None = None) -> Model:
    """`module` is the class of a user's own policy. Only the user may name it, never the file."""
    model = read_model(path)
    if not model.own:
        if module:
            raise SpadesError(f"{path} holds the built-in network: name it without @{module}")
        return model
    if not module:
        raise SpadesError(
            f"{path} holds the weights of a torch module, and a file may not start code: "
            f"if you trust that class, name it, as in {path}@{model.own.name}"
        )
    model = replace(model, own=replace(model.own, name=module))
    model.network()  # a class that does not fit fails now, and not at the first move
    return model
