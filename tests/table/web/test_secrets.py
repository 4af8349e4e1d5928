"""What crosses the wire, checked against the record of the match."""

import json
import re
import shlex
import shutil
import sys
from functools import partial
from types import SimpleNamespace

import pytest

from spades_env.agents.base import AgentError
from spades_env.agents.coach.judge import Judge
from spades_env.cards import LOOK, NIL
from spades_env.game import Game
from spades_env.record import rewound
from spades_env.table import lobby
from spades_env.table.store.database import StorageError
from tests.table.web.support import Refused, last_choice, play

SEED = 904_117_362_551
SWAPS = "nil_exchange=2,blind_nil_exchange=3,losing_score=none,max_hands=3"
SPECTATOR = SimpleNamespace(hand=None, passed=(), received=(), legal_actions=())
CARD = re.compile(r"\b(?:[2-9TJQKA][CDHS]|[LB]J)\b")


@pytest.fixture(autouse=True)
def known_seed(monkeypatch):
    monkeypatch.setattr(lobby, "Game", lambda rules, seed=None: Game(rules, SEED))


def reckless(scene):
    """Side 0 falls far behind, and then South goes blind. West bids nil."""
    actions, seat = [choice["action"] for choice in scene["choices"]], scene["seat"]
    if scene["hand"] is None:
        return NIL if seat == 0 else LOOK
    if scene["phase"] == "bidding" and scene["hand_number"] == 0:
        return NIL if seat == 1 else actions[-1]
    return last_choice(scene)


def check_traffic(traffic, game, seat):
    """Every card that any message names is one that the seat could see by then."""
    now, played = rewound(game, 0), set()
    for text in traffic:
        text = re.sub('"data:image[^"]*"', '""', text)  # the QR code has escapes such as %3C
        event = json.loads(text).get("event", {})
        if event.get("kind") in ("move", "trick"):
            result = now.step(game.actions[len(now.actions)])
            played = {card for _, card in (result or now).plays}
        elif event.get("kind") == "deal":
            played = {card for _, card in now.plays}
        view = SPECTATOR if seat is None else now.view(seat)
        assert set(CARD.findall(text)) <= {
            *(view.hand or ()),
            *view.passed,
            *view.received,
            *played,
        }
        assert str(game.seed) not in text
        assert "seed" not in text
        if event:
            scene = event["scene"]
            assert {held["card"] for held in scene["hand"] or ()} <= set(view.hand or ())
            assert {choice["action"] for choice in scene["choices"]} <= set(view.legal_actions)
    assert now.over


@pytest.mark.slow
@pytest.mark.parametrize("deck", ["classic", "jjdd"])
def test_each_friend_is_sent_only_their_own_view(serve, deck):
    server = serve({"preset": f"{deck},{SWAPS}"})
    host, *friends = server.friends_table("Ann", "Ben", "Cy")
    onlooker = server.guest(host.table)
    play(friends, reckless)
    game = server.record().game
    assert game.seed == SEED
    assert any(result.blind[0] for result in game.history)
    for seat, friend in enumerate(friends):
        assert any('"phase":"exchange"' in text for text in friend.traffic)
        check_traffic(friend.traffic, game, seat)
    with pytest.raises(AssertionError):
        check_traffic(friends[0].traffic, game, seat=2)
    for unseated in (host, onlooker):
        assert unseated.settle()["is_watched"]
        check_traffic(unseated.traffic, game, None)


@pytest.mark.slow
def test_a_match_alone_shows_no_more(serve):
    server = serve({"preset": SWAPS})
    you = server.host()
    you.ask("open", key="practice")
    play([you], reckless)
    game = server.record().game
    assert any(result.blind[0] for result in game.history)
    check_traffic(you.traffic, game, 0)


def test_coming_back_before_looking_shows_no_card(serve):
    server = serve({"preset": SWAPS})
    host, *friends = server.friends_table("Ann", None, "Cy")
    blind = play(friends, reckless, until=lambda scene: scene["hand"] is None)
    again = server.guest(host.table, blind.token)
    assert again.settle()["choices"]
    assert not CARD.findall("".join(again.traffic))


def test_with_two_people_nothing_opens_the_hand_in_progress(serve):
    server = serve({"preset": "max_hands=2"})
    _, *friends = server.friends_table("Ann", "Ben")
    asked = play(friends, until=lambda scene: scene["hand_number"] == 1)
    assert asked.ask("review")["hands"] == 1
    assert asked.ask("frames", hand=0, seat=3)
    assert asked.ask("comment") is None
    for attempt in (
        partial(asked.ask, "hint"),
        partial(asked.ask, "chance"),
        partial(asked.change, "undo"),
        partial(asked.change, "replay"),
        *(partial(asked.ask, "frames", hand=hand, seat=3) for hand in (1, -1)),
        partial(asked.ask, "judge", hand=1, seat=3),
        partial(asked.ask, "why", hand=1, place=0),
        partial(asked.ask, "compare", hand=1),
    ):
        with pytest.raises(Refused):
            attempt()


def test_a_study_hides_the_agents_and_the_record_names_them(serve):
    server = serve({"preset": "max_hands=1"})
    host, friend = server.friends_table("champion", begin=False)
    host.ask("choose_agent", seat=2, agent="expert")
    host.ask("hide", hidden=True)
    host.ask("begin")
    play([friend])
    friend.ask("review")
    friend.ask("frames", hand=0, seat=2)
    friend.ask("scorecard", hands=99)
    host.ask("hide", hidden=False)
    friend.ask("options")
    assert not re.search("easy|expert", "".join(friend.traffic))
    record = server.record()
    assert (record.players, record.people) == (("champion", "easy", "expert", "easy"), (0,))


def test_a_lone_person_in_a_study_gets_no_help(serve):
    server = serve({"preset": "max_hands=1", "tutor": "on"})
    host, ann = server.friends_table("Ann", begin=False)
    host.ask("hide", hidden=True)
    host.ask("begin")
    assert not {"hint", "chance"} & set(ann.settle()["can"])
    assert ann.ask("comment") is None
    for request in ("hint", "chance"):
        with pytest.raises(Refused, match="while the agents are hidden"):
            ann.ask(request)
    play([ann], lambda scene: scene["choices"][-1]["action"])  # a bid of 13, for the tutor
    assert '"tutor"' not in "".join(ann.traffic)
    assert "compare" not in ann.scene["can"]
    ann.ask("review")
    with pytest.raises(Refused, match="while the agents are hidden"):
        ann.ask("compare", hand=0)


@pytest.mark.slow
def test_a_guest_is_told_no_command_and_no_path(serve, tmp_path):
    command = shlex.join([sys.executable, "-m", "spades_env", "serve", "easy"])
    model = shutil.copy("models/rookie-1.safetensors", tmp_path / "secret.safetensors")
    flags = {"opponents": f"cmd:env KEY=secret {command}", "coach": str(model)}
    host, ann = serve(flags | {"preset": "max_hands=1"}).friends_table("Ann")
    assert ann.settle()["seats"][1]["agent"] == "custom bot"
    assert "Suggested bid" in str(ann.ask("hint"))
    play([ann])
    ann.ask("review"), ann.ask("compare", hand=0), ann.ask("why", hand=0, place=0)
    assert not re.search("secret|safetensors|serve easy", "".join(ann.traffic))
    host.ask("options")
    assert host.friends["places"][1]["agent"] == flags["opponents"]


@pytest.mark.parametrize("kind", [AgentError, StorageError])
@pytest.mark.parametrize(
    "failing", [(Judge, "hint"), (lobby.Session, "hint")], ids=["slow", "quick"]
)
def test_a_guest_is_not_told_the_cause_of_an_error_and_the_host_is(
    serve, monkeypatch, kind, failing
):
    def fail(*_):
        raise kind("/home/secret broke")

    host, ann = serve().friends_table("Ann")
    ann.settle()
    monkeypatch.setattr(*failing, fail)
    with pytest.raises(Refused, match="on the host's computer"):
        ann.ask("hint")
    assert "secret" not in "".join(ann.traffic)
    assert "/home/secret" in host.until(lambda message: message.get("news") == "notice")["text"]
