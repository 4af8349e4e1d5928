"""Who gets in and how much they may ask: the Host and Origin checks, tokens, and limits."""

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

_PROXY_HEADERS = ("forwarded", "x-forwarded-", "x-real-ip", "via", "cf-connecting-ip")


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


def _hostname(authority: str) -> str:
    try:
        return urlsplit(f"//{authority}").hostname or ""
    except ValueError:
        return ""


def _public_url(url: str) -> str:
    """`--url`, as a browser would spell it in an Origin header."""
    scheme, _, authority = url.strip().lower().removesuffix("/").partition("://")
    if scheme not in ("http", "https") or not _hostname(authority) or set(authority) & set("/?#@"):
        raise SpadesError(f"--url is written like https://spades.example.org, not {quote(url)}")
    return f"{scheme}://{authority.removesuffix(':443' if scheme == 'https' else ':80')}"


class AccessPolicy:
    """Which requests are meant for this server, and which come from its own machine.

    Args:
        host: The address on which the server listens.
        url: The public address of a proxy in front of it.
    """

    def __init__(self, host: str, url: str | None = None) -> None:
        self.host, self._url = host, url and _public_url(url)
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
            own = (ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips)
            found = [IPv4Address(ip) for ip in own if isinstance(ip, str)]
            found = [ip for ip in found if not ip.is_link_local]
            # Home networks mostly use 192.168, and containers' bridges the other private ranges.
            found.sort(key=lambda ip: (ip.is_loopback, ip.packed[0] != 192))
            names = [str(ip) for ip in found if ip == found[0] or not ip.is_loopback] or names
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
            return "This table does not answer to that name. Behind a proxy, start it with --url."
        if origin is None and request.scope["type"] == "http":
            return None
        if origin and origin.lower() in (f"http://{authority}", f"https://{authority}", self._url):
            return None
        return "This table answers only to its own page. Behind a proxy, start it with --url."

    def is_own_machine(self, request: HTTPConnection) -> bool:
        """Whether a request may act as the host without the host's token."""
        forwarded = any(name.startswith(_PROXY_HEADERS) for name in request.headers)
        local = request.client is not None and is_loopback(request.client.host)
        return local and not forwarded and not self.is_public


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
