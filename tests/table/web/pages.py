"""Reading and driving the page. Each step waits for the page's state, and never for a time."""

from playwright.sync_api import expect

from spades_env.table.lobby import Lobby
from spades_env.table.profile import Profile
from tests.table.web.support import QUICK, TIMEOUT

expect.set_options(timeout=TIMEOUT * 1000)

PHONE = (360, 640)
CORNER = {"position": {"x": 14, "y": 24}}  # of a card: the rest may be under its neighbours
PLAYABLE, CHOSEN = "#hand [aria-disabled=false]", "#hand .chosen"
STATE = """() => document.querySelector("dialog[open]") ? "sheet"
    : !document.getElementById("table").hidden && document.getElementById("table").dataset.asked"""


def state(page):
    """The phase in which the player is asked to move, or "sheet" if a dialog is open."""
    return page.wait_for_function(STATE, polling=20).json_value()


def press(page, name):
    page.get_by_role("button", name=name).last.click()


def sheet(page, title):
    page.wait_for_selector(f"dialog[open][aria-label^='{title}']")


def sheets_closed(page):
    page.wait_for_selector("dialog", state="detached")


def hand(page):
    return page.eval_on_selector_all("#hand .card", "cards => cards.map(c => c.dataset.card)")


def dealt(serve, rules="max_hands=1", seed=5, **options):
    """A server with a practice match waiting."""
    with Profile(QUICK | {"preset": rules}) as profile, Lobby(profile) as lobby:
        lobby.start("practice", seed)
    return serve({"preset": rules} | options)


def bid(page, name):
    page.click(f"#pad >> text='{name}'")
    page.click(".confirm:visible")


def by_mouse(page, phase):
    if phase == "bidding":
        bid(page, "3")
    else:
        page.locator(PLAYABLE).first.click(**CORNER)


def play_until_a_sheet(page):
    while (phase := state(page)) != "sheet":
        by_mouse(page, phase)


def visit(page, look, *steps):
    """Each step presses a button, and waits for its sheet. Back then closes them all."""
    for button, title in steps:
        press(page, button)
        sheet(page, title)
        look(page)
    for _, title in reversed(steps):
        page.go_back()
        page.wait_for_selector(f"dialog[aria-label^='{title}']", state="detached")
