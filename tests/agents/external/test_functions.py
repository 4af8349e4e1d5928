"""Python bots: their arguments, their copies, and whatever they print or raise."""

import copy
import io
import json
import pickle
import re
import sys

import gymnasium
import pytest

from spades_env import Game
from spades_env.agents import AgentError, evaluate, load_agent
from spades_env.agents.external.protocol import describe, read_view
from spades_env.cli import main
from spades_env.record import read_record

BOTS = """
import os, sys
from spades_env.agents import Agent

def first(view): return view.legal_actions[0]
def broken(view): return 1 / 0
def cheat(view): return "AS"
def mute(view): pass
def leave(view): sys.exit(0)
def interrupt(view): raise KeyboardInterrupt
def nth(view, place=0): return view.legal_actions[place]
def make(place): return lambda view: nth(view, place)

def chatty(view):
    print("Python"), os.write(1, b"system"), print("original", file=sys.__stdout__)
    return first(view)

calls = 0
def tiring(view):
    global calls
    calls += 1
    return first(view) if calls < 500 else "junk"

class Nth(Agent):
    def __init__(self, place=0): self.place = place
    def act(self, views, luck): return [nth(view, self.place) for view in views]

class Picky(Agent):
    def act(self, views, luck):
        return [sys.exit() if view.seat == 3 and view.plays else first(view) for view in views]
"""


@pytest.fixture(autouse=True)
def _own_bots(tmp_path, monkeypatch):
    (tmp_path / "own_bots.py").write_text(BOTS)
    (tmp_path / "quitter.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path)])
    yield
    sys.modules.pop("own_bots", None)


def test_a_function_plays():
    assert evaluate("own_bots:first", "standard", pairs=1).sides["a"]["mean_contract"] == 0


@pytest.mark.parametrize("bot", ["nth", "make", "Nth"])
def test_a_function_a_factory_and_a_class_take_arguments(bot):
    view = Game(seed=1).view()
    assert load_agent(f"own_bots:{bot}(place=4)").choose(view) == view.legal_actions[4]
    with pytest.raises(AgentError, match="TypeError"):
        load_agent(f"own_bots:{bot}(plaice=4)")


@pytest.mark.parametrize(
    ("bot", "cause"),
    [
        ("broken", r"ZeroDivisionError.*own_bots.py, line 6"),
        ("cheat", "'AS' is illegal"),
        ("mute", "not None"),
        ("leave", "SystemExit"),
        ("interrupt", "KeyboardInterrupt"),
        ("Picky", "SystemExit.*seat 3"),
    ],
)
def test_a_failure_names_its_cause_the_match_the_seat_and_the_request(bot, cause):
    with pytest.raises(AgentError, match=f"own_bots:{bot}.*{cause}") as failure:
        evaluate(f"easy+own_bots:{bot}", "easy", pairs=6)
    place = re.search(r"match (\d+), hand 1, at seat ([23]), .* request (.*)", str(failure.value))
    assert read_view(json.loads(place[3])).seat == int(place[2])
    assert int(place[1]) % 2 != int(place[2]) % 2  # A holds side 0 in odd matches


def test_a_module_that_exits_on_import_is_an_error(capsys):
    assert main(["eval", "quitter:move", "easy"]) == 2
    assert "SystemExit" in capsys.readouterr().err


def test_a_failure_keeps_the_finished_pairs_and_their_records(tmp_path, capsys):
    command = "eval own_bots:tiring easy --pairs 20 --workers 1 --json --records kept"
    assert main([*command.split(), "--rules", "max_hands=1"]) == 2
    output = capsys.readouterr()
    result, records = json.loads(output.out), list((tmp_path / "kept").iterdir())
    assert (result["finished"], result["matches"], len(records)) == (False, 16, 16)
    assert all(read_record(path).game.over for path in records)
    assert output.err.count("\n") == 1


def test_a_failure_keeps_a_ladders_finished_pairings(capsys):
    command = "ladder easy noisy own_bots:broken --pairs 2 --workers 1 --json"
    assert main(command.split()) == 2
    result = json.loads(capsys.readouterr().out)
    assert (result["ratings"], [match["b"] for match in result["pairings"]]) == ([], ["noisy"])


def test_what_a_bot_prints_stays_out_of_the_results(capfd, monkeypatch):
    assert main(["eval", "own_bots:chatty", "easy", "--pairs", "1", "--json"]) == 0
    output = capfd.readouterr()
    assert json.loads(output.out)["matches"] == 2
    assert all(word in output.err for word in ("Python", "system", "original"))
    request = json.dumps(describe(Game(seed=1).view())).encode()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(request)))
    assert main(["serve", "own_bots:chatty"]) == 0
    assert capfd.readouterr().out == '{"action": 0}\n'


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_an_environment_with_such_a_bot_can_be_copied(copied):
    env = gymnasium.make("spades_env:Spades-v0", opponents="own_bots:make(place=-1)")
    env.reset(seed=1)
    twin, action = copied(env), env.unwrapped.game.legal_actions[0]
    env.step(action), twin.step(action)
    assert twin.unwrapped.game.actions == env.unwrapped.game.actions
