"""Leaving, idling, watching, rematches and phrases at a table of friends."""

import pytest

from tests.table.web.support import Refused, last_choice, play, polling

ONE_HAND = {"preset": "max_hands=1"}


def mid_hand(scene):
    return len(scene["hand"]) == 9


def two_in_play(serve, flags=ONE_HAND):
    """The server, the unseated owner, whoever is to play a card, and the other friend."""
    server = serve(flags)
    host, *friends = server.friends_table("Ann", "Ben")
    mover = play(friends, until=mid_hand)
    return server, host, mover, *(set(friends) - {mover})


def people(page):
    return [seat["is_person"] for seat in page.settle()["seats"]]


def test_an_agent_plays_for_somebody_who_stands_up_until_they_sit_down(serve):
    server, host, mover, other = two_in_play(serve)
    seat = mover.scene["seat"]
    for command in ("stand_up", "come_back") * 3:  # with no move between, it leaves no trace
        other.ask(command)
    mover.ask("stand_up")
    play([other], until=lambda scene: len(scene["hand"]) == 5)
    assert "hint" not in other.scene["can"]
    server.stop()
    server = serve()  # neither a restart nor a refresh seats them again
    mover, other = (server.guest(host.table, page.token) for page in (mover, other))
    assert not people(mover)[seat]
    mover.ask("come_back")
    assert people(mover)[seat]
    play([mover, other])
    assert server.record().people == (0, 1)
    assert [change["seat"] for change in server.record().table["handovers"]] == [seat, seat]


def test_somebody_who_leaves_is_replaced_and_cannot_take_another_seat_in_that_match(serve):
    _, host, mover, other = two_in_play(serve)
    mover.ask("give_up_seat")
    assert mover.settle()["hand"] is None
    assert sum(people(other)) == 1
    other.socket.close()
    mover.until(lambda _: mover.friends["places"][other.scene["seat"]]["away"])
    with pytest.raises(Refused, match="had another seat"):
        mover.ask("ask_for_seat", seat=other.scene["seat"])
    host.ask("stop_match")
    mover.news("stopped")
    mover.sit(2, "Cy")


def test_the_owner_replaces_or_removes_somebody_whose_page_is_open(serve):
    server, host, mover, other = two_in_play(serve)
    seat = mover.scene["seat"]
    host.ask("vacate", seat=seat)
    assert other.settle()["choices"]
    host.ask("remove", seat=seat)
    assert "removed you" in mover.news("refused")["text"]
    with pytest.raises(Refused, match="removed you"):
        server.guest(host.table, mover.token)
    host.ask("readmit")
    assert server.guest(host.table, mover.token).settle()["hand"] is None
    play([other])
    assert len(server.record().people) == 1


def test_any_player_can_let_an_agent_play_for_somebody_who_is_away(serve):
    _, _, mover, other = two_in_play(serve)
    seat = mover.scene["seat"]
    with pytest.raises(Refused, match="ask the table's owner"):
        other.ask("vacate", seat=seat)
    mover.socket.close()
    other.until(lambda _: other.friends["places"][seat]["away"])
    other.ask("vacate", seat=seat)
    assert other.settle()["choices"]


def test_the_owner_gives_a_seat_back_on_a_new_device(serve):
    server, host, mover, other = two_in_play(serve)
    seat, laptop, stranger = mover.scene["seat"], *(server.guest(host.table) for _ in range(2))
    with pytest.raises(Refused, match="still here"):
        laptop.ask("ask_for_seat", seat=other.scene["seat"])
    mover.socket.close()
    host.until(lambda _: host.friends["places"][seat]["away"])
    for page, agreed in ((stranger, False), (laptop, True)):
        page.ask("ask_for_seat", seat=seat)
        assert page.settle()["hand"] is None
        host.ask("answer_request", code=page.friends["own_request"]["code"], agreed=agreed)
    assert laptop.settle()["hand"] == mover.scene["hand"]
    assert "another device" in other.news("notice")["text"]
    assert stranger.settle()["hand"] is None
    phone = server.guest(host.table, mover.token)
    assert phone.settle()["hand"] is None
    other.socket.close()
    phone.until(lambda _: phone.friends["places"][1 - seat]["away"])
    with pytest.raises(Refused, match="had another seat"):
        phone.ask("ask_for_seat", seat=1 - seat)
    phone.ask("ask_for_seat", seat=seat)  # if it was given away by mistake
    host.ask("answer_request", code=phone.friends["own_request"]["code"], agreed=True)
    assert phone.settle()["hand"] == mover.scene["hand"]


def test_a_match_starts_with_an_agent_for_a_friend_who_is_away(serve):
    server = serve(ONE_HAND)
    host, ann, ben = server.friends_table("Ann", "Ben", begin=False)
    ben.socket.close()
    host.until(lambda _: host.friends["places"][1]["away"])
    host.ask("begin")
    play([ann], until=mid_hand)
    assert people(server.guest(host.table, ben.token))[:2] == [True, True]


def test_the_timer_replaces_whoever_keeps_another_waiting_but_never_the_last_person(serve, clock):
    server, host, mover, other = two_in_play(serve)
    clock.now += 1000  # it is off at a private table
    host.ask("set_timer", seconds=30)
    assert mover.news("timer")["seconds"] == 30
    clock.now += 29
    server.guest(host.table)  # which must not start it again
    assert sum(people(other)) == 2
    clock.now += 1
    mover.until(lambda _: mover.friends["absence"] == "idle")
    waiting = play([other], until=lambda _: True).scene
    clock.now += 1000
    mover.ask("come_back")
    assert other.settle()["hand"] == waiting["hand"]
    assert sum(people(other)) == 2


def test_a_rematch_takes_a_tap_from_each_and_leaves_a_review_open(serve):
    _, ann, ben = serve(ONE_HAND).friends_table("Ann", "Ben")
    play([ann, ben])
    finished = ann.match
    ann.ask("review")
    frames = ann.ask("frames", hand=0, seat=0)
    ann.ask("rematch")
    assert [place["is_ready"] for place in ann.friends["places"][:2]] == [True, False]
    assert not ann.friends["playing"]
    ben.ask("rematch")
    assert ann.ask("frames", hand=0, seat=0) == frames
    assert ann.match != finished
    assert ann.ask("review", match=finished)["hands"] == 1
    assert "Hand 1" in str(ann.ask("scorecard", hands=1, match=finished))


def test_a_rematch_does_not_wait_for_ever_under_a_timer(serve, clock):
    host, ann, ben = serve(ONE_HAND).friends_table("Ann", "Ben")
    play([ann, ben])
    host.ask("set_timer", seconds=30)
    ann.ask("rematch")
    clock.now += 60
    ann.news("reset")
    assert people(ann)[:2] == [True, False]


def test_a_rematch_outlasts_a_restart_and_does_not_wait_for_a_page_that_has_closed(serve, clock):
    server = serve(ONE_HAND)
    host, ann, ben = server.friends_table("Ann", "Ben")
    play([ann, ben])
    ann.ask("rematch")
    server.stop()
    server = serve(ONE_HAND)
    ann, ben = (server.guest(host.table, page.token) for page in (ann, ben))
    ann.ask("options")  # reads past the news from before Ben came, which also says that he is away
    assert not ann.friends["places"][1]["away"]
    ben.socket.close()
    ann.until(lambda message: message.get("news") == "friends" and ann.friends["places"][1]["away"])
    assert ann.ask("options") and not ann.friends["playing"]
    clock.now += 5
    ann.until(lambda _: ann.friends["playing"])


def test_standing_up_to_change_seats_holds_a_rematch_back(serve, clock):
    _, ann, ben = serve(ONE_HAND).friends_table("Ann", "Ben")
    play([ann, ben])
    ann.ask("rematch"), ben.ask("stand_up")
    clock.now += 1000
    ben.sit(2, "Ben"), ben.sit(2, "Benjamin")
    assert ben.friends["places"][2]["name"] == "Benjamin"
    assert not ben.friends["places"][0]["is_ready"]


def test_four_agents_play_for_whoever_watches(serve, clock):
    (host,) = serve(ONE_HAND).friends_table()
    assert host.until(lambda _: host.event and host.event["kind"] == "end")
    assert sum(seat["tricks"] for seat in host.scene["seats"]) == 13
    assert "You" not in "".join(host.traffic)
    assert host.ask("scorecard", hands=1)["blocks"][0]["rows"]


def test_only_fixed_phrases_are_sent_and_only_between_hands(serve):
    host, *friends = serve({"preset": "max_hands=2"}).friends_table("Ann", "Ben")
    with pytest.raises(Refused, match="only between hands"):
        friends[0].ask("say", phrase="Good luck!")
    bidder = play(friends, until=lambda scene: scene["hand_number"] == 1)
    with pytest.raises(Refused, match="Unknown phrase"):
        bidder.ask("say", phrase="Lead a heart")
    with pytest.raises(Refused, match="no seat"):
        host.ask("say", phrase="👍")
    bidder.ask("say", phrase="👍")
    assert host.news("phrase")["phrase"] == "👍"
    with pytest.raises(Refused, match="said enough"):
        for _ in polling(pause=0):
            bidder.ask("say", phrase="👍")
    bidder.change("move", action=last_choice(bidder.scene))
    with pytest.raises(Refused, match="only between hands"):
        bidder.ask("say", phrase="👍")
