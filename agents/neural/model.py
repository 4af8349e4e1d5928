"""A trained model, and its file."""

from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from spades_env.agents.neural.architecture import MODULE, Architecture, UserModule
from spades_env.agents.neural.features.inputs import FEATURE_VERSION
from spades_env.agents.neural.network import Network
from spades_env.agents.neural.perceptron import Perceptron, Weights
from spades_env.agents.neural.tensor_file import check_version, read_tensors, write_tensors
from spades_env.errors import SpadesError, quote
from spades_env.migrations.models import upgrade_model_header
from spades_env.pickling import Picklable
from spades_env.rules import FIELDS, Rules
from spades_env.validation import validate

FORMAT_VERSION = 2
MAX_MODEL_BYTES = 256 * 2**20

Coverage = dict[str, list[Any]]  # For each rule, the values that a model met in training.
# `red_two_out` only swaps two side suits, which the network treats alike.
COVERED = tuple(name for name in FIELDS if name not in ("max_hands", "red_two_out"))
_RANGE_RULES = ("target", "losing_score")  # Any value between two that were met is covered too.


@dataclass(frozen=True)
class Model(Picklable):
    """Weights, and what is needed to use them.

    Attributes:
        architecture: The widths of the built-in layers.
        weights: Every tensor, by name.
        coverage: The rules that it was trained under.
        runs: The config and the budget of each run that trained it.
        user_module: The user's module that is its policy, or None for the built-in policy.
    """

    architecture: Architecture
    weights: Weights
    coverage: Coverage
    runs: list[dict[str, Any]] = field(default_factory=list)
    user_module: UserModule | None = None

    def network(self) -> Network:
        if not self.user_module:
            return Perceptron(self.weights)
        try:
            from spades_env.agents.neural.torch_adapter import ModuleNetwork
        except ImportError:
            raise SpadesError(
                f"{self.user_module.name} needs torch: install the train extra"
            ) from None
        return ModuleNetwork(self.user_module, self.weights)

    def untrained_for(self, rules: Rules) -> list[str]:
        """The settings of `rules` that training never met, each as `field=value`."""
        untrained = []
        for name in COVERED:
            # A rule that is newer than the model was at its default in training.
            value, met = getattr(rules, name), self.coverage.get(name, [getattr(Rules, name)])
            numbers = [number for number in met if isinstance(number, int)]
            has_range = name in _RANGE_RULES and value is not None and bool(numbers)
            if value not in met and not (has_range and min(numbers) <= value <= max(numbers)):
                untrained.append(f"{name}={value}".lower())
        return untrained


@dataclass(frozen=True)
class _Header:
    """A model's description, as a model file or a checkpoint stores it."""

    kind: Literal["perceptron", "module"]
    features: int
    architecture: Architecture
    rules: Coverage
    runs: list[dict[str, Any]]
    module: UserModule | None = None

    def __post_init__(self) -> None:
        if (self.kind == MODULE) != (self.module is not None):
            raise SpadesError("module must be given if the kind is module, and only then")


def model_header(model: Model) -> dict[str, Any]:
    """The model's description, ready to be written as JSON."""
    kind: Literal["perceptron", "module"] = "module" if model.user_module else "perceptron"
    header = _Header(
        kind, FEATURE_VERSION, model.architecture, model.coverage, model.runs, model.user_module
    )
    return {key: value for key, value in asdict(header).items() if value is not None}


def checked_model(path: Path, description: dict[str, Any], weights: Weights) -> Model:
    """Build a model from what a file holds. A class that it names is not imported, nor trusted.

    Raises:
        SpadesError: The description or the weights are damaged. The message names `path`.
    """
    check_version(path, "features of version", description.get("features"), FEATURE_VERSION)
    try:
        header = validate(_Header, upgrade_model_header(description))
    except SpadesError as error:
        raise SpadesError(f"{path} has a damaged description: {error}") from None
    user_module = header.module
    built_in = {
        name: tensor.shape
        for name, tensor in weights.items()
        if not (user_module and name.startswith(f"{MODULE}."))
    }
    if built_in != header.architecture.shapes(policy=not user_module):
        raise SpadesError(f"{path} holds weights that do not fit its architecture")
    for name, tensor in weights.items():
        is_finite_float = tensor.dtype == np.float32 and np.isfinite(tensor).all()
        # A module's buffers may be counts, or masks of minus infinity, so only NaN is refused.
        if not is_finite_float and (name in built_in or np.isnan(tensor).any()):
            raise SpadesError(f"{path}: the weights {quote(name)} are not finite float32 numbers")
    return Model(header.architecture, weights, header.rules, header.runs, user_module)


def save_model(path: Path, model: Model) -> None:
    header = model_header(model)
    checked_model(path, header, model.weights)  # Never replace a file with one that cannot load.
    write_tensors(path, "model", FORMAT_VERSION, MAX_MODEL_BYTES, header, model.weights)


def read_model(path: Path) -> Model:
    """Read a model only to inspect it. Use `load_model` for one that is to play."""
    header, weights = read_tensors(path, "model", FORMAT_VERSION, MAX_MODEL_BYTES)
    del header["format"], header["version"]
    return checked_model(path, header, weights)


def load_model(path: Path, module: str | None = None) -> Model:
    """Read a model that is to play.

    Args:
        path: The model's file.
        module: The class of the user's own policy, as `module:Class`. It must come from the user:
            the name in the file is never imported, so that opening a file cannot run code.

    Raises:
        SpadesError: The file is not a sound model, or `module` is missing, unwanted or unfit.
    """
    model = read_model(path)
    if not model.user_module:
        if module:
            raise SpadesError(f"{path} holds the built-in network: name it without @{module}")
        return model
    if not module:
        raise SpadesError(
            f"{path} holds the weights of a torch module, and a file may not start code: "
            f"if you trust that class, name it, as in {path}@{model.user_module.name}"
        )
    model = replace(model, user_module=replace(model.user_module, name=module))
    model.network()  # A class that does not fit the weights fails now, not at the first move.
    return model
