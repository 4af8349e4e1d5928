"""What `--public` adds to a server: a pool of processes, and the agents that visitors may seat."""

import re
from collections.abc import Iterable, Mapping

from spades_env.agents.names import NAMES, plain_name
from spades_env.errors import SpadesError, quote
from spades_env.table.agent_pool import VisitorAgents
from spades_env.table.match import level_of
from spades_env.table.options import SAME
from spades_env.table.processes import ProcessPool
from spades_env.table.profile import Profile

_TITLE = re.compile(r"\w[\w .'-]{0,19}")


class PublicSite:
    """The parts that a public server has. The host's own agents then think in the pool too.

    Args:
        host: The local player.
        processes: Where the bots and the coach think.
        offers: A result of `parse_offers`.

    Raises:
        SpadesError: The database cannot be written, or an offered agent cannot be loaded.
    """

    def __init__(self, host: Profile, processes: ProcessPool, offers: Mapping[str, str]) -> None:
        host.database.require_file()  # a site that saves nothing is worse than none
        host.agents.serve_site(processes, offers)
        self.processes, self.agents = processes, VisitorAgents(host.agents)


def parse_offers(typed: Iterable[str]) -> dict[str, str]:
    """From each `TITLE=AGENT` of `--offer`: the agent's name by its title.

    Visitors see only the title, since a name may hold a path or a command. A built-in agent needs
    none.
    """
    offers: dict[str, str] = {}
    for offer in typed:
        title, _, name = (part.strip() for part in offer.partition("="))
        if not name and plain_name(title) in NAMES:
            title = name = plain_name(title)
        elif not name or not _TITLE.fullmatch(title) or title.lower() == "bids":
            raise SpadesError(
                '--offer is written like "Our bot=runs/first", with a title of up to 20 letters, '
                f"digits, spaces, dots or dashes, not {quote(offer)}"
            )
        is_anothers_name = plain_name(title) in (*NAMES, SAME) and title != name
        if is_anothers_name or level_of(title) or title.lower() in map(str.lower, offers):
            raise SpadesError(f"--offer: the title {quote(title)} is in use")
        offers[title] = name
    return offers
