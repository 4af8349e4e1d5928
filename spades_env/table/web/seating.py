"""Who sits where at a table of friends, and the rules for changing that.

A `Seating` is never changed in place: each function here returns a new one, or raises.
"""

from dataclasses import replace

from spades_env.errors import SpadesError, whole_number
from spades_env.table.store.players import Guest, Seating, digest
from spades_env.table.web.access import token_matches
from spades_env.table.web.client import Client
from spades_env.table.web.names import checked_name
from spades_env.table.web.room import CREATURES

TIMERS = (0, 30, 60, 120)  # the choice of seconds for a card; 0 is no limit
PUBLIC_TIMER = 60

_SEAT_TOKEN_LENGTH = 32  # hex digits
_PEOPLE_REMEMBERED = 64  # in each of `Seating.removed` and `Seating.departed`


def seat_of(seating: Seating, client: Client) -> int | None:
    for seat, guest in enumerate(seating.guests):
        if guest and token_matches(client.seat_token, guest.digest):
            return seat
    return None


def guest_at(seating: Seating, seat: int) -> Guest:
    if (guest := seating.guests[whole_number("the seat", seat, 0, 3)]) is None:
        raise SpadesError("no person has that seat")
    return guest


def is_same_player(guest: Guest, client: Client) -> bool:
    return client.profile is not None and client.profile.id == guest.player


def is_among(people: tuple[str, ...], client: Client) -> bool:
    return not set(people).isdisjoint(_identities(_as_guest(client, "?")))


def with_newcomer(seating: Seating, client: Client, seat: int, typed_name: str) -> Seating:
    """The page's person takes a free seat, and gives up any other."""
    if seating.guests[whole_number("the seat", seat, 0, 3)]:
        raise SpadesError("that seat is taken")
    if client.seat is not None:
        seating = _with_guest(seating, client.seat, None)
    name = checked_name(typed_name, [*CREATURES, *(g.name for g in seating.guests if g)])
    return with_device(seating, client, seat, name)


def with_device(seating: Seating, client: Client, seat: int, name: str) -> Seating:
    """The page's browser holds `seat`, in place of whichever did."""
    if len(client.seat_token) < _SEAT_TOKEN_LENGTH:
        raise SpadesError("this page has no token for a seat: load it again")
    return _with_guest(seating, seat, _as_guest(client, name))


def without_guest(seating: Seating, seat: int) -> Seating:
    departed = (*seating.departed, *_identities(guest_at(seating, seat)))
    return replace(_with_guest(seating, seat, None), departed=departed[-_PEOPLE_REMEMBERED:])


def with_guest_removed(seating: Seating, seat: int) -> Seating:
    """They cannot come back."""
    removed = (*seating.removed, *_identities(guest_at(seating, seat)))
    return replace(without_guest(seating, seat), removed=removed[-_PEOPLE_REMEMBERED:])


def with_agent(seating: Seating, seat: int, agent: str) -> Seating:
    agents = list(seating.agents)
    agents[whole_number("the seat", seat, 0, 3)] = agent
    return replace(seating, agents=tuple(agents))


def require_unseen_cards(seating: Seating, client: Client, seat: int) -> None:
    """Nobody who has held one seat's cards in a match may take another seat in it."""
    others = (guest for place, guest in enumerate(seating.guests) if guest and place != seat)
    if is_among(seating.departed, client) or any(is_same_player(g, client) for g in others):
        raise SpadesError("you have had another seat in this match, so you must wait for the next")


def _with_guest(seating: Seating, seat: int, guest: Guest | None) -> Seating:
    return replace(seating, guests=(*seating.guests[:seat], guest, *seating.guests[seat + 1 :]))


def _as_guest(client: Client, name: str) -> Guest:
    return Guest(name, digest(client.seat_token), client.profile.id if client.profile else 0)


def _identities(guest: Guest) -> list[str]:
    return [guest.digest, f"player {guest.player}"] if guest.player else [guest.digest]
