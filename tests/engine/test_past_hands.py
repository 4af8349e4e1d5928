"""The finished hands of a match, in views, batches and environments."""

import copy
import pickle
import random

import gymnasium
import numpy as np
import pytest

import spades_env
from spades_env import Batch, Game, View, from_state
from spades_env.agents import Views
from spades_env.cards import CARD_NAMES
from spades_env.past_hands import PastHands
from spades_env.record import hand_starts, read_record, rewound, write_record
from tests.support import ONE_SUIT_EACH, random_move

ENDLESS = "target=5000,losing_score=none"
VARIED = f"jjdd,nil_exchange=2,blind_nil_exchange=2,first_hand_bids_itself=true,{ENDLESS}"
FIELDS = ("dealer", "bids", "blind", "plays", "tricks", "points")


def after_hands(hands, rules=VARIED, seed=1, **options):
    game, rng = Game(rules, seed, **options), random.Random(seed)
    while len(game.history) < hands:
        game.step(random_move(game, rng))
    return game


def facts(hand):
    return [getattr(hand, name) for name in FIELDS]


def seen_from(seat, hand):
    """A hand's fields, as the arrays should hold them."""
    seats = [(seat + place) % 4 for place in range(4)]
    return [
        (hand.dealer - seat) % 4,
        [-1 if hand.bids[each] is None else hand.bids[each] for each in seats],
        [hand.blind[each] for each in seats],
        [[(player - seat) % 4, CARD_NAMES.index(card)] for player, card in hand.plays],
        [hand.tricks[each] for each in seats],
        [hand.points[each % 2] for each in seats[:2]],
    ]


NO_HAND = [-1, [-1] * 4, [0] * 4, [[-1, -1]] * 52, [-1] * 4, [0, 0]]


def test_a_view_remembers_a_hand():
    game = Game(seed=1, hands=ONE_SUIT_EACH, dealer=3, scores=[0, 100])
    for move in ("nil", "1", "look", "2", "5"):
        game.step(move)
    before = game.view()
    while not game.history:
        game.step(game.legal_actions[0])
    (hand,) = game.view().past_hands
    assert (hand.dealer, hand.bids, hand.blind) == (3, [0, 1, 2, 5], [True, False, False, False])
    assert hand.plays[:5] == [(0, "2C"), (1, "2D"), (2, "2H"), (3, "2S"), (3, "3S")]
    assert (hand.tricks, hand.points) == ([0, 0, 0, 13], [180, 67])
    assert before.past_hands == ()


def test_every_seat_remembers_the_same_hands_and_none_of_the_passes():
    game = after_hands(5)
    assert any(result._table["passes"].any() for result in game.history)
    assert list(map(facts, game.view().past_hands)) == list(map(facts, game.history))
    assert len({game.view(seat).past_hands for seat in range(4)}) == 1
    assert tuple(vars(game.view().past_hands[0])) == FIELDS
    assert len({game.view(seat)._past for seat in range(4)}) == 1


def test_changing_a_past_hand_changes_no_view():
    view = after_hands(1).view()
    view.past_hands[0].plays.clear()
    assert len(view.past_hands[0].plays) == 52


def test_views_of_one_position_differ_if_their_past_hands_do():
    view = after_hands(2).view()
    assert View(view._tables) != view
    older = from_state("view", 1, {"tables": view._tables})  # as an earlier release pickled it
    assert (older.past_hands, {older: "found"}[view]) == ((), "found")


def test_copies_samples_and_records_keep_the_past_hands(tmp_path):
    game = after_hands(2)
    view = game.view(0)
    write_record(tmp_path / "game.jsonl", game, ["a", "b", "c", "d"])
    loaded, sampled = read_record(tmp_path / "game.jsonl").game, view.sample_game(1)
    for twin in (game.copy(), game.redeal(0), loaded, sampled, copy.deepcopy(sampled)):
        assert twin.view(0) == view == pickle.loads(pickle.dumps(view))
        while twin.hand_number == 2:
            twin.step(twin.legal_actions[0])
        assert twin.view().past_hands[:-1] == view.past_hands
    assert game.view(0) == view
    undone = rewound(game, hand_starts(game)[2] - 1)
    assert undone.view().past_hands == view.past_hands[:1]


def test_views_give_the_same_hands_as_arrays():
    listed = [after_hands(hands).view(seat) for hands, seat in ((3, 1), (0, 0), (2, 2), (1, 3))]
    views = Views.of(listed)
    arrays = views.past_hands()
    assert arrays["count"].tolist() == [3, 0, 2, 1]
    for row, view in enumerate(listed):
        expected = [seen_from(view.seat, hand) for hand in view.past_hands]
        found = [[arrays[name][row, hand].tolist() for name in FIELDS] for hand in range(3)]
        assert found == (expected + [NO_HAND] * 3)[:3]
    assert list(pickle.loads(pickle.dumps(views[[3, 0]]))) == [views[-1], listed[0]]
    assert views[1:2].past_hands()["plays"].shape == (1, 1, 52, 2)
    assert Views.of([]).past_hands()["bids"].shape == (0, 1, 4)


def test_the_hands_of_many_tables_are_added_cleared_taken_and_stored():
    game, past = after_hands(2), PastHands(3)
    first, second = (result._tables for result in game.history)
    assert past.append(np.concatenate([first, game._tables, first]), np.arange(3)) == 2
    taken = past.take(np.array([2, 1]))
    past.clear(np.array([2]))
    for _ in range(20):  # enough to fill the log
        past.append(second.repeat(3), np.array([0]))
    taken.append(second.repeat(2), np.array([0]))
    assert (past.counts.tolist(), taken.counts.tolist()) == ([21, 0, 0], [2, 0])
    stored = PastHands.from_arrays(past.to_arrays())
    assert stored.match(0) == past.match(0)
    assert stored.match(0).startswith(taken.match(0))
    assert taken.match(0) == game.view()._past


@pytest.mark.parametrize("episode", ["match", "hand"])
def test_a_batch_remembers_and_reports_hands_as_games_do(episode):
    rules = [f"{VARIED},max_hands=12", "max_hands=2"]
    games = [Game(each, 1, episode=episode, scores=[0, 100]) for each in rules]
    batch, kept = Batch(2, episode=episode, observe=False), []
    batch.load(games)
    assert not batch.ended_hands()["ended"].any()
    for _ in range(800 if episode == "match" else 130):
        actions = batch.random_actions()
        batch.step(actions)
        ended = batch.ended_hands()
        for row, action in enumerate(actions):
            result = games[row].step(action)
            assert ended["ended"][row] == (result is not None)
            expected = NO_HAND if result is None else seen_from(0, result)
            assert [ended[name][row].tolist() for name in FIELDS] == expected
            if games[row].over:
                games[row] = Game(rules[row], int(batch._tables["seed"][row]), episode=episode)
        kept.append((batch.views(), [game.view() for game in games]))
    assert all(list(views) == listed for views, listed in kept)  # later moves changed none
    assert max(len(listed[0].past_hands) for _, listed in kept) == (11 if episode == "match" else 0)


def test_a_batch_keeps_past_hands_until_it_is_reset():
    batch, games = Batch(2, observe=False), [after_hands(2), after_hands(1)]
    views = [game.view() for game in games]
    for source in (games, views, Views.of(views)):
        batch.load(source)
        batch.redeal()
        assert list(batch.views()) == views
    snapshot, twins = batch.snapshot(), [copy.copy(batch), pickle.loads(pickle.dumps(batch))]
    for _ in range(70):
        batch.step(batch.random_actions())
    assert batch.views().past_hands()["count"].tolist() == [3, 2]
    batch.restore(snapshot)
    assert [list(each.views()) for each in (batch, *twins)] == [views] * 3
    batch.reset(0)
    assert batch.views().past_hands()["count"].tolist() == [0, 0]


def test_pettingzoos_views_remember_only_this_episode():
    env = spades_env.env(ENDLESS)
    env.reset(seed=1)
    for _ in range(56):
        env.step(env.game.legal_actions[0])
    assert env.game.view().past_hands[0].points == env.game.scores
    env.reset()
    assert env.game.view().past_hands == ()


@pytest.mark.parametrize("seat", [0, 3])
def test_gymnasiums_info_says_when_a_hand_ended_and_how(seat):
    env = gymnasium.make("Spades-v0", rules=f"{VARIED},max_hands=3", opponents="random", seat=seat)
    _, info = env.reset(seed=2, options={"scores": [0, 300]})
    game, reported = env.unwrapped.game, []
    while not game.over:
        _, reward, *_, info = env.step(info["action_mask"].argmax())
        how = [info[f"hand_{name}"].tolist() for name in ("bids", "blind", "tricks", "points")]
        if info["hand_ended"]:
            reported.append(how)
        else:
            assert not any(map(any, how))
        assert (len(reported), reward) == (len(game.history), how[3][0] - how[3][1])
    hands = (seen_from(seat, result) for result in game.history)
    assert reported == [
        [bids, blind, tricks, points] for _, bids, blind, _, tricks, points in hands
    ]
