"""Whole matches in Chromium, and the pages around them."""

import re

import pytest
from playwright.sync_api import expect

from spades_env.cards import RANKS
from spades_env.game import Game
from spades_env.record import read_record
from spades_env.table import lobby
from tests.table.web.pages import (
    CORNER,
    PHONE,
    PLAYABLE,
    STATE,
    bid,
    by_mouse,
    dealt,
    hand,
    play_until_a_sheet,
    press,
    sheet,
    sheets_closed,
    state,
)
from tests.table.web.support import polling

pytestmark = pytest.mark.slow

HAS_A_CHOICE = """(playable) =>
    document.querySelector("dialog") ? "over" : document.querySelectorAll(playable).length > 1"""
COUNT_TONES = """() => {
    window.tones = 0;
    const start = OscillatorNode.prototype.start;
    OscillatorNode.prototype.start = function (at) { tones += 1; start.call(this, at); };
}"""


def test_one_tap_to_a_first_hand_and_the_same_move_after_a_restart(serve, open_page):
    server = serve()
    page = open_page(server.link)
    page.select_option("#length", "300")
    next(_ for _ in polling() if server.profile.preferences.rules.target == 300)
    page.click(".entry.primary")
    assert state(page) == "bidding"
    assert (page.inner_text(".meter b"), page.title()) == ("To 300", "Your turn – Spades")
    assert (page.inner_text("#coach"), page.locator("#pad .chosen").count()) == ("", 0)
    bid(page, "3")
    assert state(page) == "playing"
    held = hand(page)
    page.reload()
    assert (state(page), hand(page)) == ("playing", held)
    server.stop()
    page.wait_for_selector("#toasts >> text=cannot be reached")
    serve(port=server.port)
    page.wait_for_selector("#toasts >> text=cannot be reached", state="detached")
    page.click("#tools >> text=Undo")
    page.wait_for_selector("#table[data-asked=bidding]")
    assert hand(page) == held


def test_a_result_outlasts_a_refresh_and_nothing_erases_it_unasked(serve, open_page):
    server = dealt(serve, "blind_nil=false")
    page = open_page(server.link)
    play_until_a_sheet(page)
    result = page.inner_text("dialog table")
    page.reload()
    assert (state(page), page.inner_text("dialog table")) == ("sheet", result)
    page.go_back()
    sheets_closed(page)
    page.reload()
    assert state(page) == "bidding"
    asked = {"p": "Replay the hand?", "u": "Undo?", "t": "Leave", "l": "Last trick of the hand"}
    for key, title in asked.items():
        page.keyboard.press(key)
        sheet(page, title)
        page.keyboard.press("Enter")
        sheets_closed(page)
    assert len(server.profile.matches.latest().game.history) == 1

    page.go_back()
    page.wait_for_selector("#level")
    page.reload()  # the first page stays, although a match is open
    press(page, "Past matches")
    with page.expect_download() as download:
        press(page, "Download")
    game = read_record(download.value.path()).game
    assert (game.seed, len(game.history), game.bids) == (None, 1, [None] * 4)
    press(page, "Review")
    expect(page.locator(".holding .chip")).to_have_count(52)
    page.keyboard.press("Escape")
    press(page, "Delete")
    press(page, "Delete it")
    page.wait_for_selector(".no-matches")
    assert server.profile.matches.latest() is None
    assert server.profile.careers.read().totals["hands"] == 1


def test_a_damaged_file_is_reported_until_the_player_has_read_it(serve, open_page, folder):
    folder.mkdir(exist_ok=True)
    (folder / "settings.json").write_text('{"opponents": ')
    page = open_page(serve().link)
    page.wait_for_selector("#level", state="attached")
    expect(page.locator("dialog[open]")).to_contain_text("settings.json")


def test_a_match_that_another_tab_deletes_is_no_longer_offered(serve, open_page):
    server = dealt(serve)
    page = open_page(server.link)
    state(page)
    page.go_back()
    expect(page.locator(".entry.primary")).to_contain_text("Continue")
    assert page.title() == "Spades"
    other = server.host()
    other.settle()
    other.ask("delete", match=other.match)
    expect(page.locator(".entry.primary")).to_have_text("Play")


def test_a_preset_asks_before_it_drops_house_rules(serve, open_page):
    server = serve()
    server.profile.player.set_option("boston", "on")
    page = open_page(server.link)
    press(page, "Options")
    page.click("summary >> text=Common rules")
    expect(page.locator("#option-preset :checked")).to_have_text("Classic, to 500, a Boston wins")
    for answer, shown in (("Cancel", "classic,boston=true"), ("Change it", "jjdd")):
        page.select_option("#option-preset", label="Joker Joker Deuce Deuce")
        press(page, answer)
        expect(page.locator("#option-preset")).to_have_value(shown)
        next(_ for _ in polling() if str(server.profile.preferences.rules) == shown)


def test_forced_cards_sorting_sound_and_comments(serve, open_page):
    server = dealt(serve, forced="on", sort="right-low", help="after")
    page = open_page(server.link)
    state(page)
    assert hand(page) == sorted(hand(page), key=lambda c: ("DCHS".index(c[1]), RANKS.index(c[0])))
    expect(page.locator("#tool-hint")).to_be_hidden()
    page.evaluate(COUNT_TONES)
    page.evaluate("window.onlyWhenHurried = true")
    bid(page, "13")
    page.wait_for_selector("#coach >> text=was better than a bid of 13")
    page.evaluate("window.onlyWhenHurried = false")
    page.click("#felt")
    clicks = 0
    while page.wait_for_function(HAS_A_CHOICE, arg=PLAYABLE).json_value() != "over":
        if (clicks := clicks + 1) == 3:
            page.keyboard.press("m")
            page.wait_for_selector("#toasts >> text=sound is off")
            tones = page.evaluate("tones")
        by_mouse(page, "playing")
    assert clicks < 13
    assert page.evaluate("tones") == tones > 0
    assert page.locator(".pile .won").count() == 13


def test_a_match_by_mouse_and_its_review(serve, open_page):
    server = dealt(serve)
    page, refusals = open_page(server.link, reduced_motion="no-preference"), []
    while (phase := state(page)) != "sheet":
        if not refusals and page.locator("#hand .refused").count():
            page.locator("#hand .refused").first.click(force=True, **CORNER)
            refusals.append(page.inner_text("#ask .alarm"))
        by_mouse(page, phase)
    assert re.search("follow suit|not broken", refusals[0])
    result = server.record().game.history[0]
    assert result.bids[0] == 3
    assert page.inner_text(".score.ours strong").replace("−", "-") == str(result.scores[0])
    page.reload()  # the result comes back, and leads to the review
    press(page, "Review")
    page.wait_for_selector(".plot polyline[points*=',']", state="attached")
    expect(page.locator(".holding .chip")).to_have_count(52)
    for _ in range(7):
        press(page, "Next move")
    expect(page.locator(".holding .chip")).to_have_count(48)
    expect(page.locator(".middle .card")).to_have_count(4)
    press(page, "Why?")
    page.wait_for_selector("dialog[aria-label^='Why did'] table")


def test_the_options_the_tutor_and_a_claim(serve, open_page, monkeypatch):
    hands = [[rank + suit for rank in RANKS] for suit in "SHDC"]
    monkeypatch.setattr(lobby, "Game", lambda rules, seed=1: Game(rules, 1, hands=hands, dealer=3))
    server = serve({"preset": "max_hands=1"})
    page = open_page(server.link)
    press(page, "Options")
    page.select_option("#option-tutor", "on")
    next(_ for _ in polling() if server.profile.preferences.tutor == "on")
    page.click("summary >> text=Table")
    page.select_option("#option-cards", "four-colour")
    page.wait_for_selector("body.four-colour")
    press(page, "Done")
    page.click(".entry.primary")
    for name, answer in (("Nil", "Try again"), ("1", "Make it anyway")):
        bid(page, name)
        press(page, answer)
    page.click("#offer >> button:has-text('Claim')")
    page.wait_for_selector(".headline >> text=You set them!")
    result = server.record().game.history[0]
    assert (result.bids[0], result.tricks[0]) == (1, 13)
    press(page, "Play again")
    page.wait_for_selector("#table[data-asked=bidding]")


def test_a_match_by_keys(serve, open_page):
    server = dealt(serve, "jokers,nil_exchange=4,max_hands=2,losing_score=none")
    page = open_page(server.link)
    keys, phases = page.keyboard, []
    state(page)
    for key, title in (("r", "Rules"), ("s", "Scorecard"), ("?", "How to play")):
        keys.press(key)
        page.wait_for_selector(f"dialog[aria-label^='{title}']")
        keys.press("Escape")
        page.wait_for_selector("dialog", state="detached")
    keys.press("f")
    page.wait_for_selector("html:fullscreen .alone")
    keys.press("f")
    page.wait_for_selector("html:not(:fullscreen) body:not(.alone)")
    while (phase := state(page)) != "sheet" or "sheet" not in phases:
        phases.append(phase)
        if phase == "sheet":
            keys.press("Enter")
        elif phase == "bidding" and "back-0" in hand(page):
            keys.press("ArrowLeft")
            keys.press("Enter")
        elif phase == "bidding":
            keys.type("12" if "sheet" in phases else "0")
            keys.press("Enter")
        else:
            if phases.count("playing") == 2:
                keys.press("h")
                page.wait_for_selector("#spoken >> text=Hint: play", state="attached")
                keys.press("l")
                expect(page.locator("dialog .plays [role=img]")).to_have_count(4)
                keys.press("Escape")
                page.wait_for_selector("dialog", state="detached")
            keys.press("ArrowRight")
            assert re.search(" of |joker", page.evaluate("document.activeElement.ariaLabel"))
            keys.press(" ")
    assert phases.count("exchange") >= 4
    assert [result.bids[0] for result in server.record().game.history] == [0, 12]
    keys.press("n")
    page.wait_for_selector(".entry")


def test_two_people_at_one_table(serve, open_page):
    server = serve({"preset": "max_hands=1"})
    host = open_page(server.link)
    press(host, "Play with friends")
    host.fill("#name", "JD")
    host.click("#sit-0")
    host.wait_for_selector("#sit-0", state="detached")
    host.click("#invite")
    link = host.input_value("dialog input")
    host.keyboard.press("Escape")
    friend = open_page(link, PHONE)
    friend.fill("#name", "<b>Bo</b>")
    friend.click("#sit-1")
    host.wait_for_selector(".partnership >> text=<b>Bo</b>")
    host.click("#start")
    left = False
    for _ in polling():
        if (states := [page.evaluate(STATE) for page in (host, friend)]) == ["sheet", "sheet"]:
            break
        for page, phase in zip((host, friend), states, strict=True):
            if phase in ("bidding", "playing"):
                by_mouse(page, phase)
        if not left and len(held := hand(friend)) == 9 and friend.evaluate(STATE):
            left = True
            friend.goto("about:blank")
            host.wait_for_selector(".seat.west.away")
            friend.goto(link)
            assert (state(friend), hand(friend)) == ("playing", held)
    assert host.inner_text(".seat.west b").startswith("<b>Bo</b>")
    expect(host.locator("#tools >> text=Hint")).to_be_hidden()
    assert not friend.locator("#talk li:has-text('bids') .chip").count()
    record = server.record()
    assert (record.players[:2], record.people) == (("JD", "<b>Bo</b>"), (0, 1))
