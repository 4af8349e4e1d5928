"""Leaving and coming back, alone and with friends."""

import re
import subprocess
import sys
from http.client import HTTPConnection

import pytest

from spades_env.agents.names import load_agent
from spades_env.table import agent_pool
from spades_env.table.house_rules import rules_words
from spades_env.table.lobby import Lobby
from spades_env.table.profile import Profile
from spades_env.table.web.friends import FriendsRoom
from tests.table.support import full_disk, stored_matches
from tests.table.web.support import QUICK, TIMEOUT, Refused, play


def third_trick(scene):
    return len(scene["hand"]) == 11


def test_a_match_goes_from_browser_to_terminal_and_back(serve):
    server = serve()
    with server.host() as you:
        you.ask("open", key="career")
        play([you], until=third_trick)
    assert server.host().settle() == you.scene
    server.stop()
    with Lobby(Profile(QUICK)) as lobby:
        table = lobby.resume_newest()
        scene = table.scene(0)
        assert [held.card for held in scene.hand] == [held["card"] for held in you.scene["hand"]]
        table.move(0, scene.choices[0].action)
    scene = serve().host().settle()
    assert (scene["mode"], len(scene["hand"])) == ("career", 10)


def test_a_page_follows_a_terminal_that_plays_the_same_career_match(serve):
    you = serve().host()
    you.ask("open", key="career")
    play([you], until=third_trick)
    with Lobby(Profile(QUICK)) as terminal:
        session = terminal.start("career")
        card = session.scene(0).choices[0]
        session.move(0, card.action)
    event = you.until(lambda message: "event" in message)["event"]
    assert (event["seat"], event["move"]) == (0, card.name)
    assert len(you.settle()["hand"]) == 10
    assert len(stored_matches()) == 1


def test_a_result_is_shown_after_a_refresh_or_a_restart_until_the_player_goes_on(serve):
    server = serve({"preset": "max_hands=1"})
    with server.host() as you:
        you.ask("open", key="practice")
        play([you])
    assert server.host().settle() == you.scene
    server.stop()
    server = serve()
    again = server.host()
    again.settle()
    assert again.event == you.event
    assert again.ask("scorecard", hands=99)["blocks"][0]["rows"]
    assert again.ask("review")["hands"] == 1
    assert any(block["kind"] == "grid" for block in again.ask("statistics")["blocks"])
    again.ask("menu")
    assert not server.host().welcome["playing"]


def test_a_refresh_returns_to_the_pages_own_match_and_not_to_a_terminals(serve):
    server = serve()
    with server.host() as you:
        you.ask("open", key="career")
        play([you], until=third_trick)
    server.stop()
    Lobby(Profile(QUICK)).start("practice")
    assert serve().host(match=you.match).settle() == you.scene


def test_a_second_server_on_the_folder_lets_nobody_into_a_running_match(serve):
    first, second = serve(), serve()
    host, ann = first.friends_table("Ann", begin=False)
    eve, ann_elsewhere = second.guest(host.table), second.guest(host.table, ann.token)
    host.ask("begin")
    with pytest.raises(Refused, match="has begun"):
        eve.sit(1, "Eve")
    assert eve.settle()["hand"] is None
    assert ann_elsewhere.settle()["hand"] == ann.settle()["hand"]
    host.ask("close_table")
    assert "closed" in eve.until(lambda message: message.get("news") == "refused")["text"]


def test_friends_see_their_result_after_a_restart_and_a_newcomer_does_not(serve):
    server = serve({"preset": "max_hands=1"})
    host, ann = server.friends_table("Ann")
    play([ann])
    ben = server.guest(host.table)
    ben.sit(1, "Ben")
    server.stop()
    server = serve()
    assert server.guest(host.table, ann.token).settle() == ann.scene
    assert not server.guest(host.table, ben.token).welcome["playing"]


def test_moves_made_on_a_full_disk_survive_a_refresh_and_are_saved_when_there_is_room(serve):
    server = serve()
    with server.host() as you:
        you.ask("open", key="career")
        you.settle()
        with full_disk(server.profile):
            play([you], until=third_trick)
            assert not you.scene["saved"]
            assert "".join(you.traffic).count("is not being saved") == 1
            you.socket.close()
            assert server.host().settle() == you.scene
    assert server.host().settle() == you.scene | {"saved": True}
    assert stored_matches()[0].game.cards_held[0] == 11


def test_options_set_in_a_terminal_and_in_two_rooms_are_all_kept_and_dealt(serve):
    server = serve()
    own, (host, ann) = server.host(), server.friends_table("Ann", begin=False)
    with Lobby(Profile()) as terminal:
        terminal.set_option("nil_points", "50")
    own.ask("set_option", key="deck", value="jjdd")
    ann.until(lambda _: ann.friends["rules"] == "Joker Joker Deuce Deuce, to 500, nil worth 50")
    host.ask("set_option", key="target", value="300")
    host.ask("begin")
    assert ann.settle()["rules"] == rules_words(Profile().preferences.rules)
    assert ann.scene["rules"] == "Joker Joker Deuce Deuce, to 300, nil worth 50"


def test_a_flag_never_reseats_a_running_match(serve):
    server = serve({"opponents": "easy"})
    with server.host() as you:
        you.ask("set_option", key="opponents", value="standard")
        you.ask("open", key="practice")
        play([you], until=third_trick)
    server.stop()
    seats = serve({"opponents": "easy"}).host().settle()["seats"]
    assert [seat["agent"] for seat in seats] == ["", *["Standard"] * 3]


def test_a_page_load_loads_no_agent_again(serve, monkeypatch):
    loaded = []
    monkeypatch.setattr(
        agent_pool, "load_agent", lambda name, **_: loaded.append(name) or load_agent(name)
    )
    server = serve()
    for _ in range(3):
        with server.host() as you:
            you.ask("open", key="practice")
            you.settle()
    server.friends_table("Ann")[1].settle()
    assert sorted(loaded) == ["easy", "standard"]


def test_the_seats_of_an_unfinished_match_stay_fixed_while_its_agent_is_missing(serve):
    server = serve({"opponents": "examples.my_bot:move"})
    host, ann = server.friends_table("Ann")
    ann.settle()
    server.stop()
    with pytest.raises(Refused, match="has begun"):
        serve().guest(host.table, ann.token).sit(1, "Ann")


def test_options_are_kept_for_every_front_end(serve):
    you = serve().host()
    for group in you.ask("options"):
        assert all(o["value"] in [v["value"] for v in o["values"]] for o in group["options"])
    you.ask("set_option", key="boston", value="on")
    assert Profile().preferences.rules.boston


def test_friends_get_their_seats_back_after_a_restart(serve):
    server = serve()
    host, *friends = server.friends_table("Ann", None, None, "Ben")
    play(friends, until=third_trick)
    assert friends[0].token not in server.stored()
    server.stop()
    server = serve()
    for friend in friends:
        assert server.guest(host.table, friend.token).settle() == friend.scene
    stranger = server.guest(host.table, "0" * 32)
    with pytest.raises(Refused, match="has begun"):
        stranger.sit(1, "Cy")
    assert (stranger.friends["seat"], stranger.scene["hand"]) == (None, None)


def test_the_host_hands_an_empty_seat_to_an_agent_until_its_friend_is_back(serve):
    server = serve({"preset": "max_hands=1"})
    host, ann, ben = server.friends_table("Ann", "Ben")
    play([ann, ben], until=third_trick)
    ben.socket.close()
    host.until(lambda _: host.friends["places"][1]["away"])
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
    host, ann = serve().friends_table("  Ann   Lee ", begin=False)
    assert ann.friends["places"][0]["name"] == "Ann Lee"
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
        (1, "\u3164\u2800\u200d", "Type your name"),
        (1, "Ann\u200d Lee\u3164", "in use"),
        (1, "B" + "\u0301" * 9, "printable"),
    ):
        with pytest.raises(Refused, match=words):
            host.sit(seat, name)
    ann.sit(3, "Ann Lee")
    assert [place["is_person"] for place in ann.friends["places"]] == [False, False, False, True]


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("👨‍👩‍👧‍👦" * 5, "👨‍👩‍👧‍👦" * 5),
        ("علی\u200cرضا", "علی\u200cرضا"),
        ("\ufeff\u200eZoe\u0308\u00a0", "Zoë"),
    ],
)
def test_a_name_is_shown_as_it_is_spelled(serve, typed, shown):
    host, _ = serve().friends_table(typed)
    assert host.settle()["seats"][0]["name"] == host.friends["places"][0]["name"] == shown


def test_two_windows_of_one_browser_are_one_player(serve):
    server = serve()
    (host,) = server.friends_table(begin=False)
    first = server.guest(host.table)
    second = server.guest(host.table, first.token)
    first.sit(0, "Ann")
    with pytest.raises(Refused, match="already has a seat, as Ann"):
        second.sit(1, "Ben")
    second.sit(1, "Ann")
    host.ask("begin")
    assert first.settle()["seat"] == second.settle()["seat"] == 1


def test_a_seat_is_kept_by_a_page_that_never_heard_the_reply(serve):
    server = serve()
    (host,) = server.friends_table(begin=False)
    ann = server.guest(host.table)
    ann.send("sit", seat=2, name="Ann")
    host.until(lambda _: host.friends["places"][2]["is_person"])
    again = server.guest(host.table, ann.token)
    assert again.until(lambda message: "friends" in message)["friends"]["seat"] == 2


def test_the_seats_of_an_unfinished_match_stay_fixed_while_it_cannot_be_opened(serve, monkeypatch):
    server = serve()
    host, ann = server.friends_table("Ann")
    server.stop()
    monkeypatch.setattr(Lobby, "attach", lambda *_: None)
    monkeypatch.setattr(FriendsRoom, "start_over", lambda _: None)
    with pytest.raises(Refused, match="has begun"):
        serve().guest(host.table, ann.token).sit(1, "Ann")


def test_closing_a_table_ends_its_link_and_keeps_its_record(serve):
    server = serve()
    host, ann = server.friends_table("Ann")
    play([ann], until=third_trick)
    host.ask("close_table")
    assert "closed" in ann.until(lambda message: message.get("news") == "refused")["text"]
    assert server.record().game.actions
    server.stop()
    with pytest.raises(Refused, match="no such table"):
        serve().guest(host.table, ann.token)


def test_a_damaged_table_of_friends_is_named_and_left_out(serve):
    server = serve()
    server.friends_table("Ann")
    server.profile.database.execute("UPDATE friends_tables SET seating = '{\"guests\": 3}'")
    server.stop()
    you = serve().host()
    assert not you.ask("menu")["tables"]
    assert "is damaged" in you.until(lambda message: message.get("news") == "notice")["text"]


@pytest.mark.slow
def test_the_command_serves_until_it_is_interrupted():
    command = [sys.executable, "-m", "spades_env", "web", "--port", "0", "--no-browser"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as server:
        try:
            port = int(re.search(r"http://127.0.0.1:(\d+)/#host=", server.stdout.readline())[1])
            connection = HTTPConnection("127.0.0.1", port, timeout=TIMEOUT)
            connection.request("GET", "/js/main.js")
            assert "text/javascript" in connection.getresponse().headers["Content-Type"]
        finally:
            server.terminate()
        assert (server.communicate(timeout=TIMEOUT)[1], server.returncode) == ("", 0)
