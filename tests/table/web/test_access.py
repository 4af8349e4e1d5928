"""Who is let in. Every server here listens on loopback; the headers play the outside world."""

import re
import socket
import subprocess
import sys
from http.client import HTTPConnection
from pathlib import Path

import ifaddr
import pytest
from starlette.requests import HTTPConnection as Visit
from websockets.exceptions import InvalidStatus

from spades_env.cli import main
from spades_env.errors import SpadesError
from spades_env.table import web
from spades_env.table.profile import Profile
from spades_env.table.store.players import Seating
from spades_env.table.web.access import AccessPolicy
from spades_env.table.web.server import _listen
from tests.table.web.support import TIMEOUT, Client, Refused

PUBLIC = "https://spades.example.org"


def get(server, path="/", **headers):
    connection = HTTPConnection("127.0.0.1", server.port, timeout=TIMEOUT)
    connection.request("GET", path, headers=headers)
    response = connection.getresponse()
    return response.status, response.read().decode(), response.headers


def visit(host, origin=None):
    headers = [(b"host", host.encode()), (b"origin", (origin or f"http://{host}").encode())]
    return Visit({"type": "websocket", "path": "/socket", "headers": headers})


def test_anybody_gets_the_page_and_no_other_file(serve):
    server = serve()
    status, page, headers = get(server)
    assert (status, "<title>Spades</title>" in page) == (200, True)
    assert "default-src 'self'" in headers["Content-Security-Policy"]
    assert get(server, "/../server.py")[0] == get(server, "/%2e%2e/server.py")[0] == 404


def test_the_page_names_no_other_host():
    for path in Path(web.__file__).with_name("static").rglob("*.*"):
        text = "" if path.suffix == ".png" else path.read_text()
        assert set(re.findall(r"//\w[\w.]*\.\w+", text)) <= {"//www.w3.org"}, path


def test_another_sites_name_or_page_is_refused(serve):
    server = serve()
    for host in ("evil.example", "127.0.0.1.evil.example", "192.0.2.7", "[", ""):
        assert get(server, Host=host)[0] == 403
    assert get(server, Origin="http://evil.example")[0] == 403
    assert get(server, Host=f"LOCALHOST:{server.port}")[0] == 200
    for origin in ("http://evil.example", "http://127.0.0.1:1", "null", None):
        with pytest.raises(InvalidStatus, match="403"):
            server.socket(origin)


@pytest.mark.parametrize("headers", [None, {"X-Forwarded-For": "127.0.0.1"}])
def test_only_the_token_makes_the_host_even_on_loopback(serve, headers):
    server = serve()
    assert server.web.links == [f"{server.address}/#host={server.token}"]
    for token in ("", "0" * 32, server.token[:-1], "é\ud800"):
        with pytest.raises(Refused, match="private"):
            Client(server.socket(headers=headers), token, "", "")
    assert Client(server.socket(headers=headers), server.token, "", "").welcome["host"]


def test_behind_a_declared_proxy_the_links_have_its_address(serve):
    server = serve(url=f"{PUBLIC.upper()}:443/")
    assert server.web.links == [f"{PUBLIC}/#host={server.token}"]
    assert get(server, Host="spades.example.org")[0] == 200
    with pytest.raises(Refused, match="private"):
        Client(server.socket(PUBLIC), "", "", "")
    host, friend = server.friends_table("Ann", begin=False)
    assert friend.friends["link"] == f"{PUBLIC}/#table={host.table}"
    assert server.token not in "".join(friend.traffic)
    server.stop()
    assert serve(url=PUBLIC).token == server.token


def test_a_new_token_shuts_the_old_link_out(serve):
    server = serve(url=PUBLIC)
    already_open = server.host()
    with Profile() as other_process:
        other_process.player.replace_token()
        assert server.guest(host=other_process.player.token()).welcome["host"]
    with pytest.raises(Refused, match="private"):
        server.host()
    assert "replaced" in already_open.until(lambda m: m.get("news") == "refused")["text"]


def test_on_a_network_any_address_is_let_in():
    access = AccessPolicy("0.0.0.0")
    assert access.rejection(visit("192.0.2.7:7529")) is None
    assert access.rejection(visit("[2001:db8::1]:7529")) is None
    assert access.rejection(visit("evil.example:7529"))
    assert access.rejection(visit("192.0.2.7:7529", "http://192.0.2.8:7529"))
    assert "0.0.0.0" not in access.addresses(7529)[0]
    assert AccessPolicy("::1").addresses(7529) == ["http://[::1]:7529"]


def test_the_ipv6_wildcard_has_links_of_both_kinds(monkeypatch):
    ips = ["127.0.0.1", ("2001:db8::1", 0, 0), ("fe80::1", 0, 2), "10.0.0.2", "192.168.1.5"]
    adapter = ifaddr.Adapter("lan", "lan", [ifaddr.IP(ip, 24, "lan") for ip in ips])
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: [adapter])
    ipv4 = ["http://192.168.1.5:80", "http://10.0.0.2:80"]
    assert AccessPolicy("0.0.0.0").addresses(80) == ipv4
    assert AccessPolicy("::").addresses(80) == [*ipv4, "http://[2001:db8::1]:80"]


@pytest.mark.skipif(not socket.has_dualstack_ipv6(), reason="this machine has no IPv6")
def test_the_ipv6_wildcard_takes_ipv4_too():
    with _listen("::", 0) as listener:
        socket.create_connection(("127.0.0.1", listener.getsockname()[1]), TIMEOUT).close()
        with listener.accept()[0] as connection:
            assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


@pytest.mark.slow
def test_files_have_the_right_types_whatever_the_system_says():
    script = """
import mimetypes
suffixes = (".html", ".css", ".js", ".svg")
for suffix in suffixes:
    mimetypes.add_type("text/plain", suffix)
import spades_env.table.web.server
print(*(mimetypes.guess_type("a" + suffix)[0] for suffix in suffixes))
"""
    types = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert types == ["text/html", "text/css", "text/javascript", "image/svg+xml"]


def test_a_guest_reaches_nothing_of_the_hosts(serve):
    server = serve()
    host, friend = server.friends_table("Ann", begin=False)
    kept = server.stored()
    hosts = {
        **{command: {} for command in ("menu", "statistics", "skill", "invite", "begin")},
        "open": {"key": "career"},
        "close_table": {},
        "remove": {"seat": 0},
        "set_timer": {"seconds": 30},
        "choose_agent": {"seat": 1, "agent": "easy"},
        "hide": {"hidden": True},
        "vacate": {"seat": 0},
    }
    for command, fields in hosts.items():
        with pytest.raises(Refused, match="not something that you can do"):
            friend.ask(command, **fields)
    with pytest.raises(Refused, match="kept in their own browser"):
        friend.ask("set_option", key="pace", value="fast")
    offered = {option["key"] for option in friend.ask("options")[0]["options"]}
    assert offered == {"cards", "pace", "sound", "sort", "forced", "gone"}
    assert server.stored() == kept
    with pytest.raises(Refused, match="no such table"):
        server.guest(host.table[:-1])
    with pytest.raises(Refused, match="private"):
        server.guest(host=friend.token)


def test_the_page_cannot_name_a_file_or_a_program(serve, tmp_path):
    server, trace = serve(), tmp_path / "ran"
    (host,) = server.friends_table(begin=False)
    for name in (f"cmd:touch {trace}", "os:getcwd", "models/champion.safetensors", "easy+easy"):
        for option in ("opponents", "partner", "coach"):
            with pytest.raises(Refused, match="Unknown value"):
                host.ask("set_option", key=option, value=name)
        with pytest.raises(Refused, match="Unknown agent"):
            host.ask("choose_agent", seat=1, agent=name)
    server.profile.friends_tables.save(host.table, Seating(agents=(f"cmd:touch {trace}",) * 4))
    server.stop()
    again = serve().host(host.table)
    again.sit(0, "Ann")
    again.ask("begin")
    assert again.settle()["seats"][1]["agent"] == "Easy"
    assert not trace.exists()


def test_a_bad_flag_gets_one_line(serve, capsys):
    taken = serve().port
    for flags, words in (
        (["--port", str(taken)], f"port {taken}: Address already in use"),
        (["--port", "70000"], "--port must be"),
        (["--opponents", "champoin"], "did you mean 'champion'"),
        (["--host", ""], "--host is empty"),
        (["--url", f"{PUBLIC}:abc"], "--url is written like"),
        (["--coach", "champion-search:8"], "too few deals to coach"),
        (["--url", ""], "--url is written like"),
        (["--offer", "easy"], "add --public"),
        (["--public", "--proxy", "localhost"], "--proxy is an IP address"),
        (["--public", "--offer", "runs/first"], "--offer is written like"),
        (["--public", "--offer", "Champion=easy"], "is in use"),
        (["--public", "--offer", "Ours=runs/none"], "runs/none"),
        (["--limit", "player=5"], "did you mean 'players'"),
        (["--limit", "players=0"], "players"),
        (["--limit", "players"], "--limit is written like"),
        (["--partner", "easy+standard"], "the partner is one player"),
        (["--url", "spades.example.org"], "--url is written like"),
    ):
        assert main(["web", "--no-browser", *flags]) == 2
        assert words in capsys.readouterr().err
    with pytest.raises(SpadesError, match="--url"):
        AccessPolicy("127.0.0.1", f"{PUBLIC}/spades")
