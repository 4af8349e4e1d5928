"""Past hands reach an agent however it is called."""

import json
import shlex
import sys
from dataclasses import replace

import gymnasium
import numpy as np
import pytest

from spades_env import Batch, Game
from spades_env.agents import Agent, AgentError, Views, evaluate, load_agent
from spades_env.agents.external.protocol import MAX_LINE_BYTES, answer, describe, read_view
from spades_env.agents.pooled import PooledAgent
from tests.engine.test_past_hands import ENDLESS, after_hands
from tests.table.support import play_on, seated

HERE = "tests.agents.test_memory"
RULES = f"{ENDLESS},max_hands=3"
remembered = set()  # how many hands `remembering` has been shown


def remembering(view):
    """A bot that fails unless its past hands add up to the score."""
    hands = view.past_hands
    assert len(hands) == view.hand_number
    assert [sum(hand.points[side] for hand in hands) for side in range(2)] == view.scores
    remembered.add(len(hands))
    return view.legal_actions[-1]


class Remembering(Agent):
    def act(self, views, luck):
        return np.array([remembering(view) for view in views])


@pytest.fixture
def bot():
    remembered.clear()
    yield f"{HERE}:remembering"
    assert remembered == {0, 1, 2}


@pytest.mark.parametrize(
    "name",
    [
        "{}",
        "easy+{}",
        "bids={},cards=easy",
        "python(timeout=60):{}",
        f"python(timeout=60):{HERE}:Remembering",
    ],
)
def test_in_an_evaluation(bot, name):
    evaluate(name.format(bot), "easy", pairs=1, rules=RULES)


def test_in_a_batch(bot):
    batch, agent = Batch(2, RULES, observe=False), load_agent(bot)
    batch.reset(0)
    for _ in range(200):
        batch.step(batch.ask(agent))


def test_in_gymnasium(bot):
    env = gymnasium.make("Spades-v0", rules=RULES, opponents=bot)
    _, info = env.reset(seed=0)
    for _ in range(35):
        *_, info = env.step(info["action_mask"].argmax())


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_in_the_vector_environment_through_restarts_and_resets(bot, mode):
    envs = gymnasium.make_vec("Spades-v0", 2, rules=RULES, opponents=bot, autoreset_mode=mode)
    _, infos = envs.reset(seed=0)
    for step in range(60):
        if step == 20:
            _, infos = envs.reset(options={"reset_mask": np.array([True, False])})
        *_, infos = envs.step(infos["action_mask"].argmax(axis=1))


def test_at_the_table(bot, tmp_path, monkeypatch):
    monkeypatch.setenv("SPADES_HOME", str(tmp_path))
    with seated(Game(RULES, 3), partner=bot) as lobby:
        play_on(lobby.session)


def test_in_a_pool_of_processes(bot):
    pooled = PooledAgent(bot, load_agent(bot), lambda function, *arguments: function(*arguments))
    pooled.act([after_hands(hands).view() for hands in range(3)], np.zeros(3, int))


def test_in_serve(bot):
    for hands in range(3):
        request = describe(after_hands(hands).view())
        del request["hand_number"]
        assert "action" in answer(load_agent(bot), json.dumps(request).encode())


@pytest.mark.parametrize(("options", "dealers"), [("", [2, 3]), ("(past_hands=1)", [3])])
def test_a_program_is_sent_as_many_as_it_wants(options, dealers):
    code = """import json
print(json.dumps({"error": [hand["dealer"] for hand in json.loads(input())["past_hands"]]}))"""
    with (
        load_agent(f"cmd{options}:" + shlex.join([sys.executable, "-S", "-c", code])) as agent,
        pytest.raises(AgentError) as raised,
    ):
        agent.choose(after_hands(2, dealer=2).view())
    assert f"'{dealers}'" in str(raised.value)


def test_a_request_in_a_long_match_holds_the_latest_hands_and_fits_a_line():
    view = after_hands(100, "target=100000,losing_score=none,max_hands=200").view()
    assert describe(view, past_hands=0)["past_hands"] == []
    line = json.dumps(describe(view))
    assert len(line) < MAX_LINE_BYTES
    assert read_view(json.loads(line)).past_hands == view.past_hands[20:]


def swapped(plays, first, second):
    """The plays, with two of the cards exchanged."""
    plays[first][1], plays[second][1] = plays[second][1], plays[first][1]
    return plays


@pytest.mark.parametrize(
    ("key", "change", "message"),
    [
        ("plays", lambda plays: plays[:51], "plays must be a list of 52"),
        ("plays", lambda plays: [*plays[:51], plays[0]], "twice"),
        ("plays", lambda plays: swapped(plays, 1, 50), "cannot have played"),
        ("dealer", lambda dealer: dealer ^ 1, "to play, not"),
        ("bids", lambda bids: [None, *bids[1:]], "every seat has bid"),
        ("blind", lambda _: [True] * 4, "only a nil"),
        ("points", lambda _: [10**6, 0], "points"),
    ],
)
def test_an_impossible_past_hand_gets_an_error(key, change, message):
    request = json.loads(json.dumps(describe(after_hands(2, ENDLESS).view())))
    hand = request["past_hands"][1]
    hand[key] = change(hand[key])
    error = answer(load_agent("easy"), json.dumps(request).encode())["error"]
    assert "past_hands[1]" in error
    assert message in error


def test_a_request_cannot_have_more_past_hands_than_came_before_it():
    request = describe(after_hands(2).view()) | {"hand_number": 1}
    assert "more hands" in answer(load_agent("easy"), json.dumps(request).encode())["error"]


def test_a_module_that_asks_is_given_the_hands_of_each_view():
    pytest.importorskip("torch")
    from spades_env.agents.model_players import NetworkPlayer, SearchPlayer
    from spades_env.agents.neural.architecture import UserModule

    module = UserModule("tests.agents.counting_policy:CountingPolicy", {}, False)
    model = replace(load_agent("champion").model, user_module=module)
    games = [after_hands(hands, f"{ENDLESS},blind_nil=false") for hands in (3, 1, 0, 2)]
    for _ in range(4):  # so that the batch is split between bids and cards
        games[1].step("3")
    views, agent = Views.of([game.view() for game in games]), NetworkPlayer(model)
    assert (agent.act(views, np.zeros(4, int))[[0, 2, 3]] - 54).tolist() == [3, 0, 2]
    assert agent.weigh(views, np.zeros(4, int))[0].argmax() == 54 + 3
    searcher = SearchPlayer(model, deals=2)
    searcher.choose(views[0])
    assert searcher.network._module.counts == {3}
