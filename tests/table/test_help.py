"""How much help each kind of match gives, what is asked first, and going on to another match."""

import pytest

from spades_env import Game, SpadesError
from spades_env.cards import NIL
from spades_env.table.lobby import Lobby
from spades_env.table.options import CHOICES
from spades_env.table.profile import Profile
from spades_env.table.store.puzzle_book import OwnPuzzle
from tests.support import play
from tests.table.support import (
    career_after,
    one_hand_match,
    open_lobby,
    play_on,
    played,
    run_loop,
    seated,
    top_spades,
    words_of,
    your_turn,
)

IN_A_CONTEST = {"none": "none", "after": "after", "request": "none", "always": "after"}


@pytest.mark.parametrize("chosen", CHOICES["help"])
@pytest.mark.parametrize("mode", ["practice", "career", "daily"])
def test_help_follows_the_option_but_never_comes_before_a_move_in_a_contest(mode, chosen):
    expected = chosen if mode == "practice" else IN_A_CONTEST[chosen]
    with seated(top_spades(), mode, help=chosen, tutor="on") as lobby:
        table, scene = lobby.session, run_loop(lobby.session)[-1].scene
        assert scene.help == expected
        assert table.comment(0)() is None
        for name, ask in (("hint", table.hint), ("chance", table.chance)):
            assert (name in scene.can) == (expected in ("request", "always"))
            if name in scene.can:
                assert ask(0)()
            else:
                with pytest.raises(SpadesError, match=" off "):
                    ask(0)
        table.move(0, "nil")
        pages = [event.page for event in run_loop(table) if event.kind == "tutor"]
        assert bool(pages) == (mode == "practice" and chosen != "none")
        if pages:
            assert ("hint" in words_of(pages[0])) == ("hint" in scene.can)
            table.move(0, "nil")
        assert table.game.actions[0] == NIL
        comment = table.comment(0)()
        assert comment.line.endswith("better than nil.") if expected == "after" else not comment


@pytest.mark.parametrize("chosen", CHOICES["help"])
def test_a_lesson_always_helps_and_a_puzzle_helps_on_request(chosen):
    blunder = play(top_spades(), "nil")
    with seated(blunder, help=chosen) as lobby:
        lobby.profile.puzzles.add(OwnPuzzle(lobby.session.match), 0.1)
        assert [lobby.open(key).help for key in ("guided", "puzzle")] == ["always", "request"]


def test_a_comment_is_never_on_a_forced_move_or_one_that_is_no_longer_the_last():
    with seated(top_spades(), help="after") as lobby, open_lobby() as other:
        table = lobby.session
        table.move(0, "4")
        table.undo(0)
        assert table.comment(0)() is None
        table.move(0, "4")
        play_on(other.resume_newest(), lambda game: game.plays)
        assert table.sync()
        assert table.comment(0)() is None
        play_on(table, lambda game: game.history)
        assert table.comment(0)() is None


def test_undo_and_replay_warn_of_whatever_they_erase_beyond_one_choice():
    def warnings():
        return [table.warning(0, command) for command in ("undo", "replay")]

    with seated(Game("max_hands=2", 1, dealer=3)) as lobby:
        table = lobby.session
        assert table.warning(0, "replay") == ""
        play_on(table, lambda game: game.plays)
        assert warnings() == ["", "This erases every bid and card of this hand."]
        play_on(table, lambda game: game.history and your_turn(game))
        assert warnings() == ["This goes back into hand 1, and erases its score."] * 2
        play_on(table)
        assert warnings() == ["", ""]  # the finished match is kept


@pytest.mark.parametrize("mode", ["practice", "career", "daily"])
def test_play_again_deals_the_same_kind_of_match_under_the_options_in_force(mode):
    with seated(played(Game("jokers,max_hands=1", 1)), mode, partner="easy") as lobby:
        old = lobby.session.match
        lobby.set_option("opponents", "novice")
        new = lobby.open("again").match
    assert (new.info.mode, new.game.actions) == (mode, [])
    assert new.info.origin != old.info.origin
    assert new.opponent == "novice"
    assert new.game.seed != old.game.seed


def test_play_again_needs_a_match():
    with open_lobby() as lobby, pytest.raises(SpadesError, match="no match"):
        lobby.open("again")


@pytest.mark.parametrize(
    ("chosen", "has_played", "expected"),
    [
        ({}, False, ("easy", 250)),
        ({"opponents": "standard"}, False, ("standard", 250)),
        ({"opponents": "standard"}, True, ("standard", 500)),
    ],
)
def test_the_guided_hand_leads_a_newcomer_to_a_short_easy_match(chosen, has_played, expected):
    if has_played:
        career_after(one_hand_match(True, mode="practice"))
    with Lobby(Profile({"coach": "standard"})) as lobby:
        for option, value in chosen.items():
            lobby.set_option(option, value)
        lobby.open("guided")
        match = lobby.open("again").match
    assert (match.info.mode, match.opponent, match.game.rules.target) == ("practice", *expected)
