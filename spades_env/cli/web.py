"""`spades web`."""

import sys
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Annotated

import tyro

from spades_env.cli.play import AgentFlag, Switch, option_flags
from spades_env.errors import SpadesError, printable

_REDIRECT = """<!doctype html>
<meta charset="utf-8">
<meta http-equiv="refresh" content="0; url={link}">
<title>Spades</title>
<a href="{link}">Open the table</a>
"""


def main(
    *,
    port: Annotated[int, tyro.conf.arg(metavar="P")] = 7529,
    host: Annotated[str, tyro.conf.arg(metavar="H")] = "127.0.0.1",
    url: Annotated[str | None, tyro.conf.arg(metavar="URL", help_behavior_hint="")] = None,
    browser: bool = True,
    new_token: Switch = False,
    opponents: AgentFlag = None,
    partner: AgentFlag = None,
    coach: AgentFlag = None,
    rules: Annotated[str | None, tyro.conf.arg(metavar="RULES", help_behavior_hint="")] = None,
) -> None:
    """Open the table in a browser, alone or with friends. Ctrl-C stops it.

    Args:
        port: Where to listen. 0 takes any free port.
        host: 0.0.0.0 lets phones and friends on your network in.
        url: The public address of a proxy in front, like https://spades.example.org.
        browser: Open the page on this computer.
        new_token: Replace the host's token, so that links printed earlier stop working.
        opponents: Any agent. Only a flag can name one that is a file or a program.
        partner: By default, the opponents' level.
        coach: Who gives hints and judges reviews: champion (the default) or any agent.
        rules: A preset and changes to it, like jokers,target=300.
    """
    try:
        from spades_env.table.web.access import AccessPolicy
        from spades_env.table.web.server import WebServer
    except ModuleNotFoundError as error:
        raise SpadesError(
            f"the browser table needs {error.name}: pip install 'spades-env[web]'"
        ) from None
    from spades_env.table.profile import Profile

    access = AccessPolicy(host.strip().strip("[]"), url)
    flags = option_flags(opponents=opponents, partner=partner, coach=coach, preset=rules)
    with Profile(flags) as profile:
        if new_token:
            profile.player.replace_token()
        with WebServer(profile, access, port) as server:
            for notice in profile.notices.waiting:  # the page shows them too
                print(notice, file=sys.stderr)
            _announce(server.links, public=access.is_public)
            server.precompile()
            opening = _opened_in_browser(server.links[0]) if browser else nullcontext()
            with opening, suppress(KeyboardInterrupt):
                server.serve()
        profile.matches.require_saved()


@contextmanager
def _opened_in_browser(link: str) -> Iterator[None]:
    """Open the link through a private file, because other users can read a command's arguments."""
    with TemporaryDirectory(prefix="spades-") as folder:
        page = Path(folder, "open.html")
        page.touch(mode=0o600)
        page.write_text(_REDIRECT.format(link=escape(link)), encoding="utf-8")
        # Some browsers do not return until they are closed.
        Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()
        yield


def _announce(links: list[str], *, public: bool) -> None:
    if public and sys.stdout.isatty():
        import segno

        with suppress(UnicodeEncodeError):
            segno.make_qr(links[0]).terminal(compact=True)
    print("The table is at", "\n             or ".join(map(printable, links)))
    print(
        "That link opens your saves and career, so keep it private. Invite friends from the page."
    )
    print("Ctrl-C stops it.", flush=True)
