"""The format of pickles, users' subclasses in them, and the paths that only old pickles need.

tests/formats/pickles-1.zip holds `samples()` as version 1 pickled them, and how each then behaved.
Never write it again: a new version gets a file of its own.
"""

import copy
import io
import json
import pickle
import pickletools
import subprocess
import sys
import zipfile
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from threading import Lock

import gymnasium
import numpy as np
import pytest
from gymnasium.utils import EzPickle

import spades_env
from spades_env import Batch, Game, Rules, SpadesError, from_state
from spades_env.agents import (
    Agent,
    AgentError,
    Views,
    evaluate,
    evaluate_crossplay,
    evaluate_hands,
    evaluate_ladder,
    load_agent,
)
from spades_env.agents.arena.suites import summarise_suite
from spades_env.agents.base import MoveError
from spades_env.agents.teacher import Teacher
from spades_env.pickling import KINDS, VERSION
from spades_env.record import read_record, write_record
from spades_env.validation import NewerFileError
from tests.compat import pinned
from tests.compat.pinned_engine import behaviour

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
ENDLESS = "target=5000,losing_score=none"
MODEL = "tests/formats/run-1"
MODULE_MODEL = "tests/compat/release-2/module-model@tests.compat.tanh_policy:TinyPolicy"
PROGRAM = """cmd:sh -c 'while read line; do echo "{\\"action\\": 3}"; done'"""
# Gymnasium copies these from its registry into each environment's `spec`.
ENTRY_POINTS = {"spades_env.gym.one_seat:OneSeatEnv", "spades_env.gym.vector:OneSeatVectorEnv"}

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="a pickled program is sh")
needs_numpy_2 = pytest.mark.skipif(np.__version__ < "2", reason="NumPy 2 wrote these pickles")


def repickled(thing):
    return pickle.loads(pickle.dumps(thing))


def raised(function):
    with pytest.raises(SpadesError) as caught:
        function()
    return caught.value


def engine_samples(folder):
    game, batch = Game(pinned.RULES[1], 3), Batch(4, pinned.RULES[1])
    for _ in range(70):
        game.step(game.legal_actions[-1])
    fixed = copy.deepcopy(game)
    fixed._start = game._start.without_seed(2)
    write_record(folder / "game.jsonl", fixed, ["a", "b", "c", "d"])
    step = batch.reset(1)
    return {
        "rules": game.rules,
        "game": game,
        "game-redealt": game.redeal(0, 1),
        "view": game.view(),
        "views": batch.views(),
        "past": game.view().past_hands[0],
        "result": game.history[0],
        "side": game.history[0].sides[0],
        "record": read_record(folder / "game.jsonl"),
        "step": step,
        "snapshot": batch.snapshot(),
        "batch": batch,
    }


def environment_samples():
    samples = {
        "aec": spades_env.env(illegal="forfeit"),
        "parallel": spades_env.parallel_env(),
        "gym": gymnasium.make("Spades-v0", rules=ENDLESS, opponents="easy", partner="noisy"),
        "vector": gymnasium.make_vec("Spades-v0", 2, opponents="standard-v1", max_episode_steps=9),
    }
    for env in samples.values():
        env.reset(seed=1)
    samples["vector"].set_attr("note", "a user's own attribute")
    return samples


def agent_samples():
    names = {
        "agent-standard": "standard",
        "agent-experts": "expert:2+expert-v1:2",
        "agent-spliced": "bids=easy,cards=standard-v1",
        "agent-function": "tests.compat.pinned_engine:first_legal(place=1)",
        "agent-model": MODEL,
        "agent-module": MODULE_MODEL,
        "agent-search": f"{MODEL}-search:2",
        "agent-champion": "champion",
        "program": PROGRAM,
    }
    samples = {key: load_agent(name) for key, name in names.items()}
    samples["agent-search"].params = replace(samples["agent-search"].params, later_swaps=5)
    samples["agent-champion"].model = samples["agent-model"].model  # a small one
    samples["agent-module"].choose(Game(seed=1).view())  # which makes it build its network
    return samples | {"teacher": Teacher(MODEL), "teacher-module": Teacher(MODULE_MODEL)}


def samples(folder):
    """At least one object of every kind, under the names that `behaviour` knows."""
    env, short = spades_env.env(), "max_hands=1"
    env.reset(seed=1)
    others = {
        "evaluation": evaluate("easy", "random", pairs=2, rules=short, sprt=(0, 20)),
        "evaluation-hands": evaluate_hands("easy", "random", hands=4, rules=short, critic=False),
        "evaluation-ladder": evaluate_ladder(["easy", "random"], pairs=1, rules=short),
        "evaluation-crossplay": evaluate_crossplay(["easy", "random"], pairs=1, rules=short),
        "evaluation-suite": summarise_suite(
            [load_agent("easy")], "strength-v1", [[evaluate("easy", "random", pairs=2)]]
        ),
        "agent-baiter": load_agent("baiter"),
        "error": raised(lambda: Rules(target=0)),
        "error-illegal": raised(lambda: Game(seed=1).step(0)),
        "error-index": raised(lambda: Views.of([])["x"]),
        "error-loop": raised(lambda: list(env.agent_iter())),
        "error-newer": NewerFileError("newer"),
        "error-agent": AgentError("failed"),
        "error-move": MoveError("illegal", 3),
    }
    return engine_samples(folder) | environment_samples() | agent_samples() | others


@pytest.fixture
def things(tmp_path, monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.chdir(ROOT)
    made = samples(tmp_path)
    with made["program"]:
        yield made


def strings_in(data):
    return {argument for _, argument, _ in pickletools.genops(data) if isinstance(argument, str)}


@pytest.mark.slow
def test_a_pickle_names_nothing_of_ours_but_the_constructor_and_plays_on(things):
    kinds = set()
    for name, thing in things.items():
        data = pickle.dumps(thing, protocol=3)  # the last to write a global as one string
        ours = {text for text in strings_in(data) if text.startswith("spades_env")}
        assert ours - ENTRY_POINTS == {"spades_env from_state"}, name
        kinds |= strings_in(data)
        twins = pickle.loads(data), copy.deepcopy(thing)
        expected = behaviour(name, thing)
        assert [behaviour(name, twin) for twin in twins] == [expected] * 2, name
    assert kinds >= KINDS.keys()


@pytest.mark.slow
def test_every_attribute_of_ours_is_in_the_versioned_state_under_a_public_name(things):
    unlisted = set()

    class Inspector(pickle.Pickler):
        def reducer_override(self, thing):
            if type(thing).__module__.startswith("spades_env"):
                _, (_, _, state), after = thing.__reduce__()
                _, late, others = after if isinstance(after, tuple) else (VERSION, {}, after or {})
                unlisted.update(others, (key for key in state | late if key.startswith("_")))
            return NotImplemented

    Inspector(io.BytesIO()).dump(things)
    assert unlisted == {"name", "index", "note"}  # an outside bot's, an error's, and the user's


@pytest.mark.slow
@needs_numpy_2
def test_the_pickles_of_version_1_open_and_play_on():
    pytest.importorskip("torch")
    with zipfile.ZipFile(ROOT / "tests" / "formats" / "pickles-1.zip") as stored:
        for name, expected in json.loads(stored.read("expected.json")).items():
            found = behaviour(name, pickle.loads(stored.read(f"{name}.pickle")))
            assert found == expected or expected is None, name  # None if its moves may change


@pytest.mark.parametrize(
    "arguments",
    [
        ("rules", VERSION + 1, {}),
        ("tournament", VERSION, {}),
        ("rules", VERSION, {"no_trumps": True}),
        ("view", VERSION, {"tables": np.zeros(1, [("rules", [("no_trumps", np.int8)])])}),
    ],
)
def test_a_pickle_from_a_newer_release_asks_for_an_upgrade(arguments):
    with pytest.raises(SpadesError, match="newer spades-env: upgrade"):
        from_state(*arguments)


class Noting(spades_env.env):
    def __init__(self):
        super().__init__()
        self.settings, self.itself = "the user's own", self


class Slotted(Noting):
    __slots__ = ("settings",)


class Locking(Noting):
    def __init__(self):
        super().__init__()
        self.lock = Lock()

    def __getstate__(self):
        return {name: value for name, value in vars(self).items() if name != "lock"}


class Restoring(Locking):
    def __setstate__(self, state):
        vars(self).update(state, lock=Lock())


class Remade(spades_env.env, EzPickle):
    def __init__(self, rules):
        super().__init__(rules)
        EzPickle.__init__(self, rules)


class Watcher(Agent):
    def act(self, views, luck):
        return np.array([view.legal_actions[0] for view in views])


class OwnError(SpadesError):
    pass


@pytest.mark.parametrize("clone", [copy.deepcopy, repickled])
class TestUsersClasses:
    @pytest.mark.parametrize("cls", [Noting, Slotted, Locking, Restoring])
    def test_a_subclass_keeps_its_class_and_its_attributes(self, clone, cls):
        env = cls()
        env.reset(seed=1)
        twin = clone(env)
        assert (type(twin), twin.settings, twin.itself) == (cls, "the user's own", twin)
        assert behaviour("aec", twin) == behaviour("aec", env)

    def test_a_subclass_may_be_remade_from_its_arguments(self, clone):
        twin = clone(Remade("whiz"))
        twin.reset(seed=1)
        assert twin.game.rules == Rules.preset("whiz")

    def test_an_agent_may_hold_the_environment_that_holds_it(self, clone):
        agent = Watcher()
        agent.env = gymnasium.make("Spades-v0", rules=ENDLESS, opponents=agent).unwrapped
        agent.env.reset(seed=1)
        twin = clone(agent.env)
        assert twin._other_seats.opponents.env is twin
        assert behaviour("gym", twin) == behaviour("gym", agent.env)

    def test_an_error_keeps_its_class_and_its_attributes(self, clone):
        own, ours = clone(OwnError("why")), clone(MoveError("why", 3))
        assert (type(own), str(own), ours.index) == (OwnError, "why", 3)


@needs_numpy_2
def test_release_1s_side_scores_are_completed_and_its_redeals_noticed(tmp_path):
    stored = HERE / "release-1" / "pickles" / "sides-and-redeal.pickle"
    result, sides, redealt = pickle.loads(stored.read_bytes())
    assert sides == result.sides
    assert any(side.bag_penalties for side in sides)
    with pytest.raises(SpadesError, match="redeal"):
        write_record(tmp_path / "game.jsonl", repickled(redealt), ["a", "b", "c", "d"])


@needs_numpy_2
def test_release_2s_pickles_of_a_users_module_play_on_and_can_be_pickled_again():
    pytest.importorskip("torch")
    folder = HERE / "release-2" / "module-model"
    stored = pickle.loads((folder / "objects.pickle").read_bytes())
    for opened in (stored, repickled(stored)):
        found = {name: behaviour(name, thing) for name, thing in opened.items()}
        assert found == json.loads((folder / "objects.json").read_text())


@pytest.mark.slow
@needs_numpy_2
@pytest.mark.parametrize("name", ["1/pickles/values", "2/engine/pickles/aec"])
def test_an_old_pickle_opens_in_a_process_that_has_imported_only_pickle(name):
    code = "import pickle, sys; print(type(pickle.load(sys.stdin.buffer)).__name__)"
    data = (HERE / f"release-{name}.pickle").read_bytes()
    done = subprocess.run([sys.executable, "-c", code], input=data, capture_output=True, cwd=ROOT)
    assert done.stdout.strip() in (b"dict", b"SpadesEnv"), done.stderr


def test_an_old_module_offers_only_what_pickles_name():
    assert not hasattr(import_module("spades_env.view"), "card_names")
    with pytest.raises(ModuleNotFoundError):
        import_module("spades_env.refusal")
