"""The review of a record or a scorepad in the browser: every move in it, from any seat."""

from dataclasses import dataclass, replace
from pathlib import Path

from spades_env.agents.coach.judge import Judge
from spades_env.errors import SpadesError
from spades_env.game import Game
from spades_env.table.agent_pool import AgentPool
from spades_env.table.house_rules import rules_words
from spades_env.table.match import agent_title
from spades_env.table.match_file import MatchFile
from spades_env.table.narration import SceneBuilder
from spades_env.table.opinions import ModelInspector
from spades_env.table.rating import Rating, seat_ratings
from spades_env.table.reviewing import ReviewPresenter
from spades_env.wording import Names, plural, side_name

DEFAULT_MODEL = "champion"


@dataclass(frozen=True)
class RecordSummary:
    title: str
    rules: str  # in words
    result: str
    assumed: list[str]
    players: list[str]  # by seat: a person's name, or an agent's seat and its name
    seat: int  # the one to review first
    model: str = ""  # whose opinions go with the review, if any
    shows_model: bool = False  # whether they are shown from the start

    @classmethod
    def of(cls, file: MatchFile) -> "RecordSummary":
        game, occupants = file.record.game, file.occupants
        if not game.actions:
            raise SpadesError(f"{file.title} has no move to review")
        names = [occupant.label(seat) for seat, occupant in enumerate(occupants)]
        return cls(
            title=file.title,
            rules=rules_words(game.rules),
            result=_result_words(game, names),
            assumed=file.assumed,
            players=[
                name if occupant.is_person else f"{name} ({agent_title(occupant.name)})"
                for name, occupant in zip(names, occupants, strict=True)
            ],
            seat=min(file.record.people, default=0),
        )


class OpenRecord:
    """A file that has been read, and the model whose opinions go with it. Nothing is stored.

    Args:
        path: A record or a scorepad.
        model: A name for `Teacher`. By default, `champion`.

    Raises:
        SpadesError: The file cannot be read or has no move, or the model cannot be loaded.
    """

    def __init__(self, path: Path, model: str | None = None) -> None:
        self.file = MatchFile.read(path)
        summary, rules = RecordSummary.of(self.file), self.file.record.game.rules
        self.inspector = ModelInspector(DEFAULT_MODEL if model is None else model, rules)
        self.summary = replace(summary, model=self.inspector.title, shows_model=model is not None)


class RecordPresenter(ReviewPresenter):
    """Unlike a review at the table, it has the unfinished hand, and turns to the chosen seat."""

    def __init__(
        self, coach: Judge, agents: AgentPool | None, file: MatchFile, names: Names, seat: int
    ) -> None:
        builder = SceneBuilder(seat, "", "review", names, file.occupants)
        ratings = seat_ratings(file.occupants, Rating.value)
        super().__init__(coach, agents, file.record.game, builder, [seat], ratings, unfinished=True)

    def choose_seat(self, seat: int) -> None:
        super().choose_seat(seat)
        self.builder = replace(self.builder, seat=seat)


def _result_words(game: Game, names: Names) -> str:
    hands = plural(len(game.history), "hand")
    scores = ", ".join(f"{side_name(names, side)} {game.scores[side]}" for side in range(2))
    return f"After {hands}: {scores}" if game.over else f"Unfinished, after {hands}: {scores}"
