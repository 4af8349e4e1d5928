"""A match that a player brings to be reviewed: a record or a scorepad."""

import re
from dataclasses import dataclass
from pathlib import Path

from spades_env.errors import SpadesError, printable
from spades_env.files import read_text
from spades_env.record import SIZE_LIMIT, Record, parse_record
from spades_env.scorepad import read_scorepad
from spades_env.table.match import Occupant, public_name

_STARTS_AS_JSON = re.compile(r"\s*(\[\s*)?\{")
_PERSONS_NAME = re.compile(r"[^\W\d_][^/\\:=@+]*")  # with none of the marks in an agent's name


@dataclass(frozen=True)
class MatchFile:
    """`assumed` has a sentence for each thing that a scorepad left to be assumed."""

    title: str
    record: Record
    assumed: list[str]

    @classmethod
    def read(cls, path: Path) -> "MatchFile":
        return cls.parse(read_text(path, SIZE_LIMIT), str(path))

    @classmethod
    def parse(cls, text: str, source: str) -> "MatchFile":
        """`source` is what errors call the text, such as its file's path."""
        name = printable(Path(source).name)
        if not text.strip():
            raise SpadesError(f"{source} is empty")
        if _STARTS_AS_JSON.match(text):
            return cls(name, parse_record(text, source), [])
        scorepad = read_scorepad(text, source)
        return cls(scorepad.title or name, scorepad.record, scorepad.assumed)

    @property
    def occupants(self) -> list[Occupant]:
        """A record that somebody has typed seldom says who the people are, but their names do."""
        names = self.record.players

        def is_persons(name: str) -> bool:
            is_agents = name == "unknown" or public_name(name, otherwise="") != ""
            return names.count(name) == 1 and bool(_PERSONS_NAME.fullmatch(name)) and not is_agents

        people = self.record.people
        return [
            Occupant(name, seat in people or is_persons(name)) for seat, name in enumerate(names)
        ]
