"""What a researcher builds on views: observations and histories in bulk, and sampled games."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spades_env import Batch, Game, SpadesError, observe
from spades_env.cards import CARD_NAMES
from spades_env.views import Views
from tests.support import play, positions, random_move, seeds

several = st.lists(positions, min_size=1, max_size=3)


def every_view(games):
    return [game.view(seat) for game in games for seat in range(4)]


@pytest.mark.slow
@given(several, st.booleans())
def test_many_views_are_observed_as_each_would_be(games, all_rules):
    views = every_view(games)
    for key, rows in observe(Views.of(views), all_rules=all_rules).items():
        assert np.array_equal(rows, [observe(view, all_rules=all_rules)[key] for view in views])


@pytest.mark.slow
@given(several)
def test_a_history_lists_the_cards_from_the_viewers_seat(games):
    views = every_view(games)
    for view, history in zip(views, Views.of(views).history(), strict=True):
        plays = [[(seat - view.seat) % 4, CARD_NAMES.index(card)] for seat, card in view.plays]
        assert history.tolist() == plays + [[-1, -1]] * (52 - len(plays))


def test_no_views_give_empty_arrays():
    none = Views.of([])
    assert (none.history().shape, observe(none)["action_mask"].shape) == ((0, 52, 2), (0, 69))


@given(positions, st.integers(0, 3), seeds)
def test_a_sampled_game_looks_the_same_to_its_seat_and_plays_on(game, seat, seed):
    view, rng = game.view(seat), random.Random(seed)
    sample = view.sample_game(seed)
    assert sample.view(seat) == view
    assert sample._tables.tobytes() == game.redeal(seat, seed)._tables.tobytes()
    while not sample.history:
        sample.step(random_move(sample, rng))
    assert sum(sample.history[0].tricks) == 13
    assert view == game.view(seat)


def test_samples_differ_by_seed():
    view = Game(seed=1).view()
    assert len({str(view.sample_game(seed).hands) for seed in (1, 1, 2, None, None)}) == 4


@pytest.mark.slow
@given(several, seeds)
def test_a_batch_loads_views_as_their_sampled_games(games, seed):
    views = every_view(games)
    listed = [seed // (1 + row) for row in range(len(views))]
    samples = [view.sample_game(each) for view, each in zip(views, listed, strict=True)]
    states = []
    for loaded in (samples, views, Views.of(views), [samples[0], *views[1:]]):
        batch = Batch(len(views))
        batch.load(loaded, None if loaded is samples else listed)
        states.append(batch.snapshot()._tables.tobytes())
    assert len(set(states)) == 1


def test_one_view_at_every_table_gets_a_deal_for_each():
    view, batch = play(Game(seed=1), "3 3 3").view(), Batch(20)
    batch.load([view] * 20)
    first = batch.state()
    assert set(batch.views()) == {view}
    batch.load(batch.views())
    assert len(np.unique([*first, *batch.state()], axis=0)) == 40


def test_views_are_indexed_as_an_array_is():
    batch = Batch(4)
    batch.reset(0)
    views, listed = batch.views(), list(batch.views())
    assert (views[-1], views[np.int64(1)], views[np.array(2)]) == (listed[3], *listed[1:3])
    assert list(views[0:2]) == list(views[np.array([True, True, False, False])]) == listed[:2]
    assert list(views[[3, 0]]) == list(views[::-3]) == [listed[3], listed[0]]
    assert list(views[[]]) == []
    assert np.array_equal(views[::2].history(), views.history()[::2])
    with pytest.raises(IndexError):
        views[4]


@pytest.mark.parametrize("index", ["0", 1.0, None, (0, 1), [[0]], [0.5], slice("a")])
def test_any_other_index_is_refused(index):
    with pytest.raises(SpadesError, match="index Views by"):
        Views.of([Game(seed=1).view()] * 2)[index]


@pytest.mark.parametrize("wrong", [[Game(seed=1)], Game(seed=1).view(), None])
def test_views_are_made_of_views(wrong):
    with pytest.raises(SpadesError, match="a list of View"):
        Views.of(wrong)
