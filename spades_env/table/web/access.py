"""Who gets in and how much they may ask: the Host and Origin checks, tokens, and limits."""

import re
import socket
from dataclasses import dataclass
from hashlib import sha256
from ipaddress import IPv4Address, IPv6Address, ip_address
from secrets import compare_digest
from time import monotonic
from urllib.parse import urlsplit

import ifaddr
from starlette.requests import HTTPConnection

from spades_env.errors import SpadesError, quote

_URL_ADVICE = "Behind a proxy or a tunnel, start spades web with --url and this page's address."


def digest(token: str) -> str:
    """A seat's token is stored only as this."""
    return sha256(token.encode(errors="replace")).hexdigest()


def token_matches(token: str, known_digest: str) -> bool:
    return compare_digest(digest(token), known_digest)


def _address(name: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(name)
    except ValueError:
        return None


def is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name.lower() == "localhost"


def _own_addresses(*, with_ipv6: bool) -> list[IPv4Address | IPv6Address]:
    """This machine's addresses on its networks, the likeliest first, or else one of loopback."""
    ips = (ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips)
    found = [ip_address(ip if isinstance(ip, str) else ip[0]) for ip in ips]
    found = [ip for ip in found if not ip.is_link_local and (with_ipv6 or ip.version == 4)]
    # Home networks mostly use 192.168, and containers' bridges the other private ranges.
    found.sort(key=lambda ip: (ip.version, ip.packed[0] != 192))
    return [ip for ip in found if not ip.is_loopback] or found[:1]


def _hostname(authority: str) -> str:
    try:
        return urlsplit(f"//{authority}").hostname or ""
    except ValueError:
        return ""


def _public_url(url: str) -> str:
    """`--url`, as a browser would spell it in an Origin header."""
    scheme, _, authority = url.strip().lower().removesuffix("/").partition("://")
    is_name_and_port = re.fullmatch(r"(\[[0-9a-f:.]+\]|[^/?#@:\s]+)(:[0-9]{1,5})?", authority)
    if scheme not in ("http", "https") or not is_name_and_port or not _hostname(authority):
        raise SpadesError(f"--url is written like https://spades.example.org, not {quote(url)}")
    return f"{scheme}://{authority.removesuffix(':443' if scheme == 'https' else ':80')}"


class AccessPolicy:
    """Which requests are meant for this server. Who sent one is known only from its tokens.

    Args:
        host: The address on which the server listens.
        url: The public address of a proxy in front of it.
    """

    def __init__(self, host: str, url: str | None = None) -> None:
        if not host:
            raise SpadesError("--host is empty: 0.0.0.0 lets your network in")
        self.host, self._url = host, None if url is None else _public_url(url)
        self._on_network = not is_loopback(host)
        self.is_public = self._on_network or bool(url)
        self._names = {host.lower(), _hostname(self._url.partition("//")[2]) if self._url else host}
        if self._on_network:
            machine = socket.gethostname().lower()
            self._names |= {machine, f"{machine.partition('.')[0]}.local"}

    def addresses(self, port: int) -> list[str]:
        """The URLs at which the table can be opened, the likeliest first."""
        if self._url:
            return [self._url]
        names, listening = [self.host], _address(self.host)
        if listening and listening.is_unspecified:
            names = [str(ip) for ip in _own_addresses(with_ipv6=listening.version == 6)] or names
        return [
            f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}" for name in names
        ]

    def rejection(self, request: HTTPConnection) -> str | None:
        """Why a request's Host or Origin is not accepted, or None if both are.

        An unknown name may be another site's, pointed at this machine by DNS rebinding.
        """
        authority = request.headers.get("host", "").lower()
        name, origin = _hostname(authority), request.headers.get("origin")
        if not (is_loopback(name) or name in self._names or (self._on_network and _address(name))):
            return f"This table does not answer to that name. {_URL_ADVICE}"
        # A page at the wrong address still gets its scripts, so that it can say what is wrong.
        is_script = request.scope["path"].startswith("/js/")
        if request.scope["type"] == "http" and (origin is None or is_script):
            return None
        if origin and origin.lower() in (f"http://{authority}", f"https://{authority}", self._url):
            return None
        return f"This table answers only to its own page. {_URL_ADVICE}"


@dataclass(frozen=True)
class Limits:
    """How much a client may ask of the server. The manual states each of these."""

    message_bytes: int = 2048
    messages_a_second: float = 20
    burst: int = 100
    tables: int = 32  # of friends
    pages: int = 8  # open on one seat, or on one table without a seat
    connections: int = 512
    jobs: int = 16  # questions that one table's coach is working on
    unread: int = 1000  # messages waiting for a page that has stopped reading
    hello_seconds: float = 10
    name_length: int = 16


class TokenBucket:
    """Limits the rate of one connection's messages."""

    def __init__(self, limits: Limits) -> None:
        self._limits, self._left, self._time = limits, float(limits.burst), monotonic()

    def spend(self) -> bool:
        now = monotonic()
        earned = (now - self._time) * self._limits.messages_a_second
        self._left, self._time = min(self._left + earned, self._limits.burst), now
        if self._left < 1:
            return False
        self._left -= 1
        return True
