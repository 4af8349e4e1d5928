"""A public site in the browser: a visitor's own sheets, and what friends can do."""

from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from spades_env import Game
from spades_env.table import daily, lobby
from tests.table.web.pages import (
    PHONE,
    STATE,
    by_mouse,
    hand,
    play_until_a_sheet,
    press,
    sheet,
    state,
    visit,
)
from tests.table.web.support import polling

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def one_hand_matches(monkeypatch):
    for module in (lobby, daily):
        monkeypatch.setattr(module, "Game", lambda _, seed=None: Game("max_hands=1", seed))


def first_page(open_page, server):
    page = open_page(server.address, PHONE)
    page.select_option("#level", "easy")
    page.wait_for_selector("text=Wastes its high cards")
    return page


def test_a_visitor_plays_takes_their_player_elsewhere_and_deletes_it(serve_site, open_page, look):
    server = serve_site()
    page = first_page(open_page, server)
    press(page, "Daily deal")
    press(page, "Play")
    page.wait_for_selector("dialog", state="detached")
    play_until_a_sheet(page)
    press(page, "Board")
    page.fill("dialog[aria-label='Daily board'] input", "<i>b</i>👩‍🚀")
    page.keyboard.press("Enter")
    expect(page.locator("tr.own")).to_contain_text("<i>b</i>👩‍🚀 (you)")
    expect(page.locator("tr.par")).to_contain_text(" to ")
    look(page)
    page.go_back()
    press(page, "Menu")
    press(page, "Account")
    expect(page.locator("#consent")).not_to_be_checked()
    look(page)
    with page.expect_download() as download:
        press(page, "Download everything")
    assert len(ZipFile(download.value.path()).namelist()) == 2
    press(page, "Play on another device")
    link = page.input_value("[aria-label='Your private link']")

    laptop = first_page(open_page, server)
    laptop.click(".entry.primary")
    state(laptop)
    held = hand(laptop)
    laptop.goto(link)
    laptop.wait_for_selector("#toasts >> text=now plays as the player")
    press(laptop, "Account")
    expect(laptop.locator("dialog input").first).to_have_value("<i>b</i>👩‍🚀")
    page.go_back()
    press(page, "Delete everything")
    press(page, "Delete it all")
    laptop.wait_for_selector("text=has been deleted")
    press(page, "Start afresh")
    expect(page.locator("#level")).to_have_value("champion")
    laptop.reload()
    for name in ("Account", "Play on another device", "earlier player", "Continue"):
        press(laptop, name)
    assert (state(laptop), hand(laptop)) == ("bidding", held)


def play_together(*pages):
    for _ in polling():
        states = [page.evaluate(STATE) for page in pages]
        if set(states) == {"sheet"}:
            return
        for page, phase in zip(pages, states, strict=True):
            if phase in ("bidding", "playing"):
                by_mouse(page, phase)


def test_friends_change_device_watch_and_play_again(serve_site, open_page, look):
    owner = first_page(open_page, serve_site())
    press(owner, "Play with friends")
    owner.fill("#name", "Ann")
    owner.click("#sit-0")
    owner.wait_for_selector("#stand")
    phone = open_page(link := owner.url, PHONE)
    phone.fill("#name", "Bartholomew Jr")
    phone.click("#sit-1")
    owner.wait_for_selector("#more-1")
    look(owner)
    visit(owner, look, ("Settings", "This table"))
    phone.close()
    owner.wait_for_selector(".partnership >> text=away")
    owner.click("#start")
    sheet(owner, "Start without them?")
    press(owner, "Start")

    laptop = open_page(link)
    press(laptop, "Is it your seat?")
    assert all(card.startswith("back") for card in hand(laptop))
    look(laptop)
    press(laptop, "That's me")
    code = laptop.inner_text("text=tell the owner").split()[-1]
    owner.wait_for_selector(f"dialog >> text={code}")
    press(owner, "Give it")
    owner.wait_for_selector(".seat.west >> text=Bartholomew")
    play_together(owner, laptop)
    look(owner)
    press(owner, "Say…")
    press(owner, "Good game!")
    laptop.wait_for_selector("#toasts >> text=Good game!")
    press(laptop, "Review")
    laptop.wait_for_selector("dialog.review")
    press(owner, "Rematch")
    owner.wait_for_selector("text=you, ready")
    owner.click("#start")
    laptop.wait_for_selector("#toasts >> text=next match has begun")
    laptop.keyboard.press("ArrowRight")
    laptop.wait_for_selector("dialog.review .verdict .note")
    laptop.go_back()
    laptop.wait_for_selector("dialog.review", state="detached")
    press(laptop, "Rematch")
    laptop.wait_for_selector("#hand button >> nth=12")

    for name in ("Players", "Settings", "Close the table", "Close the table"):
        press(owner, name)
    press(laptop, "Go to the first page")
    laptop.wait_for_selector("#level")
