"""What commit ab5f8b3 did and wrote, which every later release must do and read.

Everything under release-1/ was written by that commit. Never write it again with later code.
"""

import inspect
import io
import json
import pickle
import shutil
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from spades_env import Rules
from spades_env.agents import Views, load_agent
from spades_env.cli import main
from spades_env.record import read_record
from tests.compat import pinned
from tests.compat.support import words_of_help

RELEASE = Path(__file__).parent / "release-1"
MOVES = json.loads((RELEASE / "moves.json").read_text())
PLAY_ON = json.loads((RELEASE / "pickles" / "play-on.json").read_text())
ENVIRONMENT = "rules episode render_mode reward"
NAMES = {
    "spades_env": {
        "Batch": "size rules episode reward observe threads",
        "Game": "rules seed episode hands dealer scores bags",
        "IllegalActionError": None,
        "Rules": "target losing_score deck",
        "SpadesError": None,
        "View": None,
        "action_name": "action",
        "blocks": "vectors",
        "env": ENVIRONMENT,
        "observe": "view",
        "raw_env": ENVIRONMENT,
    },
    "spades_env.agents": {
        "Agent": None,
        "AgentError": None,
        "Views": None,
        "evaluate": "a b pairs seed rules workers",
        "load_agent": "name",
    },
    "spades_env.record": {"read_record": "path", "write_record": "path game players"},
}
FLAGS = {
    "play": "ascii coach continue mode opponents partner plain rules seed",
    "train": "against learn minutes no-resume out resume rules seed start-from",
    "eval": "json no-json pairs records rules seed workers",
    "ladder": "json no-json pairs plot rules seed workers",
    "review": "ascii coach hand plain seat",
    "bench": "no-training seconds training",
    "serve": "seed",
}


def unpickled(name):
    pytest.importorskip("numpy", "2", reason="NumPy 1 cannot read what NumPy 2 pickled")
    return pickle.loads((RELEASE / "pickles" / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize("module", NAMES)
def test_the_documented_names_keep_their_arguments_in_order(module):
    for name, arguments in NAMES[module].items():
        assert name in import_module(module).__all__
        found = getattr(import_module(module), name)
        if arguments:
            released = arguments.split()
            assert list(inspect.signature(found).parameters)[: len(released)] == released


@pytest.mark.parametrize("command", FLAGS)
def test_the_documented_flags_are_still_offered(command, capsys):
    assert {f"--{flag}" for flag in FLAGS[command].split()} <= words_of_help(command, capsys)


@pytest.mark.parametrize("name", ["random", "easy", "standard-v1", "expert-v1", "champion-v1"])
def test_a_fixed_agent_plays_move_for_move_as_it_did(name):
    assert pinned.matches(load_agent(name)) == MOVES[name.removesuffix("-v1")]


def test_a_stored_model_plays_move_for_move_as_it_did():
    model = Path(__file__).parents[1] / "formats" / "run-1"
    assert pinned.matches(load_agent(str(model))) == MOVES["model"]


def test_all_four_of_champions_networks_answer_as_they_did():
    champion, games = load_agent("champion-v1"), list(pinned.positions())
    views = Views.of([game.view() for game in games])
    tables = np.concatenate([game._tables for game in games])
    outputs = {
        "probs": champion.weigh(views, np.zeros(len(games), np.int64)),
        "beliefs": champion.network.beliefs(views._tables),
        "values": champion.network.values(tables),
        "match_chances": champion.network.match_chances(tables),
    }
    released = safetensors.numpy.load_file(RELEASE / "champion-outputs.safetensors")
    for name, output in outputs.items():
        np.testing.assert_allclose(output, released[name], atol=1e-3, rtol=1e-3, err_msg=name)


def test_a_checkpoint_resumes(tmp_path):
    run = shutil.copytree(RELEASE / "run", tmp_path / "run")
    (before,) = load_agent(str(run)).model.runs
    assert main(["train", "--resume", "--out", str(run), "--minutes", "0.001"]) == 0
    (after,) = load_agent(str(run)).model.runs
    assert after["hands"] > before["hands"] == 416
    assert after["config"]["seed"] == 5


def test_a_record_and_a_pickle_of_one_game_agree():
    record, game = read_record(RELEASE / "record.jsonl"), unpickled("game")
    assert record.players == ("you", "easy", "standard", "champion")
    assert (record.game.actions, record.game.hands) == (game.actions, game.hands)
    assert record.game.view() == game.view()
    assert pinned.play_on("game", record.game) == PLAY_ON["game"]


@pytest.mark.parametrize("name", sorted(PLAY_ON.keys() - {"gym-search"}))
def test_a_pickle_plays_on_as_it_did(name):
    assert pinned.play_on(name, unpickled(name)) == PLAY_ON[name]


def test_a_pickle_with_a_searching_partner_plays_on():
    env = unpickled("gym-search")
    pinned.play_on("gym", env)
    assert env.unwrapped.game.hand_number == 2


def test_pickled_values_open_whole():
    values, game = unpickled("values"), unpickled("game")
    assert values["rules"] == Rules.parse(str(values["rules"])) == game.rules
    assert values["view"] == game.view()
    assert values["result"].sides == game.history[0].sides
    assert list(values["views"]) == list(unpickled("batch").views())
    assert (values["evaluation"].a, values["evaluation"].matches) == ("easy", 4)


def test_a_save_a_career_and_settings_open_whole(tmp_path, monkeypatch, capsys):
    home = shutil.copytree(RELEASE / "home", tmp_path / "home")
    monkeypatch.setenv("SPADES_HOME", str(home))
    monkeypatch.setattr("sys.stdin", io.StringIO("stats\noptions\nquit\n"))
    assert main(["play", "--plain", "--continue", "--coach", "standard"]) == 0
    said = capsys.readouterr().out
    for fact in ("You and North 123", "711 points, 3 of 3 lives", "8 of 11", "four-colour", "300"):
        assert fact in said
    assert not list(home.rglob("*.damaged-*"))
