"""The daily deal's board, as a player is shown it, and par."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from spades_env.agents.calling import legal_choice
from spades_env.errors import one_of
from spades_env.game import Game
from spades_env.table.match import LEVELS, agent_title, level_of, today
from spades_env.table.options import OptionValue, partner_beside
from spades_env.table.profile import Profile
from spades_env.table.scene import Progress
from spades_env.table.store.board import BoardStore
from spades_env.table.store.players import PlayerStore

PAR_PLAYER = "champion"
ROWS_SHOWN = 50  # and the player's own, wherever it stands


@dataclass(frozen=True)
class BoardRow:
    rank: int
    name: str
    ours: int
    theirs: int
    is_finished: bool
    is_own: bool


@dataclass(frozen=True)
class Board:
    day: str
    level: str
    levels: list[OptionValue]  # each with the number of tries at it
    rows: list[BoardRow]
    par: tuple[int, int] | None  # None until `play_par` has been run


class DailyDeal:
    """Today's deal or yesterday's, as one player sees it."""

    def __init__(self, profile: Profile, *, is_yesterdays: bool) -> None:
        self.day = (date.fromisoformat(today()) - timedelta(days=is_yesterdays)).isoformat()
        self._profile, self._seed = profile, profile.daily_seed(self.day)
        self._store = BoardStore(profile.database, self._seed)

    def board(self, level: str = "") -> Board:
        """By default, at the level of the player's own try, or else of their options."""
        profile, counts = self._profile, self._store.tries_by_level()
        own = self._store.level_of(profile.id) or level_of(profile.preferences.opponents)
        level = one_of("level", level or own or PAR_PLAYER, LEVELS)
        rows, rank, margin = [], 0, None
        for place, each in enumerate(self._store.tries(level), 1):
            if (each.is_finished, each.ours - each.theirs) != margin:  # equal results share a rank
                rank, margin = place, (each.is_finished, each.ours - each.theirs)
            is_own, is_finished = each.player == profile.id, bool(each.is_finished)
            if place <= ROWS_SHOWN or is_own:
                rows.append(BoardRow(rank, each.name, each.ours, each.theirs, is_finished, is_own))
        levels = [
            OptionValue(name, agent_title(name) + (f" ({counts[name]})" if name in counts else ""))
            for name in LEVELS
        ]
        return Board(self.day, level, levels, rows, self._store.par(level))

    def play_par(self, level: str) -> Iterator[Progress]:
        """Slow. Unless par is known, PAR_PLAYER plays the match in the person's seat."""
        names = PAR_PLAYER, one_of("level", level, LEVELS), partner_beside(level), level
        agents, game = list(map(self._profile.agents.agent, names)), Game("classic", self._seed)
        while self._store.par(level) is None:  # another player may be asking for it too
            yield Progress(max(*game.scores, 0), game.rules.target)
            hands = len(game.history)
            while len(game.history) == hands:
                view = game.view()
                game.step(legal_choice(agents[view.seat], view, game.luck))
            if game.over:
                self._store.set_par(level, (game.scores[0], game.scores[1]))

    def erase_name(self, level: str, name: str) -> None:
        """For the host: take a name off the board. Its results stay, without a name."""
        for each in self._store.tries(one_of("level", level, LEVELS)):
            if each.name == name:
                PlayerStore(self._profile.database, each.player).set_name("")
