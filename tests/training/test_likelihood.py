"""Training the search's likelihood model."""

import re
from dataclasses import replace

import numpy as np
import pytest
import torch

from spades_env import SpadesError
from spades_env.agents.neural.tensor_file import read_tensors
from spades_env.agents.search.clues import clues_in
from spades_env.agents.search.likelihood import LikelihoodModel, log_likelihood
from spades_env.benchmarks.sampler import mid_hand_games
from spades_env.training import likelihood


@pytest.mark.slow
def test_it_learns_and_the_search_computes_what_was_trained(tmp_path, monkeypatch, capsys):
    matches = replace(likelihood._MATCHES, hands_per_iteration=64)
    monkeypatch.setattr(likelihood, "_MATCHES", matches)
    likelihood.main(tmp_path / "model", hands=4 * 64)
    losses = list(map(float, re.findall(r"loss (\S+)", capsys.readouterr().out)))
    assert losses[-1] < 0.9 * losses[0]

    _, weights = read_tensors(tmp_path / "model", "likelihood model", 1, 2**24)
    trained = likelihood._Model()
    trained.load_state_dict({name: torch.tensor(weight) for name, weight in weights.items()})
    [game] = mid_hand_games(("standard",), 1, seed=1)
    view, seat = game.view(), game.turn ^ 1
    evidence = LikelihoodModel(weights).evidence(view._tables, slip_rates=(0.0, 0.0))
    hand, clues = int(game._table["hands"][seat]), clues_in(view._tables)
    examples = likelihood.Examples(clues, hand | evidence.since, np.zeros(len(clues)))
    followers = examples.hands & clues["table"]["led"]
    is_forced = np.array([int(cards).bit_count() == 1 for cards in followers])
    rows = np.flatnonzero((clues["table"]["turn"] == seat) & ~is_forced)
    chances = trained(*likelihood._encode(examples, rows)[:2]).sigmoid().prod(dim=0)
    assert log_likelihood(evidence, seat, hand) == pytest.approx(chances.mean().log().item(), 1e-4)


@pytest.mark.parametrize(
    ("out", "flags", "words"),
    [
        ("missing/model", {}, "cannot write"),
        ("model", {"hands": 5}, "--hands"),
        ("model", {"seed": -1}, "seed"),
    ],
)
def test_bad_flags_are_refused_before_any_training(tmp_path, out, flags, words):
    with pytest.raises(SpadesError, match=words):
        likelihood.main(tmp_path / out, **flags)
