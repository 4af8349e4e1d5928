"""The requests about a player themselves: their name, consent and data, and the daily board."""

from base64 import b64encode
from collections.abc import Iterator
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from spades_env.errors import SpadesError
from spades_env.table import history
from spades_env.table.daily import Board, DailyDeal
from spades_env.table.profile import VisitorProfile
from spades_env.table.scene import Progress
from spades_env.table.web.client import Client, SlowReply
from spades_env.table.web.handlers import by_name
from spades_env.table.web.names import checked_name
from spades_env.table.web.room import Room
from spades_env.validation import Bool


def account(room: Room, client: Client) -> dict[str, object]:
    return {**vars(room.profile.player.account()), "is_public": room.profile.is_public}


def set_name(room: Room, client: Client, *, name: str) -> str:
    """An empty name takes the player's name off the board."""
    name = checked_name(name, ["Par", "No name"]) if name.strip() else ""
    room.profile.player.set_name(name)
    return name


def set_consent(room: Room, client: Client, *, consents: Bool) -> None:
    room.profile.player.set_consent(consents)


def download_everything(room: Room, client: Client) -> SlowReply:
    """The reply is a zip file in base64."""
    client.quota.spend_download()
    data = BytesIO()

    def steps() -> Iterator[Progress]:
        with ZipFile(data, "w", ZIP_DEFLATED) as archive:
            yield from history.archive_everything(room.profile, archive)

    return client.long_job(steps(), lambda: b64encode(data.getvalue()).decode(), is_for_coach=False)


def delete_everything(room: Room, client: Client) -> None:
    """Each of the player's pages is shut out at its room's next tick."""
    if not isinstance(room.profile, VisitorProfile):
        raise SpadesError("the host's data is the table's folder, which a page cannot delete")
    room.profile.delete()
    room.close()
    room.tick_soon()


def board(room: Room, client: Client, *, yesterday: Bool = False, level: str = "") -> Board:
    return DailyDeal(room.profile, is_yesterdays=yesterday).board(level)


def par(room: Room, client: Client, *, yesterday: Bool, level: str) -> SlowReply:
    deal = DailyDeal(room.profile, is_yesterdays=yesterday)
    return client.long_job(deal.play_par(level), lambda: deal.board(level).par, is_for_coach=False)


def erase_name(room: Room, client: Client, *, yesterday: Bool, level: str, name: str) -> None:
    if not client.is_host:
        raise SpadesError("only the site's host can take a name off the board")
    DailyDeal(room.profile, is_yesterdays=yesterday).erase_name(level, name)


ACCOUNT_HANDLERS = by_name(
    account, set_name, set_consent, download_everything, delete_everything, board, par, erase_name
)
