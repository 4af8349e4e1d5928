"""Who gets in: the Host and Origin checks, trusted proxies, and tokens."""

import re
import socket
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from secrets import compare_digest
from urllib.parse import urlsplit

import ifaddr
from starlette.requests import HTTPConnection

from spades_env.errors import SpadesError, quote
from spades_env.table.store.players import digest

_URL_ADVICE = "Behind a proxy or a tunnel, start spades web with --url and this page's address."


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


def _proxy_network(typed: str) -> str:
    try:
        return str(ip_network(typed.strip().strip("[]"), strict=False))
    except ValueError:
        raise SpadesError(
            f"--proxy is an IP address or a network, like 10.0.0.0/8, not {quote(typed)}"
        ) from None


def client_network(request: HTTPConnection) -> str:
    """What the limits on one address apply to. With IPv6, one household has a whole /64."""
    address = _address(request.client.host if request.client else "")
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or ip_network((address.packed, 64), strict=False))
    return str(address)


class AccessPolicy:
    """Which requests are meant for this server. Who sent one is known only from its tokens.

    Args:
        host: The address on which the server listens.
        url: The public address of a proxy in front of it.
        proxies: The addresses or networks whose X-Forwarded-For header is believed.
    """

    def __init__(self, host: str, url: str | None = None, proxies: Iterable[str] = ()) -> None:
        if not host:
            raise SpadesError("--host is empty: 0.0.0.0 lets your network in")
        self.host, self._url = host, None if url is None else _public_url(url)
        self.proxies = list(map(_proxy_network, proxies))
        self._on_network = not is_loopback(host)
        self.is_reachable = self._on_network or bool(url)  # from another machine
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
