"""A played game as versioned JSON Lines: a header, then one line of actions for each hand.

Reading a record replays it through the referee, so it yields a legal game or an error. The
players' names are text, and nothing here loads them.
"""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Any

from spades_env.cards import ACTIONS, NIL, action_name
from spades_env.errors import SpadesError, items, quote, unknown, whole_number
from spades_env.files import json_object, read_text, write_atomically
from spades_env.game import Game
from spades_env.start import OPTIONS, check_seed
from spades_env.validation import NewerFileError as NewerFileError

__all__ = ["read_record", "write_record"]

FORMAT = "spades-record"
VERSION = 2
SIZE_LIMIT = 8 << 20  # more than the longest match that `Rules` allows

_LONGEST_NAME = 4096
_PERSON = "you"  # where `people` is not given, as in all of version 1, the name of a person
_ACTION_NAMES = tuple(map(action_name, range(ACTIONS)))
_HEADER_KEYS = ("rules", "seed", "episode", "players", "people", "table", *OPTIONS)
_HAND_KEYS = ("hand", "actions", "scores")


@dataclass(frozen=True)
class Record:
    game: Game
    players: tuple[str, ...]  # by seat
    table: dict[str, Any] | None = None  # what `spades play` adds, to make it a save
    people: tuple[int, ...] = ()  # the seats whose names are people's, and never an agent's


def check_keys(fields: object, known: Collection[str]) -> dict[str, Any]:
    """`fields` as an object with no misspelt key, which would be ignored in silence."""
    if not isinstance(fields, dict):
        raise SpadesError(f"expected a JSON object in braces, not {quote(fields)}")
    for key in fields:
        if key not in known:
            raise unknown("key", key, known)
    return fields


def check_format(fields: dict[str, Any], name: str, version: int, known: Collection[str]) -> None:
    """Check the `format` and `version` that each of our files starts with, then its keys."""
    if fields.get("format") != name:
        raise SpadesError(f'not a {name} file: it has no "format": "{name}"')
    found = whole_number("version", fields.get("version"), 1, 2**31)
    if found > version:
        raise NewerFileError(f"written in format {found} by a newer spades-env: upgrade to open it")
    check_keys(fields, ("format", "version", *known))


def hand_starts(game: Game) -> list[int]:
    """Where each hand begins in `game.actions`, and where the last finished one ends."""
    starts = [0]
    for result in game.history:
        end, cards = starts[-1], 52 + int(result._table["passes"].sum())
        while cards:
            cards -= game.actions[end] < NIL
            end += 1
        starts.append(end)
    return starts


def rewound(game: Game, moves: int) -> Game:
    """The game as it stood after its first `moves` actions."""
    start = game._start
    options = {option: getattr(start, option) for option in OPTIONS}
    earlier = Game(start.rules, start.seed, episode=game.episode, **options)
    for action in game.actions[:moves]:
        earlier.step(action)
    return earlier


def write_record(
    path: str | PathLike[str],
    game: Game,
    players: Sequence[str],
    *,
    table: dict[str, Any] | None = None,
    people: Collection[int] | None = None,
) -> None:
    """Write `game`, finished or not, with its four players' names by seat.

    `people` lists the seats that people hold; by default, those named "you".
    """
    _check_replays(game)
    start, seated = game._start, _checked_players(players)
    header = {"format": FORMAT, "version": VERSION, "rules": start.rules.changes()}
    header |= {"seed": start.seed, "players": seated, "people": _checked_people(people, seated)}
    unusual = {option: getattr(start, option) for option in OPTIONS} | {"table": table}
    header |= {key: value for key, value in unusual.items() if value not in (None, (0, 0))}
    if game.episode != "match":
        header["episode"] = game.episode
    lines = [header]
    for number, (first, end) in enumerate(pairwise([*hand_starts(game), len(game.actions)])):
        if first < end:
            names = [_ACTION_NAMES[action] for action in game.actions[first:end]]
            lines.append({"hand": number + 1, "actions": names})
        if number < len(game.history):
            lines[-1]["scores"] = game.history[number].scores
    data = "".join(json.dumps(line) + "\n" for line in lines).encode()
    if len(data) > SIZE_LIMIT:
        raise SpadesError(f"{path} would be larger than the limit of {SIZE_LIMIT:,} bytes")
    write_atomically(Path(path), data)


def read_record(path: str | PathLike[str]) -> Record:
    """The game in a record or a save. An error names the file, the line and the cause."""
    record = None
    for number, line in enumerate(read_text(Path(path), SIZE_LIMIT).split("\n"), 1):
        if not line.strip():
            continue
        try:
            if record is None:
                record = _read_header(json_object(line))
            else:
                _play_hand(record.game, json_object(line))
        except SpadesError as error:
            kind = NewerFileError if isinstance(error, NewerFileError) else SpadesError
            raise kind(f"{path}, line {number}: {error}") from None
    if record is None:
        raise SpadesError(f"{path} is empty")
    return record


def _check_replays(game: Game) -> None:
    if not isinstance(game, Game):
        raise SpadesError(f"a record holds a Game, not {quote(game)}")
    if game._redealt or game._table["seed"] != game.seed:  # the second, for a pickle of release 0.1
        raise SpadesError(
            "this game cannot be recorded: after redeal or sample_game, its actions do not lead "
            "from its seed to its cards"
        )


def _checked_people(people: object, players: Sequence[str]) -> tuple[int, ...]:
    if people is None:
        return tuple(seat for seat, name in enumerate(players) if name == _PERSON)
    seats = list(people) if isinstance(people, set | frozenset | range) else items("people", people)
    return tuple(sorted({whole_number("a seat in people", seat, 0, 3) for seat in seats}))


def _checked_players(players: object) -> tuple[str, ...]:
    names = items("players", players, 4)
    for name in names:
        if not isinstance(name, str) or len(name) > _LONGEST_NAME:
            raise SpadesError(f"a player's name is a short text, not {quote(name)}")
    return tuple(map(str, names))


def _read_header(fields: dict[str, Any]) -> Record:
    check_format(fields, FORMAT, VERSION, _HEADER_KEYS)
    if fields.get("seed") is None and fields.get("hands") is None:
        raise SpadesError("a record needs a seed, or the hands of its deal")
    seed = 0 if fields.get("seed") is None else check_seed(fields["seed"])
    options = {option: fields.get(option) for option in OPTIONS}
    game = Game(fields.get("rules"), seed, episode=fields.get("episode", "match"), **options)
    table = fields.get("table")
    if not isinstance(table, dict | None):
        raise SpadesError(f"table must be a JSON object, not {quote(table)}")
    players = _checked_players(fields.get("players", ["unknown"] * 4))
    return Record(game, players, table, _checked_people(fields.get("people"), players))


def _play_hand(game: Game, fields: dict[str, Any]) -> None:
    check_keys(fields, _HAND_KEYS)
    due = len(game.history) + 1
    if fields.get("hand", due) != due:
        raise SpadesError(f"hand {due} is due here, not {quote(fields['hand'])}")
    for place, action in enumerate(items("actions", fields.get("actions")), 1):
        try:
            if len(game.history) == due:
                raise SpadesError("the hand is already over")
            # A bare number is a bid, as in the line protocol.
            game.step(action if isinstance(action, str) else quote(action))
        except SpadesError as error:
            raise SpadesError(f"action {place}, {quote(action)}: {error}") from None
    if "scores" in fields and (len(game.history) != due or fields["scores"] != game.scores):
        found = game.scores if len(game.history) == due else "an unfinished hand"
        raise SpadesError(f"scores says {quote(fields['scores'])}, but the actions give {found}")
