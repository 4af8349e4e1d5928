"""Which requests are meant for this server, and which come from its own machine."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

import ifaddr
from starlette.requests import HTTPConnection

from spades_env.errors import SpadesError, quote

_PROXY_HEADERS = ("forwarded", "x-forwarded-", "x-real-ip", "via", "cf-connecting-ip")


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
    """As a browser would spell it in an Origin header."""
    scheme, _, authority = url.strip().lower().removesuffix("/").partition("://")
    if scheme not in ("http", "https") or not _hostname(authority) or set(authority) & set("/?#@"):
        raise SpadesError(f"--url is written like https://spades.example.org, not {quote(url)}")
    return f"{scheme}://{authority.removesuffix(':443' if scheme == 'https' else ':80')}"


class Doors:
    """`host` is where the server listens, and `url` is where a proxy in front of it does."""

    def __init__(self, host: str, url: str | None = None) -> None:
        self.host, self._url = host, url and _public_url(url)
        self._on_network = not is_loopback(host)
        self.is_public = self._on_network or bool(url)
        self._names = {host.lower(), _hostname(self._url.partition("//")[2]) if self._url else host}
        if self._on_network:
            machine = socket.gethostname().lower()
            self._names |= {machine, f"{machine.partition('.')[0]}.local"}

    def addresses(self, port: int) -> list[str]:
        """Where the table is opened from, the likeliest first."""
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

    def refusal(self, request: HTTPConnection) -> str | None:
        """A name that is not ours may be another site's, pointed here to get past the browser."""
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
        """Only then may a visitor be the host without the host's token."""
        forwarded = any(name.startswith(_PROXY_HEADERS) for name in request.headers)
        local = request.client is not None and is_loopback(request.client.host)
        return local and not forwarded and not self.is_public
