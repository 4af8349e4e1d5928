"""The requests that only a table of friends answers: those of any page, and those of its owner."""

from dataclasses import replace
from random import sample

from spades_env.cards import LOOK
from spades_env.errors import SpadesError, one_of
from spades_env.table.web.client import Client
from spades_env.table.web.friends import PHRASES, FriendsHandlers, FriendsRoom, SeatRequest
from spades_env.table.web.handlers import FOR_EVERYONE, by_name
from spades_env.table.web.seating import (
    TIMERS,
    guest_at,
    is_same_player,
    require_unseen_cards,
    with_agent,
    with_device,
    with_guest_changed,
    with_guest_removed,
    with_newcomer,
    with_nobody_ready,
    without_guest,
)
from spades_env.validation import Bool, Int

# Any page


def sit(room: FriendsRoom, client: Client, *, seat: Int, name: str) -> None:
    """Take a seat, move to another, or change name. The pages of one browser share one seat."""
    room.require_between_matches()
    seating = with_newcomer(room.seating, client, seat, name)
    if client.seat is not None and sum(each.seat == client.seat for each in room.clients) > 1:
        # A new name from a second window is somebody else, who would take the first one's seat.
        seated = guest_at(room.seating, client.seat).name
        if guest_at(seating, seat).name != seated:
            raise SpadesError(
                f"this browser already has a seat, as {seated}: another player needs another "
                "browser, or a private window"
            )
    room.change_seating(seating)


def stand_up(room: FriendsRoom, client: Client) -> None:
    """During a match the seat is kept, and an agent plays it. Between matches it is freed."""
    seat = client.require_seat()
    if room.is_playing:
        room.change_seating(with_guest_changed(room.seating, seat, absence="standing"))
    else:  # they may be changing seats, so a rematch must not begin without them
        room.change_seating(with_nobody_ready(without_guest(room.seating, seat)))


def come_back(room: FriendsRoom, client: Client) -> None:
    room.change_seating(with_guest_changed(room.seating, client.require_seat(), absence=None))
    for page in room.clients:
        if room.is_playing and page.seat == client.seat:  # it may have an old result open
            room.show_match(page)


def catch_up(room: FriendsRoom, client: Client) -> None:
    """For a page that has fallen far behind, while it had nothing to decide."""
    room.show_match(client)


def give_up_seat(room: FriendsRoom, client: Client) -> None:
    room.change_seating(without_guest(room.seating, client.require_seat()))


def vacate(room: FriendsRoom, client: Client, *, seat: Int) -> None:
    """Let an agent play for somebody until they are back or, between matches, free their seat.

    Any player may do the first for somebody who is away, since that may be the owner.
    """
    guest_at(room.seating, seat)
    is_players_right = room.is_playing and client.seat is not None and not room.is_here(seat)
    if not (is_players_right or room.is_owner(client)):
        raise SpadesError("that is not something that you can do here: ask the table's owner")
    if room.is_playing:
        room.replace_with_agent(seat)
    else:
        room.change_seating(without_guest(room.seating, seat))


def ask_for_seat(room: FriendsRoom, client: Client, *, seat: Int) -> None:
    """From a new device. The owner decides, unless the server knows that it is the same player."""
    guest = guest_at(room.seating, seat)
    _require_may_take(room, client, seat)
    if is_same_player(guest, client) or room.is_owner(client):
        _give_seat(room, client, seat)
    elif client.seat_token in room.declined:
        raise SpadesError("the table's owner has said no")
    elif not any(map(room.is_owner, room.clients)):
        raise SpadesError(
            "the table's owner has to agree, and is not here now. If you are the owner, open your "
            "private link on this device first"
        )
    else:
        in_use = {request.code for request in room.seat_requests.values()}
        codes = (f"{number:04}" for number in sample(range(10_000), len(in_use) + 1))
        room.seat_requests[client] = SeatRequest(seat, next(c for c in codes if c not in in_use))
        room.update_pages()


def rematch(room: FriendsRoom, client: Client) -> None:
    """It begins when everybody who is playing along has asked."""
    seat = client.require_seat()
    if room.lobby.session is None:
        raise SpadesError("the table's owner starts the first match")
    if room.is_playing:  # it began while this page was showing the last one's result
        if guest_at(room.seating, seat).absence:
            come_back(room, client)
        return
    room.change_seating(with_guest_changed(room.seating, seat, absence=None, is_ready=True))
    if not room.not_yet_ready(room.seating):
        room.begin_match()


def say(room: FriendsRoom, client: Client, *, phrase: str) -> None:
    """The next hand is dealt at once, so a person is between hands until their first move in it."""
    seat = client.require_seat()
    if room.is_playing and not _is_between_hands(room, seat):
        raise SpadesError("a phrase can be sent only between hands")
    one_of("phrase", phrase, PHRASES)
    if not room.phrases_left[seat].spend():
        raise SpadesError("you have said enough for a moment")
    for page in room.clients:
        page.send(news="phrase", name=guest_at(room.seating, seat).name, phrase=phrase)


def _is_between_hands(room: FriendsRoom, seat: int) -> bool:
    game = room.session.game
    if not game.history or game.plays or game.bids[seat] is not None:
        return False
    has_turned_down_blind_nil = game.turn == seat and game.actions[-1] == LOOK
    return not has_turned_down_blind_nil


def _require_may_take(room: FriendsRoom, client: Client, seat: int) -> None:
    if client.seat is not None:
        raise SpadesError("this browser has a seat already")
    if not room.may_ask_for(client, guest_at(room.seating, seat), seat):
        raise SpadesError("that player is still here")
    if room.is_playing:
        require_unseen_cards(room.seating, client, seat)


def _give_seat(room: FriendsRoom, client: Client, seat: int) -> None:
    """Everybody is told, because the new device is shown that seat's cards."""
    name = guest_at(room.seating, seat).name
    seating = with_device(room.seating, client, seat, name)
    room.seat_requests = {page: r for page, r in room.seat_requests.items() if r.seat != seat}
    room.seat_requests.pop(client, None)
    room.change_seating(seating)
    for page in room.clients:
        page.send(news="notice", text=f"{name} now plays from another device.")


# The owner


def choose_agent(room: FriendsRoom, client: Client, *, seat: Int, agent: str) -> None:
    room.require_between_matches()
    room.change_seating(with_agent(room.seating, seat, one_of("agent", agent, room.agents())))


def hide(room: FriendsRoom, client: Client, *, hidden: Bool) -> None:
    room.require_between_matches()
    room.change_seating(replace(room.seating, hidden=hidden))


def set_timer(room: FriendsRoom, client: Client, *, seconds: Int) -> None:
    if seconds not in TIMERS:
        raise SpadesError(f"the timer is one of {', '.join(map(str, TIMERS))} seconds")
    room.change_seating(replace(room.seating, timer=seconds))


def begin(room: FriendsRoom, client: Client) -> None:
    room.begin_match()


def remove(room: FriendsRoom, client: Client, *, seat: Int) -> None:
    if is_same_player(guest_at(room.seating, seat), client):
        raise SpadesError("that seat is your own: leave it instead")
    room.change_seating(with_guest_removed(room.seating, seat))


def readmit(room: FriendsRoom, client: Client) -> None:
    room.change_seating(replace(room.seating, removed=()))


def answer_request(room: FriendsRoom, client: Client, *, code: str, agreed: Bool) -> None:
    asker = next((page for page, each in room.seat_requests.items() if each.code == code), None)
    if asker is None:
        raise SpadesError("nobody is asking for that seat any more")
    seat = room.seat_requests.pop(asker).seat
    room.update_pages()
    if agreed:
        _require_may_take(room, asker, seat)
        _give_seat(room, asker, seat)
    else:
        room.declined.add(asker.seat_token)
        asker.send(news="notice", text="The table's owner has said no.")


def stop_match(room: FriendsRoom, client: Client) -> None:
    """Everybody goes back to the seats."""
    if not room.is_playing:
        raise SpadesError("no match is being played")
    room.record_unfinished_match()
    room.close()
    room.change_seating(replace(room.seating, match=""))
    for page in room.clients:
        page.send(news="stopped")


def close_table(room: FriendsRoom, client: Client) -> None:
    room.record_unfinished_match()
    room.profile.friends_tables.delete(room.invitation.token)
    room.clients.remove(client)  # the owner's page goes to the menu by itself
    room.disconnect_everyone()


_OF_ANY_PAGE = FOR_EVERYONE | by_name(
    sit, stand_up, come_back, catch_up, give_up_seat, vacate, ask_for_seat, rematch, say
)
_OF_THE_OWNER = _OF_ANY_PAGE | by_name(
    choose_agent, hide, set_timer, begin, remove, readmit, answer_request, stop_match, close_table
)
FRIENDS_HANDLERS = FriendsHandlers(_OF_ANY_PAGE, _OF_THE_OWNER)
