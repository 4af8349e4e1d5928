"""`record.decisions`, and the mask of distinct moves."""

import numpy as np
import pytest

from spades_env import Game, SpadesError, observe
from spades_env.notation import parse_action
from spades_env.record import decisions, write_record
from tests.support import deal

NAMES = ["Ada", "easy", "Bo", "easy"]
RULES = "jokers,nil_exchange=2,blind_nil_exchange=2,losing_score=none"


def played(moves, rules=RULES, seed=3, **start):
    """A game of random moves, and the view before each."""
    game, rng, views = Game(rules, seed, **start), np.random.default_rng(seed), []
    while len(views) < moves and not game.over:
        views.append(game.view())
        legal = game.legal_actions
        game.step(int(rng.choice(legal[:3] if game.phase == "bidding" else legal)))
    return game, views


@pytest.mark.parametrize("with_seed", [True, False])
def test_every_move_comes_with_the_view_that_its_seat_had(tmp_path, with_seed):
    games = [played(150), played(999, "max_hands=2"), played(99, episode="hand"), played(0)]
    (tmp_path / "deeper").mkdir()
    for name, (game, _) in zip(["a", "b", "c", "deeper/d"], games, strict=True):
        write_record(tmp_path / f"{name}.jsonl", game, NAMES, with_seed=with_seed)
    (tmp_path / "._a.jsonl").write_bytes(b"\0what a Mac leaves beside a file")
    views, actions = decisions(tmp_path)
    assert list(views) == [view for _, seen in games for view in seen]
    assert actions.tolist() == [action for game, _ in games for action in game.actions]
    assert max(len(view.past_hands) for view in views) == 2


@pytest.mark.parametrize(
    ("choice", "seats"),
    [
        ("people", {0}),
        (1, {1}),
        ("0, 2", {0, 2}),
        (["0", 3], {0, 3}),
        ("EASY", {1, 3}),
        (("people", "bo"), {0, 2}),
    ],
)
def test_seats_are_chosen_by_number_by_name_or_as_the_peoples(tmp_path, choice, seats):
    game, seen = played(80)
    write_record(tmp_path / "a.jsonl", game, NAMES, people=[0])
    views, _ = decisions([str(tmp_path / "a.jsonl")], choice)
    assert list(views) == [view for view in seen if view.seat in seats]


def test_peoples_moves_are_only_those_that_they_made_unaided(tmp_path):
    game, seen = played(60, "casual")
    own = [move for move, view in enumerate(seen) if view.seat == 0]
    handover = {"seat": 1, "moves": 20, "name": "Cy", "is_person": True}
    notes = {"helped": own[:1], "by_agent": own[1:2], "claimed": own[-1:], "handovers": [handover]}
    write_record(tmp_path / "a.jsonl", game, NAMES, people=[0], table=notes | {"mode": "friends"})
    cys = [move for move in range(20) if seen[move].seat == 1]
    assert list(decisions(tmp_path, "people")[0]) == [seen[m] for m in sorted(own[2:-1] + cys)]
    assert list(decisions(tmp_path, "Cy")[0]) == [seen[move] for move in cys]
    assert len(decisions(tmp_path, 0)[0]) == len(own)


def test_distinct_decisions_have_a_choice_and_fit_the_distinct_mask(tmp_path):
    game, seen = played(150)
    write_record(tmp_path / "a.jsonl", game, NAMES)
    views, actions = decisions(tmp_path, distinct=True)
    masks = observe(views, distinct=True)["action_mask"]
    has_choice = [observe(view, distinct=True)["action_mask"].sum() > 1 for view in seen]
    assert list(views) == [view for view, kept in zip(seen, has_choice, strict=True) if kept]
    assert masks[np.arange(len(views)), actions].all()
    assert 0 < (actions != np.array(game.actions)[has_choice]).mean() < 0.5


def test_the_distinct_mask_keeps_the_lowest_of_equivalent_cards():
    game = Game("casual", hands=deal("2C 3C 4C 6C AC KC 2D 2H 3H 2S 3S 4S 5S"), dealer=3)
    for _ in range(4):
        game.step("3")
    mask = observe(game.view(), distinct=True)["action_mask"]
    assert {*np.flatnonzero(mask)} == set(map(parse_action, ["2C", "6C", "KC", "2D", "2H"]))
    assert not observe(game.view(1), distinct=True)["action_mask"].any()


@pytest.mark.parametrize(
    ("path", "seats", "message"),
    [
        ("a.jsonl", "Adda", "did you mean 'ada'"),
        ("a.jsonl", 4, "from 0 to 3"),
        ("a.jsonl", [], "at least one seat"),
        ("empty", "all", "holds no records"),
        ("missing", "all", "missing"),
        ("marked.jsonl", "all", r"marked\.jsonl, in the header's table: .*helped"),
    ],
)
def test_bad_input_is_named(tmp_path, path, seats, message):
    write_record(tmp_path / "a.jsonl", played(9)[0], NAMES)
    write_record(tmp_path / "marked.jsonl", played(9)[0], NAMES, table={"helped": "yes"})
    (tmp_path / "empty").mkdir()
    with pytest.raises(SpadesError, match=message):
        decisions(tmp_path / path, seats)
