"""Leaving and coming back, alone and with friends."""

import re
import subprocess
import sys
from http.client import HTTPConnection
from threading import Event

import pytest

from spades_env.agents.base import AgentError
from spades_env.agents.names import load_agent
from spades_env.table.lobby import Lobby
from spades_env.table.storage.home import Home
from tests.table.web.support import PATIENCE, QUICK, Refused, last_choice, patiently, play


def third_trick(scene):
    return len(scene["hand"]) == 11


def test_a_match_goes_from_browser_to_terminal_and_back(serve, folder):
    server = serve()
    with server.host() as you:
        you.ask("open", key="career")
        play([you], until=third_trick)
    assert server.host().settle() == you.scene
    server.stop()
    with Lobby(Home(folder), QUICK) as lobby:
        table = lobby.resume()
        scene = table.scene(0)
        assert [held.card for held in scene.hand] == [held["card"] for held in you.scene["hand"]]
        table.move(0, scene.choices[0].action)
    scene = serve().host().settle()
    assert (scene["mode"], len(scene["hand"])) == ("career", 10)


def test_the_last_page_to_close_lets_go_of_the_save(serve, folder):
    with serve().host() as you, Lobby(Home(folder), QUICK) as terminal:
        you.ask("open", key="practice")
        assert not terminal.store.unfinished()
        you.socket.close()
        assert any(terminal.store.unfinished() for _ in patiently())


def test_a_finished_match_leads_to_the_menu_and_counts(serve):
    server = serve({"preset": "max_hands=1"})
    you = server.host()
    you.ask("open", key="practice")
    play([you])
    assert any(block["kind"] == "grid" for block in you.ask("statistics")["blocks"])
    server.stop()
    assert not serve().host().welcome["playing"]


def test_options_are_kept_for_every_face(serve, folder):
    you = serve().host()
    for group in you.ask("options"):
        assert all(o["value"] in o["values"] for o in group["options"])
    you.ask("set", key="boston", value="on")
    assert Lobby(Home(folder)).preferences.rules.boston


def test_friends_get_their_seats_back_after_a_restart(serve):
    server = serve()
    host, *friends = server.party("Ann", None, None, "Ben")
    play(friends, until=third_trick)
    assert friends[0].token.encode() not in b"".join(server.files().values())
    server.stop()
    server = serve()
    for friend in friends:
        assert server.guest(host.table, friend.token).settle() == friend.scene
    stranger = server.guest(host.table, "0" * 32)
    with pytest.raises(Refused, match="has begun"):
        stranger.sit(1, "Cy")
    assert (stranger.party["seat"], stranger.event) == (None, None)


def test_the_host_hands_an_empty_seat_to_an_agent_until_its_friend_is_back(serve):
    server = serve({"preset": "max_hands=1"})
    host, ann, ben = server.party("Ann", "Ben")
    play([ann, ben], until=third_trick)
    with pytest.raises(Refused, match="who is away"):
        host.ask("vacate", seat=1)
    ben.socket.close()
    host.until(lambda _: host.party["places"][1]["away"])
    host.ask("vacate", seat=1)
    play([ann], until=lambda scene: len(scene["hand"]) == 5)
    assert ann.scene["seats"][1]["name"] == "Ember"
    ben = server.guest(host.table, ben.token)
    play([ann, ben])
    assert ann.scene["seats"][1]["name"] == "Ben"
    record = server.record()
    assert record.people == (0, 1)
    assert [change["seat"] for change in record.table["handovers"]] == [1, 1]
    host.ask("begin")
    assert ben.settle()["hand"]


def test_names_and_seats(serve):
    host, ann = serve().party("  Ann   Lee ", begin=False)
    assert ann.party["places"][0]["name"] == "Ann Lee"
    for seat, name, words in (
        (0, "Ben", "taken"),
        (4, "Ben", "0 to 3"),
        (1, " ", "Type your name"),
        (1, "B" * 17, "up to 16"),
        (1, "Ben\x1b[2J", "printable"),
        (1, "\u202eneB", "printable"),
        (1, "ann lee", "in use"),
        (1, "you", "in use"),
        (1, "Hazel", "in use"),
    ):
        with pytest.raises(Refused, match=words):
            host.sit(seat, name)
    ann.sit(3, "Ann Lee")
    assert [place["is_person"] for place in ann.party["places"]] == [False, False, False, True]


def test_closing_a_table_ends_its_link_and_keeps_its_record(serve):
    server = serve()
    host, ann = server.party("Ann")
    play([ann], until=third_trick)
    host.ask("close")
    assert "closed" in ann.until(lambda message: message.get("news") == "refused")["text"]
    assert server.record().game.actions
    server.stop()
    with pytest.raises(Refused, match="no such table"):
        serve().guest(host.table, ann.token)


def test_a_damaged_guest_list_is_set_aside(serve):
    server = serve()
    host, _ = server.party("Ann")
    server.stop()
    path = server.folder / "web" / f"{host.table}.json"
    path.write_text(path.read_text().replace('"save": "', '"save": "../'))
    assert not serve().host().ask("menu")["tables"]
    assert len(list(path.parent.glob("*.damaged-*"))) == 1


def seat_an_expert(server):
    """It partners Ann, and so has to bid before she can play a card."""
    host, ann = server.party("Ann", begin=False)
    host.ask("agent", seat=2, agent="expert")
    host.ask("begin")
    message = ann.until(lambda m: m.get("event", {}).get("kind") == "deal")
    if message["event"]["scene"]["dealer"] in (2, 3):
        ann.change("move", action=last_choice(ann.settle()))
    return host, ann


def test_a_thinking_bot_holds_up_no_other_table_nor_a_question_at_its_own(serve, monkeypatch):
    thinking, release = Event(), Event()

    def ponder(self, views, seeds):
        thinking.set()
        release.wait(PATIENCE)
        return load_agent("easy").act(views, seeds)

    monkeypatch.setattr(type(load_agent("expert")), "act", ponder)
    server = serve({"preset": "max_hands=1"})
    _, ann = seat_an_expert(server)
    assert thinking.wait(PATIENCE)
    assert ann.ask("page", name="rules")["blocks"]
    play(server.party("Ben")[1:])
    assert server.record().players[0] == "Ben"
    release.set()
    assert ann.settle()["choices"]


def test_a_failed_bot_can_be_tried_again_and_only_the_host_learns_why(serve, monkeypatch):
    def fail(self, views, seeds):
        raise AgentError("/private/bot.py broke")

    with monkeypatch.context() as patch:
        patch.setattr(type(load_agent("expert")), "act", fail)
        host, ann = seat_an_expert(serve())
        for client in (host, ann):
            while not any('"failure"' in text for text in client.traffic):
                client.receive()
            assert ("bot.py" in "".join(client.traffic)) == (client is host)
    ann.ask("retry")
    assert ann.settle()["choices"]


def test_the_command_serves_until_it_is_interrupted():
    command = [sys.executable, "-m", "spades_env", "web", "--port", "0", "--no-browser"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as server:
        try:
            port = int(re.search(r"http://127.0.0.1:(\d+)/$", server.stdout.readline())[1])
            connection = HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
            connection.request("GET", "/js/main.js")
            assert "text/javascript" in connection.getresponse().headers["Content-Type"]
        finally:
            server.terminate()
        assert (server.communicate(timeout=PATIENCE)[1], server.returncode) == ("", 0)
