"""Every agent: legal under any rules, blind to hidden cards, and found by its name."""

import random
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings

from spades_env import Game, SpadesError
from spades_env._core.moves import action_of
from spades_env.agents import AgentError, Views, load_agent
from spades_env.agents.bots.standard import standard_move
from spades_env.agents.bots.standard_v1 import v1_move
from spades_env.agents.names import model_path, runs_code
from spades_env.cards import NIL
from spades_env.rules import PRESETS
from tests.support import positions, random_position, random_rules, seeds

NAMES = ["random", "easy", "noisy", "standard", "expert:8", "champion", "champion-search:4"]
AGENTS = {name: load_agent(name) for name in NAMES}


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
@given(game=positions, seed=seeds)
def test_a_choice_is_legal_and_blind_to_the_hidden_cards(name, game, seed):
    agent, twin = AGENTS[name], game.redeal(game.turn, seed)
    choice = agent.choose(game.view(), seed)
    assert choice in game.legal_actions
    assert agent.choose(twin.view(), seed) == choice


@pytest.mark.parametrize("phase", ["bidding", "exchange"])
@pytest.mark.parametrize("name", NAMES)
def test_nothing_leaks_in_the_blind_phase_or_the_exchange(name, phase):
    rng, met = random.Random(0), 0
    for seed in range(600):
        game = random_position(random_rules(rng), seed, phase)
        if game.view().hand is None or game.phase == "exchange":
            twin = game.redeal(game.turn, seed)
            assert twin.hands != game.hands
            assert AGENTS[name].choose(twin.view(), 1) == AGENTS[name].choose(game.view(), 1)
            if (met := met + 1) == 4:
                break
    assert met == 4


@pytest.mark.slow
@settings(max_examples=200)
@given(game=positions)
def test_standard_plays_alike_from_a_view_and_in_a_simulated_deal(game):
    on_the_open_table = action_of(game._table, v1_move(game._table))
    assert on_the_open_table == load_agent("standard-v1").choose(game.view())
    on_the_open_table = action_of(game._table, standard_move(game._table))
    assert on_the_open_table == AGENTS["standard"].choose(game.view())


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("name", ["easy", "standard", "expert:4", "champion"])
def test_plays_whole_hands_under_every_preset(name, preset):
    agent, game = load_agent(name), Game(f"{preset},max_hands=2", 1, scores=[0, 150])
    while not game.over:
        game.step(agent.choose(game.view(), game.luck))
    assert sum(game.history[0].tricks) == 13


@pytest.mark.parametrize("name", NAMES)
@given(game=positions)
@settings(max_examples=10)
def test_weights_are_chances_over_the_legal_actions(name, game):
    weights = AGENTS[name].weigh(Views.of([game.view()]), np.array([3]))[0]
    assert weights[game.legal_actions].sum() == pytest.approx(1, abs=1e-5)
    assert weights.argmax() == AGENTS[name].choose(game.view(), 3)


@pytest.mark.parametrize("name", NAMES)
def test_refuses_a_view_off_turn_and_luck_of_the_wrong_shape(name):
    game = Game(seed=1, dealer=3)
    with pytest.raises(AgentError, match="turn"):
        AGENTS[name].act(Views.of([game.view(2)]), np.array([0]))
    with pytest.raises(AgentError, match="shape"):
        AGENTS[name].act(Views.of([game.view()]), np.array([], np.int64))


@pytest.mark.parametrize("name", [*NAMES, "easy+champion"])
def test_a_list_of_views_does_as_well_as_views(name):
    agent, views = load_agent(name), [Game(seed=seed).view() for seed in range(3)]
    luck = np.arange(3)
    assert agent.act(views, [0, 1, 2]).tolist() == agent.act(Views.of(views), luck).tolist()
    assert (agent.weigh(views, [0, 1, 2]) == agent.weigh(Views.of(views), luck)).all()
    with pytest.raises(AgentError, match="list of views"):
        agent.act([Game(seed=1)], [0])


@pytest.mark.parametrize("name", ["champion+champion", "bids=champion,cards=champion"])
def test_a_combined_agent_weighs_as_its_parts_do(name):
    views = Views.of([random_position(PRESETS["classic"], seed).view() for seed in range(20)])
    whole = AGENTS["champion"].weigh(views, np.arange(20))
    assert load_agent(name).weigh(views, np.arange(20)) == pytest.approx(whole, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("./a+b-search:1", None),
        ("bids=./a+b,cards=easy", ["./a+b", "easy"]),
        ("easy + ./a+b-search", ["easy", "./a+b-search"]),
        ("./a+b+./a+b", ["./a+b", "./a+b"]),
        ("bids=easy,cards=a+b+noisy", ["bids=easy,cards=a+b", "noisy"]),
        ("json:dumps(indent='+,cards=')+easy", ["json:dumps(indent='+,cards=')", "easy"]),
    ],
)
def test_a_plus_in_a_path_or_an_argument_does_not_separate_partners(
    name, parts, tmp_path, monkeypatch
):
    (tmp_path / "a+b").write_bytes(model_path("champion").read_bytes())
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", list(sys.path))
    assert [part.name for part in getattr(load_agent(name), "parts", [])] == (parts or [])


def test_which_names_run_code():
    code = [
        "a:b",
        "CMD:x",
        "cmd(pipeline=2):./x",
        "easy+cmd:1",
        "runs/a@net:Net-search:4",
        "a:b(c=1)",
    ]
    assert all(map(runs_code, code))
    assert not any(map(runs_code, ["expert:30", r"C:\runs\first", "C:/a+D:/b-search:9", "easy"]))


def test_easy_never_chooses_nil():
    games = [Game(seed=seed) for seed in range(300)]
    bids = AGENTS["easy"].act(Views.of([game.view() for game in games]), np.arange(300))
    assert bids.min() > NIL


def played_by(agent, *references):
    """For each move of a hand: its seat, its phase, and which references would have made it."""
    game = Game(seed=4, episode="hand")
    while not game.over:
        view, luck = game.view(), game.luck
        action = agent.choose(view, luck)
        yield view, [AGENTS[name].choose(view, luck) == action for name in references]
        game.step(action)


def test_one_agents_bids_with_anothers_cards():
    agent = load_agent("bids=standard, cards=random")
    for view, (as_standard, as_random) in played_by(agent, "standard", "random"):
        assert as_standard if view.phase == "bidding" else as_random


def test_two_different_partners():
    for view, (as_easy, as_random) in played_by(load_agent("easy+random"), "easy", "random"):
        assert as_easy if view.seat < 2 else as_random


@pytest.mark.parametrize(("typed", "same"), [(" Medium ", "standard"), ("EASY", "easy")])
def test_names_as_people_type_them(typed, same):
    assert all(agrees for _, (agrees,) in played_by(load_agent(typed), same))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("standrd", "did you mean 'standard'"),
        ("champoin-search", "did you mean 'champion'"),
        ("bids=easy,cards=exprt", "did you mean 'expert'"),
        ("", "short text"),
        ("easy+", "short text"),
        ("easy+easy+easy", "two partners"),
        ("expert:0", "number of deals"),
        ("missing/model.safetensors", "cannot read"),
        ("no_such_module:bot", "No module named"),
        ("math:pi", "neither a function nor an Agent"),
        ("cmd:", "cannot start"),
        ("cmd:no-such-program-here", "cannot start"),
        ("cmd:echo 'open", "No closing quotation"),
        ("bids=" * 800 + "x" + ",cards=" * 10, "name|agent"),
        ("easy+" * 800, "not an agent"),
        ("math:floor(3)", "name=value"),
        ("math:floor(x=open(1))", "name=value"),
        ("math:pi(x=1)", "takes no arguments"),
        ("json:dumps(obj=1)", "neither a function"),
        ("cmd(proceses=2):cat", "did you mean 'processes'"),
        ("cmd(pipeline=0):cat", "pipeline must be"),
        ("cmd(timeout=never):cat", "timeout must be"),
        ("cmd(timeout=none):cat", "timeout must be"),
        ("cmd(timeout=1,timeout=2):cat", "'timeout' is given twice"),
        ("json:dumps(indent=1,indent=2)", "'indent' is given twice"),
        ("python(timeot=1):json:dumps", "did you mean 'timeout'"),
        ("python(timeout=1):champion", "write python.timeout=5.:module:callable"),
        ("python(timeout=0):json:dumps", "timeout must be"),
        ("bids=easy,cards=bids=random,cards=noisy", "bids= and cards= twice"),
        ("random-search", "'random' is not a model, so it takes no '-search'"),
        ("easy:30", "unknown agent 'easy:30'"),
        ("champion:8", "unknown agent 'champion:8'"),
        ("a\0b/c", "not an agent"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_a_bad_name_is_explained(name, message):
    with pytest.raises(SpadesError, match=message):
        load_agent(name)


def test_a_function_in_place_of_a_name_is_told_how_to_name_it():
    with pytest.raises(AgentError, match="module:function"):
        load_agent(lambda view: 0)


def test_a_budget_in_a_searchs_params_is_used_or_refused(monkeypatch):
    def search(network, view, params, seed):
        raise LookupError(f"a budget of {params.budget}")

    monkeypatch.setattr("spades_env.agents.model_players.search", search)
    for name, outcome in (("champion-search", "budget of 7"), ("champion-search:4", "already")):
        agent = load_agent(name)
        agent.params = replace(agent.params, budget=7)
        with pytest.raises((LookupError, AgentError), match=outcome):
            agent.choose(Game(seed=1).view())
