"""Which options are stored, and which hold for one run."""

import pytest
from hypothesis import given

from spades_env import Game, SpadesError
from spades_env.table.options import Preferences
from spades_env.table.profile import Profile
from tests.support import rules_strategy
from tests.table.support import (
    BOTS,
    new_match,
    open_lobby,
    seated,
    stored_matches,
    type_in,
)


def test_two_tables_each_change_an_option_and_both_are_kept():
    with open_lobby() as first, open_lobby() as second:
        first.set_option("deck", "jjdd")
        second.set_option("target", "300")
        assert str(first.start("practice").game.rules) == "jjdd,target=300"
    assert str(Profile().preferences.rules) == "jjdd,target=300"


def test_a_rule_set_under_a_flag_is_stored_without_the_flag():
    with open_lobby(preset="whiz,target=300") as lobby:
        lobby.set_option("nil_points", "50")
        assert str(lobby.preferences.rules) == "whiz,target=300,nil_points=50"
        assert Profile().preferences == Preferences().changed("nil_points", "50")
        lobby.set_option("preset", "jokers")
        assert str(lobby.preferences.rules) == str(Profile().preferences.rules) == "jokers"


def test_only_the_continue_flag_reseats_a_saved_match():
    seated(Game("classic", 1)).close()
    assert "West and East (Standard)" in type_in(open_lobby(opponents="easy"), "continue")
    assert open_lobby(opponents="easy").resume_newest().match.opponent == "easy"
    assert stored_matches()[0].opponent == "easy"


@given(rules_strategy)
def test_any_options_survive_being_stored(rules):
    preferences = Preferences(tutor="on", rules=rules)
    assert Preferences.from_changes(preferences.changes()) == preferences


def test_a_program_in_a_stored_match_runs_only_if_it_is_named_again(tmp_path, monkeypatch):
    (tmp_path / "planted.py").write_text("open(__file__ + '.ran', 'w').close()\nact = print\n")
    monkeypatch.syspath_prepend(tmp_path)
    Profile().matches.save(new_match(Game("classic", 1), agent="planted:act"))
    with pytest.raises(SpadesError, match=r"--opponents.*only if you name it on the command line"):
        open_lobby().resume(stored_matches()[0])
    assert not (tmp_path / "planted.py.ran").exists()
    with open_lobby(opponents="planted:act") as lobby:
        assert lobby.resume_newest().match.opponent == "planted:act"


@pytest.mark.parametrize("how", [["--continue"], ["--mode", "career"], ["--mode", "guided"]])
@pytest.mark.parametrize("flag", ["--opponents", "--partner"])
def test_a_flag_that_the_match_cannot_follow_is_refused_by_name(spades, how, flag):
    seated(Game("classic", 1), "career")
    status, told = spades("play", *how, flag, "easy", "--coach", "standard")
    assert (status, f"{flag} cannot change" in told, len(stored_matches())) == (2, True, 1)
    assert spades("play", *how, flag, "Medium", "--coach", "standard")[0] == 0


def test_rules_that_a_running_career_match_lacks_are_refused(spades):
    seated(Game("whiz", 1), "career")
    assert "--rules cannot" in spades("play", *BOTS, "--mode", "career", "--rules", "jokers")[1]
    assert spades("play", *BOTS, "--mode", "career", "--rules", "whiz")[0] == 0
