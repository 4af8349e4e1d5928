"""The requests about a real table: advice on a hand, and the review of a file that is uploaded."""

from base64 import b64decode
from dataclasses import dataclass
from typing import Literal

from spades_env.errors import SpadesError, printable, whole_number
from spades_env.files import decode_text
from spades_env.rules import Rules
from spades_env.table import asking
from spades_env.table.agent_pool import AgentPool
from spades_env.table.match_file import MatchFile
from spades_env.table.own_puzzles import PuzzleMaker
from spades_env.table.record_review import RecordPresenter, RecordSummary
from spades_env.table.web.client import Client, SlowReply
from spades_env.table.web.handlers import by_name, open_review
from spades_env.table.web.room import Room, seat_label
from spades_env.validation import Int


@dataclass(frozen=True)
class _Question:
    """The page's form. Each field is text, as for the same flag of `spades advise`."""

    hand: str
    bids: str
    played: str
    score: str
    bags: str
    rules: str
    passed: str
    received: str
    tricks: str
    gone: str
    voids: str
    spades: Literal["", "broken", "unbroken"]


def _require_affordable(client: Client, rules: Rules) -> None:
    """The coach may simulate the rest of a match, and a very long one would stall a site."""
    if rules.max_hands > Rules.max_hands and not client.is_host:
        raise SpadesError(f"on this site a match may have at most {Rules.max_hands} hands")


def rules_to_ask_under(room: Room, client: Client) -> list[asking.RulesChoice]:
    return asking.rules_choices(room.profile.preferences.rules)


def ask(room: Room, client: Client, *, question: _Question) -> SlowReply:
    _require_affordable(client, Rules.parse(question.rules))
    coach, texts = room.lobby.coach, dict(vars(question))
    broken = {"": None, "broken": True, "unbroken": False}[texts.pop("spades")]
    return SlowReply.advice(lambda: asking.answer(coach, texts, broken))


def upload(room: Room, client: Client, *, size: Int, start: Int, part: str) -> None:
    """A file is longer than a message may be, so it comes in parts. Each is in Base64."""
    limit = room.limits.upload_bytes
    if size > limit:
        raise SpadesError(f"that is {size:,} bytes long, and the limit is {limit:,}")
    try:
        data = client.upload[:start] + b64decode(part, validate=True)
    except ValueError:
        raise SpadesError("a part of a file must be in Base64") from None
    if not 0 <= start <= len(client.upload) or len(data) > size:
        raise SpadesError("a part of the file is out of place: send the file again")
    client.upload = data


def open_upload(room: Room, client: Client, *, name: str) -> RecordSummary:
    data, client.upload, source = client.upload, b"", printable(name)
    file = MatchFile.parse(decode_text(data, source), source)
    _require_affordable(client, file.record.game.rules)
    summary, client.uploaded = RecordSummary.of(file), file
    room.lobby.note_caveat(room.lobby.coach.agent, file.record.game.rules)
    return summary


def review_upload(room: Room, client: Client, *, seat: Int) -> dict[str, object]:
    if client.uploaded is None:
        raise SpadesError("no file is open: send it again")
    return review_file(room, client, client.uploaded, seat, agents=None)


def review_file(
    room: Room, client: Client, file: MatchFile, seat: int, agents: AgentPool | None
) -> dict[str, object]:
    seat = whole_number("the seat", seat, 0, 3)
    # Nobody is "You" and no agent is a creature, because the file may be anybody's.
    names = [
        seat_label(occupant, each) if occupant.is_person else occupant.label(each)
        for each, occupant in enumerate(file.occupants)
    ]
    client.review = RecordPresenter(room.lobby.coach, agents, file, names, seat)
    return {"hands": client.review.hands, "seat": seat, "names": RecordSummary.of(file).players}


def make_puzzles(room: Room, client: Client, *, seat: Int) -> SlowReply:
    """The reply is how many of that seat's mistakes are now puzzles."""
    presenter = open_review(client, seat)
    if not isinstance(presenter, RecordPresenter):
        raise SpadesError("the mistakes in a match at this table become puzzles by themselves")
    maker = PuzzleMaker(room.profile, presenter.review, seat)
    return client.long_job(maker.steps(), lambda: maker.count)


REAL_TABLE_HANDLERS = by_name(
    rules_to_ask_under, ask, upload, open_upload, review_upload, make_puzzles
)
