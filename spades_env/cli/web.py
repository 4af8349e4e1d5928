"""`spades web`."""

import sys
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import TYPE_CHECKING, Annotated, Literal

import tyro
from tyro.conf import UseAppendAction

from spades_env.cli.play import AgentFlag, Switch, option_flags
from spades_env.errors import SpadesError, printable

if TYPE_CHECKING:
    from spades_env.table.web.server import WebServer

_Repeated = UseAppendAction[tuple[str, ...]]
_Kind = Literal["table", "site", "record"]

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
    public: Switch = False,
    proxy: Annotated[_Repeated, tyro.conf.arg(metavar="ADDRESS", help_behavior_hint="")] = (),
    offer: Annotated[_Repeated, tyro.conf.arg(metavar="TITLE=AGENT", help_behavior_hint="")] = (),
    limit: Annotated[_Repeated, tyro.conf.arg(metavar="NAME=NUMBER", help_behavior_hint="")] = (),
    browser: bool = True,
    new_token: Switch = False,
    opponents: AgentFlag = None,
    partner: AgentFlag = None,
    coach: AgentFlag = None,
    rules: Annotated[str | None, tyro.conf.arg(metavar="RULES", help_behavior_hint="")] = None,
    record: Annotated[Path | None, tyro.conf.arg(metavar="FILE", help_behavior_hint="")] = None,
    model: Annotated[str | None, tyro.conf.arg(metavar="MODEL", help_behavior_hint="")] = None,
) -> None:
    """Open the table in a browser, alone or with friends. Ctrl-C stops it.

    Args:
        port: Where to listen. 0 takes any free port.
        host: 0.0.0.0 lets phones and friends on your network in.
        url: The public address of a proxy in front, like https://spades.example.org.
        public: Make it a site, where every visitor has a table, a career and saves of their own.
        proxy: With --public: a proxy whose X-Forwarded-For is believed. Repeat it for more.
        offer: With --public: an agent that visitors may choose besides the levels, like
            "Our bot=runs/first". Repeat it for more.
        limit: Change one of the server's limits, like players=500. Repeat it for more.
        browser: Open the page on this computer.
        new_token: Replace the host's token, so that links printed earlier stop working.
        opponents: Any agent. Only a flag can name one that is a file or a program.
        partner: By default, the opponents' level.
        coach: Who gives hints and judges reviews: champion (the default) or any agent.
        rules: A preset and changes to it, like jokers,target=300.
        record: Open this record in the review, in place of the table. Nothing is stored.
        model: With --record: whose probabilities and beliefs the review shows. It is champion (the
            default), a model's path, or PATH@module:Class.
    """
    try:
        from spades_env.table.public_site import PublicSite, parse_offers
        from spades_env.table.web.access import AccessPolicy
        from spades_env.table.web.limits import Limits
        from spades_env.table.web.server import WebServer
    except ModuleNotFoundError as error:
        raise SpadesError(
            f"the browser table needs {error.name}: pip install 'spades-env[web]'"
        ) from None
    from spades_env.table.processes import ProcessPool
    from spades_env.table.profile import Profile
    from spades_env.table.record_review import OpenRecord

    if (proxy or offer) and not public:
        raise SpadesError(f"{'--proxy' if proxy else '--offer'} is for a site: add --public")
    if record:
        _refuse_with_record(
            public=public, new_token=new_token, opponents=opponents, partner=partner, rules=rules
        )
    elif model is not None:
        raise SpadesError("--model is for the review of a record: add --record FILE")
    access = AccessPolicy(host.strip().strip("[]"), url, proxy)
    limits, offers = Limits.parse(limit), parse_offers(offer)
    flags = option_flags(opponents=opponents, partner=partner, coach=coach, preset=rules)
    opened = OpenRecord(record, model) if record else None
    with ExitStack() as stack:
        # A record gets a profile of its own, so that nothing can reach the player's.
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="spades-"))) if opened else None
        profile = stack.enter_context(Profile(flags, folder))
        if new_token:
            profile.player.replace_token()
        site = PublicSite(profile, stack.enter_context(ProcessPool()), offers) if public else None
        with WebServer(profile, access, port, limits, site, opened) as server:
            for notice in profile.notices.waiting:  # the page shows them too
                print(notice, file=sys.stderr)
            if public:  # its host may never open a page
                profile.notices.echo = lambda notice: print(notice, file=sys.stderr, flush=True)
            kind: _Kind = "record" if opened else "site" if public else "table"
            _announce(server, kind, is_reachable=access.is_reachable)
            server.precompile()
            if browser:
                stack.enter_context(_opened_in_browser(server.links[0]))
            with suppress(KeyboardInterrupt):
                server.serve()
        server.rooms.require_saved()


def _refuse_with_record(**flags: object) -> None:
    for name, value in flags.items():
        if value not in (None, False):
            flag = "--" + name.replace("_", "-")
            raise SpadesError(f"{flag} is for playing, and --record only reviews: leave one out")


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


def _announce(server: "WebServer", kind: _Kind, *, is_reachable: bool) -> None:
    is_public = kind == "site"
    links = server.addresses if is_public else server.links
    if is_reachable and sys.stdout.isatty():
        import segno

        with suppress(UnicodeEncodeError):
            segno.make_qr(links[0]).terminal(compact=True)
    heading = f"The {kind} is at"
    print(heading, f"\n{'or':>{len(heading)}} ".join(map(printable, links)))
    if is_public:
        print("Your own table there is at", printable(server.links[0]))
    if kind != "record":
        print(
            "That link opens your saves and career, so keep it private. "
            "Invite friends from the page."
        )
    if is_public and not is_reachable:
        print("Only this computer can reach the site: add --host 0.0.0.0, or --url behind a proxy.")
    print("Ctrl-C stops it.", flush=True)
