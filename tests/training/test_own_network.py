"""A user's own torch module: trained, stored, named, and played with."""

import copy
import json
import pickle
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
import torch
from torch import nn

from spades_env import Game, SpadesError, observe
from spades_env.agents import Views, evaluate, load_agent
from spades_env.agents.neural.model import read_model
from spades_env.agents.teacher import Teacher
from spades_env.training.checkpoint import CHECKPOINT_FILE, MODEL_FILE
from tests.support import deal, play
from tests.training.support import TINY, progress, set_flags, train, weights

HERE = "tests.training.test_own_network"
SHORT = ["--hands", 48, *set_flags(hands_per_iteration=16, imitation_hands=16, match_hands=48)]


class Awkward(nn.Module):
    """It has dropout, buffers that are not floats, and a weight that it never uses."""

    def __init__(self, rate, inputs=520):
        super().__init__()
        assert isinstance(rate, float)
        self.cards, self.unused = nn.Embedding(55, 2), nn.Linear(1, 1)
        self.layers = nn.Sequential(
            nn.Linear(inputs + 2, 4), nn.Dropout(rate / 2), nn.Linear(4, 69)
        )
        self.register_buffer("calls", torch.tensor(0))
        self.register_buffer("banned", torch.tensor(-torch.inf))

    def forward(self, observation, action_mask, history):
        self.calls += self.training
        self.seen = observation, action_mask, history
        played = self.cards(history[..., 1] + 1).mean(dim=1)
        return self.layers(torch.cat([observation, played], 1)).where(action_mask, self.banned)


class Faulty(nn.Module):
    def __init__(self, fault):
        super().__init__()
        self.fault, self.layer = fault, nn.Linear(520, 54 if fault == "shape" else 69)
        self.unused = nn.LazyLinear(1) if fault == "lazy" else None

    def forward(self, observation, action_mask, history):
        if self.fault == "backward":  # the gradient needs the result that this overwrites
            return self.layer(observation).sigmoid().add_(1)
        return sys.exit(0) if self.fault == "exit" else self.layer(observation)


class Lazy(nn.Sequential):
    def __init__(self):
        super().__init__(nn.LazyLinear(4), nn.LazyBatchNorm1d(), nn.LazyLinear(69))

    def forward(self, observation, action_mask, history):
        return super().forward(observation)


OWN = [*SHORT, *set_flags(module=f"{HERE}:Awkward"), "--set", "arguments.rate=1.0"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    (folder / "tiny.toml").write_text(TINY)
    assert train(folder / "tiny.toml", *OWN, "--keep-every", 16, "--out", folder / "run") == 0
    return folder / "run"


def test_it_is_trained_then_evaluated_searched_with_and_copied(run):
    name = f"{run}@{HERE}:Awkward"
    first, last = (read_model(run / "snapshots" / f"{n}.safetensors").weights for n in (16, 48))
    for weight in ("module.cards.weight", "critic.0.weight", "player_belief.0.weight"):
        assert (first[weight] != last[weight]).any()
    assert evaluate(name, "random", pairs=1, rules="classic,max_hands=2").matches == 2
    view, agent = play(Game(seed=1), "3 3 3 3").view(), load_agent(name)
    assert load_agent(f"{name}-search:2").choose(view) in view.legal_actions
    assert Teacher(name).probs([view]).sum() == pytest.approx(1)
    move = agent.choose(view)
    for twin in (copy.deepcopy(agent), pickle.loads(pickle.dumps(agent))):
        assert twin.choose(view) == move


def test_it_is_shown_the_observation_the_distinct_moves_and_the_history(run):
    hands = deal("9C", "2C 3C 8C TC JC AC", "4C 5C 6C 7C QC KC")
    view = play(Game(hands=hands, dealer=3), "3 3 3 3 9C").view()
    agent = load_agent(f"{run}@{HERE}:Awkward")
    agent.choose(view)
    observation, mask, history = (tensor.numpy() for tensor in agent.network._module.seen)
    assert (observation[0] == observe(view)["observation"]).all()
    assert mask[0].nonzero()[0].tolist() == [0, 6, 8, 12]
    assert (history == Views.of([view]).history()).all()
    assert (mask.dtype, history.dtype) == (bool, np.int64)


def test_its_file_starts_no_code_and_says_what_to_type(run, monkeypatch, capsys):
    monkeypatch.delitem(sys.modules, HERE)
    with pytest.raises(SpadesError, match=f"{MODEL_FILE}@{HERE}:Awkward"):
        load_agent(str(run))
    assert train("--resume", "--out", run, "--hands", 64) == 2
    assert "may not start code" in capsys.readouterr().err
    assert HERE not in sys.modules


def test_a_checkpoint_cannot_hide_a_class_from_its_settings(run, tmp_path, capsys):
    path = shutil.copytree(run, tmp_path / "run") / CHECKPOINT_FILE
    with safetensors.safe_open(path, "numpy") as file:
        header = json.loads(file.metadata()["spades_env"])
    header["config"] |= {"module": "", "arguments": {}}
    tensors = safetensors.numpy.load_file(path)
    safetensors.numpy.save_file(tensors, path, {"spades_env": json.dumps(header)})
    assert train("--resume", "--out", path.parent, "--hands", 64) == 2
    assert "different modules" in capsys.readouterr().err


def test_it_resumes_to_the_same_bits(run, config, tmp_path, monkeypatch):
    out = tmp_path / "run"
    with monkeypatch.context() as patch:
        patch.setattr("spades_env.training.run.TrainingLog.flush", sys.exit)
        with pytest.raises(SystemExit):
            train(config, *OWN, "--out", out)
    assert progress(out).hands == 16
    assert train(config, *OWN, "--out", out, "--resume") == 0
    assert weights(read_model(out / MODEL_FILE)) == weights(read_model(run / MODEL_FILE))


def test_a_run_can_start_from_it_and_play_against_it(run, config, tmp_path):
    name = f"{run}@{HERE}:Awkward"
    command = [config, "--start-from", name, "--against", name, "--out", tmp_path / "run"]
    assert train(*command, "--hands", 1) == 0
    assert train(*command, "--hands", 65, "--resume") == 0
    assert len(read_model(tmp_path / "run" / MODEL_FILE).runs) == 2


def test_it_can_ask_for_the_observation_with_all_the_rules(config, tmp_path):
    flags = set_flags(all_rules=True, rare_rules=1, **{"arguments.inputs": 536})
    assert train(config, *OWN, *flags, "--out", tmp_path / "run") == 0


def test_it_can_have_lazy_layers(config, tmp_path):
    assert train(config, *SHORT, "--set", f"module={HERE}:Lazy", "--out", tmp_path / "run") == 0
    assert (
        load_agent(f"{tmp_path / 'run'}@{HERE}:Lazy").model.weights["module.0.weight"].size == 2080
    )


def test_the_example_trains(config, tmp_path):
    example = Path(__file__).parents[2] / "examples" / "own_network.toml"
    flags = set_flags(hands_per_iteration=16, imitation_hands=16, match_hands=0)
    assert train(example, "--hands", 48, *flags, "--out", tmp_path / "run") == 0


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"module": "no_such_module:Net"}, "cannot load"),
        ({"module": f"{HERE}:set_flags"}, "not a subclass of torch.nn.Module"),
        ({"module": f"{HERE}:Faulty"}, "missing 1 required"),
        ({"module": f"{HERE}:Faulty", "arguments.fault": "shape"}, ", 69), not shape"),
        ({"module": f"{HERE}:Faulty", "arguments.fault": "exit"}, "SystemExit"),
        ({"module": f"{HERE}:Faulty", "arguments.fault": "lazy"}, "Faulty cannot be saved"),
        ({"module": f"{HERE}:Faulty", "arguments.fault": "backward"}, f"cannot train with {HERE}"),
    ],
)
def test_a_faulty_module_is_explained(config, tmp_path, capsys, settings, message):
    assert train(config, *SHORT, *set_flags(**settings), "--out", tmp_path / "run") == 2
    assert message in capsys.readouterr().err


def test_the_wrong_class_is_refused_at_once(run):
    with pytest.raises(SpadesError, match="cannot build"):
        load_agent(f"{run}@{HERE}:Faulty")
    with pytest.raises(SpadesError, match="holds the built-in network"):
        load_agent(f"champion@{HERE}:Awkward")
