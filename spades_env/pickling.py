"""How our objects are pickled and copied: as a call of `from_state(kind, version, state)`.

A state holds the attributes that `KINDS` lists and, for a dataclass, its fields. A class can move,
and an attribute or a field can be renamed, by editing `KINDS` alone. To change what a state holds,
raise `VERSION` and convert the older states in `migrations/pickles.py`.

Every layer imports this module, so it finds the rest of the package by name, when it is needed.
"""

import copyreg
import dataclasses
from functools import cache
from pkgutil import resolve_name
from typing import Any, NoReturn

State = dict[str, Any]

VERSION = 2

# For each kind, separated by spaces: the `module:name` that builds it, and then its attributes. An
# attribute's key in the state is its name without the underscore. When you rename an attribute or
# a field, keep its key by listing it here as `key=new_name`, like `tables=_maybe_tables`.
_ENV = "render_mode _settings _forfeit_reward"
_SEAT_SPACES = "possible_agents agents observation_spaces action_spaces state_space"
_GYMNASIUM = "metadata spec observation_space action_space _np_random _np_random_seed"
KINDS = {
    "rules": "rules:Rules",
    "game": "game:Game _tables _start _redealt _past episode actions history",
    "game-start": "game_start:GameStart",
    "view": "game:View _tables _past",
    "views": "views:Views _tables _past",
    "past-hand": "past_hands:PastHand",
    "hand-result": "position:HandResult _tables",
    "side-score": "position:SideScore",
    "record": "record:Record",
    "episode-settings": "episode:EpisodeSettings",
    "batch": "batch:Batch tables=_maybe_tables _size _settings _threads _observe _seed _past",
    "snapshot": "batch:Snapshot",
    "aec-env": f"""pettingzoo_envs:SpadesEnv {_ENV} {_SEAT_SPACES} _game _over _stepped _side_infos
        agent_selection _skip_agent_selection rewards _cumulative_rewards terminations truncations
        infos""",
    "parallel-env": f"pettingzoo_envs:ParallelSpadesEnv {_SEAT_SPACES} render_mode _aec",
    "one-seat-env": f"gym.one_seat:OneSeatEnv {_ENV} {_GYMNASIUM} _other_seats _game _may_step",
    "other-seats": "gym.one_seat:OtherSeats seat opponents partner _owned",
    "vector-env": f"""gym.vector:OneSeatVectorEnv {_ENV} {_GYMNASIUM} num_envs autoreset_mode closed
        single_observation_space single_action_space tables=_maybe_tables _other_seats _table_envs
        _ended _steps _step_limit _failed _past""",
    "table-env": f"gym.vector:TableEnv {_GYMNASIUM} render_mode _vector _row _frames",
    "table-envs": "gym.vector:TableEnvs _vector _seeds _envs",
    "rule-bot": "agents.bots.rule_bots:RuleBot name kind",
    "expert": "agents.bots.expert:Expert name deals",
    "expert-v1": "agents.bots.expert:ExpertV1 name deals",
    "spliced": "agents.base:Spliced name parts _useful_batch",
    "partnership": "agents.base:Partnership name parts _useful_batch",
    "network-player": "agents.model_players:NetworkPlayer name model network sha256",
    "readable-player": "agents.model_players:ReadablePlayer name model network sha256",
    "search-player": "agents.model_players:SearchPlayer name model network sha256 deals params",
    "baiting-player": "agents.model_players:BaitingPlayer name model network sha256",
    "search-params": "agents.search.params:SearchParams",
    "curve": "agents.search.params:Curve",
    "teacher": "agents.teacher:Teacher _network _search_deals",
    "model": "agents.neural.model:Model",
    "architecture": "agents.neural.architecture:Architecture",
    "user-module": "agents.neural.architecture:UserModule",
    "perceptron": "agents.neural.perceptron:Perceptron _weights",
    "adapted-network": "agents.neural.network:AdaptedNetwork _network",
    "evaluation": "agents.arena.duplicate:Evaluation",
    "sequential-test": "agents.statistics:SequentialTest",
    "hand-evaluation": "agents.arena.hands:HandEvaluation",
    "gain": "agents.arena.hands:Gain",
    "ladder": "agents.arena.tournaments:Ladder",
    "rating": "agents.arena.tournaments:Rating",
    "crossplay": "agents.arena.tournaments:Crossplay",
    "suite-result": "agents.arena.suites:SuiteResult",
    "suite-row": "agents.arena.suites:SuiteRow",
    # These are rebuilt by a call, and their state holds its arguments. See `reduce_to_call`.
    "step": "batch:Step",
    "past-hands": "past_hands:PastHands.from_arrays",
    "fixed-deal": "game_start:FixedDeal",
    "python-bot": "agents.external.adapters:load_callable",
    "program": "agents.external.adapters:ProgramBot",
    "module-network": "agents.neural.torch_adapter:ModuleNetwork",
    "error": "errors:SpadesError",
    "illegal-action-error": "errors:IllegalActionError",
    "index-error": "views:_IndexingError",
    "loop-error": "pettingzoo_envs:_LoopError",
    "newer-file-error": "validation:NewerFileError",
    "agent-error": "agents.base:AgentError",
    "move-error": "agents.base:MoveError",
}
_KIND_AT = {f"spades_env.{entry.split()[0]}": kind for kind, entry in KINDS.items()}
_ARGUMENTS = "call_arguments"
# These can be reached from their own state, so they must exist before that state is built. Their
# call has an empty state, and the real one follows it.
_CIRCULAR_KINDS = ("one-seat-env", "vector-env", "table-env")


def from_state(kind: str, version: int, state: State, subclass: type | None = None) -> Any:
    """Rebuild a pickled object. Pickles call this, and programs need not.

    Args:
        kind: What the object is, such as "game", "batch" or "rule-bot".
        version: The version of the format in which `state` was written.
        state: The object's contents, by name.
        subclass: The user's own class, if the object was of a subclass of ours.

    Returns:
        The object.

    Raises:
        SpadesError: The pickle is from a newer release.
    """
    if version > VERSION or kind not in KINDS:
        refuse_newer(f"{kind!r} of version {version}")
    if version < VERSION:
        state = find("migrations.pickles:upgrade_state")(kind, state)
    builder, _ = _layout(kind)
    if _ARGUMENTS in state:
        return builder(*state[_ARGUMENTS])
    thing = object.__new__(subclass or builder)
    _fill(thing, kind, state)
    thing._rebuild()
    return thing


from_state.__module__ = "spades_env"  # so that pickles name it by its public path


class Picklable:
    """The base of the classes that are stored by their attributes.

    Attributes that `KINDS` does not list, such as a user's own, are pickled as Python usually does.
    """

    _rebuilt_attributes: tuple[str, ...] = ()

    def _rebuild(self) -> None:
        """Set `_rebuilt_attributes`, which are not stored, once the others have been loaded."""

    def __reduce__(self) -> tuple[Any, ...]:
        cls = type(self)
        kind, subclass = _kind_of(cls)
        if subclass and _manages_own_state(cls):
            return copyreg.__newobj__, (cls,), self.__getstate__()  # type: ignore[attr-defined]
        others = vars(self).copy()
        for name in self._rebuilt_attributes:
            others.pop(name, None)
        state = {key: others.pop(name) for key, name in _layout(kind)[1].items() if name in others}
        if kind in _CIRCULAR_KINDS:
            return from_state, (kind, VERSION, {}, *subclass), (VERSION, state, others)
        afterwards: Any = (VERSION, {}, others) if others else None
        return from_state, (kind, VERSION, state, *subclass), afterwards

    def __setstate__(self, stored: Any) -> None:
        kind, _ = _kind_of(type(self))
        match stored:
            case int(), dict(state), dict(others):  # what follows the call of `from_state`
                _fill(self, kind, state)
                vars(self).update(others)
            case _ if hasattr(super(), "__setstate__"):  # a user's mixin, such as `EzPickle`
                super().__setstate__(stored)  # type: ignore[misc]
            case _:  # from release 0.1 or 0.2, or from a subclass that manages its own state
                attributes, slots = stored if isinstance(stored, tuple) else (stored, {})
                vars(self).update(attributes)
                for name, value in slots.items():
                    object.__setattr__(self, name, value)
                find("migrations.pickles:upgrade_attributes")(kind, self)
                self._rebuild()


def reduce_to_call(builder: Any, arguments: tuple[Any, ...], attributes: State) -> tuple[Any, ...]:
    """A `__reduce__` result for an object that is `builder(*arguments)` with these attributes."""
    if kind := _KIND_AT.get(_path(builder)):
        builder, arguments = from_state, (kind, VERSION, {_ARGUMENTS: arguments})
    return builder, arguments, attributes or None


def refuse_newer(what: str) -> NoReturn:
    raise find("errors:SpadesError")(
        f"pickled with {what} by a newer spades-env: upgrade to open it"
    )


@cache
def find(path: str) -> Any:
    """The object at `module:name` within this package."""
    return resolve_name(f"spades_env.{path}")


def _fill(thing: object, kind: str, state: State) -> None:
    names, attributes = _layout(kind)[1], vars(thing)
    for key, value in state.items():
        if key not in names:
            refuse_newer(repr(key))
        if key == "tables" and value is not None:
            value = find("migrations.pickles:upgrade_tables")(value)
        attributes[names[key]] = value


@cache
def _layout(kind: str) -> tuple[Any, dict[str, str]]:
    """What builds the kind, and the attribute for each key of its state."""
    path, *entries = KINDS[kind].split()
    builder = find(path)
    if dataclasses.is_dataclass(builder):
        entries += [field.name for field in dataclasses.fields(builder)]
    keys: dict[str, str] = {}
    for key, _, name in (entry.rpartition("=") for entry in entries):
        keys.setdefault(name, key or name.lstrip("_"))
    return builder, {key: name for name, key in keys.items()}


def _kind_of(cls: type) -> tuple[str, tuple[type, ...]]:
    """The kind of `cls` or of its nearest base, and `(cls,)` if it is only a subclass."""
    for base in cls.__mro__:
        if kind := _KIND_AT.get(_path(base)):
            return kind, () if base is cls else (cls,)
    raise TypeError(f"{cls.__name__} cannot be pickled: it has no entry in KINDS")


def _path(builder: Any) -> str:
    return f"{builder.__module__}:{builder.__qualname__}"


def _manages_own_state(cls: type[Picklable]) -> bool:
    own_hooks = (cls.__getstate__, cls.__setstate__) != (
        object.__getstate__,
        Picklable.__setstate__,
    )
    return own_hooks or any(vars(base).get("__slots__") for base in cls.__mro__)
