"""A public site: each visitor's own data, the daily board, and the limits."""

import io
import json
import multiprocessing
import os
import shutil
import threading
from base64 import b64decode
from datetime import date, timedelta
from pathlib import Path
from zipfile import ZipFile

import pytest
from threadpoolctl import threadpool_limits

from spades_env import Game
from spades_env.agents import load_agent
from spades_env.agents.coach.judge import Judge
from spades_env.cards import NIL
from spades_env.table import advice, daily, lobby, session
from spades_env.table.lobby import Lobby
from spades_env.table.match import today
from spades_env.table.processes import Meter, metered
from spades_env.table.profile import Profile
from spades_env.table.store.matches import MatchStore
from spades_env.table.store.players import PlayerStore, new_token
from spades_env.table.web import registry
from tests.table.support import full_disk, played
from tests.table.web.support import QUICK, Refused, last_choice, play, polling
from tests.table.web.test_access import get

pytestmark = pytest.mark.slow


def after_a_match(server, key="practice"):
    page = server.visitor()
    page.ask("open", key=key)
    play([page])
    return page


def at_one_table(server, *names, hidden=False):
    """Each visitor's own page, and their page at the first one's table, where a match has begun."""
    own = [server.visitor() for _ in names]
    table = own[0].ask("invite")
    seated = [server.visitor(page.player, table) for page in own]
    for seat, (page, name) in enumerate(zip(seated, names, strict=True)):
        page.sit(seat, name)
    seated[0].ask("hide", hidden=hidden)
    seated[0].ask("begin")
    return own, seated


def downloaded(page):
    with ZipFile(io.BytesIO(b64decode(page.ask("download_everything")))) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_each_visitor_has_their_own_matches_and_options_and_reaches_nobody_elses(serve_site):
    server = serve_site()
    host, ann, ben = server.host(), after_a_match(server), server.visitor()
    host.ask("open", key="practice")
    ann.ask("set_option", key="pace", value="fast")
    assert server.visitor(ben.player).welcome["display"]["pace"] == "normal"
    assert ben.ask("past_matches", after=None)["matches"] == []
    for theirs in (ann.match, host.match):
        for command in ("download", "delete", "review_past"):
            with pytest.raises(Refused, match="no such saved match"):
                ben.ask(command, match=theirs)
        with pytest.raises(Refused, match="no such saved match"):
            ben.ask("open", key=f"continue:{theirs}")
        assert not server.visitor(ben.player, match=theirs).welcome["playing"]
    assert ann.player not in server.stored()
    assert not (server.folder / "records").exists()
    server.stop()
    phone = serve_site().visitor(ann.player, is_from_link=True)
    assert (phone.settle(), phone.welcome["display"]["pace"]) == (ann.scene, "fast")


def test_a_link_that_is_cut_short_makes_no_player(serve_site):
    server = serve_site()
    for token in (server.visitor().player[:-1], new_token(), server.token):
        with pytest.raises(Refused, match="opens no player"):
            server.visitor(token, is_from_link=True)
    assert server.profile.site.count_visitors() == 1


def test_the_hosts_agents_are_theirs_unless_offered_and_then_only_the_title_shows(
    serve_site, tmp_path
):
    flags = {"opponents": "examples.my_bot:move"}
    model = shutil.copy("models/rookie-1.safetensors", tmp_path)
    offers = {"Our bot": model, "Program": "examples.my_bot:move"}
    page = serve_site(flags, offers=offers).visitor()
    Path(model).write_bytes(b"")  # as when training replaces it
    for name in (*flags.values(), *offers.values()):
        with pytest.raises(Refused, match="Unknown value"):
            page.ask("set_option", key="opponents", value=name)
    page.traffic.clear()
    page.ask("set_option", key="opponents", value="offer=Our bot")
    page.ask("set_option", key="partner", value="offer=Program")
    page.ask("open", key="practice")
    play([page])
    assert [seat["agent"] for seat in page.scene["seats"]] == ["", "Our bot", "Program", "Our bot"]
    told = "".join([*page.traffic, json.dumps(page.ask("menu")), *downloaded(page).values()])
    assert "rookie" not in told and "my_bot" not in told


def test_a_table_seats_a_level_in_place_of_an_agent_that_is_no_longer_offered(serve_site):
    server = serve_site()
    own = server.visitor()
    PlayerStore(server.profile.database, server.id_of(own)).set_option("opponents", "offer=Gone")
    with pytest.raises(Refused, match="does not offer 'Gone'"):
        own.ask("open", key="practice")
    table = server.visitor(own.player, own.ask("invite"))
    table.ask("begin")
    assert {place["level"] for place in table.friends["places"]} == {"Champion"}


def test_a_visitor_is_not_told_the_hosts_paths_when_the_disk_is_full(serve_site):
    server = serve_site()
    page = server.visitor()
    page.ask("open", key="practice")
    page.settle()
    with full_disk(server.profile):
        page.change("move", action=last_choice(page.scene))
        page.ask("set_option", key="pace", value="fast")
        with pytest.raises(Refused, match="host has been told"):
            page.ask("set_consent", consents=True)
        with pytest.raises(Refused, match="cannot use its database"):
            server.visitor()
        assert not page.settle()["saved"]
        assert get(server, "/health")[0] == 503
    assert str(server.folder) not in "".join(page.traffic)
    next(_ for _ in polling() if get(server, "/health")[:2] == (200, "ok\n"))


def test_a_download_has_no_seed_no_hidden_agent_and_no_hand_in_progress(serve_site):
    server = serve_site()
    (_, ben), seated = at_one_table(server, "Ann", "Ben", hidden=True)
    play(seated)
    ben.ask("open", key="practice")
    play([ben])
    ben.ask("open", key="career")
    files = downloaded(ben)
    assert json.loads(files.pop("player.json"))["career"]["totals"]["hands"] == 1
    assert sorted(name.split("-")[3] for name in files) == ["friends", "practice"]
    assert "seed" not in "".join(files.values())
    (together,) = (text for name, text in files.items() if "friends" in name)
    assert json.loads(together.split("\n")[0])["players"] == ["Ann", "Ben", *["hidden agent"] * 2]


def test_deleting_a_player_leaves_nothing_of_them_and_their_friends_play_on(serve_site):
    server = serve_site()
    (_, own), (ann, zed) = at_one_table(server, "Ann", "Zebedee")
    play([ann, zed], until=lambda scene: len(scene["hand"]) == 9)
    own.ask("set_name", name="Zebedee")
    own.ask("open", key="practice")
    own.settle(), own.ask("hint")
    play([own])
    player = server.id_of(own)
    visitor = server.visitor(table=own.ask("invite"))
    own.ask("delete_everything")
    for page, words in ((own, "deleted"), (zed, "deleted"), (visitor, "closed")):
        assert words in page.news("refused")["text"]
    play([ann])
    assert str(player) not in server.stored()
    assert not any(b"Zebedee" in path.read_bytes() for path in server.folder.glob("spades.*"))
    with pytest.raises(Refused, match="opens no player"):
        server.visitor(own.player, is_from_link=True)
    with pytest.raises(Refused, match="cannot delete"):
        server.host().ask("delete_everything")


def test_a_deleted_players_name_leaves_the_hosts_records_at_once(serve_site):
    server = serve_site()
    (host,), own = server.friends_table(begin=False), server.visitor()
    server.visitor(own.player, host.table).sit(0, "Zebedee")
    host.ask("begin"), host.ask("stop_match")
    assert server.record().players[0] == "Zebedee"
    own.ask("delete_everything")
    assert server.record().players[0] == "A former player"


def test_a_table_closes_quietly_if_its_owner_is_deleted_while_a_bot_thinks(serve_site, monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(registry, "TICK_SECONDS", 3600)
    monkeypatch.setattr(session, "legal_choice", lambda *_: release.wait() and NIL + 3)
    monkeypatch.setattr(lobby, "Game", lambda rules: Game(rules, dealer=1))
    server = serve_site()
    (own, _), (_, ben) = at_one_table(server, "Ann", "Ben")
    own.ask("delete_everything")
    release.set()
    assert "closed" in ben.news("refused")["text"]
    assert (get(server, "/health")[0], server.profile.notices.take()) == (200, [])


def test_a_player_takes_their_own_seat_on_another_device_without_asking(serve_site):
    server = serve_site()
    _, (ann, ben) = at_one_table(server, "Ann", "Ben")
    assert ann.friends["timer"] == 60
    assert [table["id"] for table in server.visitor(ben.player).ask("menu")["tables"]] == [
        ben.table
    ]
    laptop = server.visitor(ben.player, ben.table)
    laptop.ask("ask_for_seat", seat=1)
    assert laptop.settle()["hand"]
    assert ben.settle()["hand"] is None
    ann.socket.close()
    ben.until(lambda _: ben.friends["places"][0]["away"])
    with pytest.raises(Refused, match="had another seat"):
        ben.ask("ask_for_seat", seat=0)


# The daily board


@pytest.fixture
def short_daily_deal(monkeypatch):
    for module in (lobby, daily):
        monkeypatch.setattr(module, "Game", lambda _, seed=None: Game("max_hands=1", seed))


def test_the_daily_deal_comes_from_the_sites_secret(serve_site, tmp_path):
    server = serve_site()
    hands = []
    for page in (server.visitor(), server.visitor()):
        page.ask("open", key="daily")
        hands.append(page.settle()["hand"])
    assert hands[0] == hands[1]
    with Profile(folder=tmp_path / "other") as other:
        seeds = {other.daily_seed(today()), other.site.daily_seed(today())}
    assert len(seeds | {server.profile.daily_seed(today())}) == 3


def test_the_board_has_first_tries_by_level_and_par(serve_site, short_daily_deal, monkeypatch):
    server = serve_site()
    ann, quitter, ben = after_a_match(server, "daily"), server.visitor(), server.visitor()
    first = [side["score"] for side in ann.scene["sides"]]
    ann.ask("set_name", name="<b>Ann</b>")
    ann.ask("open", key="again")
    play([ann], lambda scene: scene["choices"][-1]["action"])
    quitter.ask("open", key="daily")
    quitter.ask("delete", match=quitter.match)
    rows = ben.ask("board")["rows"]
    assert [(row["name"], row["is_finished"]) for row in rows] == [
        ("<b>Ann</b>", True),
        ("", False),
    ]
    assert [rows[0]["ours"], rows[0]["theirs"]] == first
    assert ben.ask("board", level="standard")["rows"] == []

    game = Game("max_hands=1", server.profile.daily_seed(today()))
    agents = [load_agent(name) for name in ("champion", "easy", "easy", "easy")]
    while not game.over:
        game.step(agents[game.turn].choose(game.view(), game.luck))
    assert ben.ask("par", yesterday=False, level="easy") == ann.ask("board")["par"] == game.scores

    with pytest.raises(Refused, match="site's host"):
        ben.ask("erase_name", yesterday=False, level="easy", name="<b>Ann</b>")
    server.host().ask("erase_name", yesterday=False, level="easy", name="<b>Ann</b>")
    monkeypatch.setattr(daily, "today", lambda: str(date.fromisoformat(today()) + timedelta(1)))
    assert ben.ask("board")["rows"] == []
    assert [row["name"] for row in ben.ask("board", yesterday=True)["rows"]] == ["", ""]


def test_a_move_made_in_a_terminal_keeps_a_try_off_the_board(serve_site, short_daily_deal):
    host = serve_site().host()
    host.ask("open", key="daily")
    host.settle()
    with Lobby(Profile(QUICK)) as terminal:
        terminal.start("daily").move(0, "3")
    play([host])
    assert host.ask("board")["rows"] == []


# Limits


def from_address(address):
    return {"X-Forwarded-For": address}


def test_new_players_are_limited_by_the_address_that_only_a_named_proxy_may_give(serve_site):
    server = serve_site(new_players_an_hour=1)
    known = server.visitor(headers=from_address("192.0.2.1"))
    with pytest.raises(Refused, match="Too many new players"):
        server.visitor(headers=from_address("192.0.2.2"))
    assert server.visitor(known.player).ask("menu")
    assert "--proxy 127.0.0.1" in "".join(server.profile.notices.take())
    server.stop()

    server = serve_site(new_players_an_hour=1, players=4, proxies=["127.0.0.1"])
    for address in ("192.0.2.1", "2001:db8::1"):
        server.visitor(headers=from_address(address))
    for address in ("192.0.2.9, 192.0.2.1", "::ffff:192.0.2.1", "2001:db8::2"):
        with pytest.raises(Refused, match="Too many new players"):
            server.visitor(headers=from_address(address))
    server.visitor(headers=from_address("192.0.2.2"))
    with pytest.raises(Refused, match="no room for a new player"):
        server.visitor(headers=from_address("192.0.2.3"))


def test_past_a_limit_one_visitor_is_refused_and_another_plays_on(serve_site):
    limits = {"pages_a_player": 1, "tables_a_player": 1, "tables": 2, "matches_a_player": 1}
    server = serve_site(
        coach_seconds_an_hour=0.001, connections_an_address=3, downloads_an_hour=1, **limits
    )
    ann = server.visitor()
    with pytest.raises(Refused, match="pages open, which is the limit"):
        server.visitor(ann.player)
    for _ in range(3):  # a deal with no move in it takes up no room
        ann.ask("open", key="practice")
    ann.settle(), ann.ask("hint"), ann.ask("invite")
    ann.change("move", action=last_choice(ann.scene)), ann.settle()
    with pytest.raises(Refused, match="your share of the coach's time"):
        ann.ask("hint")
    stored = MatchStore(server.profile.database, server.id_of(ann), None)
    assert len(stored.assistance(stored.load(ann.match))) == 1
    assert downloaded(ann)
    with pytest.raises(Refused, match="very often"):
        downloaded(ann)
    ann.ask("set_option", key="tutor", value="on")
    with pytest.raises(Refused, match="limit: close one"):
        ann.ask("invite")
    play([ann])
    assert len(stored.assistance(stored.load(ann.match))) == 1  # the tutor was not asked
    for attempt in (lambda: ann.ask("open", key="again"), lambda: ann.change("undo")):
        with pytest.raises(Refused, match="delete some under Past matches"):
            attempt()
    ann.ask("delete", match=ann.match)
    ann.ask("open", key="practice")

    ben, cy = server.visitor(), server.visitor()
    ben.ask("open", key="practice"), ben.settle()
    assert ben.ask("hint") and ben.ask("invite")
    with pytest.raises(Refused, match="no room for another table"):
        cy.ask("invite")
    assert "on your network" in json.loads(server.socket().recv())["text"]


def test_the_coach_takes_only_so_many_questions_at_once(serve_site, monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(session, "allowing_for", lambda *_: release.wait())
    server = serve_site(questions_a_player=1, questions=2)
    ann, ben, cy = pages = [server.visitor() for _ in range(3)]
    for page in pages:
        page.ask("open", key="practice"), page.settle()
    for page in (ann, ben):
        page.send("chance"), page.ask("rules")
    for page, words in ((ann, "of yours to answer"), (cy, "busy with other players")):
        with pytest.raises(Refused, match=words):
            page.ask("chance")
    release.set()
    ann.reply()
    assert cy.ask("chance")


def test_a_hint_that_is_overtaken_as_it_waits_costs_nothing(serve_site, monkeypatch):
    began, release = threading.Semaphore(0), threading.Event()
    monkeypatch.setattr(advice, "hint", lambda *_, **__: began.release() or release.wait())
    page = serve_site().visitor()
    page.ask("open", key="practice"), page.settle()
    page.send("hint"), began.acquire()
    page.send("hint"), page.send("hint"), page.ask("rules")
    release.set()
    assert sorted(bool(page.reply()) for _ in range(3)) == [False, True, True]


def test_visitors_who_never_moved_are_cleared_away(serve_site, monkeypatch):
    server = serve_site()
    mover, looker, owner = after_a_match(server), server.visitor(), server.visitor()
    looker.ask("open", key="practice")
    table = owner.ask("invite")
    server.stop()
    server = serve_site()
    online = server.visitor()
    server.web.rooms.clear_away()
    assert all(map(server.id_of, (mover, looker, owner, online)))
    monkeypatch.setattr(registry, "today", lambda: "2999-01-01")
    server.web.rooms.clear_away()
    assert [bool(server.id_of(each)) for each in (mover, looker, owner, online)] == [1, 0, 0, 1]
    assert table not in server.stored()
    assert (
        MatchStore(server.profile.database, server.id_of(mover), None).count(with_friends=False)
        == 1
    )


# Threads and processes


def test_an_idle_player_holds_no_thread(serve_site):
    server = serve_site()
    for _ in range(40):
        page = server.visitor()
        page.ask("open", key="practice"), page.settle()
    assert (
        sum(thread.name.startswith(("room", "background")) for thread in threading.enumerate()) < 12
    )


def test_a_visitor_who_deals_again_and_again_has_one_bots_move_in_the_pool(serve_site, monkeypatch):
    asked, release = [], threading.Event()

    def slow_choice(agent, view, seed):
        asked.append(view)
        release.wait()
        return view.legal_actions[0]

    monkeypatch.setattr(session, "legal_choice", slow_choice)
    monkeypatch.setattr(lobby, "Game", lambda rules, seed: Game(rules, dealer=0))
    page = serve_site().visitor()
    for _ in range(10):
        page.ask("open", key="practice")
    assert len(asked) == 1
    release.set()
    assert page.settle()["choices"]


def wait_for_a_file(path):
    path.with_suffix(".began").touch()
    next(_ for _ in polling() if path.exists())


def test_moves_and_hints_go_on_while_every_process_for_reviews_is_busy(
    serve_site, processes, tmp_path
):
    def review(path):
        with metered(Meter(is_review=True)):
            processes.run("advice", wait_for_a_file, path)

    paths = [tmp_path / f"review-{number}" for number in range(processes.sizes["reviews"])]
    for path in paths:
        threading.Thread(target=review, args=[path]).start()
    try:
        next(_ for _ in polling() if all(path.with_suffix(".began").exists() for path in paths))
        page = serve_site().visitor()
        page.ask("open", key="practice"), page.settle()
        assert page.ask("hint")
        play([page])
    finally:
        for path in paths:
            path.touch()


def test_the_pool_answers_as_this_process_would_even_after_one_of_its_processes_is_killed(
    serve_site, processes
):
    agents = serve_site().profile.agents
    game = played(Game(seed=3), until=lambda game: len(game.plays) == 40)
    view, judge = game.view(), Judge(load_agent("champion"))
    with threadpool_limits(1, "blas"):  # as in every command: more threads round differently
        assert agents.judge("champion").hint(view) == judge.hint(view)
        assert agents.judge("champion").win_chance(view) == judge.win_chance(view)
    worker = processes.run("moves", os.getpid)
    next(child for child in multiprocessing.active_children() if child.pid == worker).kill()
    assert agents.agent("champion").choose(view) == load_agent("champion").choose(view)
