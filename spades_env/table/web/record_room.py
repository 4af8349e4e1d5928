"""The room of `spades web --record`, where a page can review that record and do nothing else."""

from functools import partial

from spades_env.errors import SpadesError, whole_number
from spades_env.table.profile import Profile
from spades_env.table.record_review import OpenRecord, RecordPresenter, RecordSummary
from spades_env.table.web.client import Client, SlowReply
from spades_env.table.web.handlers import IN_A_REVIEW, by_name
from spades_env.table.web.limits import Limits
from spades_env.table.web.room import Handler, seat_label
from spades_env.table.web.solo import SoloRoom
from spades_env.validation import Int


class RecordRoom(SoloRoom):
    shows_record = True

    def __init__(self, profile: Profile, limits: Limits, record: OpenRecord) -> None:
        super().__init__(profile, limits)
        self._record = record
        self.lobby.note_caveat(self.lobby.coach.agent, record.game.rules)
        if record.inspector.caveat:
            profile.notices.add(record.inspector.caveat)

    def handlers(self, client: Client) -> dict[str, Handler]:
        return _HANDLERS

    # Handlers

    def record(self, client: Client) -> RecordSummary:
        return self._record.summary

    def review_record(self, client: Client, *, seat: Int) -> dict[str, object]:
        lobby, seat = self.lobby, whole_number("the seat", seat, 0, 3)
        # Nobody is "You" and no agent is a creature, because the record may be anybody's.
        names = [
            seat_label(occupant, each) if occupant.is_person else occupant.label(each)
            for each, occupant in enumerate(self._record.occupants)
        ]
        client.review = RecordPresenter(lobby.coach, lobby.agents, self._record, names, seat)
        return {"hands": client.review.hands, "seat": seat, "names": self._record.summary.players}

    def opinions(self, client: Client, *, hand: Int) -> SlowReply:
        if not isinstance(client.review, RecordPresenter):
            raise SpadesError("no review is open")
        return SlowReply.review(partial(client.review.opinions, hand))


_HANDLERS = IN_A_REVIEW | by_name(RecordRoom.record, RecordRoom.review_record, RecordRoom.opinions)
