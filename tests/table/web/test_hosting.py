"""The manual's service, proxies, backup and restore, run as docs/hosting.md has them.

Only names, ports and paths are changed, so that everything stays on loopback and in one folder.
"""

import re
import shlex
import socket
import sqlite3
import ssl
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import fields
from pathlib import Path
from types import SimpleNamespace

import pytest
from websockets.sync.client import connect

from spades_env import Game
from spades_env.table.profile import DATABASE_NAME, Profile
from spades_env.table.store.players import new_token
from spades_env.table.web.limits import Limits
from tests.table.support import new_match
from tests.table.web.support import TIMEOUT, Client, Refused, play, polling, program
from tests.table.web.test_access import get
from tests.table.web.test_network import free_port

pytestmark = pytest.mark.slow

DOCS = Path(__file__).parents[3] / "docs"
MANUAL = (DOCS / "hosting.md").read_text()
NAME = "spades.example.org"
CADDY_OPTIONS = """{
    admin off
    default_bind 127.0.0.1
    auto_https disable_redirects
    local_certs
    skip_install_trust
}
"""
NGINX_FRAME = """daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off; client_body_temp_path temp; proxy_temp_path temp;
    fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
    {servers}
}}
"""


def listing(language):
    return re.search(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)[1]


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def service(site):
    """The service file's command."""
    _, *arguments = shlex.split(
        re.search("ExecStart=(.*)", listing("ini"))[1].replace(NAME, site.name)
    )
    flags = ["--port", str(site.port), "--limit", "new_players_an_hour=1"]
    with running([sys.executable, "-m", "spades_env", *arguments, *flags]) as process:
        for _ in polling(pause=0.2):
            assert process.poll() is None
            with suppress(OSError):
                get(site, "/health")
                break
        yield process


def start_caddy(site, folder):
    config = listing("caddyfile").replace(NAME, site.name).replace("7529", str(site.port))
    (folder / "Caddyfile").write_text(CADDY_OPTIONS + config)
    return running([program("caddy"), "run"], cwd=folder, env={"HOME": str(folder)})


def start_nginx(site, folder):
    keys = ["-keyout", folder / "privkey.pem", "-out", folder / "fullchain.pem"]
    request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost"]
    subprocess.run([program("openssl"), *request, *keys], check=True, capture_output=True)
    servers = listing("nginx").replace(f"/etc/letsencrypt/live/{NAME}", str(folder))
    for old, port in (("listen 80", free_port()), ("listen 443", site.tls_port)):
        servers = servers.replace(old, f"listen 127.0.0.1:{port}")
    servers = servers.replace(NAME, "localhost").replace("7529", str(site.port))
    (folder / "nginx.conf").write_text(NGINX_FRAME.format(servers=servers))
    return running([program("nginx"), "-p", folder, "-c", folder / "nginx.conf", "-e", "stderr"])


@contextmanager
def visitor(site, source, player="", headers=None):
    """A page that comes through the proxy from one of loopback's many addresses."""
    tls = ssl.create_default_context()
    tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE  # the proxy has signed its own
    options = {"origin": f"https://{site.name}", "additional_headers": headers, "max_queue": None}
    for _ in polling():
        with suppress(ConnectionRefusedError, ssl.SSLError):  # the proxy is still starting
            plain = socket.create_connection(("127.0.0.1", site.tls_port), TIMEOUT, (source, 0))
            connection = connect(f"wss://{site.name}/socket", sock=plain, ssl=tls, **options)
            break
    with connection:
        yield Client(connection, "", "", "", player=player or new_token())


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has many addresses on loopback")
def test_the_site_works_behind_each_proxy_and_comes_back_from_a_kill_and_from_a_backup(
    tmp_path, folder, spades
):
    site = SimpleNamespace(port=free_port(), tls_port=free_port())
    site.name, backup = f"localhost:{site.tls_port}", tmp_path / "backups" / "today.sqlite3"
    with ExitStack() as stack:
        server = stack.enter_context(service(site))
        for start_proxy, source in ((start_caddy, "127.0.0.2"), (start_nginx, "127.0.0.3")):
            with start_proxy(site, tmp_path), visitor(site, source) as page:
                page.ask("open", key="practice")
                assert page.settle()["choices"]
                claim = {"X-Forwarded-For": "192.0.2.1"}
                with pytest.raises(Refused, match="Too many"), visitor(site, source, "", claim):
                    pass

        next(_ for _ in polling(pause=0.2) if get(site, "/health")[0] == 200)
        stack.enter_context(start_nginx(site, tmp_path))
        with visitor(site, source, page.player) as page:
            backed_up = page.settle()
            assert spades("site", "backup", backup)[0] == 0
            play([page], until=lambda scene: len(scene["hand"]) == 11)
        assert "is in use" in spades("site", "restore", backup)[1]
        server.kill()
        server.wait()
        with Profile() as host:
            (stored,) = host.database.execute(
                "SELECT actions FROM matches WHERE id = ?", [page.match]
            )
        assert len(stored[0]) >= 12

        assert spades("site", "restore", backup)[0] == 0
        server = stack.enter_context(service(site))
        with visitor(site, source, page.player) as page:
            assert page.settle() == backed_up
        server.terminate()
        assert server.wait(TIMEOUT) == 0
    assert backup.stat().st_mode & 0o077 == (folder / DATABASE_NAME).stat().st_mode & 0o077 == 0


def test_a_bad_backup_or_a_mistyped_name_loses_nothing(tmp_path, folder, spades):
    with Profile() as profile:
        profile.matches.save(new_match(Game()))
    database, backup, notes = folder / DATABASE_NAME, tmp_path / "backup", tmp_path / "notes.txt"
    assert spades("site", "backup", backup)[0] == spades("site", "backup", backup)[0] == 0
    before = database.read_bytes()
    notes.write_text("mine")
    (other_site := tmp_path / "live").write_bytes(before)
    (scribbled := tmp_path / "bad").write_bytes(backup.read_bytes().replace(b'"info"', b"\xff" * 6))
    (cut := tmp_path / "cut").write_bytes(backup.read_bytes()[:20_000])
    with closing(sqlite3.connect(backup)) as newer:
        newer.execute("PRAGMA user_version = 99")
    for task, file, words in (
        ("backup", notes, "not a backup"),
        ("backup", database, "the database itself"),
        ("backup", other_site, "not a backup"),
        ("restore", scribbled, "is damaged"),
        ("restore", notes, "not a sound backup"),
        ("restore", cut, "malformed"),
        ("restore", backup, "newer"),
        ("restore", tmp_path / "none", "not a file"),
    ):
        status, output = spades("site", task, file)
        assert (status, words in output) == (2, True), output
    assert (database.read_bytes(), notes.read_text()) == (before, "mine")


def test_the_manual_states_every_limit():
    rows = (MANUAL + (DOCS / "web.md").read_text()).splitlines()
    for limit in fields(Limits):
        assert any(f"`{limit.name}`" in row and f"{limit.default:,}" in row for row in rows), (
            limit.name
        )
