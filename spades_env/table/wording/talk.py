"""What is said about a hand in progress."""

from spades_env.cards import LOOK, NIL, SUIT_NAMES, action_name, parse_card, suit_of
from spades_env.game import Game
from spades_env.record import hand_starts, rewound
from spades_env.table.seats import Names
from spades_env.table.wording.words import (
    bid_words,
    by_suit,
    choice_words,
    does,
    is_unbid,
    plural,
    sentence,
    whose,
)
from spades_env.view import Play, Position, View


def move_words(before: Position, action: int, name: str, *, open_pass: bool) -> str:
    """Only the two partners may learn which card is passed."""
    if action == LOOK:
        return f"{does(name, 'look')} at the cards."
    if before.phase == "exchange":
        return f"{does(name, 'pass')} {action_name(action) if open_pass else 'a card'}."
    verb = "bid" if action >= NIL else "play" if before.trick else "lead"
    return f"{does(name, verb)} {choice_words(before, action)}."


def table_talk(before: View, action: int, after: Position, names: Names) -> list[str]:
    """A move and what came of it, as the seat of `before` sees it."""
    seat = before.turn or 0
    lines = [move_words(before, action, names[seat], open_pass=seat % 2 == before.seat % 2)]
    if after.spades_broken and not before.spades_broken:
        lines.append("Spades are broken.")
    if len(before.trick) == 3:
        taker = trick_taker(after)
        lines.append(f"{does(names[taker], 'take')} the trick.")
        if after.bids[taker] == 0 and after.tricks[taker] == 1:
            lines.append(sentence(f"{whose(names[taker])} nil fails"))
    return lines


def story(game: Game, seat: int, names: Names) -> list[str]:
    """The table talk of this hand so far."""
    start = hand_starts(game)[-1]
    earlier, lines = rewound(game, start), []
    for action in game.actions[start:]:
        before = earlier.view(seat)
        earlier.step(action)
        lines += table_talk(before, action, earlier.view(seat), names)
    return lines


def remembered(view: View, names: Names) -> list[str]:
    """What a player who had sat through the finished tricks would know."""
    plays, deck = view.plays[: len(view.plays) - len(view.trick)], view.rules.deck
    gone = by_suit(sorted((card for _, card in plays), key=parse_card), deck)
    lines = [f"Gone: {', '.join(' '.join(suit) for suit in gone.values() if suit)}."] * bool(plays)
    for place, (seat, card) in enumerate(plays):
        led = suit_of(plays[place - place % 4][1], deck)
        if seat != view.seat and suit_of(card, deck) != led:
            lines.append(f"{names[seat]} is out of {SUIT_NAMES[led]}.")
    return list(dict.fromkeys(lines))


def last_trick(position: Position) -> list[Play]:
    plays = position.plays
    return plays[: len(plays) - len(plays) % 4][-4:]


def trick_taker(position: Position) -> int:
    """Who took the last finished trick."""
    assert position.trick_winner is not None
    return position.trick_winner


def last_trick_words(position: Position, names: Names) -> str:
    plays = ", ".join(f"{names[seat]} {card}" for seat, card in last_trick(position))
    return f"{plays}. {names[trick_taker(position)]} took it."


def seat_standing(position: Position, seat: int) -> str:
    tricks, bid = position.tricks[seat], bid_words(position, seat)
    if position.bids[seat] is None:
        return f"took {tricks}" if is_unbid(position) else "no bid"
    if position.phase in ("bidding", "exchange"):
        return bid if position.blind[seat] else f"bid {bid}"
    if position.bids[seat]:
        return f"{tricks} of {bid}"
    return f"{bid.removesuffix(' nil')}, took {tricks}" if tricks else bid


def meter(position: Position) -> tuple[int | None, str]:
    """The four bids' total, and what it foretells."""
    if is_unbid(position):
        return None, "no bids: 10 a trick"
    total = sum(bid or 0 for bid in position.bids)
    if None in position.bids:
        return total, "so far"
    if total >= 13:
        return total, "a set coming" if total > 13 else "none to spare"
    if not position.rules.bag_penalty:
        return total, f"{13 - total} to spare"
    return total, f"{plural(13 - total, 'bag')} coming"


def request(view: View, names: Names) -> str:
    """What you are asked to do on your turn."""
    if view.hand is None:
        return "Blind nil, or look at your cards?" if NIL in view.legal_actions else "Look first."
    if view.phase == "bidding":
        return "Your bid."
    if view.phase == "exchange":
        return f"Pass {names[view.seat ^ 2]} a card ({view.cards_to_pass} to go)."
    if not view.trick:
        return "Your lead."
    return f"Your card: {SUIT_NAMES[suit_of(view.trick[0][1], view.rules.deck)]} were led."


def claim_offer(view: View) -> str:
    side, left, rules = view.seat % 2, len(view.hand or ()), view.rules
    spare = view.counted_tricks[side] + left - view.contracts[side]
    helps = view.bids[view.seat] != 0 or rules.nil_tricks_help
    bags = min(max(spare, 0), left) if helps else left
    counted = bags and rules.bag_penalty and not is_unbid(view)
    cost = f", with {plural(bags, 'more bag')}" if counted else ""
    return f"You can claim the last {left} tricks{cost}."
