"""Which keys and clicks make a move at the drawn table, and which do not."""

import asyncio
import random

import pytest
from textual import events

from spades_env import Game
from spades_env.cards import NIL
from spades_env.notation import parse_card
from spades_env.table.commands import SECONDS_A_MOVE
from spades_env.table.tui import repeats, table_screen
from tests.support import ONE_SUIT_EACH, deal, play
from tests.table.support import (
    played,
    seated,
    sit,
    sound_move,
)


def test_digits_type_a_bid_and_a_hint_chooses_none(monkeypatch):
    lobby = seated(Game("classic", 1, dealer=3), help="always")

    async def script(you):
        for words in ("Suggested bid: ", "▼", "to 500", "Spades not broken", "Bid 0 of 13"):
            await you.see(words)
        assert "%" not in you.text()
        await you.press("enter", "space", "h")
        await you.see("Count")
        await you.press("escape")
        assert (you.table.cursor, lobby.session.game.actions) == (None, [])
        for keys, bid in (("0", 0), ("12", 12), ("1", 1), ("7", 7), ("11", 11), ("3", 3)):
            await you.press(*keys)
            await you.until(lambda bid=bid: you.table.cursor == NIL + bid)
        monkeypatch.setattr(table_screen, "_DIGIT_SECONDS", 0)
        await you.press("1", "0")
        await you.see("Enter bids nil")
        await you.press("3", "enter")
        await you.see("0 of 3")

    sit(lobby, script)


def test_enter_after_a_refused_bid_makes_no_other():
    lobby = seated(Game("whiz", 1, hands=ONE_SUIT_EACH[::-1], dealer=3))

    async def script(you):
        await you.settle()
        await you.press("5", "enter")
        await you.see("In Whiz you bid")
        assert lobby.session.game.actions == []

    sit(lobby, script)


def test_an_illegal_click_gets_the_reason_and_a_stray_key_plays_no_card():
    game = play(Game("classic", 1, hands=deal("AS 2C 3C"), dealer=3), "3 3 3 3")
    lobby = seated(game)

    async def script(you):
        await you.settle()
        await you.click(parse_card("AS"))
        await you.see("Spades are not broken: lead another suit.")
        await you.press("enter", "enter")
        assert (you.table.cursor, lobby.session.game.plays) == (None, [])

    sit(lobby, script)


def test_a_key_that_hurries_the_table_plays_no_card_and_closes_no_result(monkeypatch):
    monkeypatch.setitem(SECONDS_A_MOVE, "normal", 3600)
    monkeypatch.setattr(repeats, "REPEAT_SECONDS", 3600)
    game = played(Game("max_hands=1", 1, dealer=0), lambda game: len(game.plays) >= 48)
    lobby = seated(game, seat=(game.turn + 1) % 4)

    async def keep_pressing(you, key, until):
        while not until():
            await you.press(key)
        await you.press(key, key)

    async def script(you):
        await you.see("is thinking")
        await keep_pressing(you, "space", lambda: you.table.waiting)
        await you.see("a repeated press makes no move")
        assert len(lobby.session.game.plays) == 49
        await keep_pressing(you, "enter", lambda: you.app.screen is not you.table)
        await you.see("Enter Play again")
        assert lobby.session.is_over
        await you.press("x", "enter")
        await you.until(lambda: not lobby.session.is_over)

    sit(lobby, script)


def test_a_click_that_began_before_your_turn_makes_no_move_however_often_it_comes(monkeypatch):
    monkeypatch.setitem(SECONDS_A_MOVE, "normal", 3600)
    monkeypatch.setattr(repeats, "REPEAT_SECONDS", 3600)
    game = play(Game("classic", 1, dealer=2), "3 3 3 3")
    lobby, card = seated(game), sound_move(played(game.copy(), lambda game: game.turn == 0))

    async def script(you):
        await you.see("East is thinking")
        await you.mouse(events.MouseDown, cell := you.cell_of(card))
        await you.until(lambda: you.table.waiting)
        for kind in (events.MouseUp, events.MouseDown, events.MouseUp):
            await you.mouse(kind, cell)
        assert len(lobby.session.game.plays) == 1
        await you.mouse(events.MouseDown, (0, 5))
        await you.click(card)
        await you.until(lambda: len(lobby.session.game.plays) == 2)

    sit(lobby, script)


def test_a_key_hurries_the_bots(monkeypatch):
    monkeypatch.setitem(SECONDS_A_MOVE, "normal", 3600)

    async def script(you):
        await you.see("West is thinking")
        await you.press("x")
        await you.see("Your bid")

    sit(seated(Game("classic", 1, dealer=0)), script)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_no_run_of_keys_and_resizes_breaks_the_table(seed):
    rng = random.Random(seed)
    keys = [
        *"hlsrcuvpntfo01amwky",
        "f1",
        "pagedown",
        "escape",
        "left",
        "up",
        "down",
        *["enter", "right"] * 6,
    ]
    near_the_end = played(Game("target=50", seed), lambda game: len(game.plays) > 40)

    async def script(you):
        for _ in range(120):
            if rng.random() < 0.03:
                await you.pilot.resize_terminal(rng.randint(10, 150), rng.randint(5, 50))
            you.app.simulate_key(rng.choice(keys))
            await asyncio.sleep(rng.choice((0, 0, 0.01)))
        await you.pilot.pause()
        assert you.app.is_running

    sit(seated(near_the_end), script)
