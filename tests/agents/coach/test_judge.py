"""One analysis, from the position alone, whose certainties are certain."""

import random

import pytest

from spades_env import Game, IllegalActionError, Rules, SpadesError
from spades_env.agents import load_agent
from spades_env.agents.coach.count import Count
from spades_env.agents.coach.judge import Judge, canonical_view
from spades_env.agents.coach.outcomes import NilMade, decided
from spades_env.agents.search.params import COACH_PARAMS
from spades_env.cards import NIL
from spades_env.notation import parse_card
from spades_env.wording import percent
from tests.agents.coach.support import judge, typed_view, view_after
from tests.support import deal, play, random_move, random_position, random_rules
from tests.table.support import played

STRONG = "AS KS QS 2S TH 9H 3H 8D JC 7C 6C 5C 4C"
LOW = "2S 2H 3H 4H 5H 2D 3D 4D 5D 2C 3C 4C 5C"


def any_position(seed):
    return random_position(random_rules(random.Random(seed)), seed)


def test_a_position_gets_one_analysis_in_any_seat_and_typed_in():
    game = play(Game("classic", 5, hands=deal("", STRONG), dealer=3, scores=[40, 90]), "3")
    typed = typed_view("AKQ2.T93.8.J7654", bids="3", score="90,40")
    fresh = [Judge(load_agent("champion"), 32) for _ in range(2)]
    assert fresh[0].analyse(game.view()) == fresh[1].analyse(typed)


def test_advice_does_not_depend_on_a_hidden_card():
    for seed in range(8):
        game, fresh = any_position(seed), Judge(load_agent("standard"), 64)
        assert judge().hint(game.view()) == fresh.hint(game.redeal(game.turn, 99).view())


def test_every_legal_action_is_in_one_option_and_none_is_clearly_better_than_the_hint():
    for seed in range(25):
        view = any_position(seed).view()
        analysis = judge().analyse(view)
        assert (
            sorted(a for option in analysis.options for a in option.actions) == view.legal_actions
        )
        assert analysis.action in analysis.options[0].actions
        for option in analysis.options:
            assert not (-option.measured).is_clear(COACH_PARAMS)
        assert judge().verdict(view, analysis.action).grade in ("best", "forced")


def test_what_is_called_decided_happens_however_the_hand_is_played():
    claims = 0
    for seed in range(150):
        rng = random.Random(seed)
        game = random_position(random_rules(rng), seed)
        if game.turn != 0:
            continue
        action = rng.choice(game.legal_actions)
        sure = decided(game.view(), action)
        for attempt in range(6):
            twin = game.redeal(0, attempt)
            result = twin.step(action)
            while result is None:
                result = twin.step(random_move(twin, rng))
            real = {NilMade(seat): not result.tricks[seat] for seat in range(4)}
            real |= {"contract_made": not result.sides[0].was_set, "win_chance": result.winner == 0}
            real |= {"opponents_set": result.sides[1].was_set}
            for name in real.keys() & sure.keys():
                claims += 1
                assert sure[name] == real[name], (seed, name)
    assert claims > 50


def test_the_top_spades_decide_a_contract_and_doom_a_nil_but_leave_the_match_open():
    analysis = judge().analyse(view_after("1 4 3", "", "", "", STRONG))
    one, nil = analysis.option(NIL + 1), analysis.option(NIL)
    assert (nil.our_nil_made, one.our_nil_made, one.their_nil_made) == (0, None, None)
    assert 0 < one.contract_made < 1  # three sure tricks of five
    assert all(0 < option.win_chance < 1 for option in analysis.options)
    assert (
        judge().analyse(view_after("4 1 3", "", "", "", STRONG)).option(NIL + 2).contract_made == 1
    )


@pytest.mark.parametrize(
    ("rules", "trumps", "is_doomed"),
    [
        ("classic", "AS", True),
        ("classic", "KS", False),
        ("jokers", "BJ", True),
        ("jokers", "AS", False),
        ("jjdd", "LJ 2D", True),
        ("blind_nil_exchange=2", "AS", True),
        ("nil_exchange=1", "AS KS", False),  # The king may fall under the ace that was passed.
        ("nil_exchange=1", "AS KS QS", True),
        ("nil_exchange=2", "AS KS QS", False),
    ],
)
def test_a_nil_never_survives_with_a_sure_trump_that_it_cannot_pass(rules, trumps, is_doomed):
    hands = deal(f"{trumps} 3H 4H 5H 6H 3D 4D 5D 6D 3C 4C", deck=Rules.parse(rules).deck)
    view = Game(rules, 0, hands=hands, dealer=3).view()
    assert (judge().bid_advice(view).nil_made == 0) == is_doomed


def test_playing_out_every_deal_proves_nothing_that_other_play_could_change():
    undecided = 0
    for seed in range(12):
        game = played(Game("classic", seed), lambda game: len(game.plays) == 41)
        view = canonical_view(game.view())
        for option in judge().analyse(view).options:
            if option.is_exhaustive and "contract_made" not in decided(view, option.actions[0]):
                undecided += 1
                assert option.contract_made not in (0, 1)
    assert undecided


def test_a_number_in_a_searching_coachs_name_scales_its_budget():
    view = view_after("", STRONG)
    assert judge("champion-search:256", 16).analyse(view) == judge("champion", 32).analyse(view)
    with pytest.raises(SpadesError, match="too few deals to coach"):
        judge("champion-search:8")


def test_a_quoted_forecast_is_not_an_artefact_of_a_few_deals():
    view = view_after("", "QS 9S 6S 5S 6H 4H TD 3D 2D AC KC TC 9C")
    coach = judge("champion", 220)
    analysis = coach.analyse(view)
    assert analysis.option(NIL).deals == analysis.options[0].deals
    assert coach.verdict(view, NIL + 13).fault.endswith("side is almost always set.")
    assert percent(analysis.option(NIL + 13).contract_made) == "<1%"


def test_thirteen_spades_win_the_match_for_certain():
    spades = " ".join(rank + "S" for rank in "23456789TJQKA")
    view = view_after("3 nil 3", "", "", "", spades, scores=[320, 400])
    best = judge().analyse(view).option(NIL + 13)
    assert (best.win_chance, best.contract_made, best.opponents_set, best.bags) == (1, 1, 1, 0)
    assert judge(playouts=224).verdict(view, NIL + 12).points_cost == 9


def test_a_hand_that_bids_itself_has_no_contract():
    for option in judge().analyse(Game("first_hand_bids_itself=true", 1).view()).options:
        assert (option.contract_made, option.opponents_set, option.bags) == (None, None, 0)


@pytest.mark.parametrize("name", ["standard", "champion"])
def test_a_nil_with_the_top_spades_is_a_blunder_priced_in_real_points(name):
    verdict = judge(name, 128).verdict(view_after("", STRONG), NIL)
    assert (verdict.grade, verdict.reason) == ("blunder", "Do not risk nil: AS must take a trick.")
    assert 50 < verdict.points_cost < 260
    assert verdict.cost_words.startswith(f"Costs {verdict.cost:.1%}")


def test_a_nil_costs_what_the_house_rules_say():
    verdict = judge(playouts=256).verdict(view_after("", STRONG, rules="nil_points=500"), NIL)
    assert 450 < verdict.points_cost < 700


def test_an_agent_without_a_network_is_overruled_only_for_a_clear_gain():
    view = view_after("", STRONG)
    wild = judge("random", 256).analyse(view)
    assert NIL + 2 <= wild.action <= NIL + 6
    kept = sum(
        judge("easy").analyse(view).action == load_agent("easy").choose(view)
        for view in (random_position(Game().rules, seed, "playing").view() for seed in range(20))
    )
    assert kept >= 12


def test_only_the_seat_to_move_and_its_legal_moves_are_judged():
    game = Game("classic", 0, dealer=3)
    with pytest.raises(SpadesError, match="not seat 1's turn"):
        judge().analyse(game.view(1))
    with pytest.raises(IllegalActionError, match="time to bid"):
        judge().verdict(game.view(), parse_card("AS"))


def test_the_count_is_itemised_and_halves_round_up():
    advice = judge().bid_advice(view_after("", "AS 4S AH 5H 4H 3H KD 3D 2D 9C 8C 7C 6C"))
    assert advice.count.words == (
        "The count: 1 for top spades + 1 for side aces + 0.5 for guarded kings "
        "+ 0.5 for a lucky trick makes 3."
    )
    assert bool(advice.difference) == (advice.action != NIL + 3)
    assert Count.of(typed_view("A4.A543.432.9876")).words.endswith("makes 2.5, which rounds to 3.")


@pytest.mark.parametrize(
    ("hand", "total"), [("KQJT9.432.432.54", 4), ("KQJT9.A32.432.54", 5), ("QJT98765..5432.2", 7)]
)
def test_the_count_is_never_below_the_sure_trumps(hand, total):
    assert Count.of(typed_view(hand)).total == total


def test_no_bid_is_advised_or_missed_as_a_bait_for_a_blind_nil():
    view = typed_view("6432.J9.J3.AT986", score="80,-78", bags="0,3")
    coach = judge("champion-v1", 128)  # These weights take the bait.
    assert coach.analyse(view).action <= NIL + 3
    assert not coach.verdict(view, NIL + 2).is_mistake
    assert coach.verdict(view, NIL + 7).is_mistake


def test_the_options_are_in_the_order_of_their_figures():
    for seed in range(25):
        options = judge().analyse(random_position(Game().rules, seed).view()).options
        figures = [(round(option.win_chance, 9), option.points) for option in options]
        assert [chance for chance, _ in figures] == sorted((c for c, _ in figures), reverse=True)
        assert all(o.points <= options[0].points for o in options if o.cost == 0)


@pytest.mark.parametrize("score", ["0,0", "-60,330", "-190,490", "490,-190"])
def test_a_plain_blunder_is_a_mistake_at_any_score(score):
    view = typed_view("AKQ2.T93.8.J7654", score=score)
    verdict = judge("champion", 128).verdict(view, NIL)
    assert verdict.is_mistake
    assert verdict.fault == "Nil is too risky: AS must take a trick."


def test_nil_risk_tells_a_low_hand_from_one_with_the_ace_of_spades():
    low = judge(playouts=256).bid_advice(view_after("", LOW))
    assert (low.action, low.count.bid, low.exposed) == (NIL, 0, ())
    assert low.nil_made > 0.8
    high = judge().bid_advice(view_after("", "AS KH 2D 3D 4D 5D 6D KD 2C 3C 4C 5C 6C"))
    assert (high.nil_made, high.exposed) == (0, ("AS", "KH"))


def test_the_count_keeps_to_the_house_rules():
    advice = judge().bid_advice(view_after("", LOW, rules="nil=false"))
    assert (advice.count.bid, advice.nil_made) == (1, None)
    mirror = judge().bid_advice(view_after("", "AS KS AH AD AC 2C", rules="mirror"))
    assert mirror.difference == "The rules do not allow that bid here."


def test_with_the_cards_face_down_the_advice_is_the_hint():
    view = Game("classic", 0, dealer=3, scores=[0, 400]).view()
    advice, hint = judge().bid_advice(view), judge().hint(view)
    assert (advice.action, advice.count, advice.exposed) == (hint.action, None, ())
    assert "blind nil here" in hint.reason
