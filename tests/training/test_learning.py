"""The parts of training: the networks, the pool, and that it learns."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given

from spades_env import Batch, Game, Rules, SpadesError
from spades_env._core.layout import BIDDING, NO_BID, PLAYING, TABLE, unpack_rules
from spades_env.agents import evaluate, load_agent
from spades_env.agents.bots.rule_bots import RuleBot
from spades_env.agents.calling import let_move
from spades_env.agents.model_players import NetworkPlayer
from spades_env.agents.neural import perceptron
from spades_env.agents.neural.architecture import Architecture
from spades_env.agents.neural.features.critic_inputs import encode_match, encode_open
from spades_env.agents.neural.features.inputs import OPEN_TABLE
from spades_env.agents.neural.features.policy_inputs import encode
from spades_env.agents.neural.model import COVERED, Model
from spades_env.agents.neural.perceptron import Perceptron
from spades_env.agents.search.rollouts import play_on
from spades_env.training import input_tensors, metrics
from spades_env.training.advantages import estimate_targets
from spades_env.training.checkpoint import Checkpoint
from spades_env.training.dealing import TrainingMatches, rule_coverage
from spades_env.training.devices import Ranks, cpu_settings, tables_array, tables_tensor
from spades_env.training.metrics import Stopwatch, play_metrics
from spades_env.training.minibatches import make_minibatches
from spades_env.training.networks import Networks, grow_model, resetting_dead_units
from spades_env.training.optimizers import Soap
from spades_env.training.pool import LEARNER, PlayerPool
from spades_env.training.ppo import PpoLearner
from spades_env.training.rollout import Rollout, Trajectories
from spades_env.views import views_of
from tests.support import positions
from tests.training.support import configured

CHAMPION = load_agent("champion-v1").model
NETWORKS = Networks(CHAMPION.architecture)
NETWORKS.restore(CHAMPION.weights)
CPU = torch.device("cpu")
SMALL = Architecture((32,), (32,), (32,), (16,), (16,), (8,))


@pytest.fixture(autouse=True)
def one_thread():
    with cpu_settings(1):
        yield


def as_tensors(choices):
    return input_tensors.PolicyTensors(None, *map(torch.tensor, choices))


def dealt(tables, **settings):
    config = configured(hands_per_iteration=tables, **settings)
    return TrainingMatches(config, CPU).deal(np.random.default_rng(0))


def play(tables, players, seats):
    rollout = Rollout(players, torch.Generator().manual_seed(0), ("bidder", "player"))
    return rollout.play(tables, torch.tensor([seats] * len(tables)), Stopwatch())


@given(game=positions)
def test_torch_and_numpy_compute_the_same(game):
    weights, bidding = CHAMPION.weights, game.phase == "bidding"
    choices, table = encode(game.view()._tables, bidding), encode_open(game._tables)
    with torch.no_grad():
        logits, summary = NETWORKS.option_logits(as_tensors(choices), bidding, stride=1)
        beliefs = NETWORKS.belief_logits(summary, "bidder" if bidding else "player")
        chance = NETWORKS.match_logits(torch.tensor(encode_match(game._tables))).sigmoid()
        pairs = [
            (logits, perceptron.option_logits(weights, choices, bidding)),
            (beliefs, perceptron.belief_logits(weights, choices.situations, bidding)),
            (NETWORKS.critic_values(torch.tensor(table)), Perceptron(weights).values(game._tables)),
            (chance, Perceptron(weights).match_chances(game._tables)),
        ]
    for in_torch, in_numpy in pairs:
        assert in_torch.numpy() == pytest.approx(in_numpy, abs=1e-3, rel=1e-4)


@pytest.mark.slow
def test_soap_beats_adam_on_correlated_inputs():
    def final_loss(make):
        torch.manual_seed(0)
        inputs = torch.randn(256, 1) + 0.05 * torch.randn(256, 12)
        targets, layer = inputs @ torch.randn(12, 4), torch.nn.Linear(12, 4)
        optimizer = make([{"params": layer.parameters()}], 0.02)
        for step in range(1000):
            optimizer.param_groups[0]["lr"] = 0.05 * (1 - step / 1000)
            optimizer.zero_grad()
            (loss := (layer(inputs) - targets).square().mean()).backward()
            optimizer.step()
        return loss.item()

    assert final_loss(Soap) < final_loss(torch.optim.Adam) / 3


def test_training_draws_only_rules_that_the_model_lists_and_only_negative_seeds():
    tables = tables_array(dealt(500, house_rules=1))
    model = Model(SMALL, {}, rule_coverage(configured(house_rules=1), {}))
    met = {unpack_rules(packed.item()) for packed in tables["rules"]}
    assert len(met) > 300
    assert not any(model.untrained_for(rules) for rules in met)
    assert tables["seed"].max() < 0


def test_the_pool_seats_partners_and_opponents_by_their_shares():
    config = configured(partners={"standard": 0.25}, opponents={"easy": 0.5, "past": 0.5})
    pool = PlayerPool(config, NETWORKS, [CHAMPION])
    seating = pool.draw_seating(4000, np.random.default_rng(0))
    shares = {name: (seating == i).sum() / 4000 for i, name in enumerate(pool.names) if name}
    assert shares == pytest.approx({"standard": 0.25, "easy": 1, "past": 1}, abs=0.06)
    assert (seating == LEARNER).any(axis=1).all()


@pytest.mark.parametrize("share", [0, 0.4, 1])
def test_the_opposing_side_may_have_a_partner_too(share):
    config = configured(partners="standard", opponents={"easy": 0.5}, mixed_opponents=share)
    pool = PlayerPool(config, NETWORKS)
    tables = np.array(pool.names)[pool.draw_seating(4000, np.random.default_rng(0))]
    mixed = [
        {*seats[::2]} == {*seats[1::2]} == {"", "standard"}
        for seats in tables
        if "easy" not in seats
    ]
    assert np.mean(mixed) == pytest.approx(share, abs=0.03)
    assert set((tables == "easy").sum(axis=1)) == {0, 2}


def test_the_pool_plays_in_training_as_it_does_in_a_match():
    names = [
        "champion-v1",
        "noisy",
        "expert:2",
        str(Path(__file__).parents[1] / "formats" / "run-1"),
    ]
    config = configured(partners={}, opponents=dict.fromkeys(names, 0.25))
    tables = dealt(60, house_rules=0.8)
    alone, agents = tables_array(tables.clone()), [load_agent(name) for name in names]
    play(tables, PlayerPool(config, NETWORKS).members, [1, 2, 3, 4])
    while (alone["play_count"] < 52).any():
        for seat, agent in enumerate(agents):
            let_move(
                agent, alone, np.flatnonzero((alone["turn"] == seat) & (alone["play_count"] < 52))
            )
    assert alone.tobytes() == tables.numpy().tobytes()


def test_in_a_hand_that_bids_itself_the_pools_champion_plays_as_the_search_assumes():
    games = [Game("first_hand_bids_itself=true", seed) for seed in range(20)]
    alone = np.concatenate([game._tables for game in games], dtype=TABLE)
    tables = tables_tensor(alone, CPU)
    play(
        tables, PlayerPool(configured(partners="champion", opponents={}), NETWORKS).members, [1] * 4
    )
    play_on(CHAMPION.network(), alone)
    assert alone.tobytes() == tables.numpy().tobytes()


@pytest.mark.parametrize("name", ["champion", "timid", "careless", "standard"])
def test_models_without_search_and_rule_bots_play_inside_the_rollout(name):
    player = PlayerPool(configured(partners=name, opponents={}), NETWORKS).members[1]
    assert isinstance(player, Networks | RuleBot)


def test_the_log_gives_the_lead_over_each_opponent():
    tables, seats = dealt(100, rules="casual", house_rules=0), [1, LEARNER, 1, LEARNER]
    play(tables, [NETWORKS, load_agent("random")], seats)
    figures = play_metrics(tables, np.array([seats] * 100), ["", "random", "absent"])
    points = tables_array(tables)["points"].mean(axis=0)
    assert figures["pool/random"] == pytest.approx(points[1] - points[0])
    assert "pool/absent" not in figures
    mixed = play_metrics(tables, np.array([[1, LEARNER, LEARNER, LEARNER]] * 100), ["", "random"])
    assert "pool/random" not in mixed
    assert "partner/random" not in figures
    assert mixed["partner/random"] == pytest.approx(points[0] - points[1])


def test_the_log_gives_no_results_of_the_imitated_bot():
    config = configured(hands_per_iteration=32, imitation_hands=32, opponents="easy")
    learner = PpoLearner(Checkpoint(config, Model(SMALL, {}, {})), Ranks("cpu"))
    imitating, playing = (learner.iterate(0, Stopwatch()) for _ in range(2))
    only_later = {tag.partition("/")[0] for tag in playing} - {
        tag.partition("/")[0] for tag in imitating
    }
    assert only_later == {"play", "pool", "partner", "kl", "clip_fraction"}
    assert [tags["schedule/entropy_weight"] for tags in (imitating, playing)] == [0.35, 0.05]


def test_a_grown_model_computes_what_it_did():
    larger = Architecture((40, 33, 48), (40, 50), (32, 32), (20, 16), (24, 17, 16), (9,))
    torch.manual_seed(0)
    weights = {
        k: v + 0.1 * torch.randn(v.shape).numpy() for k, v in Networks(SMALL).export().items()
    }
    bigger = grow_model(Model(SMALL, weights, {}), larger, seed=0).weights
    assert {name: weight.shape for name, weight in bigger.items()} == larger.shapes()
    tables = tables_array(dealt(20))
    for bidding in (True, False):
        choices = encode(tables, bidding)
        for function, inputs in [
            (perceptron.option_logits, (choices, bidding)),
            (perceptron.belief_logits, (choices.situations, bidding)),
            (lambda weights: Perceptron(weights).values(tables), ()),
            (lambda weights: Perceptron(weights).match_chances(tables), ()),
        ]:
            assert function(bigger, *inputs) == pytest.approx(function(weights, *inputs), abs=1e-3)
        while (tables["phase"] == BIDDING).any():
            let_move(load_agent("standard"), tables, np.arange(len(tables)))


@pytest.mark.parametrize("critic", [(15,), (16, 15)])
def test_a_model_cannot_shrink(critic):
    with pytest.raises(SpadesError, match=r"critic must be at least \[16"):
        grow_model(Model(SMALL, {}, {}), replace(SMALL, critic=critic), seed=0)


def trained(config, start, iterations):
    learner = PpoLearner(Checkpoint(config, start), Ranks(config.device))
    for iteration in range(iterations):
        learner.iterate(iteration / iterations, Stopwatch())
    return learner.model()


@pytest.mark.slow
def test_reward_alone_turns_a_random_network_into_one_that_beats_random():
    config = configured(
        imitation_hands=0, nil_bonus=0, rules="mirror", house_rules=0, hands_per_iteration=256
    )
    start = Model(SMALL, {}, {})
    before, after = (NetworkPlayer(trained(config, start, iterations)) for iterations in (0, 40))
    leads = [
        evaluate(p, "random", pairs=60, rules="mirror").points_per_hand for p in (before, after)
    ]
    assert leads[1] > max(leads[0], 0) + 10


@pytest.mark.slow
@pytest.mark.parametrize(("learn", "frozen"), [("bidder", "player"), ("player", "bidder")])
def test_one_network_can_learn_alone(learn, frozen):
    config = configured(start_from="champion", learn=learn, hands_per_iteration=32, minibatches=1)
    weights = trained(config, CHAMPION, 2).weights
    changed = {k.split("_")[0] for k, v in weights.items() if (v != CHAMPION.weights[k]).any()}
    assert learn in changed
    assert frozen not in changed


def test_dead_units_fire_again_and_the_policy_is_the_same():
    networks = Networks(SMALL)
    layer = networks["player_trunk"][0]
    batch = Batch(2000, observe=False)
    batch.reset(0)
    for _ in range(9):
        batch.step(batch.random_actions())
    choices = as_tensors(encode(batch.views()._tables, bidding=False))
    with torch.no_grad():
        layer.bias[:5] = -1000
        with resetting_dead_units(networks, ("bidder", "player"), Ranks("cpu"), seed=0):
            before, silent = networks.option_logits(choices, bidding=False, stride=1)
        after, summary = networks.option_logits(choices, bidding=False, stride=1)
    assert not silent[:, :5].any()
    assert summary[:, :5].any()
    assert after.numpy() == pytest.approx(before.numpy(), abs=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("optimizer", ["soap", "adam"])
def test_weight_decay_shrinks_the_weights(optimizer):
    def size(decay):
        config = configured(optimizer=optimizer, weight_decay=decay, hands_per_iteration=8)
        weights = trained(config, Model(SMALL, {}, {}), 2).weights
        return np.abs(weights["critic.0.weight"]).mean()

    assert size(1) < 0.98 * size(0)


@pytest.mark.slow
def test_a_bidder_with_nothing_to_choose_stays_finite():
    config = configured(
        start_from="champion", learn="bidder", rules="mirror", hands_per_iteration=8
    )
    assert all(np.isfinite(v).all() for v in trained(config, CHAMPION, 2).weights.values())


def test_training_gives_the_networks_the_inputs_that_play_does():
    made = play(dealt(100, house_rules=0.8), [NETWORKS], [LEARNER] * 4)
    tables, seat_kinds = (
        tables_array(made.positions),
        torch.zeros(len(made.moves), 4, dtype=torch.long),
    )
    one_by_one = [encode_open(tables[[row]])[0] for row in range(len(tables))]
    assert (
        input_tensors.encode_for_critic(made.positions, seat_kinds, made.contexts).numpy()
        == one_by_one
    ).all()
    assert (input_tensors.encode_scores(made.positions).numpy() == encode_match(tables)).all()
    for bidding in (True, False):
        rows = np.flatnonzero((tables["phase"] == BIDDING) == bidding)
        in_play, views = (
            views_of(tables, rows)[0]._tables,
            input_tensors.views_at(made.positions, torch.tensor(rows)),
        )
        assert views.numpy().tobytes() == in_play.tobytes()
        in_training = input_tensors.encode_decisions(views, bidding, made.contexts[rows])
        assert all(map(torch.equal, in_training[1:-1], as_tensors(encode(in_play, bidding))[1:-1]))


def test_the_stopwatch_gives_each_part_its_own_time(monkeypatch):
    clock = iter([0, 1, 3, 3, 4, 5, 8])
    monkeypatch.setattr(metrics, "perf_counter", lambda: next(clock, 10))
    watch = Stopwatch()
    for part in ("network", "engine", "network"):
        with watch(part):
            pass
    shares = {"engine": 0.1, "features": 0, "network": 0.5, "other": 0.4}
    assert watch.shares() == pytest.approx(shares)


@pytest.mark.parametrize("learn", ["bidder", "player"])
def test_the_critic_learns_from_bids_and_cards_whichever_role_learns(learn):
    tables, rng = dealt(16, rules="casual", house_rules=0), torch.Generator().manual_seed(0)
    before, seating = tables.clone(), torch.full((16, 4), LEARNER)
    made = Rollout([NETWORKS], rng, (learn,)).play(tables, seating, Stopwatch())
    played = Trajectories(before, tables, made, seating[made.hands])
    config = configured(minibatches=1)
    targets = estimate_targets(played, NETWORKS, config, rng, Stopwatch())
    (batch,) = make_minibatches(played, targets, config, (learn,), rng, Stopwatch())
    phases = batch.critic_inputs.contiguous().numpy().view(OPEN_TABLE)["context"]["phase"][:, 0]
    assert phases[:, [BIDDING, PLAYING]].any(axis=0).all()
    moves = {"bidder": batch.bids, "player": batch.cards}
    assert [role for role in moves if len(moves[role].chosen)] == [learn]


def test_rare_rules_are_drawn_and_listed_only_when_asked_for():
    usual, rare = (
        rule_coverage(configured(house_rules=1, rare_rules=share), {}) for share in (0, 1)
    )
    claims = {name for name in COVERED if len(rare[name]) > len(usual[name])}
    assert {name for name in COVERED if len(usual[name]) == 1} <= claims
    assert "boston=true" in Model(SMALL, {}, usual).untrained_for(Rules(boston=True))
    tables = dealt(400, rare_rules=1)
    met = [unpack_rules(packed) for packed in tables_array(tables)["rules"].tolist()]
    assert all(
        rules.bag_limit > bags.max()
        for rules, bags in zip(met, tables_array(tables)["bags"], strict=True)
    )
    assert not any(Model(SMALL, {}, rare).untrained_for(rules) for rules in met)
    for name in claims - {"first_hand_bids_itself"}:  # these matches all start midway
        assert set(rare[name]) - set(usual[name]) <= {getattr(rules, name) for rules in met}


def test_a_rule_that_no_match_could_have_is_not_listed():
    assert rule_coverage(configured(rules="whiz", rare_rules=1), {})["nil"] == [True]


@pytest.mark.slow
def test_hands_that_bid_themselves_are_played_and_learned_from():
    rules = "classic,first_hand_bids_itself=true,max_hands=1"
    config = configured(rules=rules, rare_rules=0.5, hands_per_iteration=32, imitation_hands=64)
    learner = PpoLearner(Checkpoint(config, Model(SMALL, {}, {})), Ranks("cpu"))
    for _ in range(3):
        assert all(map(np.isfinite, learner.iterate(0, Stopwatch()).values()))
    assert (tables_array(learner.matches.tables)["bids"] == NO_BID).all(axis=1).any()
