"""What a model gives a researcher to learn from."""

import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given

from spades_env import Game, SpadesError, action_name, observe
from spades_env.agents import Views, load_agent
from spades_env.agents.teacher import Teacher
from spades_env.cards import NIL
from spades_env.notation import parse_action
from tests.support import deal, play, positions

TEACHER, PLAYER = Teacher("champion-v1"), load_agent("champion-v1")


def test_equivalent_cards_share_a_probability():
    hands = deal("9C", "2C 3C 8C TC JC AC", "4C 5C 6C 7C QC KC")
    views = [play(Game(hands=hands, dealer=3), "3 3 3 3 9C").view()]
    shared, whole = (
        {action_name(action): row[action] for action in row.nonzero()[0]}
        for row in (TEACHER.probs(views)[0], PLAYER.weigh(views, [0])[0])
    )
    assert list(whole) == ["2C", "8C", "TC", "AC"]
    halves = dict.fromkeys(["2C", "3C"], whole["2C"] / 2)
    halves |= dict.fromkeys(["TC", "JC"], whole["TC"] / 2)
    assert shared == pytest.approx(whole | halves)


@given(game=positions)
def test_probabilities_cover_what_is_possible_and_nothing_else(game):
    view = game.view()
    probs, beliefs = TEACHER.probs([view])[0], TEACHER.beliefs([view])[0]
    assert probs[view.legal_actions].sum() == pytest.approx(1) == probs.sum()
    others = [list(map(parse_action, game.hands[(view.seat + n) % 4])) for n in (1, 2, 3)]
    assert all(row[cards].all() for row, cards in zip(beliefs, others, strict=True))
    assert beliefs.sum() == pytest.approx(sum(map(len, others)))


def test_a_seat_with_no_cards_left_or_a_mirror_bid_of_none_is_believed_to_hold_none():
    game = Game("casual", seed=0)
    while len(game.plays) < 50:
        game.step(game.legal_actions[0])
    assert TEACHER.beliefs([game.view()])[0].sum(axis=1).tolist() == [1, 0, 0]
    no_spades = "2D 3D 4D 5D 6D 7D 8D 9D TD JD QD KD AD"
    game = play(Game("mirror", hands=deal(no_spades), dealer=3), "nil")
    assert not TEACHER.beliefs([game.view()])[0, 2, 39:52].any()


def test_a_seat_that_showed_out_is_believed_to_hold_none():
    hands = deal("AC 2C", "2D 3D 4D 5D 6D 7D 8D 9D TD JD QD KD AD", "3C", "4C")
    view = play(Game(hands=hands, dealer=3), "3 3 3 3 AC 2D 3C 4C").view()
    assert not TEACHER.beliefs([view])[0, 0, :13].any()


def test_values_and_match_chances_are_the_movers():
    trumps = "AS KS QS JS TS 9S 8S AH AD AC"
    strong = Game(hands=deal("", trumps), dealer=0).view()
    overbid = play(Game(hands=deal("", "", trumps), dealer=0), "9 8 9 1").view()
    good, bad = TEACHER.values([strong, overbid])
    assert good > 0.3 > -0.3 > bad
    views = [Game("casual", hands=deal(), dealer=d, scores=[450, 200]).view() for d in (3, 0)]
    ahead, behind = TEACHER.match_chances(views)
    assert ahead > 0.85 > 0.15 > behind


def test_in_a_hand_that_bids_itself_it_teaches_what_champion_plays():
    views = [Game("first_hand_bids_itself=true", seed).view() for seed in range(10)]
    taught, played = TEACHER.probs(views), load_agent("champion").weigh(views, [0] * 10)
    for suit in range(4):  # Equivalent cards share a probability differently, but within a suit.
        cards = slice(13 * suit, 13 * suit + 13)
        assert taught[:, cards].sum(axis=1) == pytest.approx(played[:, cards].sum(axis=1), abs=1e-5)


def test_a_seat_that_is_not_to_move_is_refused():
    game = Game(seed=1)
    for wrong in ([game.view((game.turn + 1) % 4)], game, np.zeros(3)):
        with pytest.raises(SpadesError):
            TEACHER.probs(wrong)


def test_only_a_model_can_teach():
    with pytest.raises(SpadesError, match="is not a model"):
        Teacher("standard")


def test_a_search_values_every_legal_action_and_prefers_the_best():
    game, views = Game("casual", seed=2), []
    while not game.history:
        views.append(game.view())
        game.step(PLAYER.choose(game.view()))
    teacher, views = Teacher("champion-v1-search:16"), Views.of(views[::4])
    values, probs = teacher.action_values(views), teacher.probs(views)
    assert (np.isfinite(values) == observe(views)["action_mask"]).all()
    rows, own = np.arange(len(views)), PLAYER.act(views, [0] * len(views))
    assert values[rows, own] == pytest.approx(teacher.values(views), abs=1e-5)
    assert values[0, NIL + 13] < values[0, own[0]] - 0.5
    assert probs.sum(axis=1) == pytest.approx(1)
    assert (values[rows, probs.argmax(axis=1)] > values.max(axis=1) - 0.02).all()
    assert np.abs(probs - TEACHER.probs(views)).max() > 0.1


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (Path(__file__).parents[3] / "docs" / "imitation.md").read_text(encoding="utf-8")
    own_loop, teacher = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec(own_loop + teacher, {})
