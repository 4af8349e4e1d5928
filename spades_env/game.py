"""One match: `Game` holds every card and checks every move, and `View` is what one seat knows.

Each class can make the other, so they share this module.
"""

import copy
from collections.abc import Sequence
from dataclasses import replace
from operator import index
from typing import Literal, get_args

import numpy as np

from spades_env._core.deal import move_seed
from spades_env._core.knowledge import empty_deal_counts, hide_all, redeal_all
from spades_env._core.layout import HAND_OVER, NOBODY, Ints, Tables, copy_tables
from spades_env._core.moves import try_step
from spades_env.cards import ACTIONS, CARD_NAMES, LOOK, NIL, SUIT_NAMES, action_name, suit_of
from spades_env.errors import IllegalActionError, SpadesError, one_of, quote, whole_number
from spades_env.game_start import FixedDeal, GameStart, check_seed
from spades_env.notation import parse_action
from spades_env.past_hands import PastHand, hand_bytes, read_hands
from spades_env.position import HandResult, Position, card_names
from spades_env.rules import Rules

Episode = Literal["match", "hand"]


class View(Position):
    """A copy of what one seat knows, from `Game.view`. It is all that an agent is given.

    Views compare by value.
    """

    _past = b""  # for a pickle from before views had past hands

    def __init__(self, tables: Tables, past: bytes = b"") -> None:
        self._tables, self._past = tables, past

    @property
    def seat(self) -> int:
        """The seat whose view this is, from 0 to 3."""
        return int(self._table["viewer"])

    @property
    def hand(self) -> list[str] | None:
        """The cards held, or None while the seat may still bid blind nil."""
        table, seat = self._table, self.seat
        return card_names(table, table["hands"][seat]) if table["looked"][seat] else None

    @property
    def passed(self) -> list[str]:
        """The cards given to the partner in an exchange."""
        return card_names(self._table, self._table["passed"][self.seat])

    @property
    def received(self) -> list[str]:
        """The cards taken from the partner in an exchange."""
        return card_names(self._table, self._table["passed"][self.seat ^ 2])

    @property
    def past_hands(self) -> tuple[PastHand, ...]:
        """The match's finished hands, oldest first. They never show which cards were passed."""
        return read_hands(self._past)

    @property
    def legal_actions(self) -> list[int]:
        """The seat's legal actions. The list is empty when it is not its turn."""
        return self._legal_actions() if self.turn == self.seat else []

    def sample_game(self, seed: int | None = None) -> "Game":
        """Draw a match, uniformly from those that this seat cannot tell from the real one.

        Args:
            seed: Decides the hidden cards and the later deals. By default it is random.

        Returns:
            A `Game` at this position, whose `actions` and `history` start empty. Its views
            still have this one's `past_hands`.

        Raises:
            SpadesError: The seed is not a whole number from 0 to 2**63 - 1.
        """
        game = Game(self.rules, seed)
        game._tables, game._past = copy_tables(self._tables), (0, self._past)
        game._deal_unseen(self.seat, game._start.table_seed)
        return game

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, View) or self._tables.tobytes() != other._tables.tobytes():
            return False
        # An older pickle does not know its past hands, and must still be found as a dict's key.
        return self._past == other._past or "_past" not in vars(self).keys() & vars(other)

    def __hash__(self) -> int:
        return hash(self._tables.tobytes())

    def __repr__(self) -> str:
        return f"View(seat={self.seat}, hand={self.hand}, bids={self.bids}, trick={self.trick})"

    def _repr_png_(self) -> bytes:
        from spades_env.picture import notebook_png  # only a notebook waits for Pillow to load

        return notebook_png(self, {self.seat: self.hand})


class Game(Position):
    """A match of Spades, with every card in sight.

    Args:
        rules: `Rules`, or their spelling, such as "jokers,target=300". By default, `classic`.
        seed: Decides the deals and the first dealer: 0 to 2**63 - 1. By default it is random.
        episode: "match", or "hand" to end after the first hand.
        hands: The first deal: four lists of 13 cards, by seat.
        dealer: The first dealer.
        scores: The two sides' starting scores.
        bags: The two sides' starting bags.

    Attributes:
        actions: Every action so far.
        history: The result of every finished hand.

    Raises:
        SpadesError: An argument is invalid.
    """

    # How many results of `history` have been added to the views' past hands, and those hands.
    _past = (0, b"")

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
        self._begin(GameStart.checked(rules, seed, hands, dealer, scores, bags), episode)

    @classmethod
    def _from_start(cls, start: GameStart, episode: Episode) -> "Game":
        game = cls.__new__(cls)
        game._begin(start, episode)
        return game

    def _begin(self, start: GameStart, episode: Episode) -> None:
        super().__init__(start.deal())
        self._start, self.episode = start, episode
        self.actions: list[int] = []
        self.history: list[HandResult] = []
        self._redealt = False  # whether the cards no longer follow from the start and the actions

    @property
    def seed(self) -> int | None:
        """The seed. It is None only for a game from a record that has no seed."""
        return self._start.seed

    @property
    def hands(self) -> list[list[str]]:
        """The cards that each seat holds."""
        return [card_names(self._table, cards) for cards in self._table["hands"]]

    @property
    def over(self) -> bool:
        """Whether the match has ended or, with `episode="hand"`, the hand."""
        return self.turn is None

    @property
    def truncated(self) -> bool:
        """Whether the match reached `max_hands` with no winner."""
        return bool(self._table["match_over"]) and self.winner is None

    @property
    def legal_actions(self) -> list[int]:
        """The actions that the seat to move may take. There are none once the game is over."""
        return self._legal_actions()

    @property
    def luck(self) -> int:
        """A seed for the agent that moves now, so that a replayed match goes as it did."""
        return move_seed(self._table)

    def view(self, seat: int | None = None) -> View:
        """What one seat knows.

        Args:
            seat: From 0 to 3. By default, the seat to move.

        Returns:
            A copy, which later moves do not change.

        Raises:
            SpadesError: `seat` is not a seat.
        """
        seat = int(self._table["turn"]) if seat is None else whole_number("seat", seat, 0, 3)
        return view_of(self._tables, seat, self._past_hands())

    def _past_hands(self) -> bytes:
        """They are brought up to date here, so that `step` pays nothing for them."""
        added, hands = self._past
        if added < len(self.history):
            results = self.history[added:]
            hands += b"".join(hand_bytes(result._tables) for result in results)
            self._past = added + len(results), hands
        return hands

    def step(self, action: int | str) -> HandResult | None:
        """Make a move for the seat whose turn it is.

        Args:
            action: A number from 0 to 68, or text such as "QH", "4", "nil" or "look".

        Returns:
            The hand's result if the move ended it, and otherwise None. The next hand is dealt at
            once.

        Raises:
            IllegalActionError: The move is illegal. The message says why, and nothing has changed.
        """
        number = as_action(action)
        phase = try_step(self._tables, number)
        if phase < 0:
            raise IllegalActionError(illegal_reason(self.view(), number))
        self.actions.append(number)
        return self._finish_hand() if phase == HAND_OVER else None

    def _finish_hand(self) -> HandResult:
        result = HandResult(self._tables)
        self.history.append(result)
        if self.episode == "match" and not self._table["match_over"]:
            self._start.deal_next_hand(self._table)
        return result

    def _fix_deals(self, deals: list[FixedDeal]) -> None:
        """Fix the deals of all the hands so far. The last is this hand's, which has no move yet."""
        self._start = self._start.with_deals(deals)
        self._table["seed"] = self._start.table_seed
        self._start.fix_deal(self._table, deals[-1])

    def copy(self) -> "Game":
        """An independent copy of the game."""
        duplicate = copy.copy(self)
        duplicate._tables = copy_tables(self._tables)
        duplicate.actions, duplicate.history = list(self.actions), list(self.history)
        return duplicate

    def redeal(self, seat: int, seed: int | None = None) -> "Game":
        """A copy in which all that one seat cannot see is dealt again, later hands included.

        Args:
            seat: The seat, which cannot tell the copy from this game.
            seed: Decides the new cards. By default it is random.

        Returns:
            The copy. Its `actions` no longer lead to its cards, so it cannot be recorded.

        Raises:
            SpadesError: The seat or the seed is invalid.
        """
        seat, seed = whole_number("seat", seat, 0, 3), check_seed(seed)
        duplicate = self.copy()
        duplicate._deal_unseen(seat, seed)
        return duplicate

    def _deal_unseen(self, seat: int, seed: int) -> None:
        deal_unseen(self._tables, np.array([seat], np.int64), np.array([seed], np.int64))
        if self._start.later_deals:  # the seat has not seen those either
            self._start = replace(self._start, later_deals=())
        self._redealt = True

    def __repr__(self) -> str:
        return f"Game({str(self.rules)!r}, hand {self.hand_number + 1}, scores={self.scores})"

    def _repr_png_(self) -> bytes:
        from spades_env.picture import notebook_png

        return notebook_png(self, dict(enumerate(self.hands)))


def view_of(tables: Tables, seat: int, past: bytes = b"") -> View:
    """The seat's view of `tables`, an array of one table."""
    hidden = copy_tables(tables)
    hide_all(hidden, seat)
    return View(hidden, past)


def check_episode(episode: Episode) -> Episode:
    return one_of("episode", episode, get_args(Episode))


def as_action(move: object) -> int:
    """The action for a number or a typed move, or -1 for a number that is out of range."""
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
    """Deal again all that `seats[i]` cannot see at `tables[i]`. A view becomes a full table."""
    redeal_all(tables, seats, seeds, empty_deal_counts())
    tables["seed"], tables["viewer"] = seeds, NOBODY


def illegal_reason(view: View, action: int) -> str:
    """Why an action is illegal, in a player's words. It uses only what the mover can see."""
    if view.turn is None:
        return "the game is over"
    if not 0 <= action < ACTIONS:
        return f"actions run from 0 to {ACTIONS - 1}"
    if view.phase == "bidding":
        return _illegal_bid_reason(view, action)
    if action >= NIL:
        unbid = None in view.bids
        return f"{'the first hand bids itself' if unbid else 'the bidding is over'}: choose a card"
    card, deck = CARD_NAMES[action], view.rules.deck
    hand = view.hand or []
    if card not in hand:
        return f"you do not hold {card}"
    if not view.trick:
        return "spades are not broken: lead another suit"
    led = suit_of(view.trick[0][1], deck)
    if any(suit_of(held, deck) == led for held in hand):
        return f"you must follow suit: {SUIT_NAMES[led]} were led"
    return "a spade may not be thrown on the first trick while you hold another suit"


def _illegal_bid_reason(view: View, action: int) -> str:
    rules, legal = view.rules, view.legal_actions
    minimum = f"your side must bid at least {rules.min_team_bid}"
    if view.hand is None:
        return "choose blind nil or look first" if NIL in legal else f"{minimum}: look first"
    if action < NIL:
        return "it is time to bid, not to play a card"
    if action == LOOK:
        return "you have already seen your cards: make a bid"
    if action == NIL and not rules.nil:
        return f"nil is not played at this table: bid {action_name(legal[0])} or more"
    choices = " or ".join(action_name(bid) for bid in legal)
    if rules.bidding == "mirror":
        return f"in Mirror you bid your number of spades: {choices}"
    if rules.bidding == "whiz":
        return f"in Whiz you bid your number of spades, or nil: {choices}"
    if rules.bidding == "suicide":
        return "in Suicide one partner bids nil and the other 4 or more"
    return f"{minimum}: bid {action_name(legal[0])} or more"
