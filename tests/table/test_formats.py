"""The table's files: every release's open, anything reachable is kept, and nothing gets past."""

import json
import random
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spades_env import Game, SpadesError
from spades_env.table.match import title_of
from spades_env.table.seats import COMPASS
from spades_env.table.storage.career import read_career
from spades_env.table.storage.home import Home
from spades_env.table.storage.logbook import read_logbook
from spades_env.table.storage.saves import LESSONS, Handover, Save, Ticket, read_save
from spades_env.table.storage.settings import Preferences, read_settings, write_settings
from spades_env.table.wording.career import save_words, statistics
from spades_env.table.wording.scores import scorecard
from tests.engine.test_record import spoilt
from tests.support import random_move, random_options, rules_strategy, seeds
from tests.table.support import FILES, open_lobby


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("files")


@given(rules_strategy, seeds, st.integers(0, 150))
def test_any_state_that_play_reaches_survives_a_save(scratch, rules, seed, moves):
    rng = random.Random(seed)
    game = Game(rules, seed, **random_options(rules, rng))
    while len(game.actions) < moves and not game.over:
        game.step(random_move(game, rng))
    mode = rng.choice(["practice", "career", "daily", "guided", "friends"])
    friends, lesson = mode == "friends", rng.choice(LESSONS) if mode == "guided" else "first"
    people = tuple(sorted(rng.sample(range(4), rng.randint(0, 4) if friends else 1)))
    ticket = Ticket.issue(mode, lesson, hidden=friends and rng.random() < 0.5)
    handovers = [Handover(rng.randrange(4), moves // 2, "Zoë", True)] * friends
    save = Save(scratch / "s.jsonl", ticket, game, ("a", "you", "easy", "é"), people, handovers)
    save.write()
    again = read_save(save.path)
    assert vars(again) | {"game": game} == vars(save)
    assert (again.game.hands, again.game.actions) == (game.hands, game.actions)
    assert all(again.game.view(seat) == game.view(seat) for seat in range(4))


@given(rules_strategy)
def test_any_rules_survive_the_settings(scratch, rules):
    preferences = Preferences(tutor="on", rules=rules)
    write_settings(scratch / "settings.json", preferences)
    assert read_settings(scratch / "settings.json") == preferences


def test_the_first_release_had_one_person_in_the_south_and_no_tutor():
    assert read_save(FILES / "save-v1.jsonl").people == (0,)
    assert read_settings(FILES / "settings-v1.json").tutor == "off"


def test_the_logbook_gives_the_page_of_skill(folder):
    folder.mkdir()
    shutil.copy(FILES / "logbook-v1.json", folder / "logbook.json")
    grid = open_lobby().skill().blocks[1]
    assert grid.rows == [
        ["2030-01-01", "1", "4.00%", "0.50%", "+10.0%"],
        ["2030-01-02", "1", "0.00%", "0.10%", "-4.0%"],
        ["All", "2", "2.00%", "0.30%", "+3.0%"],
    ]


def use_save(path):
    save = read_save(path)
    if save.ticket.mode != "friends":
        read_career(FILES / "career-v1.json").count(save)
        save_words(save, title_of(save))
    scorecard(save.game, COMPASS)


def use_career(path):
    career = read_career(path)
    career.count(read_save(FILES / "save-v1.jsonl"))
    statistics(career)


def use_logbook(path):
    """A damaged one is set aside, which raises nothing."""
    path.replace(path.with_name("logbook.json"))
    read_logbook(Home(path.parent)).next_puzzle()


READERS = {
    "save-v1.jsonl": use_save,
    "friends-v2.jsonl": use_save,
    "career-v1.json": use_career,
    "settings-v1.json": read_settings,
    "settings-v2.json": read_settings,
    "logbook-v1.json": use_logbook,
}


def opens_or_is_refused(name, folder, data):
    (folder / name).write_bytes(data)
    try:
        READERS[name](folder / name)
    except SpadesError as error:
        assert name.partition("-")[0] in str(error)


@pytest.mark.parametrize("name", READERS)
def test_no_value_in_any_place_gets_past_a_reader(name, scratch):
    text = (FILES / name).read_text()
    READERS[name](shutil.copy(FILES / name, scratch / name))
    first, *rest = text.splitlines() if "jsonl" in name else [text]
    for changed in spoilt(json.loads(first)):
        opens_or_is_refused(name, scratch, "\n".join([json.dumps(changed), *rest]).encode())


@pytest.mark.parametrize("name", READERS)
@given(st.integers(0, 2000), st.integers(0, 30), st.binary(max_size=6))
def test_no_splice_of_bytes_gets_past_a_reader(name, scratch, place, cut, junk):
    data = (FILES / name).read_bytes()
    place %= len(data)
    opens_or_is_refused(name, scratch, data[:place] + junk + data[place + cut :])
