"""`spades train --imitate`, from agents and from records, and a user's own loop."""

import json
import shutil

import numpy as np
import pytest
import torch

from examples import imitate_records
from examples.own_network import CardAttention
from spades_env import Batch, Game, Rules, SpadesError, observe
from spades_env.agents import Agent, evaluate, load_agent
from spades_env.agents.names import model_from_name
from spades_env.agents.teacher import Teacher, save_module
from spades_env.cli import main
from spades_env.record import hands_in_records
from spades_env.training.checkpoint import CHECKPOINT_FILE, MODEL_FILE, load_checkpoint
from spades_env.training.devices import Ranks
from spades_env.training.imitation import _split
from spades_env.training.input_tensors import encode_contexts, encode_decisions, views_at
from spades_env.training.metrics import Stopwatch
from spades_env.training.overrides import Overrides
from spades_env.training.run import make_learner, new_run
from tests.training.support import curves, progress, set_flags, train

HERE = "tests.training.test_imitation"
OWN = "examples.own_network:CardAttention"
SMALL = set_flags(
    match_hands=0,
    **{f"network.{name}": 24 for name in ("player_trunk", "bidder_trunk", "critic")},
)


class Unweighted(Agent):
    def act(self, views, luck):
        return load_agent("easy").act(views, luck)

    def weigh(self, views, luck):
        return np.zeros((len(views), 69))


class Cheat(Agent):
    def act(self, views, luck):
        return np.zeros(len(views), int)


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    folder = tmp_path_factory.mktemp("games")
    flags = ["--pairs", "12", "--rules", "jokers,max_hands=3", "--records", str(folder)]
    assert main(["eval", "standard", "random", *flags]) == 0
    return folder


def held_out(folder):
    return json.loads((folder / "report.json").read_text())["held_out"]


@pytest.mark.slow
def test_it_learns_an_agents_moves_and_ppo_goes_on_from_the_result(tmp_path, capsys):
    flags = [*SMALL, *set_flags(hands_per_iteration=128, minibatches=8), "--rules", "casual"]
    assert train("--imitate", "standard", "--hands", 1536, *flags, "--out", tmp_path / "a") == 0
    bids, cards = held_out(tmp_path / "a").values()
    assert bids["accuracy"] > 0.35
    assert cards["accuracy"] > 0.7
    assert f"held-out cards: {cards['accuracy']:.1%} of {cards['decisions']:,}" in (
        capsys.readouterr().out
    )
    logged = curves(tmp_path / "a")
    assert logged["loss/value"][-1] < logged["loss/value"][0]
    assert logged["loss/player_belief"][-1] < logged["loss/player_belief"][0]
    assert not any(tag.startswith(("play/", "pool/", "kl/")) for tag in logged)
    assert evaluate(str(tmp_path / "a"), "random", pairs=5, rules="casual").win_rate == 1
    small = set_flags(hands_per_iteration=16)
    assert (
        train("--start-from", tmp_path / "a", "--hands", 16, *small, "--out", tmp_path / "b") == 0
    )


@pytest.mark.parametrize("name", ["champion", "rookie-1-search:4"])
def test_a_network_teaches_by_its_probabilities_and_a_search_by_its_values(tmp_path, name):
    batch = Batch(6, observe=False)
    batch.reset(0)
    for _ in range(9):
        batch.step(batch.ask(load_agent("standard")))
    views = batch.views()
    tensor = views_at(torch.tensor(views._tables.view(np.int8).reshape(6, -1)), torch.arange(6))
    inputs = encode_decisions(tensor, False, encode_contexts(tensor))
    learner = make_learner(new_run(tmp_path, Overrides({"imitate": name})), Ranks("cpu"))
    taught = learner._teachers_probs(inputs).split(inputs.starts.diff().tolist())

    teacher, masks = Teacher(name), observe(views, distinct=True)["action_mask"] == 1
    if "search" in name:
        odds = torch.tensor(teacher.action_values(views)).where(torch.tensor(masks), -torch.inf)
        expected = (100 * odds).softmax(dim=1).numpy()
    else:
        expected = load_agent("champion-v1").weigh(views, [0] * 6)
    for given, row, mask in zip(taught, expected, masks, strict=True):
        assert sorted(given.tolist()) == pytest.approx(sorted(row[mask]), abs=1e-3)
    assert any(0.05 < row.max() < 0.95 for row in taught)
    assert learner.config.hands_per_iteration == (16 if "search" in name else 768)


@pytest.mark.slow
def test_a_small_folder_is_learned_until_it_would_overfit(records, tmp_path, capsys):
    command = ["--imitate", records, "--seats", "standard", *SMALL, "--hands", 10**6]
    assert train(*command, "--out", tmp_path) == 0
    assert "stopped falling" in capsys.readouterr().out
    assert progress(tmp_path).hands < 10**4
    assert held_out(tmp_path)["player"]["accuracy"] > 0.6
    model = model_from_name(str(tmp_path))
    assert not model.untrained_for(Rules.parse("jokers"))
    assert model.untrained_for(Rules.parse("whiz"))
    assert train("--resume", "--hands", 10**7, "--out", tmp_path) == 2
    assert "would overfit" in capsys.readouterr().err


def test_the_held_out_loss_of_the_kept_weights_never_rises(records, tmp_path):
    settings = {"imitate": str(records), "learning_rate": 0.3, "minibatches": 2}
    learner = make_learner(new_run(tmp_path, Overrides(settings)), Ranks("cpu"))
    kept, tried = [], []
    for _ in range(3):
        tried.append(learner.iterate(0, Stopwatch())["held_out_loss/value"])
        kept.append(learner.held_out()["loss/value"])
    assert kept == sorted(kept, reverse=True)
    assert max(np.subtract(tried, kept)) > 0.001


def test_both_matches_of_a_duplicate_pair_are_on_one_side_of_the_split(records):
    training, held = _split(hands_in_records(records, "all"))
    deals = [{deal.tobytes() for deal in hands.first_deals} for hands in (training, held)]
    assert (len(deals[0] | deals[1]), deals[0] & deals[1]) == (12, set())
    assert 0.1 <= len(held) / (len(held) + len(training)) < 0.2


def test_a_run_does_not_resume_on_other_records(records, tmp_path, capsys):
    games = shutil.copytree(records, tmp_path / "games")
    assert train("--imitate", games, *SMALL, "--hands", 1, "--out", tmp_path / "run") == 0
    next(games.iterdir()).unlink()
    assert train("--resume", "--hands", 999, "--out", tmp_path / "run") == 2
    assert "have changed" in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize("source", ["records", "noisy"])
def test_a_module_imitates_and_resumes_to_the_same_bytes(records, tmp_path, monkeypatch, source):
    own = set_flags(module=OWN, hands_per_iteration=32, minibatches=2, **{"arguments.width": 8})
    teacher = records if source == "records" else source
    command = ["--imitate", teacher, *SMALL, *own, "--hands", 128, "--out"]
    assert train(*command, tmp_path / "whole") == 0
    with monkeypatch.context() as patch:
        patch.setattr("spades_env.training.run.TrainingLog.flush", lambda _: exit())
        with pytest.raises(SystemExit):
            train(*command, tmp_path / "broken")
    assert load_checkpoint(tmp_path / "broken" / CHECKPOINT_FILE).progress.iterations == 1
    assert train(*command, tmp_path / "broken", "--resume") == 0
    (tmp_path / "broken" / "report.json").unlink()  # as if it were killed after its last save
    assert train(*command, tmp_path / "broken", "--resume") == 0
    for name in (MODEL_FILE, "report.json"):
        assert (tmp_path / "whole" / name).read_bytes() == (tmp_path / "broken" / name).read_bytes()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--imitate champoin", "not a folder of records, nor an agent: unknown agent 'champoin'"),
        ("--imitate easy", "a folder of records: for that, write ./easy"),
        ("--imitate ./easy", "two or more matches with different deals, and these records have 1"),
        ("--imitate games --seats people", "no person had a seat"),
        ("--imitate games --seats standerd", "did you mean 'standard'"),
        ("--imitate games --rules whiz", "rules would have no effect"),
        ("--imitate standard --seats 0,2", "seats would have no effect"),
        ("--imitate standard --set clip=0.1", "clip would have no effect"),
        (f"--imitate {HERE}:Unweighted", "add up to 1"),
        (f"--imitate {HERE}:Cheat", "chose the illegal action 0"),
    ],
)
def test_what_cannot_be_imitated_is_named(records, tmp_path, monkeypatch, capsys, flags, message):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(records, "games")
    (tmp_path / "easy").mkdir()
    shutil.copy(next(records.iterdir()), "easy")
    assert train(*flags.split(), "--hands", 8, "--out", "run") == 2
    assert message in capsys.readouterr().err


def test_a_module_from_a_users_own_loop_plays_searches_and_trains_on(records, tmp_path):
    imitate_records.main(str(records), str(tmp_path / "clone.safetensors"), "1")
    name = f"{tmp_path / 'clone.safetensors'}@{OWN}"
    view = Game(seed=1).view()
    assert load_agent(f"{name}-search:4").choose(view) in view.legal_actions
    small = set_flags(hands_per_iteration=8, optimizer="adam")
    assert train("--start-from", name, "--hands", 8, *small, "--out", tmp_path / "run") == 0


def test_a_saved_module_computes_what_it_did(tmp_path):
    module, game = CardAttention(width=8), Game(seed=1)
    save_module(module, tmp_path / "own.safetensors", arguments={"width": 8})
    seen = observe(game.view(), distinct=True)
    mask = torch.tensor(seen["action_mask"]).bool()[None]
    logits = module(torch.tensor(seen["observation"])[None], mask, torch.full((1, 52, 2), -1))
    weights = load_agent(f"{tmp_path / 'own.safetensors'}@{OWN}").weigh([game.view()], [0])
    assert weights == pytest.approx(logits.where(mask, -torch.inf).softmax(1).detach(), abs=1e-5)


class Tempered(torch.nn.Linear):
    def __init__(self, temperature=1):
        super().__init__(520, 69)
        self.temperature = temperature

    def forward(self, observation, action_mask, history):
        return super().forward(observation) / self.temperature


@pytest.mark.parametrize("build", [lambda: CardAttention(width=8), lambda: Tempered(2)])
def test_a_module_that_would_be_rebuilt_differently_is_not_saved(tmp_path, build):
    with pytest.raises(SpadesError, match="give save_module its constructor's arguments"):
        save_module(build(), tmp_path / "own.safetensors")
    assert not any(tmp_path.iterdir())
