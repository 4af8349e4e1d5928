"""A typed position with every seat and card worked out.

It is always the player's turn, and that settles who led and who dealt if the text does not say.
"""

from collections import Counter
from dataclasses import dataclass, replace

from spades_env.agents.coach.small_cards import SmallCards, require_known_winners
from spades_env.agents.coach.typed_text import Written
from spades_env.broken_rules import card_left_out
from spades_env.errors import SpadesError
from spades_env.game_start import GameStart
from spades_env.notation import WrittenBid
from spades_env.rules import Rules, cards_left_out
from spades_env.wording import Seats, plural, sentence
from spades_env.written_hand import (
    bids_by_seat,
    check_named_seats,
    named_leader,
    order_of_passes,
    order_of_play,
)


@dataclass(frozen=True)
class Facts:
    """What the text says. Every card is a real one: an `x` has been given its lowest rank.

    Attributes:
        rules: Those that were typed.
        start: The dealer, the scores and the bags, and the rules under which views are built.
        me: The player's seat.
        seats: What to call the four seats.
        hand: The cards still held, or None before a blind nil.
        raised: For each `x` in the hand or the current trick, the highest card that it could be.
        bids: By seat.
        forgotten: How many of the hand's first tricks the player has left out.
        cards: Those played since, in order.
        players: Who played each of them, and then who is to play.
        tricks: How many each seat has won, if the player said.
        gone: Cards from the forgotten tricks.
        voids: Each seat that is known to be out of a suit, and that suit.
        broken: Whether spades are broken, if the player said.
        assumed: A sentence for each thing that matters, and that was not typed.
    """

    rules: Rules
    start: GameStart
    hand_number: int
    me: int
    seats: Seats
    hand: list[str] | None
    raised: dict[str, str]
    bids: dict[int, WrittenBid]
    passed: list[str]
    received: list[str]
    forgotten: int
    cards: list[str]
    players: list[int]
    tricks: list[int] | None
    gone: list[str]
    voids: list[tuple[int, int]]
    broken: bool | None
    assumed: list[str]


def work_out(written: Written) -> Facts:
    """Raises `SpadesError` if the text contradicts itself. The rules are checked later."""
    assumed, played = list(written.assumed), [play.card for play in written.plays]
    require_known_winners(written.rules, played)
    named = [*(written.hand or ()), *played, *written.gone, *written.passed, *written.received]
    for card in named:
        if card in cards_left_out(written.rules):
            raise card_left_out(written.rules, card, named)
    small = SmallCards(written.rules, named)
    cards, gone = small.lowest(played), small.lowest(written.gone)

    forgotten = max(sum(each.won for each in written.tricks) - len(cards) // 4, 0)
    players = _find_players(written, cards, forgotten)
    dealer = _find_dealer(written, players[0], forgotten, assumed)
    bids = bids_by_seat(written.bids, dealer, written.seats)

    held = _without_own_plays(written, players)
    hand = small.lowest(held)
    if small.given:
        assumed.append(f"Each x is as low as it can be: {' '.join(small.given)}.")
    facts = Facts(
        rules=written.rules,
        start=replace(written.start, dealer=dealer),
        hand_number=written.hand_number,
        me=written.me,
        seats=written.seats,
        hand=None if written.hand is None else hand,
        raised=small.raised(cards[len(cards) - len(cards) % 4 :], hand),
        bids=bids,
        passed=written.passed,
        received=written.received,
        forgotten=forgotten,
        cards=cards,
        players=players,
        tricks=_tricks_by_seat(written, bids, players, forgotten, assumed),
        gone=[card for card in dict.fromkeys(gone) if card not in cards],
        voids=list(dict.fromkeys(written.voids)),
        broken=written.broken,
        assumed=assumed,
    )
    if written.hand is not None:
        _check_no_card_twice(facts)
        _check_hand_size(facts, held)
    return facts


# Seats


def _find_players(written: Written, cards: list[str], forgotten: int) -> list[int]:
    rules = written.rules
    plays = [play._replace(card=card) for play, card in zip(written.plays, cards, strict=True)]
    leader = named_leader(rules, plays)
    if written.dealer is not None and not forgotten:
        leader = (written.dealer + 1) % 4
    elif leader is None:  # whoever makes it the player's turn now
        leader = (written.me - order_of_play(rules, cards, 0)[-1]) % 4
    players = order_of_play(rules, cards, leader)
    for place, play in enumerate(plays):
        check_named_seats(play, players[place], players[place + 1], written.seats)
    if cards and players[-1] != written.me:
        raise SpadesError(f"it is {written.seats.whose(players[-1])} turn, and not yours")
    return players


def _find_dealer(written: Written, leader: int, forgotten: int, assumed: list[str]) -> int:
    """`leader` led the first of the cards that are given or, if there are none, is the player."""
    bids, me = written.bids, written.me
    first_bidder = bids[0].seat if bids else me
    if written.dealer is not None:
        return written.dealer
    if forgotten:  # Only the order in which the bids are written hints at it.
        if first_bidder is None:
            raise SpadesError(
                "late in a hand, the play does not show whose bid is whose: name the dealer, "
                "or write the bids like West 3, North nil, East 4, you 2"
            )
        assumed.append(sentence(f"{written.seats.name((first_bidder - 1) % 4)} dealt"))
        return (first_bidder - 1) % 4
    if written.plays:
        return (leader - 1) % 4
    if len(bids) < 4:  # The player is the next to bid.
        return (me - len(bids) - 1) % 4
    dealers = [dealer for dealer in range(4) if _is_to_pass(written, dealer)]
    if not dealers:  # There is no card to pass, so the player is to lead.
        return (me - 1) % 4
    if first_bidder is not None and (first_bidder - 1) % 4 in dealers:
        return (first_bidder - 1) % 4
    if len(dealers) > 1:
        raise SpadesError("both sides exchange cards: say who dealt")
    return dealers[0]


def _is_to_pass(written: Written, dealer: int) -> bool:
    """Whether, with this dealer, the next card of the exchange is the player's to give."""
    bids, me = bids_by_seat(written.bids, dealer, written.seats), written.me
    ours = [giver for giver in order_of_passes(written.rules, bids, dealer) if giver % 2 == me % 2]
    made = len(written.passed) + len(written.received)
    return ours[made : made + 1] == [me] and ours[:made].count(me) == len(written.passed)


# Tricks won


def _tricks_by_seat(
    written: Written,
    bids: dict[int, WrittenBid],
    players: list[int],
    forgotten: int,
    assumed: list[str],
) -> list[int] | None:
    counts = written.tricks
    if not counts:
        return None
    if [each.seat for each in counts] == [None, None]:
        if forgotten:
            assumed.append("Partners shared their side's tricks as their bids suggest.")
        # Whoever leads a trick has won the one before, if there was one.
        return _share_out(written, bids, known_winners=players[0 if forgotten else 4 :: 4])
    # Counts without seats are in the same order as the bids.
    seats = [
        bidder if each.seat is None else each.seat
        for each, bidder in zip(counts, bids or [None] * 4, strict=False)
    ]
    if len(counts) != 4 or set(seats) != {0, 1, 2, 3}:
        raise SpadesError(
            "give the tricks of all four players, like you 2, West 3, North 1, East 2, or of both "
            "sides, like us 3, them 5"
        )
    return [counts[seats.index(seat)].won for seat in range(4)]


def _share_out(
    written: Written, bids: dict[int, WrittenBid], known_winners: list[int]
) -> list[int]:
    """Each seat's tricks, from those of the player's side and of the other side."""
    if any(each.bid == 0 for each in bids.values()):
        raise SpadesError("there is a nil, so give each player's tricks: you 2, West 3, ...")
    tricks = [known_winners.count(seat) for seat in range(4)]
    promised = {seat: each.bid or 0 for seat, each in bids.items()}
    for offset, (_, total) in enumerate(written.tricks):
        pair = (written.me + offset) % 4, (written.me + offset + 2) % 4
        if (left := total - tricks[pair[0]] - tricks[pair[1]]) < 0:
            raise SpadesError(f"{written.seats.pair(pair[0])} have won more tricks than {total}")
        for _ in range(left):
            tricks[max(pair, key=lambda seat: promised.get(seat, 0) - tricks[seat])] += 1
    return tricks


# The hand


def _without_own_plays(written: Written, players: list[int]) -> list[str]:
    """The hand may be just the cards still held, or all thirteen as they were dealt."""
    held = list(written.hand or ())
    if len(held) != 13:
        return held
    for (_, card, _), seat in zip(written.plays, players, strict=False):
        if seat == written.me:
            as_in_hand = f"x{card[1]}" if card[0].isdigit() and card not in held else card
            if as_in_hand not in held:
                raise SpadesError(f"by the order of play {card} was yours, but your hand lacks it")
            held.remove(as_in_hand)
    return held


def _check_no_card_twice(facts: Facts) -> None:
    hand = facts.hand or []
    for cards, fault in ((hand, "is in your hand twice"), (facts.cards, "was played twice")):
        for card, times in Counter(cards).items():
            if times > 1:
                raise SpadesError(f"{card} {fault}")
    for card, player in zip(facts.cards, facts.players, strict=False):
        if card in hand:
            raise SpadesError(f"{card} is in your hand, but {facts.seats.name(player)} played it")
    for card in facts.gone:
        if card in hand:
            raise SpadesError(f"{card} is in your hand, and also among the cards gone")


def _check_hand_size(facts: Facts, held: list[str]) -> None:
    """`held` is the hand as it was written, for the error."""
    plays = zip(facts.cards, facts.players, strict=False)
    own = [card for card, seat in plays if seat == facts.me]
    due = 13 + len(facts.received) - len(facts.passed) - len(own) - facts.forgotten
    if due <= 0:
        raise SpadesError("all 13 tricks have been played, so there is nothing to advise on")
    if len(held) == due:
        return
    after = f", after playing {' '.join(own)}" if own else ""
    if facts.tricks:
        after = f", after {plural(sum(facts.tricks), 'trick')}"
    fault = f"you should hold {due} cards{after}, not {len(held)}: {' '.join(held)}"
    if len(held) < due and not facts.tricks and len(facts.bids) == 4:
        fault += ". If you have forgotten the earlier tricks, give the tricks that each has won"
    raise SpadesError(fault)
