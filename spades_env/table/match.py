"""One person's match against three agents. Both tables, drawn and plain, play through this."""

from collections.abc import Callable
from functools import partial

from spades_env.agents.base import Agent
from spades_env.agents.coach.claim import claim_lead, why_no_claim
from spades_env.agents.coach.review import checked_step
from spades_env.errors import SpadesError
from spades_env.game import Game
from spades_env.record import hand_starts, rewound
from spades_env.scorecard import HandResult
from spades_env.table.seats import YOU
from spades_env.table.storage.career import Career, update_career
from spades_env.table.storage.home import Home, KeptFileError
from spades_env.table.storage.saves import Save, SaveLock, SaveStore
from spades_env.view import View


class Match:
    """Every change is saved before it returns. Trouble with the disk is told, and play goes on."""

    def __init__(self, home: Home, save: Save, hold: SaveLock, agents: dict[int, Agent]) -> None:
        self._home, self._save, self._hold = home, save, hold
        self.agents = agents  # by seat
        self.ticket, self.players = save.ticket, save.players
        self.path = save.path  # moves to the records when the match ends
        self.career: Career | None = None  # as of the last finished hand, if that was counted
        self._trouble: str | None = None
        self._keep(count=bool(save.game.history))

    @property
    def game(self) -> Game:
        """The referee. Whatever is shown during a hand comes from `view` instead."""
        return self._save.game

    @property
    def view(self) -> View:
        return self.game.view(YOU)

    @property
    def your_turn(self) -> bool:
        return self.game.turn == YOU

    @property
    def is_saved(self) -> bool:
        return self._trouble is None

    @property
    def is_practice(self) -> bool:
        return self.ticket.mode in ("practice", "guided")

    def thought(self) -> Callable[[], int]:
        """The work of choosing the next bot's move, safe to run in another thread."""
        view = self.game.view()
        return partial(self.agents[view.seat].choose, view, self.game.luck)

    def move(self, action: int | str) -> HandResult | None:
        """Move for whoever's turn it is. Returns the hand's result if that ends it."""
        game, seat = self.game, self.game.turn
        if seat in self.agents and not isinstance(action, str):
            result = checked_step(game, self.agents[seat], action)
        else:
            result = game.step(action)
        self._keep(count=result is not None)
        return result

    def claim(self) -> HandResult:
        """Take the remaining tricks. They are played out, so the record needs nothing special."""
        if refusal := why_no_claim(self.view):
            raise SpadesError(refusal)
        game, result = self.game, None
        while result is None:
            result = game.step(claim_lead(self.view) if self.your_turn else game.legal_actions[0])
        self._keep(count=True)
        return result

    def undo(self) -> None:
        """Go back to the last time that you had a choice."""
        self._require_practice("undo")
        earlier, choices = rewound(self.game, 0), []
        for place, action in enumerate(self.game.actions):
            if earlier.turn == YOU and len(earlier.legal_actions) > 1:
                choices.append(place)
            earlier.step(action)
        if not choices:
            raise SpadesError("you have made no move to take back")
        self._rewind(choices[-1])

    def replay(self) -> None:
        """Deal this hand again or, if you have not yet bid in it, the one before."""
        self._require_practice("replay")
        starts = hand_starts(self.game)
        fresh = self.game.over or self.view.bids[YOU] is None
        self._rewind(starts[-2] if fresh and len(starts) > 1 else starts[-1])

    def close(self) -> None:
        self._hold.release()

    def _require_practice(self, word: str) -> None:
        if not self.is_practice:
            place = "the daily deal" if self.ticket.mode == "daily" else "a career"
            raise SpadesError(f"{word} is for practice: in {place} every move stands")

    def _rewind(self, moves: int) -> None:
        self._save.game = rewound(self.game, moves)
        self._keep(count=False)

    def _keep(self, *, count: bool) -> None:
        """Save, count, archive: in this order a kill at any point is made good on continuing."""
        self._write()
        counted = not count or self._count()
        if self.game.over and counted and self.is_saved:
            try:
                self.path = SaveStore(self._home).archive(self._save.path)
            except SpadesError as error:
                self._home.tell(f"The finished match stays with the saves: {error}.")

    def _write(self) -> None:
        try:
            self._save.write()
        except SpadesError as error:
            self._trouble = f"The match is not being saved: {error}. You can play on."
            self._home.tell(self._trouble)
            return
        self.path = self._save.path
        if self._trouble:
            self._home.recovered(self._trouble, "The match is being saved again.")
            self._trouble = None

    def _count(self) -> bool:
        """False if it is worth trying again later."""
        if self.ticket.mode == "guided":
            return True
        self.career = None
        try:
            self.career = update_career(self._home, self._save)
        except SpadesError as error:
            self._home.tell(f"The career and statistics are not being updated: {error}.")
            return isinstance(error, KeptFileError) and self.ticket.mode != "career"
        return True
