"""The review of a record file: every move in it, from any seat, with a model's opinion of each."""

from dataclasses import dataclass, replace
from pathlib import Path

from spades_env.agents.coach.judge import Judge
from spades_env.errors import SpadesError, printable
from spades_env.game import Game
from spades_env.record import read_record
from spades_env.table.agent_pool import AgentPool
from spades_env.table.house_rules import rules_words
from spades_env.table.match import agent_title, occupants_of
from spades_env.table.narration import SceneBuilder
from spades_env.table.opinions import ModelInspector, Opinion
from spades_env.table.rating import Rating, seat_ratings
from spades_env.table.reviewing import ReviewPresenter
from spades_env.wording import Names, plural, side_name

DEFAULT_MODEL = "champion"


@dataclass(frozen=True)
class RecordSummary:
    file_name: str
    rules: str  # in words
    result: str
    players: list[str]  # by seat: a person's name, or an agent's seat and its name
    seat: int  # the one to review first
    model: str
    shows_model: bool  # whether the model's opinions are shown from the start


class OpenRecord:
    """A record that has been read, and the model whose opinions go with it. Nothing is stored.

    Args:
        path: The record.
        model: A name for `Teacher`. By default, `champion`.

    Raises:
        SpadesError: The record cannot be read or has no move, or the model cannot be loaded.
    """

    def __init__(self, path: Path, model: str | None = None) -> None:
        record = read_record(path)
        if not record.game.actions:
            raise SpadesError(f"{path} has no move to review")
        self.game, self.occupants = record.game, occupants_of(record.players, record.people)
        names = [occupant.label(seat) for seat, occupant in enumerate(self.occupants)]
        self.inspector = ModelInspector(DEFAULT_MODEL if model is None else model, self.game.rules)
        self.summary = RecordSummary(
            file_name=printable(path.name),
            rules=rules_words(self.game.rules),
            result=_result_words(self.game, names),
            players=[
                name if occupant.is_person else f"{name} ({agent_title(occupant.name)})"
                for name, occupant in zip(names, self.occupants, strict=True)
            ],
            seat=min(record.people, default=0),
            model=self.inspector.title,
            shows_model=model is not None,
        )


class RecordPresenter(ReviewPresenter):
    """Unlike a review at the table, it has the unfinished hand, and turns to the chosen seat."""

    def __init__(
        self, coach: Judge, agents: AgentPool, record: OpenRecord, names: Names, seat: int
    ) -> None:
        builder = SceneBuilder(seat, "", "review", names, record.occupants)
        ratings = seat_ratings(record.occupants, Rating.value)
        super().__init__(coach, agents, record.game, builder, [seat], ratings, unfinished=True)
        self._inspector = record.inspector

    def choose_seat(self, seat: int) -> None:
        super().choose_seat(seat)
        self.builder = replace(self.builder, seat=seat)

    def opinions(self, hand: int) -> list[Opinion]:
        """Slow. The model's opinion at each move of a hand, whichever seat made it."""
        return self._inspector.opinions(self.review.moves(hand))


def _result_words(game: Game, names: Names) -> str:
    hands = plural(len(game.history), "hand")
    scores = ", ".join(f"{side_name(names, side)} {game.scores[side]}" for side in range(2))
    return f"After {hands}: {scores}" if game.over else f"Unfinished, after {hands}: {scores}"
