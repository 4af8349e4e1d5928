"""The tokens, and the files that let the host and each friend back in after a restart."""

import re
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from hashlib import sha256
from pathlib import Path
from secrets import compare_digest, token_hex
from typing import Any

from spades_env.errors import SpadesError, items, quote
from spades_env.table.storage.home import Document, Home

TOKEN = re.compile(r"[0-9a-f]{32}")
_HOST = Document("spades-web-host", 1, ["token"])
_GUEST_LIST = Document("spades-web-table", 1, ["guests", "agents", "hidden", "save"])
_SAVE = re.compile(r"([\w-]+\.jsonl)?")


def new_token() -> str:
    return token_hex(16)


def digest(token: str) -> str:
    return sha256(token.encode(errors="replace")).hexdigest()


def fits(token: str, known_digest: str) -> bool:
    return compare_digest(digest(token), known_digest)


def private_folder(home: Home) -> Path:
    """Where it cannot be made, writing in it fails and says why."""
    folder = home.folder / "web"
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def _text(name: str, value: object, pattern: str | re.Pattern[str] = ".+") -> str:
    if not isinstance(value, str) or not re.fullmatch(pattern, value):
        raise SpadesError(f"{name} cannot be {quote(value)}")
    return value


def host_token(home: Home) -> str:
    def read(path: Path) -> str:
        return _HOST.read(path, lambda fields: _text("token", fields.get("token"), TOKEN))

    path, token = private_folder(home) / "host.json", new_token()
    try:
        if stored := home.load(path, read):
            return stored
        _HOST.write(path, {"token": token})
    except SpadesError as error:
        home.tell(f"The host's link holds only until the server stops: {error}.")
    return token


@dataclass(frozen=True)
class Guest:
    name: str
    digest: str  # of the seat's token


@dataclass
class GuestList:
    """A table of friends, by seat. Its file is named by the token in its link."""

    guests: list[Guest | None] = field(default_factory=lambda: [None] * 4)
    agents: list[str] = field(default_factory=lambda: [""] * 4)  # empty: as in the host's options
    hidden: bool = False
    save: str = ""  # the file of its latest match

    @classmethod
    def read(cls, path: Path) -> "GuestList":
        return _GUEST_LIST.read(path, _checked)

    def write(self, path: Path) -> None:
        _GUEST_LIST.write(path, asdict(self))


def _checked(fields: dict[str, Any]) -> GuestList:
    def guest(entry: object) -> Guest | None:
        if entry is None:
            return None
        stored = entry if isinstance(entry, dict) else {}
        name, known = stored.get("name"), stored.get("digest")
        return Guest(_text("a name", name), _text("a digest", known, "[0-9a-f]{64}"))

    if not isinstance(fields.get("hidden"), bool):
        raise SpadesError(f"hidden must be true or false, not {quote(fields.get('hidden'))}")
    return GuestList(
        [guest(entry) for entry in items("guests", fields.get("guests"), 4)],
        [_text("an agent", name, ".*") for name in items("agents", fields.get("agents"), 4)],
        fields["hidden"],
        _text("save", fields.get("save"), _SAVE),
    )
