"""What is said about a hand in progress. Cards are written as `QH`, for a `Look` to dress."""

from spades_env._core.moves import exchange_of
from spades_env._core.scoring import contract, counted_tricks
from spades_env.agents.coach.adviser import Hint
from spades_env.agents.coach.bidding import NIL_TRIALS, BidAdvice
from spades_env.agents.coach.claim import why_no_claim
from spades_env.cards import LOOK, NIL, SUIT_NAMES, action_name, parse_card, suit_of
from spades_env.errors import SpadesError
from spades_env.game import Game
from spades_env.record import hand_starts, rewound
from spades_env.table.seats import SEATS, YOU, short_name
from spades_env.table.storage.saves import Ticket
from spades_env.view import Play, Position, View


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def sentence(text: object) -> str:
    """An error's message, fit to stand alone."""
    words = str(text)
    return words[:1].upper() + words[1:] + ("" if words.endswith((".", "?")) else ".")


def does(name: str, verb: str) -> str:
    return f"{name} {verb}" if name == SEATS[YOU] else f"{name} {verb}s"


def mode_title(ticket: Ticket) -> str:
    titles = {"daily": f"Daily deal {ticket.day}", "guided": "Guided hand"}
    return titles.get(ticket.mode, ticket.mode.capitalize())


def by_suit(cards: list[str], deck: str) -> dict[int, list[str]]:
    """A hand as people hold it: spades first, colours alternating, high cards first."""
    return {s: [c for c in reversed(cards) if suit_of(c, deck) == s] for s in (3, 2, 0, 1)}


def choices(view: View) -> list[int]:
    """Your legal actions, cards in the order in which you hold them."""
    legal = view.legal_actions
    if view.phase == "bidding":
        return legal
    suits = by_suit(view.hand or [], view.rules.deck).values()
    return [action for suit in suits for action in map(parse_card, suit) if action in legal]


def hand_words(cards: list[str], deck: str) -> str:
    return ", ".join(" ".join(suit) for suit in by_suit(cards, deck).values() if suit)


def choice_words(position: Position, action: int) -> str:
    """A move's name, for the position in which it is made."""
    unseen = position.turn is not None and not position._table["looked"][position.turn]
    return "blind nil" if action == NIL and unseen else action_name(action)


def move_words(before: Position, action: int, name: str, *, open_pass: bool) -> str:
    """Only the two partners may learn which card is passed."""
    if action == LOOK:
        return f"{does(name, 'look')} at the cards."
    if before.phase == "exchange":
        verb = "pass" if name == SEATS[YOU] else "passes"
        return f"{name} {verb} {action_name(action) if open_pass else 'a card'}."
    verb = "bid" if action >= NIL else "play" if before.trick else "lead"
    return f"{does(name, verb)} {choice_words(before, action)}."


def table_talk(before: View, action: int, after: Position) -> list[str]:
    """A move and what came of it, as you see it."""
    seat = before.turn or 0
    lines = [move_words(before, action, SEATS[seat], open_pass=seat % 2 == YOU)]
    if after.spades_broken and not before.spades_broken:
        lines.append("Spades are broken.")
    if len(before.trick) == 3:
        winner = trick_winner(after)
        lines.append(f"{does(SEATS[winner], 'take')} the trick.")
        if after.bids[winner] == 0 and after.tricks[winner] == 1:
            lines.append("Your nil fails." if winner == YOU else f"{SEATS[winner]}'s nil fails.")
    return lines


def story(game: Game) -> list[str]:
    """The table talk of this hand so far."""
    start = hand_starts(game)[-1]
    earlier, lines = rewound(game, start), []
    for action in game.actions[start:]:
        before = earlier.view(YOU)
        earlier.step(action)
        lines += table_talk(before, action, earlier.view(YOU))
    return lines


def with_last_trick(game: Game) -> Position:
    """Your view or, before this hand's first trick is done, the end of the hand before."""
    view = game.view(YOU)
    if last_trick(view):
        return view
    if not game.history:
        raise SpadesError("no trick has been played yet")
    return game.history[-1]


def last_trick(position: Position) -> list[Play]:
    plays = position.plays
    return plays[: len(plays) - len(plays) % 4][-4:]


def trick_winner(position: Position) -> int:
    """Who took the last finished trick."""
    return position.trick[0][0] if position.trick else int(position._table["best_seat"])


def plays_words(plays: list[Play]) -> str:
    return ", ".join(f"{SEATS[seat]} {card}" for seat, card in plays)


def last_trick_words(position: Position) -> str:
    return f"{plays_words(last_trick(position))}. {SEATS[trick_winner(position)]} took it."


def bid_words(position: Position, seat: int) -> str:
    bid = position.bids[seat]
    return "-" if bid is None else "blind nil" if position.blind[seat] else str(bid or "nil")


def seat_standing(position: Position, seat: int) -> str:
    if position.bids[seat] is None:
        return "no bid yet"
    bid = bid_words(position, seat)
    if position.phase in ("bidding", "exchange"):
        return bid if position.blind[seat] else f"bids {bid}"
    if position.bids[seat]:
        return f"{position.tricks[seat]} of {bid}"
    short = bid.removesuffix(" nil")
    return f"{short}, took {position.tricks[seat]}" if position.tricks[seat] else bid


def progress(position: Position, side: int) -> tuple[int, int]:
    """The tricks that count for a side, and its contract."""
    return counted_tricks(position._table, side), contract(position._table, side)


def meter(position: Position) -> tuple[int, str]:
    """The four bids' total, and what it foretells."""
    total = sum(bid or 0 for bid in position.bids)
    if None in position.bids:
        return total, "so far"
    if total == 13:
        return total, "none to spare"
    return total, "a set coming" if total > 13 else f"{plural(13 - total, 'bag')} coming"


def broken_words(position: Position) -> str:
    return "Spades broken" if position.spades_broken else "Spades not broken"


def request(view: View) -> str:
    """What you are asked to do on your turn."""
    if view.hand is None:
        return "Blind nil, or look at your cards?" if NIL in view.legal_actions else "Look first."
    if view.phase == "bidding":
        return "Your bid."
    if view.phase == "exchange":
        owed = exchange_of(view._table, YOU)[1] - len(view.passed)
        return f"Pass North a card ({owed} to go)."
    if not view.trick:
        return "Your lead."
    return f"Your card: {SUIT_NAMES[suit_of(view.trick[0][1], view.rules.deck)]} were led."


def claim_offer(view: View) -> str | None:
    if why_no_claim(view):
        return None
    left, (taken, bid) = len(view.hand or ()), progress(view, YOU)
    helps = view.bids[YOU] != 0 or view.rules.nil_tricks_help
    bags = min(max(taken + left - bid, 0), left) if helps else left
    cost = f", with {plural(bags, 'more bag')}" if bags and view.rules.bag_penalty else ""
    return f"You can claim the last {left} tricks{cost}."


def advice_lines(view: View, advice: BidAdvice) -> list[str]:
    lines = [f"Suggested: {choice_words(view, advice.action)}. {advice.reason}"]
    if view.hand is not None:
        parts = ", ".join(f"{part} {tricks:g}" for part, tricks in advice.count.items())
        lines.append(f"Count {sum(advice.count.values()):g}: {parts or 'no likely trick'}.")
    if advice.nil_survivals is not None:
        nil = choice_words(view, NIL).capitalize()
        lines.append(f"{nil} survived {advice.nil_survivals} of {NIL_TRIALS} simulated deals.")
        if view.hand is not None:
            lines[-1] += f" Exposed: {' '.join(advice.exposed) or 'none'}."
    return lines


def hint_words(view: View, hint: Hint, coach: str) -> str:
    return f"Hint from {short_name(coach)}: {choice_words(view, hint.action)}. {hint.reason}"


def percent(share: float) -> str:
    """A chance. Nothing is certain until it has happened."""
    return f"{min(max(share, 0.01), 0.99):.0%}"
