"""What a card does at the table, in one sentence that is true of the position."""

from spades_env._core.bits import FIRST_TRUMP, SUIT_OF, TRUMPS, above, beating, below, suit_cards
from spades_env._core.knowledge import unseen_cards
from spades_env._core.legal import legal_moves, move_of
from spades_env.agents.coach.analysis import Option
from spades_env.agents.coach.outcomes import after_move, possible_takers
from spades_env.agents.coach.wording import (
    LEFT,
    ME,
    PARTNER,
    RIGHT,
    Seats,
    happens,
    listed,
    often,
    sentence,
)
from spades_env.cards import CARD_NAMES, SUIT_NAMES
from spades_env.view import View, card_names


class Card:
    """A legal card of seat 0."""

    def __init__(self, view: View, option: Option, action: int, seats: Seats) -> None:
        self.view, self.table, self.option, self.seats = view, view._table, option, seats
        self.action, self.name, self.slot = action, CARD_NAMES[action], move_of(self.table, action)
        self.suits = SUIT_NAMES[SUIT_OF[self.slot]]

    def described(self) -> str:
        if self.view.phase == "exchange":
            return self._plain()
        if not self.view.trick:
            return self._lead()
        tops = beating(self.table["best_card"]) >> self.slot & 1
        return self._over() if tops else self._under()

    def _rank(self) -> str | None:
        """Its place among the cards of its suit in the hand."""
        hand = int(self.table["hands"][ME])
        higher, lower = hand & above(self.slot), hand & below(self.slot)
        if (higher and lower) or (higher | lower).bit_count() == len(self.option.actions) - 1 > 0:
            return None  # in the middle, or one of a suit of equals
        rank = "lowest" if higher else "highest" if lower else "only"
        return f"{self.name} is {self.seats.whose(ME)} {rank} {self.suits[:-1]}"

    def _plain(self) -> str:
        rank = self._rank()
        return sentence(rank) if rank else ""

    def _target(self) -> str:
        [card] = card_names(self.table, 1 << int(self.table["best_card"]))
        return f"{self.seats.whose(self.table['best_seat'])} {card}"

    def _fate(self, subject: str) -> str:
        if len(self.view.trick) == 3:
            return f"{subject} takes the trick"
        if possible_takers(after_move(self.view, self.action)[0]) == {ME}:
            return f"{subject} is sure to take the trick"
        return happens(subject, "takes the trick", often(self.option.takes_trick or 0))

    def _lead(self) -> str:
        unseen, suit = unseen_cards(self.table, ME), suit_cards(self.slot)
        if not unseen & suit:
            return sentence(self._fate(f"{self.name} is in a suit that nobody else holds, and"))
        is_master = not unseen & above(self.slot)
        rank = f"{self.name} tops every {self.suits[:-1]} still out" if is_master else self._rank()
        voids = [seat for seat in (PARTNER, LEFT, RIGHT) if self.table["lacks"][seat] & suit]
        if not voids or (is_master and suit == TRUMPS):
            return sentence(self._fate(f"{rank}, and" if rank else self.name))
        verb = self.seats.verb(voids[0], "are", "is") if len(voids) == 1 else "are"
        out = f"{listed([self.seats.name(seat) for seat in voids])} {verb} out of {self.suits}"
        return sentence(f"{rank or self._fate(self.name)}, and {out}")

    def _over(self) -> str:
        table = self.table
        if self.slot >= FIRST_TRUMP and table["led"] != TRUMPS:
            verb = "overtrumps" if table["best_card"] >= FIRST_TRUMP else "trumps"
        else:
            verb = "overtakes" if table["best_seat"] == PARTNER else "beats"
        winners = legal_moves(table) & beating(table["best_card"])
        if winners & above(self.slot) and not winners & below(self.slot):
            verb = f"is {self.seats.whose(ME)} cheapest card that {verb}"
        return sentence(self._fate(f"{self.name} {verb} {self._target()}, and"))

    def _under(self) -> str:
        table, seats, rank = self.table, self.seats, self._rank()
        legal, winning = legal_moves(table), int(table["best_seat"])
        losers = legal & ~beating(table["best_card"])
        follows = table["led"] >> self.slot & 1
        is_nil = [
            bid == 0 and not won for bid, won in zip(table["bids"], table["tricks"], strict=True)
        ]
        if follows and losers & below(self.slot) and not losers & above(self.slot):
            highest = f"{self.name} is {seats.whose(ME)} highest card that stays under"
            return sentence(f"{highest} {self._target()}")
        if winning == PARTNER and not is_nil[ME]:
            state = f"{self._target()} is winning the trick"
        elif losers == legal and not (is_nil[ME] or is_nil[winning]):
            state = f"{seats.name(ME)} cannot beat {self._target()}"
        else:
            verb = "stays under" if follows or self.slot >= FIRST_TRUMP else "is a discard under"
            state = f"{self.name} {verb} {self._target()}"
            rank = None if follows or not rank else rank.removeprefix(f"{self.name} ")
        return sentence(f"{state}, and {rank}" if rank else state)
