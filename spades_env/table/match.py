"""A match between people and agents: what may be done to it, and by whom."""

from spades_env.agents.coach.claim import claim_lead, why_no_claim
from spades_env.errors import SpadesError
from spades_env.game import Game
from spades_env.record import hand_starts, rewound
from spades_env.scorecard import HandResult
from spades_env.table.coaching.lessons import lesson_of
from spades_env.table.seats import Player
from spades_env.table.storage.keeper import Keeper
from spades_env.table.storage.saves import Handover, Save

_PLACES = {"daily": "the daily deal", "career": "a career", "friends": "a match with friends"}


class Match:
    """Every change is saved before it returns. A puzzle has no keeper, and is not saved."""

    def __init__(self, save: Save, keeper: Keeper | None) -> None:
        self.save, self.keeper, self.ticket = save, keeper, save.ticket
        self.lesson = lesson_of(save.ticket)

    @property
    def game(self) -> Game:
        """The referee. Whatever is shown during a hand comes from a seat's view instead."""
        return self.save.game

    @property
    def is_saved(self) -> bool:
        return self.keeper is None or self.keeper.is_saved

    @property
    def is_shared(self) -> bool:
        return len(self.save.people) > 1

    @property
    def is_practice(self) -> bool:
        return self.ticket.mode in ("practice", "guided")

    @property
    def title(self) -> str:
        return title_of(self.save)

    def step(self, action: int) -> HandResult | None:
        """Move for whoever's turn it is. Returns the hand's result if that ends it."""
        result = self.game.step(action)
        self._keep(count=result is not None)
        return result

    def claim(self, seat: int) -> HandResult:
        """Take the remaining tricks. They are played out, so the record needs nothing special."""
        game, result = self.game, None
        if refusal := why_no_claim(game.view(seat)):
            raise SpadesError(refusal)
        while result is None:
            mine = game.turn == seat
            result = game.step(claim_lead(game.view()) if mine else game.legal_actions[0])
        self._keep(count=True)
        return result

    def undo(self, seat: int) -> None:
        """Go back to the last time that `seat` had a choice."""
        self._require_practice("undo")
        earlier, choices = rewound(self.game, 0), []
        for place, action in enumerate(self.game.actions):
            if earlier.turn == seat and len(earlier.legal_actions) > 1:
                choices.append(place)
            earlier.step(action)
        if not choices:
            raise SpadesError("you have made no move to take back")
        self._rewind(choices[-1])

    def replay(self, seat: int) -> None:
        """Deal this hand again or, if `seat` has not yet moved in it, the one before."""
        self._require_practice("replay")
        starts = hand_starts(self.game)
        fresh = self.game.over or not self.save.has_moved(seat)
        start = starts[-2] if fresh and len(starts) > 1 else starts[-1]
        self._rewind(start + (len(self.lesson.bids) if self.lesson else 0))

    def reseat(self, seat: int, player: Player) -> None:
        """The record remembers who had the seat before."""
        save, old = self.save, self.save.player(seat)
        if self.ticket.mode != "friends" or self.game.over:
            raise SpadesError("a seat changes hands only during a match with friends")
        save.handovers.append(Handover(seat, len(self.game.actions), old.name, old.is_person))
        players = [player if s == seat else save.player(s) for s in range(4)]
        save.players = tuple(player.name for player in players)
        save.people = tuple(s for s in range(4) if players[s].is_person)
        self._keep(count=False)

    def insist_on_saving(self) -> None:
        """One more try before leaving, and an error if the match is then lost."""
        if self.keeper and not self.game.over:
            self.keeper.insist()

    def close(self) -> None:
        if self.keeper:
            self.keeper.close()

    def _require_practice(self, word: str) -> None:
        if not self.is_practice:
            place = _PLACES.get(self.ticket.mode, "a puzzle")
            raise SpadesError(f"{word} is for practice: in {place} every move stands")

    def _rewind(self, moves: int) -> None:
        self.save.game = rewound(self.game, moves)
        self._keep(count=False)

    def _keep(self, *, count: bool) -> None:
        if self.keeper:
            self.keeper.keep(count=count)


def title_of(save: Save) -> str:
    ticket = save.ticket
    if lesson := lesson_of(ticket):
        return lesson.title
    return f"Daily deal {ticket.day}" if ticket.mode == "daily" else ticket.mode.capitalize()
