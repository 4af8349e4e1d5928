"""What `SyncVectorEnv` keeps for each of its environments, kept here for each table."""

from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np

from spades_env._core.episodes import Flags
from spades_env._core.layout import Ints, Tables
from spades_env._core.seated import next_seeds
from spades_env.gym.seeding import NO_SEED, counted_from, own_seed
from spades_env.observation import observe_seat
from spades_env.render import RENDER_METADATA, render
from spades_env.rows import view_at

if TYPE_CHECKING:
    from spades_env.gym.vector import OneSeatVectorEnv

Infos = dict[str, Any]
LIST = "_list"  # ends a render mode that collects every frame


class OneTable(gymnasium.Env[Any, Any]):
    """What `call`, `get_attr` and `set_attr` reach."""

    def __init__(self, vector: "OneSeatVectorEnv", row: int) -> None:
        self._vector, self._row = vector, row
        self.metadata, self.render_mode, self.spec = (
            RENDER_METADATA,
            vector.render_mode,
            vector.spec,
        )
        self.observation_space = vector.single_observation_space
        self.action_space = vector.single_action_space
        self._frames: list[Any] = []

    def seed_with(self, seed: int) -> None:
        super().reset(seed=None if seed == NO_SEED else int(seed))

    def reset(self, **_: Any) -> Any:
        raise NotImplementedError("reset some tables with the vector's option reset_mask")

    def action_masks(self) -> Flags:
        table = self._vector._tables[self._row : self._row + 1]
        return observe_seat(table, self._vector._company.seat, False)["action_mask"].astype(bool)

    def render(self) -> Any:
        if not collects(self.render_mode):
            return self._draw()
        frames, self._frames = self._frames, []
        return frames

    def collect(self, restarted: bool) -> None:
        """As Gymnasium's `RenderCollection` does after each reset and step."""
        self._frames = [*([] if restarted else self._frames), self._draw()]

    def _draw(self) -> Any:
        view = view_at(self._vector._tables, self._row, self._vector._company.seat)
        return render(view, self.render_mode and self.render_mode.removesuffix(LIST))


class Singles:
    """Each table's own environment, made when first asked for, and the seeds that it would use."""

    def __init__(self, vector: "OneSeatVectorEnv") -> None:
        self._vector = vector
        self._seeded = np.full(vector.num_envs, NO_SEED)  # what each was last given
        self._made: dict[int, OneTable] = {}

    def __getitem__(self, row: int) -> OneTable:
        if row not in self._made:
            self._made[row] = OneTable(self._vector, row)
            self._made[row].seed_with(self._seeded[row])
        return self._made[row]

    def note_seeds(self, given: Ints) -> None:
        self._seeded = np.where(given == NO_SEED, self._seeded, given)
        for row, single in self._made.items():
            single.seed_with(given[row])

    def next_seeds(self, rows: Ints) -> Ints:
        """For tables that are reset without one."""
        vector, started = self._vector, self._vector._started
        if started is None:
            seeds = self._seeded[rows] = counted_from(vector.np_random_seed, vector)[rows]
        else:
            next_seeds(started, rows, seeds := np.empty(len(rows), np.int64))
        for place, row in enumerate(rows.tolist() if self._made else ()):
            if (seed := own_seed(self[row], first=started is None)) is not None:
                seeds[place] = seed
        return seeds

    def collect(self, moved: Flags, restarted: Flags) -> None:
        if collects(self._vector.render_mode):
            for row in np.flatnonzero(moved).tolist():
                self[row].collect(restarted[row])


def collects(render_mode: object) -> bool:
    return render_mode in (f"ansi{LIST}", f"rgb_array{LIST}")


def flagged(values: Infos, present: Flags) -> Infos:
    """Gymnasium's form for infos: beside each key, `_key` says which tables have it."""
    return values | {f"_{key}": present.copy() for key in values}


def side_infos(tables: Tables, side: int) -> dict[str, Ints]:
    columns = {
        "hand_number": tables["hand_number"],
        "score": tables["scores"][:, side],
        "opponent_score": tables["scores"][:, 1 - side],
        "bags": tables["bags"][:, side],
        "opponent_bags": tables["bags"][:, 1 - side],
        "won": tables["winner"] == side,
    }
    return {name: column.astype(np.int64) for name, column in columns.items()}
