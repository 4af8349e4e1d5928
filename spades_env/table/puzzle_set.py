"""The puzzles that ship with the table. scripts/make_puzzles.py makes them."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from spades_env.agents.coach.difficulty import Difficulty
from spades_env.files import json_object
from spades_env.game import Game
from spades_env.validation import split_version, validate

FORMAT, VERSION = "spades-puzzles", 1
SHIPPED_FILE = Path(__file__).with_name("puzzles.jsonl")


@dataclass(frozen=True)
class ShippedPuzzle:
    """A position under the classic rules, with South to move. Cards and moves are as typed."""

    id: str  # a hash of the position, so that a schedule outlasts a new set
    technique: str
    difficulty: Difficulty
    answers: tuple[str, ...]  # one move, or equivalent cards
    hands: tuple[str, str, str, str]
    dealer: int
    scores: tuple[int, int]
    bags: tuple[int, int]
    moves: str

    def game(self) -> Game:
        hands = [hand.split() for hand in self.hands]
        game = Game(
            "classic", 0, hands=hands, dealer=self.dealer, scores=self.scores, bags=self.bags
        )
        for move in self.moves.split():
            game.step(move)
        return game


@cache
def shipped_puzzles() -> dict[str, ShippedPuzzle]:
    """By their ids."""
    header, *lines = map(json_object, SHIPPED_FILE.read_text(encoding="utf-8").splitlines())
    split_version(header, FORMAT, VERSION)
    return {line["id"]: validate(ShippedPuzzle, line) for line in lines}
