"""A played game as JSON Lines: a header, then one line for each hand. See docs/records.md.

Reading a record replays its moves, so the result is a legal game or an error. The players' names
are only text, and nothing here loads an agent.
"""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from spades_env._core.layout import Ints
from spades_env.cards import ACTIONS, NIL, action_name
from spades_env.errors import SpadesError, items, quote, true_or_false, whole_number
from spades_env.files import json_object, read_text, write_atomically
from spades_env.game import Episode, Game
from spades_env.game_start import FixedDeal, GameStart
from spades_env.notation import read_seat
from spades_env.pickling import Picklable
from spades_env.recorded_hands import RecordedHands, RecordedMatch, SeatChoice, SeatFilter
from spades_env.rules import Rules
from spades_env.validation import Int, NewerFileError, split_version, validate
from spades_env.views import Views, views_of

__all__ = ["decisions", "read_record", "write_record"]

FORMAT = "spades-record"
VERSION = 3
SUFFIX = ".jsonl"
SIZE_LIMIT = 16 << 20  # more than the longest match that `Rules` allows, with all its deals

_LONGEST_NAME = 4096
_PERSON = "you"  # the name that marks a person, where `people` is not given
_ACTION_NAMES = tuple(map(action_name, range(ACTIONS)))

Paths = str | PathLike[str] | Iterable[str | PathLike[str]]

_Seat = Annotated[Int, Field(ge=0, le=3)]
_Pair = Annotated[list[Int], Field(min_length=2, max_length=2)]


@dataclass(frozen=True)
class Record(Picklable):
    """What `read_record` returns.

    Attributes:
        game: The game, after all the recorded moves.
        players: Four names, by seat.
        table: The table's own notes, which this module stores without reading them.
        people: The seats that people held. Their names are never taken for an agent's.
    """

    game: Game
    players: tuple[str, ...]
    table: dict[str, Any] | None = None
    people: tuple[int, ...] = ()


@dataclass(kw_only=True)
class _DealFields:
    hands: list[list[str] | str] | str | None = None
    dealer: _Seat | str | None = None

    def deal(self, rules: Rules, names: Sequence[str] = ()) -> FixedDeal:
        dealer = read_seat(self.dealer, names) if isinstance(self.dealer, str) else self.dealer
        return FixedDeal.checked(rules, self.hands, dealer)


@dataclass(kw_only=True)
class _StartFields(_DealFields):
    rules: dict[str, Any] | str | None = None
    seed: Int | None = None
    episode: Episode = "match"
    scores: _Pair | None = None
    bags: _Pair | None = None

    def start(self, names: Sequence[str] = ()) -> GameStart:
        start = GameStart.checked(self.rules, self.seed, scores=self.scores, bags=self.bags)
        # `checked` replaces a seed of None with a random one.
        return replace(start, seed=self.seed).with_deals([self.deal(start.rules, names)])


@dataclass(kw_only=True)
class _GameHeader(_StartFields):
    later_deals: list[_DealFields] = field(default_factory=list)


@dataclass(kw_only=True)
class _HeaderLine(_StartFields):
    players: list[str] = field(default_factory=lambda: ["unknown"] * 4)
    people: list[_Seat] | None = None
    table: dict[str, Any] | None = None


@dataclass(kw_only=True)
class _HandLine(_DealFields):
    actions: list[str | Int]
    hand: Annotated[Int, Field(ge=1)] | None = None
    scores: _Pair | None = None

    @property
    def has_deal(self) -> bool:
        return self.hands is not None or self.dealer is not None


def write_record(
    path: str | PathLike[str],
    game: Game,
    players: Sequence[str],
    *,
    table: dict[str, Any] | None = None,
    people: Collection[int] | None = None,
    with_seed: bool = True,
) -> None:
    """Write a game, finished or not. An existing file is replaced in one step.

    Args:
        path: The file to write.
        game: The game.
        players: Four names, by seat.
        table: Notes for `Record.table`, ready for JSON.
        people: The seats that people hold. By default, those named "you".
        with_seed: If false, or if the game has no seed, each hand's deal is written instead.

    Raises:
        SpadesError: An argument is invalid, the game came from `redeal` or `sample_game`, or the
            file cannot be written.
    """
    is_seeded = true_or_false("with_seed", with_seed)
    data = record_text(game, players, table=table, people=people, with_seed=is_seeded).encode()
    if len(data) > SIZE_LIMIT:
        raise SpadesError(f"{path} would be larger than the limit of {SIZE_LIMIT:,} bytes")
    write_atomically(Path(path), data)


def record_text(
    game: Game,
    players: Sequence[str],
    *,
    table: dict[str, Any] | None = None,
    people: Collection[int] | None = None,
    with_seed: bool = True,
    finished_hands_only: bool = False,
) -> str:
    """What `write_record` writes.

    With `finished_hands_only`, it has no seed, and nothing of a hand that is still being played.
    """
    start, names = _replayable_start(game), _check_players(players)
    if finished_hands_only:
        start, game = start.without_seed(len(game.history)), rewound(game, hand_starts(game)[-1])
    elif not with_seed or start.seed is None:
        start = start.without_seed(game.hand_number + 1)
    header = {"format": FORMAT, "version": VERSION} | _start_fields(start, game.episode)
    header |= {"players": names, "people": _check_people(people, names)}
    if table is not None:
        header["table"] = table
    return "".join(json.dumps(line) + "\n" for line in [header, *_hand_lines(game, start)])


def read_record(path: str | PathLike[str]) -> Record:
    """Read a record of any version, and replay its moves.

    Args:
        path: The file to read.

    Returns:
        A `Record`, with `game`, `players` and `people`. If the file has no seed, `game.seed` is
        None.

    Raises:
        SpadesError: The file cannot be read, is from a newer release, or does not hold a legal
            game. The message names the file, the line and the cause.
    """
    return parse_record(read_text(Path(path), SIZE_LIMIT), str(path))


def parse_record(content: str, source: str) -> Record:
    """`read_record` for a record's text. `source` is what errors call it."""
    texts = enumerate(content.split("\n"), 1)
    lines = [(f"{source}, line {number}", text) for number, text in texts if text.strip()]
    if not lines:
        raise SpadesError(f"{source} is empty")
    header_place, header_text = lines[0]
    with _located(header_place):
        if header_text.strip() in ("[", "{"):  # indented JSON
            raise SpadesError("a record has one whole JSON object on each line")
        version, fields = split_version(json_object(header_text), FORMAT, VERSION)
        header = validate(_HeaderLine, fields)
        players = _check_players(header.players)
        start = header.start(players)
    # Versions 1 and 2 used the seed 0 for whatever a header with `hands` left open.
    implied_seed = version < 3 and start.seed is None and start.hands is not None
    if implied_seed:
        start = replace(start, seed=0)

    hand_lines: list[tuple[str, _HandLine]] = []
    deals = [FixedDeal(start.hands, start.dealer)]
    for place, text in lines[1:]:
        with _located(place):
            line = validate(_HandLine, json_object(text))
            _add_deal(deals, start, line, len(hand_lines), players)
        hand_lines.append((place, line))
    with _located(header_place):
        game = _new_game(start.with_deals(deals), header.episode)
    for index, (place, line) in enumerate(hand_lines):
        with _located(place):
            _replay_hand(game, line, index)
    if implied_seed:
        seedless = Game._from_start(game._start.without_seed(game.hand_number + 1), game.episode)
        game = _replay(seedless, game.actions)
    return Record(game, players, header.table, _check_people(header.people, players))


def decisions(
    paths: Paths, seats: SeatChoice = "all", *, distinct: bool = False
) -> tuple[Views, Ints]:
    """The moves in records, each with what its seat could see.

    Args:
        paths: A record, a folder of them, or a list of either.
        seats: "all"; "people", for the moves that people made unaided; a seat from 0 to 3; a
            player's name; or a list of those.
        distinct: If true, the result is what `spades train --imitate` learns from, and fits the
            mask of `observe(views, distinct=True)`. Forced moves are left out, and each card is
            replaced by the lowest that is equivalent to it.

    Returns:
        n views, and the action taken in each, int64 of shape (n,). They are in the order played.

    Raises:
        SpadesError: A record cannot be read, a folder has none, or a name is in none of them.
    """
    hands = hands_in_records(paths, seats)
    positions, rows, actions, _ = hands.replay(true_or_false("distinct", distinct))
    return views_of(positions, np.arange(len(rows)), hands.past.take(rows))[0], actions


def hands_in_records(paths: Paths, seats: SeatChoice) -> RecordedHands:
    """The hands in records. The arguments are those of `decisions`."""
    chosen = SeatFilter(seats)

    def read(path: Path) -> RecordedMatch:
        record = read_record(path)
        with _located(f"{path}, in the header's table"):
            moves, notes = len(record.game.actions), record.table or {}
            wanted = chosen.wanted_moves(moves, record.players, record.people, notes)
        return RecordedMatch(record.game, hand_starts(record.game), wanted)

    hands = RecordedHands.of(map(read, _record_files(paths)))
    chosen.check_names()
    return hands


def records_in(folder: Path) -> list[Path]:
    """The records in a folder and in those below it. Hidden files and folders are skipped."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() == SUFFIX
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


def _record_files(paths: Paths) -> Iterator[Path]:
    is_single = isinstance(paths, str) or not isinstance(paths, Iterable)
    for given in [paths] if is_single else list(paths):  # type: ignore[arg-type]
        if not isinstance(given, str | PathLike):
            raise SpadesError(f"paths must be records or folders of them, not {quote(given)}")
        if not (path := Path(given)).is_dir():
            yield path
        elif found := records_in(path):
            yield from found
        else:
            raise SpadesError(f"{path} holds no records: their names end in {SUFFIX}")


def game_header(game: Game) -> dict[str, Any]:
    """Everything that fixes a game apart from its actions. It does not change during the game.

    Returns:
        Plain JSON values under the keys of a record's header, and `later_deals` if the game fixes
        deals after the first. Keys that have their default value are left out.

    Raises:
        SpadesError: The game came from `redeal` or `sample_game`.
    """
    start = _replayable_start(game)
    header = _start_fields(start, game.episode) | _deal_fields(FixedDeal(start.hands, start.dealer))
    if start.later_deals:
        header["later_deals"] = [_deal_fields(deal) for deal in start.later_deals]
    return header


def game_from_header(header: Mapping[str, Any], actions: Iterable[int]) -> Game:
    """The game that `game_header` described, after `actions`.

    Raises:
        SpadesError: The header is invalid, or an action is illegal.
    """
    fields = validate(_GameHeader, header)
    start = fields.start()
    later = (deal.deal(start.rules) for deal in fields.later_deals)
    return _replay(_new_game(replace(start, later_deals=tuple(later)), fields.episode), actions)


def hand_starts(game: Game) -> list[int]:
    """The index in `game.actions` where each finished hand begins, then where the last one ends."""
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
    return _replay(Game._from_start(game._start, game.episode), game.actions[:moves])


def _replayable_start(game: Game) -> GameStart:
    if not isinstance(game, Game):
        raise SpadesError(f"a record holds a Game, not {quote(game)}")
    if game._redealt:
        raise SpadesError(
            "this game cannot be recorded: after redeal or sample_game, its actions do not lead "
            "from its seed to its cards"
        )
    return game._start


def _check_players(players: object) -> tuple[str, ...]:
    names = items("players", players, 4)
    for name in names:
        if not isinstance(name, str) or len(name) > _LONGEST_NAME:
            raise SpadesError(f"a player's name is a short text, not {quote(name)}")
    return tuple(map(str, names))


def _check_people(people: object, players: Sequence[str]) -> tuple[int, ...]:
    if people is None:
        return tuple(seat for seat, name in enumerate(players) if name == _PERSON)
    seats = list(people) if isinstance(people, set | frozenset | range) else items("people", people)
    return tuple(sorted({whole_number("a seat in people", seat, 0, 3) for seat in seats}))


def _start_fields(start: GameStart, episode: Episode) -> dict[str, Any]:
    fields: dict[str, Any] = {"rules": start.rules.changes()}
    if start.seed is not None:
        fields["seed"] = start.seed
    if any(start.scores):
        fields["scores"] = list(start.scores)
    if any(start.bags):
        fields["bags"] = list(start.bags)
    if episode != "match":
        fields["episode"] = episode
    return fields


def _deal_fields(deal: FixedDeal) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    if deal.dealer is not None:
        fields["dealer"] = deal.dealer
    if deal.hands is not None:
        fields["hands"] = [list(hand) for hand in deal.hands]
    return fields


def _hand_lines(game: Game, start: GameStart) -> Iterator[dict[str, Any]]:
    """A line for each hand that has been dealt, unless it has neither a move nor a fixed deal."""
    deals = [FixedDeal(start.hands, start.dealer), *start.later_deals]
    bounds = [*hand_starts(game), len(game.actions)][: game.hand_number + 2]
    for index, (first, end) in enumerate(pairwise(bounds)):
        deal = _deal_fields(deals[index]) if index < len(deals) else {}
        actions = [_ACTION_NAMES[action] for action in game.actions[first:end]]
        line = {"hand": index + 1, **deal, "actions": actions}
        if index < len(game.history):
            line["scores"] = game.history[index].scores
        if deal or actions:
            yield line


@contextmanager
def _located(place: str) -> Iterator[None]:
    """Start the message of any error in the block with `place`."""
    try:
        yield
    except SpadesError as error:
        kind = NewerFileError if isinstance(error, NewerFileError) else SpadesError
        raise kind(f"{place}: {error}") from None


def _add_deal(
    deals: list[FixedDeal], start: GameStart, line: _HandLine, index: int, names: Sequence[str]
) -> None:
    """Put the deal on the hand line at `index`, if it has one, at that index of `deals`."""
    if line.has_deal:
        deals += [FixedDeal()] * (index + 1 - len(deals))
        given = line.deal(start.rules, names)._asdict()
        given = {key: value for key, value in given.items() if value is not None}
        for key in given:
            if getattr(deals[index], key) is not None:
                raise SpadesError(f"the header gives the first hand's {key} too: keep only one")
        deals[index] = deals[index]._replace(**given)
    if start.seed is None and (index >= len(deals) or deals[index].hands is None):
        raise SpadesError("a record needs a seed, or the hands of every deal: this one has neither")


def _new_game(start: GameStart, episode: Episode) -> Game:
    if start.seed is None and start.hands is None:
        raise SpadesError("a record needs a seed, or the hands of every deal")
    if start.seed is None and start.dealer is None:
        raise SpadesError("without a seed, the first hand needs its dealer")
    return Game._from_start(start, episode)


def _replay(game: Game, actions: Iterable[int]) -> Game:
    for place, action in enumerate(actions, 1):
        try:
            game.step(action)
        except SpadesError as error:
            raise SpadesError(f"action {place}, {quote(action)}: {error}") from None
    return game


def _replay_hand(game: Game, line: _HandLine, index: int) -> None:
    due = len(game.history) + 1
    if line.hand not in (None, due):
        raise SpadesError(f"hand {due} is due here, not {quote(line.hand)}")
    if line.has_deal and game.over:
        raise SpadesError("the game is over, so there is no hand to deal")
    if line.has_deal and due != index + 1:
        raise SpadesError("a deal needs one line for each hand before it, and those hands finished")
    for place, action in enumerate(line.actions, 1):
        try:
            if len(game.history) == due:
                raise SpadesError("the hand is already over")
            # A bare number is a bid, as in the line protocol.
            game.step(action if isinstance(action, str) else quote(action))
        except SpadesError as error:
            raise SpadesError(f"action {place}, {quote(action)}: {error}") from None
    finished = len(game.history) == due
    if line.scores is not None and not (finished and line.scores == game.scores):
        found = game.scores if finished else "an unfinished hand"
        raise SpadesError(f"scores says {quote(line.scores)}, but the actions give {found}")
