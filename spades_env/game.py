"""The referee: one match, every card in sight, every move checked."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from operator import index
from typing import Literal, get_args

import numpy as np

from spades_env._core.copies import copy_tables, hide_all
from spades_env._core.deal import move_seed
from spades_env._core.layout import HAND_OVER, NOBODY, Ints, Tables
from spades_env._core.moves import try_step
from spades_env._core.redeal import redeal_all, scratch
from spades_env.cards import ACTIONS, parse_action
from spades_env.errors import IllegalActionError, SpadesError, one_of, quote, whole_number
from spades_env.refusal import why_illegal
from spades_env.rules import Rules
from spades_env.scorecard import HandResult
from spades_env.start import Start, check_seed
from spades_env.view import Position, View, card_names

Episode = Literal["match", "hand"]


def check_episode(episode: Episode) -> Episode:
    return one_of("episode", episode, get_args(Episode))


def as_action(move: object) -> int:
    """The action for a number or a typed move; -1 for a number that is no action."""
    if isinstance(move, str):
        try:
            return parse_action(move)
        except SpadesError as error:
            raise IllegalActionError(str(error)) from None
    try:
        if isinstance(move, bool):
            raise TypeError
        action = index(move)  # type: ignore[arg-type]
    except TypeError:
        raise IllegalActionError(f"an action is a whole number, not {quote(move)}") from None
    return action if 0 <= action < ACTIONS else -1


def deal_unseen(tables: Tables, seats: Ints, seeds: Ints) -> None:
    """Make each table or view a referee's table, with all that its seat cannot see dealt again."""
    redeal_all(tables, seats, seeds, scratch())
    tables["seed"], tables["viewer"] = seeds, NOBODY


class Game(Position):
    """A match of Spades, or with `episode="hand"` its first hand.

    `hands` fixes the first deal; the seed decides the others, and the dealer if none is given.
    """

    _redealt = False

    def __init__(
        self,
        rules: Rules | str | None = None,
        seed: int | None = None,
        *,
        episode: Episode = "match",
        hands: Sequence[Sequence[str]] | None = None,
        dealer: int | None = None,
        scores: Sequence[int] | None = None,
        bags: Sequence[int] | None = None,
    ) -> None:
        episode = check_episode(episode)
        self._begin(Start.checked(rules, seed, hands, dealer, scores, bags), episode)

    @classmethod
    def _from_start(cls, start: Start, episode: Episode) -> "Game":
        game = cls.__new__(cls)
        game._begin(start, episode)
        return game

    def _begin(self, start: Start, episode: Episode) -> None:
        super().__init__(start.deal())
        self._start, self.episode = start, episode
        self.actions: list[int] = []  # every action so far
        self.history: list[HandResult] = []  # every finished hand

    @property
    def seed(self) -> int | None:
        """None only for a game from a record that has no seed."""
        return self._start.seed

    @property
    def hands(self) -> list[list[str]]:
        """The cards that each seat holds."""
        return [card_names(self._table, cards) for cards in self._table["hands"]]

    @property
    def over(self) -> bool:
        return self.turn is None

    @property
    def truncated(self) -> bool:
        """Whether the match reached `max_hands` with no winner."""
        return bool(self._table["match_over"]) and self.winner is None

    @property
    def legal_actions(self) -> list[int]:
        return self._legal_actions()

    @property
    def luck(self) -> int:
        """A seed for the agent that moves now, so that a replayed match goes as it did."""
        return move_seed(self._table)

    def view(self, seat: int | None = None) -> View:
        """What `seat` knows; by default, the seat to move."""
        seat = int(self._table["turn"]) if seat is None else whole_number("seat", seat, 0, 3)
        tables = copy_tables(self._tables)
        hide_all(tables, seat)
        return View(tables)

    def step(self, action: int | str) -> HandResult | None:
        """Make a move, by number or as typed (`"QH"`, `"4"`, `"nil"`, `"look"`).

        A move that ends a hand returns its result, and the next hand is dealt at once.
        """
        number = as_action(action)
        phase = try_step(self._tables, number)
        if phase < 0:
            raise IllegalActionError(why_illegal(self.view(), number))
        self.actions.append(number)
        return self._finish_hand() if phase == HAND_OVER else None

    def _finish_hand(self) -> HandResult:
        result = HandResult(self._tables)
        self.history.append(result)
        if self.episode == "match" and not self._table["match_over"]:
            self._start.deal_next_hand(self._table)
        return result

    def copy(self) -> "Game":
        twin = copy.copy(self)
        twin._tables = copy_tables(self._tables)
        twin.actions, twin.history = list(self.actions), list(self.history)
        return twin

    def redeal(self, seat: int, seed: int | None = None) -> "Game":
        """A copy that `seat` cannot tell from this game, with all that it cannot see dealt again.

        Later hands are dealt from the new seed. The copy's `actions` no longer replay to it.
        """
        seat, seed = whole_number("seat", seat, 0, 3), check_seed(seed)
        twin = self.copy()
        twin._deal_unseen(seat, seed)
        return twin

    @classmethod
    def _sampled(cls, view: View, seed: int | None) -> "Game":
        game = cls(view.rules, seed)
        game._tables = copy_tables(view._tables)
        game._deal_unseen(view.seat, game._start.table_seed)
        return game

    def _deal_unseen(self, seat: int, seed: int) -> None:
        deal_unseen(self._tables, np.array([seat], np.int64), np.array([seed], np.int64))
        self._start = replace(self._start, later_deals=())  # the seat has not seen those either
        self._redealt = True

    def __repr__(self) -> str:
        return f"Game({str(self.rules)!r}, hand {self.hand_number + 1}, scores={self.scores})"
