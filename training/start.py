"""What a new run starts from, and what an old one goes on from."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import reduce
from math import prod
from pathlib import Path

from spades_env.agents.names import model_from_name, runs_code
from spades_env.agents.neural.model import MAX_MODEL_BYTES, Model
from spades_env.agents.neural.torch_adapter import build_module
from spades_env.errors import SpadesError, quote
from spades_env.training.checkpoint import MAX_CHECKPOINT_BYTES, Checkpoint, load_checkpoint
from spades_env.training.config import Config
from spades_env.training.config_file import Table, assigned, config_from, setting_name
from spades_env.training.folder import CHECKPOINT, MODEL
from spades_env.training.league import PAST_SELVES
from spades_env.training.optim.growth import grown, grown_widths
from spades_env.training.optim.optimizer import state_shapes
from spades_env.training.rule_mix import coverage

_BUDGETS = ("hands", "minutes")
# These leave what a run learns alone, or only say where it does, so a resumed run may change them.
_CHORES = (
    "device", "threads", "checkpoint_seconds", "keep_every",
    "match_seconds", "match_hands", "match_pairs", "match_against",
)  # fmt: skip
_ROOM = 0.98  # of a file's limit: the rest is for its header, and the matches in progress


@dataclass(frozen=True)
class Request:
    """What the user asked for. Each part overrides those before it."""

    file: Table = field(default_factory=dict)
    flags: Table = field(default_factory=dict)
    assignments: Sequence[str] = ()

    def typed(self) -> set[str]:
        """The settings that were named on the command line."""
        return {*self.flags, *map(setting_name, self.assignments)}

    def over(self, table: Table) -> Config:
        budgets = self.typed().intersection(_BUDGETS)
        config = config_from(reduce(assigned, self.assignments, table | self.file | self.flags))
        if len(budgets) > 1 and config.hands:
            raise SpadesError("a run has one budget: give hands or minutes, not both")
        return replace(config, hands=0) if budgets == {"minutes"} else config


def new_run(folder: Path, config: Config) -> Checkpoint:
    if (folder / CHECKPOINT).exists() or (folder / MODEL).exists():
        raise SpadesError(f"{folder} already holds a run: add --resume, or choose another --out")
    start = Model(config.network, {}, {}, own=config.own)
    if config.start_from:
        start = model_from_name(config.start_from)
        if config.own not in (None, start.own):
            raise SpadesError(f"{config.start_from} is not {config.module} with these arguments")
        if own := start.own:
            config = replace(
                config, module=own.name, arguments=own.arguments, all_rules=own.all_rules
            )
        config = replace(config, network=grown_widths(start.architecture, config.network))
    _check_size(config)
    if config.network != start.architecture:
        start = grown(start, config.network, config.seed)
    return Checkpoint(config, replace(start, coverage=coverage(config, start.coverage)))


def _check_size(config: Config) -> None:
    """Refuse a run whose files could be trained and saved, but never loaded."""
    sizes = [(shape, 4) for shape in config.network.shapes(policy=not config.own).values()]
    if config.own:
        tensors = build_module(config.own).state_dict().values()
        sizes += [(tuple(tensor.shape), tensor.element_size()) for tensor in tensors]
    model = sum(prod(shape) * item for shape, item in sizes)
    optimizer = sum(
        prod(state) * item
        for shape, item in sizes
        for state in state_shapes(config.optimizer, shape).values()
    )
    for name, size, limit in (
        ("model", model, MAX_MODEL_BYTES),
        ("checkpoint", (1 + PAST_SELVES) * model + optimizer, MAX_CHECKPOINT_BYTES),
    ):
        if size > _ROOM * limit:
            raise SpadesError(
                f"the network is too large: its {name} would take "
                f"{size >> 20:,} MiB, and the limit is {int(_ROOM * limit) >> 20:,}"
            )


def old_run(folder: Path, request: Request) -> Checkpoint:
    """The run in `folder`, which keeps its settings: any that are given again must be the same.

    A budget typed in minutes is so many more. One in hands is the run's whole.
    """
    if not (folder / CHECKPOINT).exists():
        raise SpadesError(f"{folder} holds no run to resume: it has no {CHECKPOINT}")
    checkpoint = load_checkpoint(folder / CHECKPOINT)
    own, asked = checkpoint.config, request.over(asdict(checkpoint.config))
    asked = replace(asked, network=grown_widths(own.network, asked.network))
    for name, value in vars(own).items():
        if name not in (*_BUDGETS, *_CHORES) and value != getattr(asked, name):
            raise SpadesError(
                f"--resume keeps the run's own settings, and {folder} has {name} = {quote(value)}"
            )
    given = request.over({})
    vouched = {*given.named(), given.start_from.rpartition("@")[2]}
    if unasked := [name for name in asked.named() if runs_code(name) and name not in vouched]:
        raise SpadesError(
            f"the run in {folder} loads {quote(unasked[0])}, and a checkpoint may not start "
            "code: repeat the run's own command, with --resume added"
        )
    hands, minutes = own.hands, own.minutes
    if "hands" in request.typed() and asked.hands:
        hands = asked.hands
    elif "minutes" in request.typed():
        hands, minutes = 0, checkpoint.progress.seconds / 60 + asked.minutes
    # From the run's own, since equal tables may list a pool in another order, which draws others.
    chores = {name: getattr(asked, name) for name in _CHORES}
    return replace(checkpoint, config=replace(own, hands=hands, minutes=minutes, **chores))
