"""Every screen, at the sizes of small phones: it fits, it can be read, and axe-core passes it."""

import json
import re
from urllib.parse import urljoin

import pytest

from tests.table.support import blundered, seated
from tests.table.web.pages import (
    PHONE,
    bid,
    by_mouse,
    dealt,
    play_until_a_sheet,
    press,
    sheet,
    state,
    visit,
)

pytestmark = pytest.mark.slow


def test_a_match_and_its_sheets(serve, open_page, look):
    server = dealt(serve, "jjdd,max_hands=1", seed=4, help="always", gone="on")
    page = open_page(server.link, PHONE, has_touch=True)
    page.wait_for_selector("#pad .suggested")
    look(page, [13, 4, 3])
    visit(page, look, (re.compile(r"Why\?|Read on"), "Why"))
    bid(page, "7")
    assert state(page) == "playing"
    server.web.rooms.announce("A notice that is long enough to take up two lines on a small phone.")
    page.wait_for_selector("#toasts p")
    look(page, [13, 4, 3])
    server.web.rooms.announce(None)
    by_mouse(page, "playing")
    state(page)
    for step in (("Gone", "Cards gone"), ("Last trick", "Last trick"), ("More", "More")):
        visit(page, look, step)
    for name in ("Rules", "How to play", "Replay the hand"):
        press(page, "More")
        visit(page, look, (name, name))
    play_until_a_sheet(page)
    look(page, [3])
    visit(page, look, ("Scorecard", "Scorecard"))
    press(page, "Review")
    page.wait_for_selector(".verdict .note")
    look(page)
    page.go_back()
    press(page, "Menu")
    visit(page, look, ("Past matches", "Past matches"), ("Delete", "Delete"))
    visit(page, look, ("Progress", "Progress"), ("Statistics", "Statistics"))


def test_the_first_page_and_where_it_leads(serve, open_page, look):
    server = serve()
    page = open_page(server.link, PHONE, has_touch=True)
    page.wait_for_selector("#level")
    assert page.locator(".primary").count() == 1
    look(page)
    for name in ("Career match", "Daily deal", "Learn"):
        visit(page, look, (name, name))
    press(page, "Options")
    sheet(page, "Options")
    page.eval_on_selector_all("details", "all => all.forEach((each) => { each.open = true })")
    look(page)
    press(page, "Done")
    press(page, "guided hand")
    sheet(page, "Guided hand")
    look(page)
    press(page, "Got it")
    page.click("#pad .suggested")
    page.click(".confirm:visible")
    page.wait_for_selector("#table.teaching[data-asked=playing]")
    look(page, [13, 4, 3])
    page.go_back()
    press(page, "Play with friends")
    page.wait_for_selector("#start")
    look(page)
    visit(page, look, ("Invite friends", "Invite friends"))


def test_it_can_be_added_to_a_home_screen(serve, open_page):
    server = serve()
    page = open_page(server.address)
    devtools = page.context.new_cdp_session(page)
    manifest = devtools.send("Page.getAppManifest")
    assert manifest["errors"] == []
    for icon in json.loads(manifest["data"])["icons"]:
        assert page.request.get(urljoin(manifest["url"], icon["src"])).ok
    # There, a phone may keep no token and show no address bar.
    page.fill("input[type=url]", f" {server.link} ")
    press(page, "Open")
    page.wait_for_selector("#level")


def test_a_short_lesson_marks_its_cards_and_a_leak_leads_to_a_puzzle(serve, open_page, look):
    with seated(blundered()) as lobby:
        lobby.menu()  # which dismisses the result
    page = open_page(serve().link, PHONE)
    for name in ("Learn", "Short lessons", "Win cheaply"):
        press(page, name)
    sheet(page, "Win cheaply")
    look(page)
    press(page, "Got it")
    page.click("#tool-hint")
    page.wait_for_selector("#hand .suggested")
    named = page.eval_on_selector_all(
        "#coach p:first-child .chip", "all => all.map(c => c.ariaLabel)"
    )
    marked = page.eval_on_selector_all(".mentioned", "all => all.map(c => c.ariaLabel)")
    assert {label.split(": ")[-1] for label in marked} == set(named)
    assert len(marked) > 1
    page.keyboard.press("n")
    for name in ("Progress", "Your leaks"):
        press(page, name)
    page.wait_for_selector("text=Avoid a bad nil")
    look(page)
    page.get_by_role("button", name="Practise this").first.click()
    page.wait_for_selector("#coach >> text=you made a costly move here")
