"""The room of `spades web --record`, where a page can review that record and do nothing else."""

from functools import partial

from spades_env.table.profile import Profile
from spades_env.table.record_review import OpenRecord, RecordSummary
from spades_env.table.web.client import Client, SlowReply
from spades_env.table.web.handlers import IN_A_REVIEW, by_name, open_review
from spades_env.table.web.limits import Limits
from spades_env.table.web.real_table import review_file
from spades_env.table.web.room import Handler
from spades_env.table.web.solo import SoloRoom
from spades_env.validation import Int


class RecordRoom(SoloRoom):
    shows_record = True

    def __init__(self, profile: Profile, limits: Limits, record: OpenRecord) -> None:
        super().__init__(profile, limits)
        self._record = record
        self.lobby.note_caveat(self.lobby.coach.agent, record.file.record.game.rules)
        if record.inspector.caveat:
            profile.notices.add(record.inspector.caveat)

    def handlers(self, client: Client) -> dict[str, Handler]:
        return _HANDLERS

    # Handlers

    def record(self, client: Client) -> RecordSummary:
        return self._record.summary

    def review_record(self, client: Client, *, seat: Int) -> dict[str, object]:
        return review_file(self, client, self._record.file, seat, self.lobby.agents)

    def opinions(self, client: Client, *, hand: Int) -> SlowReply:
        """The model's opinion at each move of a hand, whichever seat made it."""
        moves = open_review(client).review.moves(hand)
        return SlowReply.review(partial(self._record.inspector.opinions, moves))


_HANDLERS = IN_A_REVIEW | by_name(RecordRoom.record, RecordRoom.review_record, RecordRoom.opinions)
