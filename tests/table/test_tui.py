"""The drawn table, played by keys and clicks."""

import os
import sys
import threading
from functools import partial

import pexpect
import pytest

from spades_env import Game
from spades_env.agents import Agent, AgentError, load_agent
from spades_env.agents.levels import LADDER
from spades_env.cards import action_name
from spades_env.record import read_record, write_record
from spades_env.table.tui.app import ReviewApp
from spades_env.table.tui.menus import Menu
from tests.support import ONE_SUIT_EACH, deal, play
from tests.table.support import (
    BOTS,
    PLAYERS,
    SPADES,
    open_lobby,
    played,
    seated,
    sit,
    sound_move,
    stored_matches,
)


async def by_keys(you, action):
    while you.table.cursor != action:
        await you.press("right")
    await you.press("space" if action % 2 else "enter")


async def by_click(you, action):
    await you.click(action)


async def play_match(you, move):
    match = you.app.lobby.session
    while True:
        await you.settle()
        if you.table.waiting:
            await move(you, sound_move(match.game))
        elif match.game.over:
            return
        else:
            await you.press("enter")
            await you.until(lambda: you.app.screen is you.table)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("move", "rules", "size"),
    [
        (by_keys, "target=100", (80, 24)),
        (by_click, "suicide,deck=jjdd,nil_exchange=3,target=200", (120, 40)),
    ],
)
def test_a_whole_match_goes_as_the_referee_would_have_it(move, rules, size):
    lobby, expected = open_lobby(preset=rules), played(Game(rules, 3))
    match = lobby.start("practice", 3)

    async def script(you):
        await play_match(you, move)
        await you.see("the match, {} to {}".format(*expected.scores))
        await you.press("escape")
        await you.until(lambda: isinstance(you.app.screen, Menu))

    sit(lobby, script, size)
    assert len(expected.history) > 1
    assert read_record(match.record_path).game.actions == expected.actions


@pytest.mark.slow
def test_a_newcomer_is_offered_the_guided_hand_and_taught_through_it():
    async def script(you):
        await you.see("Guided first hand")
        await you.press("enter")
        await you.see("how many of the 13 tricks")
        await you.press("enter")
        await you.until(lambda: you.table.waiting)
        lessons = set()

        async def note_lesson(you, action):
            lessons.update(
                t.plain[:12] for k, t in you.table.sidebar.sections.items() if k == "lesson"
            )
            await you.click(you.app.lobby.session.hint(0)().action)

        await play_match(you, note_lesson)
        await you.see("That is the whole game")
        assert {
            "You must fol",
            "You have no ",
        } <= lessons
        await you.see("Enter Play a match")
        await you.press("enter")
        await you.see("Hand 1, to 250")

    sit(open_lobby(), script)


def test_blind_nil_is_chosen_with_the_cards_face_down():
    lobby = seated(Game("classic", 1, dealer=3, scores=[0, 150]))

    async def script(you):
        await you.settle()
        await you.see("Blind nil, or look")
        assert not set(you.text()) & set("♠♥♦♣")
        await you.press("0", "enter")
        await you.see("♠")
        assert lobby.session.game.blind[0]

    sit(lobby, script)


@pytest.mark.slow
def test_the_keys_show_what_they_promise():
    lobby = seated(
        played(Game("classic", 2), lambda g: g.history and len(g.plays) > 8 and g.turn == 0)
    )
    before = list(lobby.session.game.actions)

    async def script(you):
        await you.settle()
        for key, words in zip(
            "lskr?oVn",
            (
                "took it",
                "The match is to 500",
                "Your chance of winning",
                "Classic, to 500",
                "hurry",
                "On request",
                "Hand 1/1",
                "Career match",
            ),
            strict=True,
        ):
            await you.press(key)
            await you.see(words)
            await you.press("escape")
            await you.until(lambda: you.app.screen is you.table and you.table.waiting)
        await you.press("h")
        await you.see("Hint: play")
        assert (you.table.cursor, you.table.hinted) == (None, lobby.session.hint(0)().action)
        for key, width in (("f", 80), ("escape", 52), ("f", 80), ("f", 52)):
            await you.press(key)
            await you.until(lambda width=width: you.table.query_one("#felt").size.width == width)
        assert lobby.session.game.actions == before
        await you.press("u")
        await you.settle()
        assert len(lobby.session.game.actions) < len(before)
        await you.press("p")
        await you.see("This erases every bid and card")
        await you.press("enter", "p", "y")
        await you.see("Your bid")
        await you.press("p")
        await you.see("back into hand 1")
        await you.press("escape", "t")
        await you.see("It stays saved")
        assert lobby.session.game.hand_number == 1
        await you.press("y")
        await you.until(lambda: you.table.scene.mode == "daily")
        await you.settle()
        await you.press("u")
        await you.see("Undo is for practice")

    sit(lobby, script)


def test_a_claim_ends_the_hand_and_the_summary_leads_to_the_comparison():
    hands = ONE_SUIT_EACH[::-1]
    lobby = seated(play(Game("classic", 1, hands=hands, dealer=3), "12 1 1 1"))

    async def script(you):
        await you.see("You can claim")
        await you.press("c")
        await you.see("13 + 0")
        await you.see("You set them!")
        await you.press("p")
        await you.see("erases its score")
        await you.press("escape")
        await you.see("13 + 0")
        await you.press("c")
        await you.see("You bid 12, took 13 tricks")

    sit(lobby, script)


def test_options_reach_the_next_match_and_the_next_start():
    async def script(you):
        await you.see("Practice match")
        await you.press("o")
        await you.see(next(level.style for level in LADDER if level.name == "standard")[:20])
        await you.press("down", "right", *["down"] * 9, "right", "escape", "n")
        await you.until(lambda: you.app.lobby.session)
        return you.app.lobby.session.match

    match = sit(open_lobby(), script)
    assert (match.opponent, match.occupants[2].name) == ("standard", "easy")
    assert match.game.rules.deck == "jokers"
    assert open_lobby().preferences.rules.deck == "jokers"


def test_the_arrows_get_past_a_value_that_is_declined_or_refused():
    lobby = seated(Game("classic", 1, dealer=3))
    lobby.set_option("target", "300")

    async def script(you):
        await you.press("o", *["down"] * 7, "right")
        await you.see("Game: Classic?")
        await you.press("escape", "right")
        await you.see("Game: Casual?")
        assert lobby.preferences.rules.target == 300
        await you.press("y")
        assert lobby.preferences.value("preset") == "casual"
        lobby.set_option("preset", "whiz")
        await you.press(*["down"] * 5, "right", "left")
        await you.see("Whiz cannot be played without nil")

    sit(lobby, script)


def test_a_comment_follows_the_move_and_its_reasons_are_a_key_away():
    async def script(you):
        await you.see("Your bid")
        await you.press("h")
        await you.see("Hints are off in a career")
        await you.press("0", "enter")
        await you.see("was better")
        await you.press("h")
        await you.see("Your last move")

    game = Game("classic", 1, hands=deal("AS KS QS"), dealer=3)
    sit(seated(game, "career", help="always"), script)


def test_a_saved_match_is_offered_at_the_next_start():
    game = played(Game("classic", 2), lambda game: len(game.plays) > 5 and game.turn == 0)
    with seated(game):
        pass

    async def script(you):
        await you.see("Continue")
        await you.press("enter")
        await you.until(lambda: you.table.waiting)
        assert you.app.lobby.session.game.actions == game.actions

    sit(open_lobby(), script)


class Stalling(Agent):
    """Thinks until it is let go, and fails the first time."""

    def __init__(self):
        self.go, self.failed = threading.Event(), False

    def act(self, views, luck):
        self.go.wait()
        if not self.failed:
            self.failed = True
            raise AgentError("[bold]the program died")
        return load_agent("standard").act(views, luck)


def test_the_table_answers_while_a_bot_thinks_and_outlives_its_failure():
    lobby = seated(Game("classic", 1, dealer=0))
    lobby.profile.agents._agents["standard"] = bot = Stalling()

    async def script(you):
        try:
            await you.see("West is thinking")
            await you.press("r")
            await you.see("Classic, to 500")
            await you.press("escape")
        finally:
            bot.go.set()
        await you.see("[bold]the program died")
        await you.press("enter")
        await you.see("Your bid")

    sit(lobby, script)


def test_trying_again_restarts_an_outside_program(tmp_path):
    bot = tmp_path / "bot.py"
    bot.write_text(
        "import pathlib, sys\n"
        "mark = pathlib.Path(__file__ + '.ran')\n"
        "for line in sys.stdin if mark.exists() else mark.touch() or ():\n"
        "    print('{\"action\": 11}', flush=True)\n"
    )
    lobby = seated(Game("classic", 1, dealer=1), partner=f"cmd:{sys.executable} {bot}")

    async def script(you):
        await you.see("Play has stopped")
        await you.press("enter")
        await you.see("North bids 11")

    sit(lobby, script)


def test_a_match_that_cannot_be_saved_says_so_and_goes_on(folder):
    folder.write_text("a file, where the folder should be")

    async def script(you):
        await you.see("Practice match")
        await you.press("n")
        await you.see("The match is not being saved")
        await you.press("enter")
        await you.see("Your bid")
        assert "NOT SAVED" in you.text()

    sit(open_lobby(), script)


@pytest.mark.slow
def test_ascii_is_only_ascii_on_every_screen():
    lobby = seated(
        played(Game("jokers", 2), lambda g: g.history and len(g.plays) > 8 and g.turn == 0),
        cards="ascii",
    )

    async def script(you):
        await you.settle()
        for key in "hlsr?ovn":
            await you.press(key)
            await you.pilot.pause()
            assert you.text().isascii()
            assert "?" not in you.text().replace("? Keys", "").replace("Spades?", "")
            await you.press("escape")

    sit(lobby, script)


def test_no_color_means_none_and_the_red_suits_go_hollow(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")

    async def script(you):
        await you.settle()
        styles = [segment.style for strip in you.strips() for segment in strip if segment.style]
        assert all(colour.is_default for style in styles for colour in (style.color, style.bgcolor))
        assert set("♠♡♢♣") <= set(you.text())

    sit(seated(Game("classic", 1, dealer=3)), script)


@pytest.mark.parametrize(("cards", "colours"), [("two-colour", 2), ("four-colour", 4)])
def test_suits_have_as_many_colours_as_asked(cards, colours):
    async def script(you):
        await you.settle()
        felt = you.table.query_one("#felt").canvas
        segments = [segment for y in range(felt.height) for segment in felt.line(y)]
        return {segment.style.color for segment in segments if segment.text in tuple("♠♥♦♣")}

    assert len(sit(seated(Game("classic", 1, dealer=3), cards=cards), script)) == colours


def test_a_review_steps_through_the_hands_and_finds_the_blunder(tmp_path):
    game = played(play(Game("max_hands=2", 1, hands=deal("AS KS QS"), dealer=3), "nil"))
    write_record(tmp_path / "game.jsonl", game, PLAYERS)
    lobby = open_lobby()

    async def script(you):
        await you.see("Most to gain")
        await you.press("right")
        await you.see("West bids")
        for _ in range(5):
            await you.press(*"m" * (you.app.screen.place != 0))
        await you.see("Better: a bid of")
        await you.click(9, "#timeline")
        await you.see("Trick 2")
        felt = you.app.screen.query_one("#felt").canvas
        lit = next(y for y in range(felt.height) if "┏" in felt.line(y).text)
        card = you.app.appearance.text(action_name(you.app.screen.frame.action)).plain
        assert f"┏{card[:-1]}" in felt.line(lit).text
        assert f"┃{card[-1]}" in felt.line(lit + 1).text
        await you.press("]", "s")
        await you.see("Hand 2/2")
        await you.see("West, judged by Standard")
        await you.press("s", "s", "s", "s", "a")
        await you.see("Hand 1, Bidding")

    sit(
        lobby,
        script,
        app=ReviewApp(lobby, lobby.review(tmp_path / "game.jsonl", None), 0),
    )


def test_the_table_follows_a_match_that_another_window_plays_on():
    lobby, other = seated(Game("classic", 1, dealer=3)), open_lobby()

    async def script(you):
        await you.see("Your bid")
        other.resume_newest().move(0, "7")
        await you.see("0 of 7")

    sit(lobby, script)


@pytest.mark.slow
def test_a_real_terminal_gets_the_drawn_table_and_is_handed_back():
    arguments = [*SPADES[1:], "play", *BOTS, "--seed", "1"]
    environment = os.environ | {"TERM": "xterm-256color", "PYTHONIOENCODING": "utf-8"}
    table = pexpect.spawn(SPADES[0], arguments, env=environment, dimensions=(24, 80), timeout=300)
    table.expect_exact("\x1b[?1049h")  # the alternate screen
    table.expect("Your bid")
    table.send("5\r")
    table.expect("0 of 5")
    table.send("q")
    table.expect_exact("\x1b[?1049l")
    table.expect(pexpect.EOF)
    table.close()
    assert table.exitstatus == 0
    assert stored_matches()[0].game.bids[0] == 5


HUNG, RELEASE = threading.Event(), threading.Event()


def hangs_once(view):
    if not HUNG.is_set():
        HUNG.set()
        RELEASE.wait(300)
    return view.legal_actions[0]


def test_a_bot_that_hangs_does_not_hold_up_the_next_match(monkeypatch):
    monkeypatch.setattr("spades_env.table.lobby.Game", partial(Game, dealer=0))  # West bids first

    async def script(you):
        try:
            await you.until(HUNG.is_set)
            await you.press("t")
            await you.until(lambda: you.table.waiting)
            assert you.table.scene.mode == "daily"
            assert you.table.scene.seats[1].bid is not None
        finally:
            RELEASE.set()

    sit(seated(Game("classic", 1, dealer=0), opponents=f"{__name__}:hangs_once"), script)
