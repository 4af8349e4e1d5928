"""What the engine and the bots of commit 21a553b did and wrote, which later releases must too.

Everything under release-2/engine/ was written by that commit. Never write it again with later code.
"""

import inspect
import io
import json
import pickle
import shlex
import sys
from importlib import import_module
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import spades_env
from spades_env import Batch, Game
from spades_env.agents import Views, load_agent
from spades_env.agents.bots import expert
from spades_env.cli import main
from spades_env.record import read_record, write_record
from tests.compat import pinned, pinned_engine

RELEASE = Path(__file__).parent / "release-2" / "engine"
EXPECTED = json.loads((RELEASE / "expected.json").read_text())
SEARCHING = ("agent-search", "agent-champion", "gym-search", "vector-search")
needs_sh = pytest.mark.skipif(sys.platform == "win32", reason="the pickled program is sh")

ENVIRONMENT = "rules episode render_mode reward illegal all_rules"
ONE_SEAT = "rules episode render_mode reward opponents partner seat illegal all_rules"
ARGUMENTS = {
    "spades_env": {
        "Batch": "size rules episode reward observe threads all_rules",
        "Batch.ask": "self agent",
        "Batch.load": "self games seed",
        "Batch.redeal": "self seats seed",
        "Batch.reset": "self seed options",
        "Batch.restore": "self snapshot",
        "Batch.step": "self actions",
        "Game": "rules seed episode hands dealer scores bags",
        "Game.redeal": "self seat seed",
        "Game.step": "self action",
        "Game.view": "self seat",
        "IllegalActionError": None,
        "Rules": """target losing_score deck blind_nil bag_penalty trump_first_trick
            forced_lead_breaks lead_spades_anytime bidding min_team_bid nil_exchange
            blind_nil_exchange nil_tricks_help ten_for_200 max_hands nil nil_points
            blind_nil_points bag_limit bag_points overtrick_points nil_tricks_score set_penalty
            boston first_hand_bids_itself""",
        "Rules.parse": "text",
        "Rules.preset": "name changes",
        "SpadesError": None,
        "View.sample_game": "self seed",
        "action_name": "action",
        "blocks": "vectors",
        "env": ENVIRONMENT,
        "observe": "view all_rules",
        "parallel_env": ENVIRONMENT,
        "raw_env": ENVIRONMENT,
    },
    "spades_env.record": {"read_record": "path", "write_record": "path game players table people"},
}


def unpickled(name):
    pytest.importorskip("numpy", "2", reason="NumPy 1 cannot read what NumPy 2 pickled")
    return pickle.loads((RELEASE / "pickles" / f"{name}.pickle").read_bytes())


def leading_arguments(function, count):
    return list(inspect.signature(function).parameters)[:count]


@pytest.mark.parametrize("module", ARGUMENTS)
def test_the_documented_names_keep_their_arguments_in_order(module):
    for path, arguments in ARGUMENTS[module].items():
        name, _, method = path.partition(".")
        assert name in import_module(module).__all__
        found = getattr(import_module(module), name)
        if arguments:
            released, function = arguments.split(), getattr(found, method) if method else found
            assert leading_arguments(function, len(released)) == released


def test_the_documented_members_exist():
    game, batch, env = Game(seed=1), Batch(2), spades_env.env()
    step = batch.reset(0)
    env.reset(seed=0)
    shared = " ".join(pinned_engine.GAME_MEMBERS)
    for thing, names in (
        (game, f"{shared} hands seed over truncated actions history luck step view copy redeal"),
        (game.view(), f"{shared} seat hand passed received sample_game"),
        (game.rules, "preset parse changes"),
        (Views.of([game.view()]), "history"),
        (batch, "reset step random_actions ask views state snapshot restore load redeal"),
        (env.unwrapped, "game state render observe last agent_iter"),
        (gymnasium.make("Spades-v0").unwrapped, "game action_masks"),
        (gymnasium.make_vec("Spades-v0", 2), "action_masks call get_attr set_attr"),
    ):
        assert [name for name in names.split() if name not in dir(thing)] == []
    assert " ".join(step._fields) == "observations masks seats rewards terminated truncated scores"


def test_the_gymnasium_environments_keep_their_id_and_arguments():
    vector = f"num_envs {ONE_SEAT}".replace("all_rules", "autoreset_mode all_rules")
    for env, arguments in (
        (gymnasium.make("Spades-v0"), ONE_SEAT),
        (gymnasium.make_vec("Spades-v0", 2), f"{vector} max_episode_steps"),
    ):
        released = arguments.split()
        assert leading_arguments(type(env.unwrapped), len(released)) == released


@pytest.fixture
def expert_of_release_2(monkeypatch):
    """`expert` has since learned to take sure things. That must be all that has changed in it."""
    monkeypatch.setattr(expert, "sound_moves", lambda views: np.full(len(views), -1))


@pytest.mark.usefixtures("expert_of_release_2")
@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[pytest.mark.slow] if "expert" in name else [])
        for name in EXPECTED["bots"]
    ],
)
def test_a_rule_bot_plays_move_for_move_as_it_did(name):
    tables, digest = EXPECTED["bots"][name]
    assert pinned_engine.bot_digest(load_agent(name), tables) == digest


@pytest.mark.parametrize(("reward", "all_rules", "digest"), EXPECTED["batches"])
def test_a_seeded_batch_returns_what_it_did(reward, all_rules, digest):
    assert pinned_engine.batch_digest(reward, all_rules) == digest


def test_the_seeded_environments_return_what_they_did():
    assert pinned_engine.environment_digests() == EXPECTED["environments"]


def test_a_program_is_sent_the_keys_and_values_that_it_was(tmp_path):
    program = f"""
import json, sys
with open({str(tmp_path / "requests")!r}, "w") as log:
    for line in sys.stdin:
        print(line, end="", file=log, flush=True)
        print(json.dumps({{"action": json.loads(line)["legal"][0]}}), flush=True)
"""
    with load_agent("cmd:" + shlex.join([sys.executable, "-c", program])) as agent:
        for game in list(pinned.positions())[::4]:
            agent.choose(game.view(), game.luck)
    sent = (tmp_path / "requests").read_text().splitlines()
    released = (RELEASE / "requests.jsonl").read_text().splitlines()
    for request, earlier in zip(map(json.loads, sent), map(json.loads, released), strict=True):
        assert request.pop("all_rules").items() >= earlier.pop("all_rules").items()
        assert request.items() >= earlier.items()


def test_serve_answers_as_it_did(monkeypatch, capfd):
    requests = (RELEASE / "requests.jsonl").read_bytes()
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(requests)))
    assert main(["serve", "standard-v1", "--seed", "3"]) == 0
    answers = map(json.loads, capfd.readouterr().out.splitlines())
    assert [answer["action"] for answer in answers] == EXPECTED["served"]["standard-v1"]


def test_a_record_of_version_2_opens_whole_and_can_be_written_again(tmp_path):
    record = read_record(RELEASE / "record.jsonl")
    again = tmp_path / "again.jsonl"
    write_record(again, record.game, record.players, people=record.people, table=record.table)
    for opened in (record, read_record(again)):
        assert pinned_engine.behaviour("record", opened) == EXPECTED["pickles"]["record"]


@pytest.mark.usefixtures("expert_of_release_2")
@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[needs_sh] if name == "program" else [])
        for name in EXPECTED["pickles"]
    ],
)
def test_a_pickle_holds_what_it_did_and_plays_on_as_it_did(name):
    assert pinned_engine.behaviour(name, unpickled(name)) == EXPECTED["pickles"][name]


@pytest.mark.parametrize("name", SEARCHING)
def test_a_pickle_of_an_agent_whose_moves_may_change_plays_on(name):
    thing = unpickled(name)
    if name.startswith("agent"):
        for game in list(pinned.positions())[::6]:
            assert thing.choose(game.view(), game.luck) in game.legal_actions
    else:
        *_, infos = thing.step(thing.unwrapped.action_masks().argmax(axis=-1))
        assert not np.any(infos["illegal_action"])


def test_a_pickled_game_can_be_recorded_unless_it_was_redealt(tmp_path):
    path, game = tmp_path / "game.jsonl", unpickled("game")
    write_record(path, game, ["a", "b", "c", "d"])
    assert read_record(path).game.hands == game.hands
    for name in ("game-redealt", "game-sampled"):
        with pytest.raises(spades_env.SpadesError, match="redeal"):
            write_record(path, unpickled(name), ["a", "b", "c", "d"])
