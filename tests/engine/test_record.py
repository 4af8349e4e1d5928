"""Records: any game comes back, and no file gets past the reader."""

import codecs
import contextlib
import json
import pickle
import random
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spades_env import Game, SpadesError, action_name
from spades_env.record import (
    SIZE_LIMIT,
    VERSION,
    game_from_header,
    game_header,
    read_record,
    rewound,
    write_record,
)
from spades_env.validation import NewerFileError
from tests.support import positions, random_move, random_options, rules_strategy, seeds

FILES = Path(__file__).parents[1] / "formats"
PLAYERS = ("you", "easy", "standard", "champion")
RECORD = (FILES / "record-v1.jsonl").read_text()


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("records") / "match.jsonl"


def summary(game):
    """All that has happened in a game, and what each seat sees now."""
    results = [(result.dealer, result.plays, result.scores) for result in game.history]
    return game.actions, results, game.hands, [game.view(seat) for seat in range(4)]


def played_on(game, moves):
    for _ in range(moves):
        game.step(game.legal_actions[len(game.legal_actions) // 5])
    return game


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
    stored = game_from_header(json.loads(json.dumps(game_header(game))), game.actions)
    assert (stored._tables.tobytes(), stored.episode) == (game._tables.tobytes(), episode)

    write_record(path, game, PLAYERS, with_seed=False)
    assert "seed" not in path.read_text()
    assert summary(read_record(path).game) == summary(game)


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
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    for shown in re.findall(r"```json\n(.*?)```", page, re.DOTALL):
        (tmp_path / "shown.jsonl").write_text(shown)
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
    "line 1: not JSON: Extra data (column 3)": "{}{}",
    "one whole JSON object on each line": json.dumps(json.loads(RECORD.splitlines()[0]), indent=2),
    "nested too deeply": "[" * 100_000,
    "larger than the limit": " " * (SIZE_LIMIT + 1),
    "did you mean 'rules'": edited(0, rule={}),
    "needs a seed": edited(0, seed=None),
    "players[0] must be text": edited(0, players=[1, 2, 3, 4]),
    "line 2: hand 1 is due": edited(1, hand=2),
    "action 1, 54": edited(1, actions=[54]),
    "actions[1] must be text or a whole number, not True": edited(1, actions=[3, True]),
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


ENDLESS = "losing_score=none,target=9000"
DEAL = Game(seed=77).hands
BIDS = ["3", "3", "3", "3"]


@pytest.fixture
def seedless(path):
    """A game in its third hand, from a record without a seed."""
    write_record(path, played_on(Game(ENDLESS, 5), 130), PLAYERS, with_seed=False)
    return read_record(path).game


def opened(path, header, *hand_lines):
    lines = [{"format": "spades-record", "version": VERSION} | header, *hand_lines]
    path.write_text("\n".join(map(json.dumps, lines)))
    return read_record(path).game


def test_a_game_without_a_seed_survives_every_kind_of_copy(seedless, path):
    write_record(path, seedless, PLAYERS)
    copies = [
        seedless.copy(),
        pickle.loads(pickle.dumps(seedless)),
        rewound(seedless, len(seedless.actions)),
        read_record(path).game,
        game_from_header(json.loads(json.dumps(game_header(seedless))), seedless.actions),
    ]
    played_on(seedless, 120)
    for game in copies:
        assert summary(played_on(game, 120)) == summary(seedless)
        assert (game.seed, game.luck) == (None, seedless.luck)


def test_a_rewound_game_meets_its_recorded_deals_again_and_a_redeal_does_not(seedless):
    assert summary(played_on(rewound(seedless, 3), 127)) == summary(seedless)
    second_hand = played_on(rewound(seedless, 0), 56).hands
    assert played_on(rewound(seedless, 0).redeal(0, seed=1), 56).hands != second_hand


def test_hands_after_the_last_recorded_deal_are_new_and_are_recorded_in_turn(seedless, path):
    header, original = game_header(seedless), played_on(Game(ENDLESS, 5), 200)
    assert played_on(seedless, 70).hands != original.hands
    assert game_header(seedless) == header
    write_record(path, seedless, PLAYERS)
    assert "seed" not in path.read_text()
    assert summary(read_record(path).game) == summary(seedless)


def test_one_hand_of_a_seeded_match_may_have_its_own_deal_and_dealer(path):
    seeded = played_on(Game(seed=5), 56)
    first = {"actions": [action_name(action) for action in seeded.actions]}
    second = {"hands": DEAL, "dealer": seeded.dealer ^ 2, "actions": []}
    game = opened(path, {"seed": 5}, first, second)
    assert (game.seed, game.hands, game.dealer) == (5, DEAL, seeded.dealer ^ 2)
    write_record(path, game, PLAYERS)
    assert summary(read_record(path).game) == summary(game)
    while game.hand_number < 2:
        played_on(game, 1)
    assert game.dealer == (seeded.dealer + 3) % 4


def test_an_old_record_with_a_deal_and_no_seed_keeps_its_dealer_and_later_deals(path):
    expected = played_on(Game(seed=0, hands=DEAL), 60)
    names = [action_name(action) for action in expected.actions]
    hand_lines = {"actions": names[:20]}, {"actions": names[20:56]}, {"actions": names[56:]}
    game = opened(path, {"version": 2, "hands": DEAL}, *hand_lines)
    assert (summary(game), game.seed) == (summary(expected), None)


@pytest.mark.parametrize(
    ("cause", "lines"),
    [
        ("line 1: a record needs a seed", [{}]),
        ("line 1: without a seed, the first hand needs its dealer", [{"hands": DEAL}]),
        ("line 2: a record needs a seed", [{}, {"dealer": 0, "actions": []}]),
        ("line 3: a record needs a seed", [{"hands": DEAL}, *[{"actions": []}] * 2]),
        ("line 2: the header gives", [{"seed": 1, "dealer": 0}, {"dealer": 1, "actions": []}]),
        ("line 3: a deal needs", [{"seed": 1}, {"actions": BIDS}, {"hands": DEAL, "actions": []}]),
        ("line 2: hands holds", [{"seed": 1}, {"hands": [DEAL[0]] * 4, "actions": []}]),
        ("line 2: dealer must be", [{"seed": 1}, {"dealer": 4, "actions": []}]),
        ("line 2: unknown key 'dealr': did you mean 'dealer'", [{"seed": 1}, {"dealr": 1}]),
    ],
)
def test_a_deal_that_is_missing_or_ambiguous_is_refused(path, cause, lines):
    with pytest.raises(SpadesError, match=cause):
        opened(path, *lines)


def test_a_bad_game_header_or_action_is_refused(seedless):
    for header in spoilt(game_header(seedless)):
        with contextlib.suppress(SpadesError):
            assert game_from_header(header, []).actions == []
    with pytest.raises(SpadesError, match="action 2, 0: it is time to bid"):
        game_from_header({"seed": 1}, [57, 0])
    with pytest.raises(SpadesError, match="after redeal"):
        game_header(seedless.redeal(0))


def test_a_newer_record_is_told_from_a_damaged_one(path):
    path.write_text(edited(0, version=VERSION + 1, something_new=1))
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


@pytest.mark.parametrize("with_seed", [True, False])
def test_no_value_in_any_place_gets_past_the_reader(path, with_seed):
    write_record(path, read_record(FILES / "record-v1.jsonl").game, PLAYERS, with_seed=with_seed)
    documents = [json.loads(line) for line in path.read_text().splitlines()]
    for place, document in enumerate(documents):
        for changed in spoilt(document):
            lines = [*documents[:place], changed, *documents[place + 1 :]]
            opens_or_is_refused(path, "\n".join(map(json.dumps, lines)).encode())


@given(st.integers(0, len(RECORD)), st.integers(0, 30), st.binary(max_size=6))
def test_no_splice_of_bytes_gets_past_the_reader(path, place, cut, junk):
    opens_or_is_refused(path, RECORD[:place].encode() + junk + RECORD[place + cut :].encode())
