"""The agents, the teacher and `spades advise` as commit 21a553b released them.

Everything under release-2/ was written by that commit. Never write it again with later code.
"""

import inspect
import json
from importlib import import_module
from pathlib import Path

import pytest

from spades_env import Game, Rules, SpadesError
from spades_env.agents import Agent, load_agent
from spades_env.agents.teacher import Teacher
from spades_env.cli import main
from tests.compat import pinned
from tests.compat.support import words_of_help

MODULE_MODEL = Path(__file__).parent / "release-2" / "module-model"
MODULE_CLASS = "tests.compat.tanh_policy:TinyPolicy"
RUN = Path(__file__).parents[1] / "formats" / "run-1"
NAMES = {
    "spades_env.agents": {
        "Agent": "",
        "AgentError": "",
        "Views": "",
        "evaluate": "a b pairs seed rules workers",
        "evaluate_hands": "a b",
        "load_agent": "name",
    },
    "spades_env.agents.teacher": {"Teacher": "model"},
}
METHODS = {
    Agent: {
        "act": "views luck",
        "weigh": "views luck",
        "choose": "view luck",
        "name_at": "seat",
        "caveat": "rules",
        "close": "",
    },
    Teacher: {
        "probs": "views",
        "beliefs": "views",
        "values": "views deals seed",
        "match_chances": "views",
    },
}
SPELLINGS = """
    random easy standard medium expert hard expert:30 noisy timid bold nil-lover careless bag-shy
    champion champion-search champion-search:64 standard-v1 expert-v1 champion-v1
    RUN RUN/model.safetensors RUN-search RUN-search:64 bids=easy,cards=standard easy+standard
    tests.compat.test_release_2_agents:nth_action tests.compat.test_release_2_agents:nth_action(n=1)
"""
ADVISE_FLAGS = "bids played score bags rules passed received dealer coach json"
OPTION_KEYS = """
    actions win_chance points contract_made opponents_set our_nil_made their_nil_made bags
    cost cost_noise points_cost points_noise deals
"""


def nth_action(view, n=0):
    return view.legal_actions[n]


def assert_starts_with(function, arguments):
    found = [name for name in inspect.signature(function).parameters if name != "self"]
    assert found[: len(arguments.split())] == arguments.split()


@pytest.mark.parametrize("module", NAMES)
def test_the_public_names_keep_their_arguments_in_order(module):
    for name, arguments in NAMES[module].items():
        assert name in import_module(module).__all__
        if arguments:
            assert_starts_with(getattr(import_module(module), name), arguments)


@pytest.mark.parametrize("kind", METHODS)
def test_the_documented_methods_keep_their_arguments_in_order(kind):
    for name, arguments in METHODS[kind].items():
        assert_starts_with(getattr(kind, name), arguments)


@pytest.mark.parametrize("spelling", SPELLINGS.split())
def test_every_documented_spelling_gives_an_agent_that_moves(spelling):
    game, name = Game(seed=1), spelling.replace("RUN", str(RUN))
    with load_agent(name) as agent:
        assert agent.name == name
        assert agent.choose(game.view(), luck=3) in game.legal_actions


@pytest.mark.parametrize("prefix", ["cmd:", "cmd(processes=4):"])
def test_the_spellings_of_a_program_are_read_as_one(prefix):
    with pytest.raises(SpadesError, match="cannot start"):
        load_agent(f"{prefix}./no-such-program")


def test_advise_keeps_its_flags(capsys):
    assert {f"--{flag}" for flag in ADVISE_FLAGS.split()} <= words_of_help("advise", capsys)


def test_advise_keeps_its_json_keys(capsys):
    flags = ["--bids", "3 nil 4 4", "--played", "2H 5H", "--score", "120,95", "--coach", "standard"]
    assert main(["advise", "AKQ2.T93.8.J7654", *flags, "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert answer.keys() >= {"action", "reason", "options"}
    assert answer["action"] in answer["options"][0]["actions"]
    assert all(option.keys() >= set(OPTION_KEYS.split()) for option in answer["options"])


@pytest.mark.slow
def test_a_model_of_a_users_module_plays_move_for_move_as_it_did():
    pytest.importorskip("torch")
    agent = load_agent(f"{MODULE_MODEL}@{MODULE_CLASS}")
    assert pinned.matches(agent) == json.loads((MODULE_MODEL / "moves.json").read_text())
    assert "target=600" in agent.caveat(Rules(target=600))


def test_such_a_model_opens_only_when_the_user_names_its_class():
    with pytest.raises(SpadesError, match=r"@tests\.compat\.\w+:TinyPolicy"):
        load_agent(str(MODULE_MODEL))
