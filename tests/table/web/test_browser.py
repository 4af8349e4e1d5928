"""Whole matches in Chromium. Each step waits for the page's state, and never for a time."""

import re

import pytest
from playwright.sync_api import expect

from spades_env.cards import RANKS
from spades_env.game import Game
from spades_env.table import lobby
from spades_env.table.lobby import Lobby
from spades_env.table.profile import Profile
from tests.table.web.support import QUICK, TIMEOUT, polling

expect.set_options(timeout=TIMEOUT * 1000)
pytestmark = pytest.mark.slow

PHONE, LYING = (360, 640), (640, 360)
CORNER = {"position": {"x": 14, "y": 24}}  # of a card: the rest may be under its neighbours
PLAYABLE, CHOSEN = "#hand [aria-disabled=false]", "#hand .chosen"
STATE = """() => document.querySelector("dialog[open]") ? "sheet"
    : !document.getElementById("table").hidden && document.getElementById("table").dataset.asked"""
GEOMETRY = """() => {
    const cards = [...document.querySelectorAll("#hand .card")];
    const shown = (card) => {
        const box = card.getBoundingClientRect();
        const hit = (x, y) => document.elementFromPoint(box.x + x, box.y + y) === card;
        return hit(4, 8) && hit(38, 8) && hit(4, 46) && hit(38, 46);
    };
    const inside = (element) => {
        const box = element.getBoundingClientRect();
        return box.x >= 0 && box.y >= 0 && box.right <= innerWidth && box.bottom <= innerHeight;
    };
    const parts = document.querySelectorAll("#board, #tools, #side, .seat, #pad button");
    const root = document.scrollingElement;
    return {
        thumbable: cards.filter(shown).length,
        inside: [...parts].every(inside),
        scrolls: root.scrollHeight > innerHeight || root.scrollWidth > innerWidth,
    };
}"""


def state(page):
    return page.wait_for_function(STATE, polling=20).json_value()


def press(page, name):
    page.get_by_role("button", name=name).last.click()


def hand(page):
    return page.eval_on_selector_all("#hand .card", "cards => cards.map(c => c.dataset.card)")


def dealt(serve, rules="max_hands=1", seed=5):
    """A server with a practice match waiting."""
    with Lobby(Profile(QUICK | {"preset": rules})) as lobby:
        lobby.start("practice", seed)
    return serve({"preset": rules})


def by_mouse(page, phase):
    if phase == "bidding":
        page.click("#pad [data-action='57']")
        page.click("#pad .primary")
    else:
        page.locator(PLAYABLE).first.click(**CORNER)


def test_one_tap_to_a_first_hand_and_the_same_move_after_a_restart(serve, open_page):
    server = serve()
    page = open_page(server.link)
    page.click(".entry.primary")
    assert state(page) == "bidding"
    page.wait_for_selector("#coach >> text=partners")
    page.wait_for_selector("#pad .suggested.chosen")
    page.click("#pad .primary")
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
    for _ in range(5):
        press(page, "Next move")
    expect(page.locator(".holding .chip")).to_have_count(51)
    press(page, "Why?")
    page.wait_for_selector("dialog[aria-label^='Why did'] table")


def test_the_options_the_tutor_and_a_claim(serve, open_page, monkeypatch):
    hands = [[rank + suit for rank in RANKS] for suit in "SHDC"]
    monkeypatch.setattr(lobby, "Game", lambda rules, seed: Game(rules, 1, hands=hands, dealer=3))
    server = serve({"preset": "max_hands=1"})
    page = open_page(server.link)
    press(page, "Options")
    page.select_option("#option-tutor", "on")
    next(_ for _ in polling() if server.profile.preferences.tutor == "on")
    page.click("summary >> text=Table")
    page.select_option("#option-cards", "four-colour")
    page.wait_for_selector("body.four-colour")
    press(page, "Done")
    press(page, "Practice")
    for bid, answer in (("Nil", "Try again"), ("1", "Make it anyway")):
        page.wait_for_selector("#pad .suggested")
        page.click(f"#pad >> text='{bid}'")
        page.click("#pad .primary")
        press(page, answer)
    page.click("#ask >> button:has-text('Claim')")
    page.wait_for_selector("dialog[open] table")
    result = server.record().game.history[0]
    assert (result.bids[0], result.tricks[0]) == (1, 13)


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
            page.focus("#pad >> text=Look")
            keys.press("Enter")
        elif phase == "bidding":
            keys.type("12" if "sheet" in phases else "0")
            keys.press("Enter")
        else:
            if phases.count("playing") == 2:
                keys.press("h")
                page.wait_for_selector("#spoken >> text=Hint from", state="attached")
                keys.press("l")
                expect(page.locator("dialog .plays [role=img]")).to_have_count(4)
                keys.press("Escape")
                page.wait_for_selector("dialog", state="detached")
            keys.press("ArrowRight")
            assert re.search(" of |joker", page.evaluate("document.activeElement.ariaLabel"))
            keys.press(" ")
    assert phases.count("exchange") >= 4
    assert [result.bids[0] for result in server.record().game.history] == [0, 12]
    keys.press("Enter")
    page.wait_for_selector(".entry")


def test_a_match_by_touch_fits_a_phone(serve, open_page):
    server = dealt(serve)
    page = open_page(server.link, PHONE, has_touch=True, is_mobile=True)
    finger = page.context.new_cdp_session(page)

    def flick(card):
        box = card.bounding_box()
        x, y = box["x"] + 14, box["y"] + 24
        for kind, ys in (("Start", [y]), ("Move", [y - 30]), ("Move", [y - 70]), ("End", [])):
            points = [{"x": x, "y": y} for y in ys]
            finger.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})

    assert state(page) == "bidding"
    for width, height in (LYING, PHONE):
        page.set_viewport_size({"width": width, "height": height})
        page.wait_for_function("size => innerWidth === size", arg=width)
        assert page.evaluate(GEOMETRY) == {"thumbable": 13, "inside": True, "scrolls": False}
    page.tap("#pad [data-action='58']")
    assert state(page) == "bidding"
    page.evaluate("window.onlyWhenHurried = true")
    page.tap("#pad .primary")
    for _ in polling():
        page.tap("#felt")
        if page.evaluate(STATE):
            break
    page.evaluate("window.onlyWhenHurried = false")
    while state(page) != "sheet":
        held, card = hand(page), page.locator(PLAYABLE).last
        if len(held) % 2:
            flick(card)
        else:
            if page.locator(PLAYABLE).count() > 1:
                card.tap(**CORNER)
                assert (page.locator(CHOSEN).count(), hand(page)) == (1, held)
            card.tap(**CORNER)
        page.wait_for_function(
            "n => document.querySelectorAll('#hand .card').length < n", arg=len(held)
        )
    assert server.record().game.history[0].bids[0] == 4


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
