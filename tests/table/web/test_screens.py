"""Every screen, at the sizes of small phones: it fits, it can be read, and axe-core passes it."""

import json
from pathlib import Path
from urllib.parse import urljoin

import pytest

from tests.table.web.pages import (
    PHONE,
    bid,
    by_mouse,
    dealt,
    play_until_a_sheet,
    press,
    sheet,
    state,
)
from tests.table.web.support import required

pytestmark = pytest.mark.slow

SIZES = ((844, 340), (375, 553), PHONE)
AXE = Path(__file__).parents[3] / "node_modules" / "axe-core" / "axe.min.js"
SERIOUS = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))"""
UNREADABLE = """() => {
    const top = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body;
    const texts = document.createTreeWalker(top, NodeFilter.SHOW_TEXT), faults = [];
    while (texts.nextNode()) {
        const { parentElement: element, textContent: text } = texts.currentNode;
        const isRead = element.checkVisibility() && !element.closest(".unseen, .fan");
        if (!text.trim() || !isRead) continue;
        const scale = element.getScreenCTM?.() ?? { a: 1, b: 0 };
        const size = parseFloat(getComputedStyle(element).fontSize) * Math.hypot(scale.a, scale.b);
        const { left, right } = element.getBoundingClientRect();
        if (size < 11.99) faults.push(`small: ${text}`);
        if (left < -1 || right > innerWidth + 1) faults.push(`off the side: ${text}`);
        if (/jjdd|[a-z]_[a-z]|=/.test(text)) faults.push(`code: ${text}`);
    }
    const body = top.querySelector(".body");
    return body && body.scrollWidth > body.clientWidth ? [...faults, "scrolls sideways"] : faults;
}"""
# The cards held, the four bids and the scores, apart from any that are off the screen or covered.
IN_VIEW = """() => {
    const all = (selector) => [...document.querySelectorAll(selector)]
        .filter((element) => element.checkVisibility());
    const covers = all(".card, #pad, #tools, #side, #toasts p, .corner, dialog");
    const isClear = (element) => {
        const a = element.getBoundingClientRect();
        const overlaps = (b) =>
            Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
            Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
        const isInside = a.x >= 0 && a.y >= 0 && a.right <= innerWidth && a.bottom <= innerHeight;
        const others = covers.filter((cover) => cover !== element);
        return isInside && !others.some((cover) => overlaps(cover.getBoundingClientRect()));
    };
    return ["#hand .card", ".standing", ".score strong, .meter b"]
        .map((s) => all(s).filter(isClear).length);
}"""


@pytest.fixture
def look(open_page):
    """A function that checks whatever the page is showing, at each size."""
    axe = required(AXE.exists() and AXE, "axe-core: run npm ci").read_text()

    def check(page, in_view=None):
        for width, height in SIZES:
            page.set_viewport_size({"width": width, "height": height})
            page.wait_for_function("width => innerWidth === width", arg=width)
            assert page.evaluate(UNREADABLE) == [], (width, height)
            if in_view:
                assert page.evaluate(IN_VIEW)[-len(in_view) :] == in_view, (width, height)
        if not page.evaluate("'axe' in window"):
            page.evaluate(axe)
        assert page.evaluate(SERIOUS) == []

    return check


def visit(page, look, *steps):
    """Each step presses a button, and waits for its sheet. Back then closes them all."""
    for button, title in steps:
        press(page, button)
        sheet(page, title)
        look(page)
    for _, title in reversed(steps):
        page.go_back()
        page.wait_for_selector(f"dialog[aria-label^='{title}']", state="detached")


def test_a_match_and_its_sheets(serve, open_page, look):
    server = dealt(serve, "jjdd,max_hands=1", seed=4, help="always", gone="on")
    page = open_page(server.link, PHONE, has_touch=True)
    page.wait_for_selector("#pad .suggested")
    look(page, [13, 4, 3])
    visit(page, look, ("Why?", "Why"))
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
