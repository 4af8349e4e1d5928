"""Who sits where at a table of friends, and the rules for changing that.

A `Seating` is never changed in place: each function here returns a new one, or raises.
"""

from dataclasses import replace
from typing import Any

from spades_env.errors import SpadesError, whole_number
from spades_env.table.store.players import Guest, Seating, digest, player_key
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
    return not set(people).isdisjoint(_identities(digest(client.seat_token), _player_id(client)))


def was_holder(guest: Guest, client: Client) -> bool:
    """Whether the page is the guest's own player, or the device that had the seat before theirs."""
    return is_same_player(guest, client) or token_matches(client.seat_token, guest.earlier_digest)


def with_newcomer(seating: Seating, client: Client, seat: int, typed_name: str) -> Seating:
    """The page's person takes a free seat and gives up any other, or changes their name."""
    if client.seat is not None:
        seating = _with_guest(seating, client.seat, None)
    if seating.guests[whole_number("the seat", seat, 0, 3)]:
        raise SpadesError("that seat is taken")
    name = checked_name(typed_name, [*CREATURES, *(g.name for g in seating.guests if g)])
    return with_device(seating, client, seat, name)


def with_device(seating: Seating, client: Client, seat: int, name: str) -> Seating:
    """The page's browser holds `seat`, in place of whichever did."""
    if len(client.seat_token) < _SEAT_TOKEN_LENGTH:
        raise SpadesError("this page has no token for a seat: load it again")
    earlier = seating.guests[seat]
    guest = Guest(name, digest(client.seat_token), _player_id(client))
    return _with_guest(
        seating, seat, replace(guest, earlier_digest=earlier.digest if earlier else "")
    )


def with_guest_changed(seating: Seating, seat: int, **changes: Any) -> Seating:
    return _with_guest(seating, seat, replace(guest_at(seating, seat), **changes))


def with_nobody_ready(seating: Seating) -> Seating:
    guests = tuple(guest and replace(guest, is_ready=False) for guest in seating.guests)
    return replace(seating, guests=guests)


def without_guest(seating: Seating, seat: int) -> Seating:
    guest = guest_at(seating, seat)
    departed = (*seating.departed, *_identities(guest.digest, guest.player))
    return replace(_with_guest(seating, seat, None), departed=departed[-_PEOPLE_REMEMBERED:])


def with_guest_removed(seating: Seating, seat: int) -> Seating:
    """They cannot come back until the owner allows it."""
    guest = guest_at(seating, seat)
    removed = (*seating.removed, *_identities(guest.digest, guest.player))
    return replace(without_guest(seating, seat), removed=removed[-_PEOPLE_REMEMBERED:])


def with_agent(seating: Seating, seat: int, agent: str) -> Seating:
    agents = list(seating.agents)
    agents[whole_number("the seat", seat, 0, 3)] = agent
    return replace(seating, agents=tuple(agents))


def require_unseen_cards(seating: Seating, client: Client, seat: int) -> None:
    """Nobody who has held one seat's cards in a match may take another seat in it."""
    others = (guest for place, guest in enumerate(seating.guests) if guest and place != seat)
    if is_among(seating.departed, client) or any(was_holder(each, client) for each in others):
        raise SpadesError("you have had another seat in this match, so you must wait for the next")


def _with_guest(seating: Seating, seat: int, guest: Guest | None) -> Seating:
    return replace(seating, guests=(*seating.guests[:seat], guest, *seating.guests[seat + 1 :]))


def _player_id(client: Client) -> int:
    return client.profile.id if client.profile else 0


def _identities(seat_digest: str, player: int) -> list[str]:
    return [seat_digest, player_key(player)] if player else [seat_digest]
