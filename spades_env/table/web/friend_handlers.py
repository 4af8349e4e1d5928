"""The requests that only a table of friends answers: those of any page, and those of its owner."""

from dataclasses import replace
from secrets import randbelow

from spades_env.cards import LOOK
from spades_env.errors import SpadesError, one_of
from spades_env.table.web import seating as seats
from spades_env.table.web.client import Client
from spades_env.table.web.friends import PHRASES, FriendsRoom, SeatRequest
from spades_env.table.web.handlers import FOR_EVERYONE, by_name
from spades_env.validation import Bool, Int

# Any page


def sit(room: FriendsRoom, client: Client, *, seat: Int, name: str) -> None:
    """Take a seat, or move to another. The pages of one browser share one seat."""
    room.require_between_matches()
    seating = seats.with_newcomer(room.seating, client, seat, name)
    if client.seat is not None and sum(each.seat == client.seat for each in room.clients) > 1:
        # A new name from a second window is somebody else, who would take the first one's seat.
        seated = seats.guest_at(room.seating, client.seat).name
        if seats.guest_at(seating, seat).name != seated:
            raise SpadesError(
                f"this browser already has a seat, as {seated}: another player needs another "
                "browser, or a private window"
            )
    room.change_seating(seating)


def stand_up(room: FriendsRoom, client: Client) -> None:
    """During a match the seat is kept, and an agent plays it. Between matches it is freed."""
    if room.is_playing:
        room.replace_with_agent(client.require_seat(), "standing")
    else:
        leave(room, client)


def come_back(room: FriendsRoom, client: Client) -> None:
    seat = client.require_seat()
    room.seat_again(seat)
    for page in room.clients if room.is_playing else ():
        if page.seat == seat:  # it may be far behind, with a result still open
            room.show_match(page)


def leave(room: FriendsRoom, client: Client) -> None:
    """Give the seat up for good."""
    room.change_seating(seats.without_guest(room.seating, client.require_seat()))
    room.begin_if_all_are_ready()


def ask_for_seat(room: FriendsRoom, client: Client, *, seat: Int) -> None:
    """From a new device. The owner decides, unless the server knows that it is the same player."""
    guest = seats.guest_at(room.seating, seat)
    _require_may_take(room, client, seat)
    if seats.is_same_player(guest, client) or room.is_owner(client):
        _give_seat(room, client, seat)
    elif not any(map(room.is_owner, room.clients)):
        raise SpadesError("the table's owner has to agree, and is not here now")
    else:
        room.seat_requests[client] = SeatRequest(seat, f"{randbelow(10_000):04}")
        room.update_pages()


def rematch(room: FriendsRoom, client: Client) -> None:
    """It begins when everybody who is here has asked."""
    seat = client.require_seat()
    if room.is_playing:  # another tap has begun it, while this page was showing the result
        room.seat_again(seat)
        return
    if room.lobby.session is None:
        raise SpadesError("the table's owner starts the first match")
    room.absences.pop(seat, None)
    room.ready.add(seat)
    room.update_pages()
    room.begin_if_all_are_ready()


def say(room: FriendsRoom, client: Client, *, phrase: str) -> None:
    """The next hand is dealt at once, so a person is between hands until their first move in it."""
    seat = client.require_seat()
    if room.is_playing and not _is_between_hands(room, seat):
        raise SpadesError("a phrase can be sent only between hands")
    one_of("phrase", phrase, PHRASES)
    if not room.phrases_left[seat].spend():
        raise SpadesError("you have said enough for a moment")
    for page in room.clients:
        page.send(news="phrase", name=seats.guest_at(room.seating, seat).name, phrase=phrase)


def _is_between_hands(room: FriendsRoom, seat: int) -> bool:
    game = room.session.game
    if not game.history or game.plays or game.bids[seat] is not None:
        return False
    return not (game.turn == seat and game.actions[-1] == LOOK)


def _require_may_take(room: FriendsRoom, client: Client, seat: int) -> None:
    if client.seat is not None:
        raise SpadesError("this browser has a seat already")
    if not room.may_ask_for(client, seats.guest_at(room.seating, seat), seat):
        raise SpadesError("that player is still here")
    if room.is_playing:
        seats.require_unseen_cards(room.seating, client, seat)


def _give_seat(room: FriendsRoom, client: Client, seat: int) -> None:
    """Everybody is told, because the new device is shown that seat's cards."""
    name = seats.guest_at(room.seating, seat).name
    seating = seats.with_device(room.seating, client, seat, name)
    room.seat_requests = {page: r for page, r in room.seat_requests.items() if r.seat != seat}
    room.seat_requests.pop(client, None)
    room.change_seating(seating)
    room.seat_again(seat)
    for page in room.clients:
        page.send(news="notice", text=f"{name} now plays from another device.")


# The owner


def choose_agent(room: FriendsRoom, client: Client, *, seat: Int, agent: str) -> None:
    room.require_between_matches()
    room.change_seating(seats.with_agent(room.seating, seat, one_of("agent", agent, room.agents())))


def hide(room: FriendsRoom, client: Client, *, hidden: Bool) -> None:
    room.require_between_matches()
    room.change_seating(replace(room.seating, hidden=hidden))


def set_timer(room: FriendsRoom, client: Client, *, seconds: Int) -> None:
    one_of("timer", str(seconds), list(map(str, seats.TIMERS)))
    room.change_seating(replace(room.seating, timer=seconds))


def begin(room: FriendsRoom, client: Client) -> None:
    room.begin_match()


def vacate(room: FriendsRoom, client: Client, *, seat: Int) -> None:
    """Let an agent play for somebody until they are back or, between matches, free their seat."""
    seats.guest_at(room.seating, seat)
    if room.is_playing:
        room.replace_with_agent(seat, "idle")
    else:
        room.change_seating(seats.without_guest(room.seating, seat))
        room.begin_if_all_are_ready()


def remove(room: FriendsRoom, client: Client, *, seat: Int) -> None:
    if seats.is_same_player(seats.guest_at(room.seating, seat), client):
        raise SpadesError("that seat is your own: leave it instead")
    room.change_seating(seats.with_guest_removed(room.seating, seat))
    room.begin_if_all_are_ready()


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
        asker.send(news="notice", text="The table's owner has said no.")


def stop_match(room: FriendsRoom, client: Client) -> None:
    """Everybody goes back to the seats."""
    if not room.is_playing:
        raise SpadesError("no match is being played")
    room.stop_match()
    room.change_seating(replace(room.seating, match=""))
    for page in room.clients:
        page.send(news="stopped")


def close_table(room: FriendsRoom, client: Client) -> None:
    room.stop_match()
    room.profile.friends_tables.delete(room.invitation.token)
    room.clients.remove(client)  # the owner's page goes to the menu by itself
    room.disconnect_everyone()


GUEST_HANDLERS = FOR_EVERYONE | by_name(sit, stand_up, come_back, leave, ask_for_seat, rematch, say)
OWNER_HANDLERS = GUEST_HANDLERS | by_name(
    choose_agent, hide, set_timer, begin, vacate, remove, answer_request, stop_match, close_table
)
