"""Reasons are true of their position, and name the difference that decides."""

import re
from itertools import islice
from pathlib import Path

import pytest

from spades_env import action_name
from spades_env.agents.coach.situation import Inference
from spades_env.agents.coach.techniques import TECHNIQUES
from spades_env.benchmarks.coach import check_reasons, sample_positions
from spades_env.benchmarks.coach.fact_checker import NAMES, Evidence, false_sentences
from spades_env.notation import parse_card
from spades_env.wording import contrast, often
from tests.agents.coach.support import judge, typed_view, view_after

SOUTH = "AC 9C 5C AH KH QH JH TH 9H 8H 7H 6H 5H"
WEST = "KC 6C 2C AD KD QD JD TD 9D 8D 7D 6D 5D"


@pytest.mark.slow
@pytest.mark.parametrize(("coach", "size"), [("standard", 70), ("champion", 6)])
def test_every_statement_in_a_reason_is_true(coach, size):
    checked = [check_reasons(judge(coach, 32), view) for view in islice(sample_positions(1), size)]
    assert [wrong for _, found in checked for wrong in found] == []
    assert sum(reasons for reasons, _ in checked) > 3 * size


@pytest.mark.parametrize(
    "lie",
    [
        "2C is West's last club.",
        "KC is enough to beat your AC.",
        "6C is enough to beat your 9C.",
        "Ruff: ruff with KC.",
        "West cannot beat your 9C.",
        "KC tops every club still out.",
        "North is out of clubs.",
        "North is probably out of clubs, going by the bids and the play.",
        "North probably has KC, having bid 3.",
        "Cover East's nil: play high with KC, so that East can get under it.",
        "Duck a bag: West's contract is made, so stay under your 9C with 2C.",
        "West's side needs 5 more tricks.",
        "Count on 2C.",
        "Take no trick; there is little danger.",
        "The count: 1 for side aces + 0.5 for a lucky trick makes 2.",
        "With KC, West's side always makes its contract; with 2C, never.",
        "West's side needs 6 more tricks, and North is out of clubs.",
        "Play high: it wins.",
    ],
)
def test_the_checker_catches_a_lie(lie):
    view = view_after("3 3 3 3 9C", SOUTH, WEST)
    analysis = judge().analyse(view)
    options = {action_name(action): analysis.option(action) for action in view.legal_actions}
    evidence = Evidence(view, options, action_name(analysis.action), analysis.holdings)
    for evidence.asked in options:
        assert list(false_sentences(evidence, f"West's side needs 6 more tricks. {lie}")) == [lie]


@pytest.mark.parametrize(
    ("hand", "bids", "played", "theme", "reason"),
    [
        (
            "K87.762.Q9854.63",
            "nil 5 2 3",
            "6D 3D",
            "cover-nil",
            "Cover North's nil: North's 6D is winning the trick, so go over it with 8D. "
            "9D is just as good.",
        ),
        (
            "J54.6542.83.KT42",
            "5 3 3 nil",
            "2D JD QD",
            "get-under",
            "Get under, for your nil: 8D still loses to East's QD, and that saves 3D for later.",
        ),
        (
            "A652.K732.Q84.93",
            "nil 4 4 3",
            "8H 4H 5H",
            "attack-nil",
            "Attack West's nil: West's 8H is winning the trick, so leave it on top with 7H.",
        ),
        (
            "652.AQ3.Q84.9632",
            "4 3 3 3",
            "4H 5H 9H",
            "win-cheaply",
            "Win cheaply: QH is enough to beat East's 9H, and that saves AH for later.",
        ),
        (
            "652.K73.Q84.9632",
            "4 3 3 3",
            "4H 5H AH",
            "keep-high-cards",
            "Keep your high cards: you cannot beat East's AH, so play 3H and keep KH for later.",
        ),
    ],
)
def test_a_reason_names_the_technique(hand, bids, played, theme, reason):
    hint = judge("champion", 128).hint(typed_view(hand, bids=bids, played=played), NAMES)
    assert (hint.technique, hint.reason) == (theme, reason)


@pytest.mark.parametrize(
    ("hand", "bids", "played", "reason"),
    [
        (
            "4D QD AS",
            "North 3, East 3, South 4, West 1",
            "TD KD 7D 6D JH AH 2H 7H TC 4C 6C QC 5C 3C 9C JC AC 8S TS 2C 8D 9D 7S 5D "
            "KH 5H 4H TH 8H QH 6H 3H 9S 2S KS 3S 6S QS JS 5S 7C AD",
            "Win now, to avoid a bag later: AS should take a trick whenever it is played",
        ),
        (
            "TH TS",
            "East 4, South 2, West 4, North 2",
            "AC 9C 3C 6C 8C 2C 2S 7C JH 2H 5H AH JC 8S KC 4C KH 4S 3H 7H 9D 7D QD 5D "
            "TD 8D JD AD 5C 8H 3D JS 2D 6S 7S AS QH QS KS 4H TC 5S 6H 4D",
            "Duck a bag: your contract is made, so lead TH while it can still be ruffed.",
        ),
        (
            "5H 6H 7H JH 7S KS AS",
            "East 3, South 5, West 2, North 2",
            "JD 4C 6D QD QC AC 7C 6C 4D 5S 8D 2D TC KC 4S 5C 3H 8H AH TH JC 3C 4H 2C",
            "and save your spades to ruff diamonds with.",
        ),
        (
            "QC JH QH 4S 5S TS KS",
            "South 3, West nil, North 5, East 1",
            "6H 7H 5H 9H 8D TD 6D 9D 8H AD KH 2H 7C 4C TC 8C JC 6C AS 5C 5D 7D QD 2D",
            "Attack West's nil: West could throw a danger on a heart, so lead QC.",
        ),
    ],
)
def test_a_reason_late_in_a_hand_gives_the_idea(hand, bids, played, reason):
    view = typed_view(hand, bids=bids, played=played)
    assert reason in judge("champion", 128).hint(view, NAMES).reason


def test_a_card_is_not_called_worth_keeping_beside_its_equal():
    view = typed_view("A652.K73.Q842.J9", bids="3 nil 3 3", played="TC 8C")
    analysis = judge().analyse(view)
    for card in ("9C", "JC"):
        assert "later" not in judge().why(view, parse_card(card), NAMES)
    options = {action_name(action): analysis.option(action) for action in view.legal_actions}
    evidence = Evidence(view, options, "9C", analysis.holdings)
    lies = ["JC can do more on a later trick.", "Play 9C and keep JC for later."]
    assert list(false_sentences(evidence, " ".join(lies))) == lies


def test_a_second_nil_is_given_the_chance_that_the_figures_show():
    view = typed_view("unseen", bids="West 4, North nil, East 4", score="-18,141")
    hint = judge().hint(view, NAMES)
    both = hint.options[1].our_nil_made
    assert "North's nil" in hint.reason and often(both) in hint.reason


def test_a_technique_is_not_named_where_it_gains_nothing():
    view = typed_view("652.432.Q84.9632", bids="4 3 3 3", played="KH 5H AH")
    assert judge().hint(view).technique is None
    view = typed_view("652.732.Q84.9632", bids="4 3 3 3", played="KH 5H AH")
    assert judge("champion", 128).hint(view).reason.startswith("It hardly matters")


@pytest.mark.slow
def test_a_reason_is_two_sentences_at_most_and_speaks_of_the_sides_own_nil():
    nils = 0
    with_a_nil = (v for v in sample_positions(2) if (0, 0) in zip(v.bids, v.tricks, strict=True))
    for view in islice(with_a_nil, 70):
        hint, ours = judge(playouts=32).hint(view, NAMES), (0, 2)
        assert hint.reason.count(". ") <= 1 and ". " not in hint.plan
        assert hint.technique in (None, *TECHNIQUES)
        is_alive = any((hint.options[0].nils_made[place] or 0) > 0.02 for place in ours)
        if is_alive and view.phase != "bidding" and len(hint.options) > 1:
            nils += 1
            assert " nil" in hint.reason
    assert nils > 5


def test_the_plan_and_an_inference_come_with_a_hint():
    hint = judge().hint(typed_view("A32.AK64.87.J765", bids="2 2 3 4", played="3H 4D 9H"), NAMES)
    assert hint.plan.startswith("Your side needs 6 more tricks: count on AS")
    assert Inference("North is out of hearts.", 1) in hint.inferences


def test_an_honour_is_never_called_low():
    view = typed_view("BJKJ96.AQ2.K5.KQJ", rules="jokers", bids="3 1 3 nil")
    assert "low with JC" not in judge().why(view, parse_card("JC"), NAMES)


def test_sure_spades_are_counted_on_and_a_bid_that_goes_out_says_so():
    assert "count on KS, QS, JS and TS" in judge().hint(typed_view("KQJT9.432.32.432")).plan
    view = typed_view("AK2.AK3.5432.Q43", score="467,450", bids="3 3 2")
    assert "your side needs 33 points" in judge("champion", 128).hint(view, NAMES).reason


def test_the_manual_lists_every_technique():
    manual = (Path(__file__).parents[3] / "docs/coach.md").read_text()
    assert re.findall(
        r"^\| `([a-z-]+)` \| [A-Z]", manual.split("## Techniques")[1].split("\n## ")[0], re.M
    ) == list(TECHNIQUES)


def test_a_nil_bidder_hears_of_the_nil_in_the_second_or_the_third_person():
    east = "KC 2C 2D 3D 4D 5D 6D 2H 3H 4H 5H 6H 7H"
    view = view_after("3 3 3 nil 5C 3C 4C", "5C", "3C", "4C", east)
    for name, whose in (("You", "your"), ("ada", "ada's")):
        verdict = judge(playouts=256).verdict(view, parse_card("KC"), ["Bo", "Cy", "Di", name])
        assert verdict.is_mistake
        assert verdict.fault == f"KC goes over Bo's 5C, and that breaks {whose} nil."


def test_equal_cards_are_called_so():
    view = view_after("3 3 3 3 5D", "5D", "KD QD 2C 3C 4C 5C 6C 7C 8C 9C TC JC QC")
    assert judge().hint(view).reason.startswith("KD and QD are equals")
    assert judge().verdict(view, parse_card("KD")).grade == "forced"


def test_only_a_certainty_is_always_or_never():
    words = [often(chance) for chance in (0, 0.001, 0.1, 0.65, 0.999, 1)]
    assert words == [
        "never",
        "almost never",
        "1 time in 10",
        "7 times in 10",
        "almost always",
        "always",
    ]
    assert contrast(0.9, 0.6) == ("9 times in 10", "6 in 10")
    assert contrast(0.86, 0.84) == ("86 times in 100", "84 in 100")
    assert contrast(0.501, 0.5) is None
