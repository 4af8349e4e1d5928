"""Every house rule is an option, is on the rules page, and is itemised where it scores."""

from dataclasses import replace

import pytest

from spades_env import Game, Rules
from spades_env.rules import FIELDS
from spades_env.table import pages
from spades_env.table.options import OPTIONS, Preferences, option_groups
from spades_env.table.pages import rules_page
from spades_env.table.terminal import page_lines
from spades_env.wording import COMPASS, addressed_to
from tests.support import ONE_SUIT_EACH, play
from tests.table.support import played, seated, sit, type_in, words_of

NAMES = addressed_to(COMPASS, 0)
LISTED = {option.key: option for group in option_groups(Preferences()) for option in group.options}


def all_yours(rules, bids="", **start):
    """You hold every spade, and take every trick."""
    return play(Game(rules, 1, hands=ONE_SUIT_EACH[::-1], dealer=3, **start), bids)


def hand_over(game):
    return played(game, lambda game: game.history)


def test_every_option_is_listed_once_and_each_of_its_values_is_taken():
    assert sorted(LISTED) == sorted(OPTIONS)
    for key, option in LISTED.items():
        assert option.value in option.values
        for value in option.values:
            assert Preferences().changed(key, value).value(key) == value


def test_a_ban_on_nil_and_a_minimum_bid_give_way_to_another_kind_of_bidding():
    chosen = Preferences(rules=Rules(nil=False, min_team_bid=4)).changed("bidding", "whiz")
    assert chosen.rules == Rules(bidding="whiz")


@pytest.mark.parametrize("field", FIELDS)
def test_each_rule_changes_the_rules_page(field):
    other = next(value for value in LISTED[field].values if value != LISTED[field].value)
    pages = (
        rules_page(p.rules, NAMES) for p in (Preferences(), Preferences().changed(field, other))
    )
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
    assert str(game.scores[0]) in words_of(pages.scorecard(game, NAMES))


def test_the_fullest_scorecard_fits_eighty_columns():
    game = played(all_yours("bag_limit=3,losing_score=none,max_hands=12", "nil 1 1 nil"))
    grid = pages.scorecard(game, NAMES)
    assert max(map(len, page_lines(replace(grid, blocks=grid.blocks[:1])))) <= 76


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
