"""Every house rule is an option, is on the rules page, and is itemised where it scores."""

import re
from dataclasses import replace

import pytest

from spades_env import Game, Rules, SpadesError
from spades_env.rules import FIELDS, PRESETS
from spades_env.table import pages
from spades_env.table.house_rules import rules_words
from spades_env.table.options import OPTIONS, Preferences, option_groups
from spades_env.table.pages import rules_page
from spades_env.table.terminal import page_lines
from spades_env.wording import COMPASS, addressed_to
from tests.support import ONE_SUIT_EACH, play
from tests.table.support import played, seated, sit, type_in, words_of

NAMES = addressed_to(COMPASS, 0)


def listed(preferences, front_end="web"):
    return {o.key: o for group in option_groups(preferences, front_end) for o in group.options}


LISTED = listed(Preferences())


def other_values(key):
    return [each.value for each in LISTED[key].values if each.value != LISTED[key].value]


def all_yours(rules, bids="", **start):
    """You hold every spade, and take every trick."""
    return play(Game(rules, 1, hands=ONE_SUIT_EACH[::-1], dealer=3, **start), bids)


def hand_over(game):
    return played(game, lambda game: game.history)


def test_every_option_is_listed_once_and_each_of_its_values_is_taken():
    assert sorted(LISTED) == sorted(OPTIONS)
    for key, option in LISTED.items():
        assert option.chosen.value == option.value
        for each in option.values:
            assert Preferences().changed(key, each.value).value(key) == each.value


def test_a_terminal_lists_only_what_has_an_effect_there():
    assert LISTED.keys() - listed(Preferences(), "tui").keys() == {
        "sound",
        "sort",
        "forced",
        "gone",
    }
    assert [len(listed(Preferences(), f)["cards"].values) for f in ("web", "tui", "plain")] == [
        2,
        3,
        4,
    ]


def test_rules_are_described_in_a_players_words():
    rules = Rules.parse("jjdd,target=300,bag_penalty=false")
    assert rules_words(rules) == "Joker Joker Deuce Deuce, to 300, no bag penalty"


@pytest.mark.parametrize("preset", PRESETS)
def test_no_rule_or_refusal_shows_the_name_of_a_field(preset):
    start = Preferences(rules=PRESETS[preset])
    for key in FIELDS:
        texts = [LISTED[key].label, LISTED[key].help, *(each.label for each in LISTED[key].values)]
        described = set()
        for each in LISTED[key].values:
            try:
                chosen = start.changed(key, each.value)
            except SpadesError as error:
                texts.append(str(error))
                continue
            words = rules_words(chosen.rules)
            assert words not in described
            described.add(words)
            texts += [words_of(rules_page(chosen.rules, NAMES)), chosen.warning("preset", "casual")]
        assert not re.search(r"[_={}]|jjdd|True|False", " ".join(texts), re.IGNORECASE), key


def test_the_warning_of_rules_that_a_model_never_met_is_in_words():
    lobby = seated(Game("target=20", 1), coach="champion")
    assert 'not trained with "to 20"' in " ".join(lobby.notices.take())


def test_a_change_that_drops_other_rules_warns_and_the_preset_shows_what_is_changed():
    chosen = Preferences(rules=Rules(target=300, min_team_bid=4))
    preset = listed(chosen)["preset"]
    assert preset.chosen.label == "Classic, to 300, team bids of at least 4"
    assert [bool(each.warning) for each in preset.values] == [True] * len(PRESETS) + [False]
    assert chosen.warning("bidding", "whiz").endswith("chosen: team bids of at least 4.")
    assert not chosen.warning("target", "500")
    assert not any(each.warning for option in LISTED.values() for each in option.values)


def test_a_ban_on_nil_and_a_minimum_bid_give_way_to_another_kind_of_bidding():
    chosen = Preferences(rules=Rules(nil=False, min_team_bid=4)).changed("bidding", "whiz")
    assert chosen.rules == Rules(bidding="whiz")


@pytest.mark.parametrize("field", FIELDS)
def test_each_rule_changes_the_rules_page(field):
    start = Preferences(rules=Rules(deck="jokers")) if field == "red_two_out" else Preferences()
    other = other_values(field)[0]
    pages = (rules_page(p.rules, NAMES) for p in (start, start.changed(field, other)))
    usual, changed = (page.blocks[1:] for page in pages)
    assert usual != changed


@pytest.mark.parametrize(
    ("rules", "bids", "words"),
    [
        ("overtrick_points=-10", "9 1 1 1", "+70: bid 10, took 13, made +100; overtricks -30;"),
        (
            "bag_limit=3,bag_points=50",
            "9 1 1 1",
            "+53: bid 10, took 13, made +103; 3 bags; bag penalty -50",
        ),
        ("set_penalty=none", "9 1 1 1", "West and East +0: bid 2, took 0, set +0"),
        ("nil_points=60,nil_tricks_score=on", "nil 1 1 1", "nil failed -60; nil's tricks +13;"),
        ("first_hand_bids_itself=on", "", "You and North +130: no bids, took 13."),
    ],
)
def test_the_items_of_a_hand_add_up(rules, bids, words):
    game = hand_over(all_yours(rules, bids))
    result = game.history[0]
    assert words in " ".join(pages.hand_words(result, NAMES))
    rows = {row[0]: row[1] for row in pages.hand_grid(result, NAMES).rows}
    items = ("Tricks", "Contract", "Overtricks", "Nil", "Nil's tricks", "Bag penalty")
    assert sum(int(rows[item].split()[-1]) for item in items if item in rows) == result.points[0]
    assert str(game.scores[0]) in words_of(pages.scorecard(game.history, game.rules, NAMES))


def test_the_fullest_scorecard_fits_eighty_columns():
    game = played(all_yours("bag_limit=3,losing_score=none,max_hands=12", "nil 1 1 nil"))
    grid = pages.scorecard(game.history, game.rules, NAMES)
    assert max(map(len, page_lines(replace(grid, blocks=grid.blocks[:1])))) <= 76


@pytest.mark.parametrize(
    "rules",
    ["bag_limit=3", "suicide,nil_tricks_score=on,overtrick_points=-1", "first_hand_bids_itself=on"],
)
def test_the_rows_of_a_scorecard_add_up_to_each_score(rules):
    game = played(Game(f"{rules},max_hands=6", 2))
    grid = pages.scorecard(game.history, game.rules, NAMES).blocks[0]
    assert len(grid.totals) == len(game.history)
    for side in range(2):
        score = 0
        for place, row in enumerate(grid.rows):
            cell = row[1 + side].split()
            if place in grid.totals:
                assert int(cell[0]) == score
            elif cell != ["-"]:
                score += int(cell[-1])
        assert score == game.scores[side]


@pytest.mark.parametrize(
    ("rules", "bids", "ours", "theirs"),
    [
        ("classic", "9 1 1 1", ["You set them!"], ["Your side is set."]),
        (
            "classic",
            "9 nil 1 nil",
            ["Contract made."],
            ["Your nil is made!", "East's nil is made!"],
        ),
        (
            "bag_penalty=off",
            "nil 1 1 1",
            ["Your nil failed.", "Your side is set.", "You set them!"],
            None,
        ),
        ("bag_limit=3", "9 nil 1 nil", ["Too many bags."], None),
        (
            "target=100",
            "9 1 1 1",
            ["103 to -20", "You set them!"],
            ["-20 to 103", "Your side is set."],
        ),
    ],
)
def test_a_result_has_highlights_for_each_side(rules, bids, ours, theirs):
    game = hand_over(all_yours(rules, bids))
    seen = [pages.highlights(game, seat, addressed_to(COMPASS, seat)) for seat in range(2)]
    assert [each.words for each in seen[0]] == ours
    if theirs:
        assert sorted(each.words for each in seen[1]) == sorted(theirs)
    else:
        assert {"nil", "set"} & {each.kind for each in seen[1]}
    assert ([found[0].kind for found in seen] == ["won", "lost"]) == game.over


def test_a_boston_wins_from_behind_and_says_so():
    told = type_in(
        seated(all_yours("boston=on,blind_nil=off", "9 1 1 1", scores=(0, 400))), "claim"
    )
    assert "A Boston: You and North took all 13 tricks. You and North win the match, 103 to" in told


def test_a_first_hand_that_bids_itself_is_played_without_a_word_of_bids():
    rules = "first_hand_bids_itself=on"
    told = type_in(seated(all_yours(rules)), "claim", "replay")
    assert "You can claim the last 13 tricks. " in told
    assert told.count("Tricks: You took 0; West took 0") == 2

    async def script(you):
        await you.see("No bids: 10 a trick")

    sit(seated(all_yours(rules)), script)


def test_the_alarm_and_the_statistics_follow_the_rules_for_bags():
    def alarm(rules, bags):
        return seated(all_yours(rules, bags=(bags, 0))).session.scene(0).sides[0].bag_alarm

    assert [alarm("classic", 6), alarm("classic", 7)] == [False, True]
    assert [alarm("bag_limit=5", 2), alarm("bag_points=0", 9)] == [True, False]
    lobby = seated(hand_over(all_yours("bag_limit=1,bag_points=30", "9 1 1 1")))
    assert lobby.profile.careers.read().totals["bag_penalties"] == 3
