"""Opening the pickles of earlier releases.

Releases 0.1 and 0.2 pickled as Python does by default, so their pickles hold the class paths and
the attribute names of that time. `import spades_env` imports this module, which must stay light.
"""

import sys
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spades_env._core.layout import TABLE, Tables, blank_tables
from spades_env.pickling import State, find, refuse_newer
from spades_env.rules import Rules

_RETIRED_SEARCH_SETTINGS = (
    *("swaps", "policy_powers", "slip_rates", "likelihood_power", "belief_discount"),
    *("tricks_per_stage", "pool_per_deal", "fewest_deals", "first_round", "keep_share"),
    *("screening_divisor", "screening_bias", "screen_to_end_from"),
    *("refining_divisor", "refining_bias", "refine_to_end_from", "refine_threshold"),
)

# Where each class was, and where it is now. If another of that time moves, add it here.
_MOVED = {
    "aec:SpadesEnv": "pettingzoo_envs:SpadesEnv",
    "aec:_LoopError": "pettingzoo_envs:_LoopError",
    "episode:Settings": "episode:EpisodeSettings",
    "parallel:ParallelSpadesEnv": "pettingzoo_envs:ParallelSpadesEnv",
    "record:NewerFileError": "validation:NewerFileError",
    "recycle:Recycler": "batch:BufferPool",
    "scorecard:HandResult": "position:HandResult",
    "scorecard:SideScore": "position:SideScore",
    "start:Start": "game_start:GameStart",
    "view:View": "game:View",
    "view:Views": "views:Views",
    "view:_IndexingError": "views:_IndexingError",
    "gym.company:Company": "gym.one_seat:OtherSeats",
    "gym.tables:OneTable": "gym.vector:TableEnv",
    "gym.tables:Singles": "gym.vector:TableEnvs",
    "agents.arena:Evaluation": "agents.arena.duplicate:Evaluation",
    "agents.arena.sequential:SequentialTest": "agents.statistics:SequentialTest",
    "agents.bots.players:RuleBot": "agents.bots.rule_bots:RuleBot",
    "agents.bots.players:Expert": "agents.bots.expert:ExpertV1",
    "agents.bots.players:CarefulExpert": "agents.bots.expert:Expert",
    "agents.external.function:load_callable": "agents.external.adapters:load_callable",
    "agents.external.program:Program": "agents.external.adapters:ProgramBot",
    "agents.neural.network:Architecture": "agents.neural.architecture:Architecture",
    "agents.neural.own:OwnModule": "agents.neural.architecture:UserModule",
    "agents.neural.player:NetworkPlayer": "agents.model_players:NetworkPlayer",
    "agents.neural.search:Searcher": "agents.model_players:SearchPlayer",
    "agents.search.players:ReadablePlayer": "agents.model_players:ReadablePlayer",
    "agents.search.searcher:Searcher": "agents.model_players:SearchPlayer",
}
_OLD_MODULES = {"spades_env." + path.partition(":")[0] for path in _MOVED}
_ENV_NAMES = {"_forfeit": "_forfeit_reward", "_company": "_other_seats"}
_RENAMED_ATTRIBUTES = {
    "batch": {"_luck": "_seed", "_started": "_maybe_tables", "_observations": "_buffer_pool"},
    "snapshot": {"_luck": "_seed"},
    "aec-env": _ENV_NAMES,
    "parallel-env": {"_turns": "_aec"},
    "one-seat-env": _ENV_NAMES,
    "other-seats": {"_loaded": "_owned"},
    "vector-env": _ENV_NAMES | {"_started": "_maybe_tables", "_singles": "_table_envs"},
    "table-envs": {"_seeded": "_seeds", "_made": "_envs"},
    "model": {"own": "user_module"},
    "module-network": {"_own": "_user_module"},
}
# Values for the attributes that an old pickle may lack.
_MISSING_ATTRIBUTES: dict[str, dict[str, Any]] = {
    "game": {"_redealt": False},
    "side-score": {"nil_trick_points": 0, "boston": False},
    "aec-env": {"_forfeit_reward": None, "_stepped": False},
    "vector-env": {"_step_limit": None, "_failed": False},
    "evaluation": {"seats": None, "sprt": None, "pair_results": ()},
}
_RULE_BOT_KINDS = {"standard": "standard-v1", "standard-v2": "standard"}
_FIRST_BAG_PENALTY = 100  # release 0.1 had no other


class _OldModules(MetaPathFinder, Loader):
    """Lets `pickle` find the names in `_MOVED`, which it does by importing their modules.

    Each such module gets a `__getattr__` for those names. One that is gone holds nothing else.
    """

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if name not in _OLD_MODULES:
            return None
        spec = PathFinder.find_spec(name, path) or ModuleSpec(name, self)
        spec.loader.create_module = self.create_module  # type: ignore[method-assign, union-attr]
        return spec

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        def old_name(name: str) -> Any:
            path = f"{spec.name}:{name}".removeprefix("spades_env.")
            if path not in _MOVED:
                raise AttributeError(f"module {spec.name!r} has no attribute {name!r}")
            return find(_MOVED[path])

        module = ModuleType(spec.name)
        vars(module)["__getattr__"] = old_name
        return module

    def exec_module(self, module: ModuleType) -> None:
        """A module that is gone has no code to run."""


def install_old_module_finder() -> None:
    """Install the finder first in line, so that it also sees the modules that still exist."""
    sys.meta_path.insert(0, _OldModules())


def upgrade_attributes(kind: str, thing: Any) -> None:
    """Bring up to date an object that has just been given the attributes of an old pickle."""
    attributes = vars(thing)
    for old, new in _RENAMED_ATTRIBUTES.get(kind, {}).items():
        if old in attributes:
            attributes[new] = attributes.pop(old)
    attributes.update(_MISSING_ATTRIBUTES.get(kind, {}) | attributes)
    for name in ("_tables", "_maybe_tables"):
        if attributes.get(name) is not None:
            attributes[name] = upgrade_tables(attributes[name])
    match kind:
        case "game":  # Release 0.1 did not note a redeal, but a redeal changed the table's seed.
            thing._redealt |= bool(thing._table["seed"] != thing._start.table_seed)
        case "side-score":
            attributes.setdefault("overtrick_points", max(thing.tricks - thing.contract, 0))
            attributes.setdefault("bag_penalties", -thing.bag_points // _FIRST_BAG_PENALTY)
        case "batch" if "_observe" not in attributes:
            thing._observe = thing._buffer_pool._shape[1] > 0
        case "vector-env" if "_table_envs" not in attributes:
            thing._steps = np.zeros(thing.num_envs, np.int64)
            thing._table_envs = find("gym.vector:TableEnvs")(thing)
        case "rule-bot":
            thing.kind = _RULE_BOT_KINDS.get(thing.kind, thing.kind)
        case "teacher":
            thing._network = find("agents.neural.network:adapted")(thing._network)


def upgrade_state(kind: str, state: State) -> State:
    """Convert a state of version 1. Its search's settings include some for an earlier sampler."""
    retired = _RETIRED_SEARCH_SETTINGS if kind == "search-params" else ()
    return {key: value for key, value in state.items() if key not in retired}


def upgrade_tables(stored: Tables) -> Tables:
    """Unpickled tables of any release, in the current layout.

    Fields are matched by name, and a rule that the stored tables lack takes its default.
    """
    if stored.dtype is TABLE:
        return stored
    tables = blank_tables(len(stored), Rules())
    _copy_fields(stored, tables)
    return tables


def _copy_fields(source: NDArray[Any], target: NDArray[Any]) -> None:
    for name in source.dtype.names or ():
        if name not in (target.dtype.names or ()):
            refuse_newer(repr(name))
        if source.dtype[name].names:
            _copy_fields(source[name], target[name])
        else:
            target[name] = source[name]
