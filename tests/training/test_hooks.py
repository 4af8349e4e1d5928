"""Changing the algorithm: a reference, a user's loss and advantages, and a critic's warm-up."""

import hashlib
import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn

from examples.hooks import expected_sarsa
from spades_env import observe
from spades_env.agents import load_agent
from spades_env.agents.names import model_from_name
from spades_env.training.devices import Ranks, cpu_settings
from spades_env.training.metrics import Stopwatch
from spades_env.training.networks import part_of
from spades_env.training.overrides import Overrides
from spades_env.training.run import make_learner, new_run
from tests.training.support import curves, set_flags, train, weights

ROOT = Path(__file__).parents[2]
HERE = "tests.training.test_hooks"
FROM_ROOKIE = {"start_from": "rookie-1", "hands_per_iteration": 32, "rules": "casual"}
SEEN = []


def keep(inputs):
    SEEN.append(inputs)
    return inputs.gae(inputs.gae_lambda) if hasattr(inputs, "gae") else 0


def zero_returns(play):
    return play.gae(play.gae_lambda), torch.zeros_like(play.values)


def unreduced(inputs):
    return inputs.log_probs[:, None]


def undefined(inputs):
    return getattr(inputs, "values", torch.zeros(())) * torch.nan


class Headed(nn.Module):
    def __init__(self, width=4, extra=False):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(520, width), nn.Linear(width, 69))
        self.extra = nn.Linear(1, 1) if extra else None

    def forward(self, observation, action_mask, history):
        return self.layers(observation)


def trained(iterations, **settings):
    """A learner after some iterations, and each iteration's metrics."""
    SEEN.clear()
    start = new_run(Path("unused"), Overrides(FROM_ROOKIE | settings))
    with cpu_settings(1):
        learner = make_learner(start, Ranks("cpu"))
        return learner, [learner.iterate(0, Stopwatch()) for _ in range(iterations)]


def changed_parts(learner):
    before, after = weights(model_from_name("rookie-1")), weights(learner.model())
    return {part_of(name) for name in before if before[name] != after[name]}


@pytest.mark.slow
def test_the_kl_penalty_draws_the_policy_towards_the_reference():
    settings = {"reference": "rookie-2", "learning_rate": 0.003, "minibatches": 4}
    free, held = (trained(10, kl_weight=weight, **settings)[1] for weight in (0, 20))
    tag = "reference_kl/player"
    assert held[-1][tag] < 0.7 * min(free[-1][tag], held[0][tag])
    (itself,) = trained(1, reference="rookie-1", minibatches=1)[1]
    assert itself[tag] == pytest.approx(0, abs=1e-6)


def test_a_loss_gets_the_views_the_policy_and_the_sampling_weights():
    trained(1, loss=f"{HERE}:keep", minibatches=1)
    bids, cards = SEEN
    assert (bids.role, cards.role) == ("bidder", "player")
    for batch in SEEN:
        policy = load_agent("rookie-1").weigh(batch.views, [0] * len(batch.views))
        assert batch.log_probs.exp().detach().numpy() == pytest.approx(policy, abs=0.03)
        assert (
            batch.action_mask.numpy() == observe(batch.views, distinct=True)["action_mask"]
        ).all()
        taken = batch.log_probs.gather(1, batch.actions[:, None])[:, 0]
        assert taken.tolist() == pytest.approx(batch.old_log_probs.tolist(), abs=0.1)
        assert batch.weights.sum().item() == pytest.approx(1)
    assert cards.weights.max() > 5 * cards.weights.min()


@pytest.mark.slow
def test_the_example_loss_lowers_the_chance_of_nil():
    settings = {"learning_rate": 0.01, "minibatches": 4, "learn": "bidder"}
    logged = trained(8, loss="examples.hooks:discourage_nil", **settings)[1]
    assert logged[-1]["custom/nil_prob"] < logged[0]["custom/nil_prob"] / 3


def test_advantages_replace_gae_and_may_also_give_the_critics_targets():
    plain, same, other, returns = (
        weights(trained(1, advantages=name, minibatches=1)[0].model())
        for name in ("", f"{HERE}:keep", "examples.hooks:expected_sarsa", f"{HERE}:zero_returns")
    )
    assert same == plain
    for changed, parts in ((other, {"bidder", "player"}), (returns, {"critic"})):
        assert {part_of(name) for name in plain if plain[name] != changed[name]} == parts


def test_an_actions_value_is_the_critics_value_of_the_next_position():
    trained(1, advantages=f"{HERE}:keep", partners={}, opponents={}, house_rules=0, learning_rate=0)
    (play,) = SEEN
    taken = play.action_values().gather(1, play.actions[:, None])[:, 0]
    assert taken.tolist() == pytest.approx(play.next_values(play.values).tolist(), abs=0.03)
    chosen = play.probs().gather(1, play.actions[:, None])[:, 0]
    assert chosen.tolist() == pytest.approx(play.log_probs.exp().tolist(), abs=0.03)
    assert np.corrcoef(expected_sarsa(play), play.gae(0.8))[0, 1] > 0.5


def test_only_the_critic_learns_during_its_warm_up_and_then_the_rate_warms_up():
    warm, logged = trained(2, critic_warmup_hands=64, weight_decay=0.1)
    assert changed_parts(warm) == {"critic"}
    assert "loss/player" not in logged[-1]
    after, logged = trained(3, critic_warmup_hands=64)
    assert changed_parts(after) == {"critic", "match", "bidder", "player"}
    assert logged[-1]["schedule/learning_rate"] == pytest.approx(2e-5)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("loss=hooks.py", "loss must name a function"),
        ("loss=nowhere:f", "cannot load 'nowhere:f'"),
        (f"loss={HERE}:SEEN", "must name a function"),
        (f"loss={HERE}:unreduced", "must return one number"),
        (f"loss={HERE}:undefined", "returned nan"),
        (f"loss={HERE}:zero_returns", "failed: AttributeError"),
        (f"advantages={HERE}:unreduced", "must return a tensor of shape"),
        (f"advantages={HERE}:undefined", "not finite"),
        ("reference=standard", "is not a model"),
        ("kl_weight=1", "there is no reference"),
    ],
)
def test_a_faulty_hook_is_named(config, tmp_path, capsys, setting, message):
    assert train(config, "--hands", 128, "--set", setting, "--out", tmp_path / "run") == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("setting", ["loss", "advantages"])
def test_a_checkpoint_alone_does_not_start_a_hook(config, tmp_path, capsys, setting):
    command, out = [config, "--set", f"{setting}={HERE}:keep"], ["--out", tmp_path / "run"]
    assert train(*command, "--hands", 1, *out) == 0
    assert train("--resume", "--hands", 128, *out) == 2
    assert "may not start code" in capsys.readouterr().err
    assert train(*command, "--resume", "--hands", 128, *out) == 0


def test_a_branch_may_build_the_module_with_other_arguments(config, tmp_path, capsys, caplog):
    assert train(config, "--set", f"module={HERE}:Headed", "--hands", 1, "--out", tmp_path) == 0
    name = f"{tmp_path}@{HERE}:Headed"
    branch = new_run(tmp_path / "b", Overrides({"start_from": name}, {}, ["arguments.extra=true"]))
    assert branch.model.user_module.arguments == {"extra": True}
    assert weights(branch.model).items() > weights(model_from_name(name)).items()
    assert "start untrained: ['module.extra.bias', 'module.extra.weight']" in caplog.text
    assert train("--start-from", name, "--set", "arguments.width=5", "--out", tmp_path / "c") == 2
    assert "has shape (4,), and would have (5,)" in capsys.readouterr().err


@pytest.mark.slow
def test_the_manuals_commands_run(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    page = (ROOT / "docs" / "algorithms.md").read_text(encoding="utf-8")
    commands = re.findall(r"^spades train (.*)$", page, re.MULTILINE)
    tags = ["reference_kl/player", "custom/nil_prob", "loss/player", "loss/value"]
    for number, (command, tag) in enumerate(zip(commands, tags, strict=True)):
        small = set_flags(hands_per_iteration=8, optimizer="adam", imitation_hands=0)
        out = tmp_path / str(number)
        assert train(*shlex.split(command), *small, "--hands", 8, "--out", out) == 0
        assert tag in curves(out)
    for code in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        assert code in (ROOT / "examples" / "hooks.py").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_exploiter_is_named_and_reports_its_control(tmp_path, capsys):
    small = set_flags(hands_per_iteration=16, control_pairs=6, learning_rate=0.5, minibatches=2)
    flags = ["--start-from", "rookie-1", "--against", "easy", "--hands", 32]
    assert train("exploiter", *flags, *small, "--out", tmp_path) == 0
    results = json.loads((tmp_path / "report.json").read_text())["against"]["easy"]
    control, after = results["control"], results["trained"]
    assert weights(model_from_name(str(tmp_path / control["a"]))) == weights(
        model_from_name("rookie-1")
    )
    stored = (tmp_path / "model.safetensors").read_bytes()
    assert after["agents"][after["a"]]["sha256"] == hashlib.sha256(stored).hexdigest()
    assert control["win_rate"] > after["win_rate"]  # such a rate ruins the model
    assert results["gain"] == pytest.approx(after["win_rate"] - control["win_rate"])
    assert f"starting weights  win {control['win_rate']:.1%}" in capsys.readouterr().out
    assert train("exploitr") == 2
    assert "did you mean 'exploiter'" in capsys.readouterr().err
