"""Records: any game comes back, and no file gets past the reader."""

import codecs
import json
import random
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spades_env import Game, SpadesError
from spades_env.record import SIZE_LIMIT, NewerFileError, read_record, write_record
from tests.support import positions, random_move, random_options, rules_strategy, seeds

FILES = Path(__file__).parents[1] / "formats"
PLAYERS = ("you", "easy", "standard", "champion")
RECORD = (FILES / "record-v1.jsonl").read_text()


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("records") / "match.jsonl"


@given(rules_strategy, seeds, st.integers(0, 200), st.sampled_from(["match", "hand"]))
def test_any_game_comes_back_as_it_was(path, rules, seed, moves, episode):
    rng = random.Random(seed)
    far = [rng.choice((-(10**6), -200, 0, rules.target, 10**6)) for _ in range(2)]
    unusual = {"hands": Game(rules, 1).hands, "dealer": rng.randrange(4), "scores": far}
    options = random_options(rules, rng) | dict(rng.sample(list(unusual.items()), seed % 4))
    game = Game(rules, seed, episode=episode, **options)
    while not game.over and len(game.actions) < moves:
        game.step(random_move(game, rng))
    write_record(path, game, PLAYERS)
    record = read_record(path)
    assert (record.players, record.game.actions) == (PLAYERS, game.actions)
    assert record.game._tables.tobytes() == game._tables.tobytes()


@given(positions, st.integers(0, 3), st.booleans())
def test_a_redealt_or_sampled_game_is_refused_and_the_old_file_kept(path, game, seat, same_seed):
    seed = game.seed if same_seed else 5
    write_record(path, game, PLAYERS)
    for twin in (game.redeal(seat, seed).copy(), game.view(seat).sample_game(seed)):
        with pytest.raises(SpadesError, match="after redeal or sample_game"):
            write_record(path, twin, PLAYERS)
    assert read_record(path).game.hands == game.hands


def test_people_are_marked_apart_from_their_names(path):
    write_record(path, Game(seed=1), ["champion", "champion", "you", "cmd:x"], people={3, 0})
    assert read_record(path).people == (0, 3)
    write_record(path, Game(seed=1), PLAYERS, people=[])
    assert read_record(path).people == ()
    write_record(path, Game(seed=1), PLAYERS)
    assert read_record(path).people == (0,)
    with pytest.raises(SpadesError, match="a seat in people"):
        write_record(path, Game(seed=1), PLAYERS, people=[4])


def test_a_record_too_large_to_read_is_not_written(path):
    with pytest.raises(SpadesError, match="larger than the limit"):
        write_record(path, Game(seed=1), PLAYERS, table={"note": " " * SIZE_LIMIT})


def test_a_record_of_the_first_format_still_opens():
    game = read_record(FILES / "record-v1.jsonl").game
    assert read_record(FILES.parent / "compat" / "release-1" / "record.jsonl").people == (0,)
    assert (game.scores, game.winner, str(game.rules)) == (
        [185, 167],
        0,
        "classic,target=120,nil_exchange=1",
    )


def test_the_manuals_examples_work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (FILES.parents[1] / "docs" / "records.md").read_text(encoding="utf-8")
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
    path.write_text(edited(0, version=3, something_new=1))
    with pytest.raises(NewerFileError, match="upgrade"):
        read_record(path)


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


def opens_or_is_refused(path, data):
    path.write_bytes(data)
    try:
        read_record(path)
    except SpadesError as error:
        assert path.name in str(error)


def test_no_value_in_any_place_gets_past_the_reader(path):
    documents = [json.loads(line) for line in edited(0, version=2, people=[0]).splitlines()]
    for place, document in enumerate(documents):
        for changed in spoilt(document):
            lines = [*documents[:place], changed, *documents[place + 1 :]]
            opens_or_is_refused(path, "\n".join(map(json.dumps, lines)).encode())


@given(st.integers(0, len(RECORD)), st.integers(0, 30), st.binary(max_size=6))
def test_no_splice_of_bytes_gets_past_the_reader(path, place, cut, junk):
    opens_or_is_refused(path, RECORD[:place].encode() + junk + RECORD[place + cut :].encode())
