"""Records, and the other files that every later release has to open."""

import codecs
import json
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spades_env import Game, SpadesError
from spades_env.record import SIZE_LIMIT, NewerFileError, read_record, write_record
from spades_env.table import pages
from spades_env.table.storage.career import read_career
from spades_env.table.storage.saves import read_save
from spades_env.table.storage.settings import read_settings
from tests.support import random_move, random_options, rules_strategy, seeds
from tests.table.support import FILES, PLAYERS

RECORD = (FILES / "record-v1.jsonl").read_text()


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("records") / "match.jsonl"


@given(rules_strategy, seeds, st.integers(0, 200), st.sampled_from(["match", "hand"]))
def test_any_game_comes_back_as_it_was(path, rules, seed, moves, episode):
    rng = random.Random(seed)
    fixed = {"hands": Game(rules, 1).hands, "dealer": 0} if seed % 2 else {}
    game = Game(rules, seed, episode=episode, **fixed, **random_options(rules, rng))
    while not game.over and len(game.actions) < moves:
        game.step(random_move(game, rng))
    write_record(path, game, PLAYERS)
    record = read_record(path)
    assert (record.players, record.game.actions) == (PLAYERS, game.actions)
    assert record.game._tables.tobytes() == game._tables.tobytes()


def test_files_of_the_first_format_still_open():
    game = read_record(FILES / "record-v1.jsonl").game
    assert (game.scores, game.winner, str(game.rules)) == (
        [185, 167],
        0,
        "classic,target=120,nil_exchange=1",
    )
    save = read_save(FILES / "save-v1.jsonl")
    assert (save.ticket.mode, save.game.view(0).hand) == (
        "career",
        ["7C", "TC", "JC", "QC", "4H", "6H"],
    )
    career = read_career(FILES / "career-v1.json")
    assert (career.points, career.lives, career.levels) == (
        566,
        2,
        {"standard": [1, 1], "expert": [1, 0]},
    )
    settings = read_settings(FILES / "settings-v1.json")
    assert (settings.opponents, str(settings.rules)) == ("expert", "jokers,target=300")


def test_the_manuals_examples_work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (FILES.parents[2] / "docs" / "files.md").read_text(encoding="utf-8")
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL))
    exec(blocks["python"], {})
    (tmp_path / "shown.jsonl").write_text(blocks["json"])
    assert len(read_record("shown.jsonl").game.plays) == 4


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + RECORD.replace("\n", "\r\n").encode(),
        RECORD.encode("utf-16"),
        ("\n" + RECORD.replace("\n", "  \n\n")).rstrip().encode(),
        RECORD.lower().replace('"td"', '" 10♦ "').replace('"3"', "3").encode(),
    ],
    ids=["windows", "utf-16", "blank lines", "typed by hand"],
)
def test_a_record_opens_as_editors_and_people_save_it(saved, path):
    path.write_bytes(saved)
    assert read_record(path).game.actions == read_record(FILES / "record-v1.jsonl").game.actions


def edited(line, **changes):
    lines = [json.loads(text) for text in RECORD.splitlines()]
    lines[line] |= changes
    return "\n".join(map(json.dumps, lines))


FIRST_HAND = json.loads(RECORD.splitlines()[1])["actions"]
DAMAGE = {
    "is empty": "\n",
    "line 1: not a spades-record file": "{}",
    "line 3: not JSON": RECORD[:-20],
    "nested too deeply": "[" * 100_000,
    "larger than the limit": " " * (SIZE_LIMIT + 1),
    "did you mean 'rules'": edited(0, rule={}),
    "needs a seed": edited(0, seed=None),
    "a player's name": edited(0, players=[1, 2, 3, 4]),
    "line 2: hand 1 is due": edited(1, hand=2),
    "action 1, 54": edited(1, actions=[54]),
    "action 2, True": edited(1, actions=[3, True]),
    "action 6, 'BJ': you do not hold": edited(1, actions=[*FIRST_HAND[:5], "BJ"]),
    "the hand is already over": edited(1, actions=[*FIRST_HAND, "3"]),
    "an unfinished hand": edited(1, actions=FIRST_HAND[:-1]),
    "scores says [1, 2]": edited(1, scores=[1, 2]),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_damage_is_named_with_its_place(cause, path):
    path.write_text(DAMAGE[cause])
    with pytest.raises(SpadesError, match=f"match.jsonl.*{re.escape(cause)}"):
        read_record(path)


def test_a_newer_record_is_told_from_a_damaged_one(path):
    path.write_text(edited(0, version=2, something_new=1))
    with pytest.raises(NewerFileError, match="upgrade"):
        read_record(path)


def use_save(path):
    save = read_save(path)
    read_career(FILES / "career-v1.json").count(save)
    return pages.save_words(save), pages.scorecard(save.game)


def use_career(path):
    career = read_career(path)
    career.count(read_save(FILES / "save-v1.jsonl"))
    return pages.statistics(career)


READERS = {
    "record-v1.jsonl": read_record,
    "save-v1.jsonl": use_save,
    "career-v1.json": use_career,
    "settings-v1.json": read_settings,
}
ODD_VALUES = (
    None, True, -1, 0, 3, 10**400, 1.5, float("nan"), "", "AS", "\ud800", "\x00", "cmd:x",
    [], {}, [[]], [None] * 4, [0, 0], {"": []},
)  # fmt: skip


def spoilt(value):
    """Every copy of a JSON value with one part of it replaced or, from an object, left out."""
    yield from ODD_VALUES
    if isinstance(value, dict):
        for key in value:
            yield {other: part for other, part in value.items() if other != key}
            yield from (value | {key: part} for part in spoilt(value[key]))
    elif isinstance(value, list) and value:
        yield from ([part, *value[1:]] for part in spoilt(value[0]))


def opens_or_is_refused(name, path, data):
    path.write_bytes(data)
    try:
        READERS[name](path)
    except SpadesError as error:
        assert path.name in str(error)


@pytest.mark.parametrize("name", READERS)
def test_no_value_in_any_place_gets_past_a_reader(name, path):
    text = (FILES / name).read_text()
    documents = [json.loads(part) for part in (text.splitlines() if "jsonl" in name else [text])]
    for place, document in enumerate(documents):
        for changed in spoilt(document):
            lines = [*documents[:place], changed, *documents[place + 1 :]]
            opens_or_is_refused(name, path, "\n".join(map(json.dumps, lines)).encode())


@pytest.mark.parametrize("name", READERS)
@given(st.integers(0, 2000), st.integers(0, 30), st.binary(max_size=6))
def test_no_splice_of_bytes_gets_past_a_reader(name, path, place, cut, junk):
    data = (FILES / name).read_bytes()
    place %= len(data)
    opens_or_is_refused(name, path, data[:place] + junk + data[place + cut :])
