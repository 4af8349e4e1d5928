"""Finding who made each move, in bids and cards that were written down at a real table."""

from collections.abc import Sequence

from spades_env._core.bits import beating
from spades_env.errors import SpadesError
from spades_env.game_start import card_slot
from spades_env.notation import WrittenBid, WrittenPlay
from spades_env.rules import Rules
from spades_env.wording import Seats


def bids_by_seat(bids: Sequence[WrittenBid], dealer: int, seats: Seats) -> dict[int, WrittenBid]:
    """A bid with no seat is that of the next player, starting on the dealer's left."""
    found: dict[int, WrittenBid] = {}
    seat = dealer
    for bid in bids:
        seat = (seat + 1) % 4 if bid.seat is None else bid.seat
        if seat in found:
            raise SpadesError(f"there are two numbers for {seats.name(seat)}")
        found[seat] = bid
    return found


def order_of_play(rules: Rules, cards: Sequence[str], leader: int) -> list[int]:
    """Who played each card, and then who is to play."""
    players, best, taker = [leader], 0, leader
    for place, card in enumerate(cards):
        slot = card_slot(rules, card)
        if place % 4 == 0 or beating(best) >> slot & 1:
            best, taker = slot, players[-1]
        players.append(taker if place % 4 == 3 else (players[-1] + 1) % 4)
    return players


def named_leader(rules: Rules, plays: Sequence[WrittenPlay]) -> int | None:
    """Who led the first of these cards, going by the first that names its player."""
    order = order_of_play(rules, [play.card for play in plays], 0)
    named = ((play.seat - order[n]) % 4 for n, play in enumerate(plays) if play.seat is not None)
    return next(named, None)


def check_named_seats(play: WrittenPlay, player: int, next_player: int, seats: Seats) -> None:
    """Raise if the seats that a play names are not those that the order of play gives."""
    if play.seat not in (None, player):
        raise SpadesError(
            f"{play.card} is written as {seats.whose(play.seat or 0)} card, but it was "
            f"{seats.whose(player)} turn"
        )
    if play.taker not in (None, next_player):
        raise SpadesError(
            f"{seats.name(next_player)} took the trick that ends with {play.card}, and not "
            f"{seats.name(play.taker or 0)}"
        )


def bags_in_scores(rules: Rules, scores: Sequence[int]) -> list[int]:
    """The bags that a written score shows: its last digit, where only bags change that digit."""
    other_points = (rules.nil_points, rules.blind_nil_points, rules.bag_points)
    shows_bags = rules.overtrick_points == 1 and not any(points % 10 for points in other_points)
    if not (rules.bag_penalty and shows_bags):
        return [0, 0]
    return [score % 10 % rules.bag_limit for score in scores]


def order_of_passes(rules: Rules, bids: dict[int, WrittenBid], dealer: int) -> list[int]:
    """Who gives each card in the exchanges that follow these bids."""
    order = [(dealer + place) % 4 for place in range(1, 5)]
    givers = []
    for side in (order[0::2], order[1::2]):
        for seat in [seat for seat in side if seat in bids and bids[seat].bid == 0][:1]:
            cards = rules.blind_nil_exchange if bids[seat].is_blind else rules.nil_exchange
            givers += [seat] * cards + [seat ^ 2] * cards
    return givers
