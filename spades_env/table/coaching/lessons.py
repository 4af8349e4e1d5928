"""The played lessons: a deal made for each, and what is said at every turn of it.

This text gives rules and facts, and never a card to play. That is left to the coach: see `tips`.
"""

from collections.abc import Callable
from dataclasses import dataclass

from spades_env.cards import SUIT_NAMES, suit_of
from spades_env.game import Game
from spades_env.scorecard import HandResult
from spades_env.table.coaching import closings
from spades_env.table.seats import Names
from spades_env.table.storage.saves import Ticket
from spades_env.table.wording.words import plural
from spades_env.view import View

LEVEL = "standard"


@dataclass(frozen=True)
class Lesson:
    """You sit South and deal, so you bid last."""

    title: str
    topic: str
    opening: str
    closing: Callable[[HandResult, Names], str]
    hands: tuple[str, str, str, str]
    bids: tuple[str, ...] = ()  # those before yours, where the lesson turns on them
    bags: tuple[int, int] = (0, 0)

    def game(self) -> Game:
        hands = [hand.split() for hand in self.hands]
        game = Game("classic", 0, episode="hand", hands=hands, dealer=0, bags=self.bags)
        for bid in self.bids:
            game.step(bid)
        return game

    def text(self, view: View, names: Names) -> str:
        """For the learner's turn."""
        if view.phase == "bidding":
            return self.opening.format(partner=names[view.seat ^ 2], rules=view.rules)
        return (self is LESSONS["first"] and _rule(view)) or _stakes(view, names)


LESSONS = {
    "first": Lesson(
        "Guided hand",
        "new to Spades? start here",
        "You and {partner} are partners. Everyone plays a card, and the best one wins the trick. "
        "First you bid: how many of the 13 tricks will you win? Aces and high spades are your best "
        "bets. Your bid and {partner}'s add up to your contract. A bid of 0 is nil, a promise to "
        "win none.",
        closings.first,
        (
            "AS KS 7S 4S AH 9H 3H 5D KC 8C 6C 4C 2C",
            "QS 8S 2S KH JH 4H AD 9D 6D 3D QC 9C 3C",
            "JS 9S 3S QH 7H 2H QD 8D 4D 2D AC TC 5C",
            "TS 6S 5S TH 8H 6H 5H KD JD TD 7D JC 7C",
        ),
    ),
    "nil": Lesson(
        "Lesson: nil",
        "bid nil, and make it",
        "A nil is a promise to take no trick: {rules.nil_points} points if you keep it, and as "
        "many off if you do not. It needs few spades, all low, and low cards in every other suit. "
        "A queen or a jack is safe enough with small ones beside it, to play until it can be "
        "thrown. A high bid from {partner} helps too. Look at your hand.",
        closings.nil,
        (
            "5S 3S 9H 4H 2H JD 6D 3D 2D QC 7C 4C 2C",
            "QS 8S 4S QH TH 6H 3H KD TD 7D AC 9C 3C",
            "AS KS 9S 6S AH KH 7H AD 9D 5D KC 8C 5C",
            "JS TS 7S 2S JH 8H 5H QD 8D 4D JC TC 6C",
        ),
        ("3", "5", "2"),
    ),
    "cover": Lesson(
        "Lesson: covering",
        "keep your partner's nil alive",
        "{partner} has bid nil, so your side has two jobs: your own bid, which you must make "
        "alone, and keeping {partner} from taking any trick. The nil is worth {rules.nil_points} "
        "either way, which is more than your contract. Your high cards serve both.",
        closings.cover,
        (
            "AS KS QS 4S AH KH 7H 2H AD 8D 5D AC 7C",
            "JS 8S 5S QH 9H 6H KD TD 7D 3D KC 9C 4C",
            "6S 2S TH 5H 3H 9D 4D 2D JC 8C 6C 3C 2C",
            "TS 9S 7S 3S JH 8H 4H QD JD 6D QC TC 5C",
        ),
        ("2", "nil", "2"),
    ),
    "set": Lesson(
        "Lesson: setting",
        "leave the opponents short",
        "The opponents have bid 7. If your side takes seven tricks they cannot have theirs: they "
        "are set, and lose 70 instead of scoring it. When the four bids come near 13, a trick "
        "beyond your own contract can be worth far more than the bag that it costs.",
        closings.setting,
        (
            "AS 8S 3S AH KH 6H KD 9D 4D QC 7C 5C 2C",
            "KS JS 6S 4S QH JH 8H 4H JD 6D AC 9C 3C",
            "9S 5S 2S 9H 5H 2H AD 7D 3D 2D KC 8C 4C",
            "QS TS 7S TH 7H 3H QD TD 8D 5D JC TC 6C",
        ),
        ("4", "2", "3"),
    ),
    "bags": Lesson(
        "Lesson: bags",
        "make your bid, and no more",
        "Each trick beyond your contract is a bag, and {rules.bag_limit} bags cost "
        "{rules.bag_points}. Your side already carries 8. The bids are low, so there will be "
        "tricks that nobody wants: the aim is to make your contract and leave the rest to them.",
        closings.bags,
        (
            "9S 4S 2S AH JH 8H 3H AD TD 4D QC 9C 2C",
            "AS TS 6S 3S KH TH 5H KD 9D 6D JC 7C 5C",
            "8S 7S 9H 6H 2H JD 7D 3D 2D AC 8C 4C 3C",
            "KS QS JS 5S QH 7H 4H QD 8D 5D KC TC 6C",
        ),
        ("3", "1", "3"),
        (8, 2),
    ),
}


def lesson_of(ticket: Ticket) -> Lesson | None:
    return LESSONS[ticket.lesson] if ticket.mode == "guided" else None


def _rule(view: View) -> str | None:
    """The rule of play that a beginner is meeting, until bags or a nil matter more."""
    side, deck = view.seat % 2, view.rules.deck
    led = suit_of(view.trick[0][1], deck) if view.trick else None
    held = {suit_of(card, deck) for card in view.hand or ()}
    if led is not None and led != 3 and led not in held and len(view.plays) >= 4:
        return (
            f"You have no {SUIT_NAMES[led]}, so you may play any card. Spades are trumps: the "
            "smallest beats every card of another suit. The first so played breaks spades."
        )
    if len(view.plays) >= 4 and (
        view.bids[view.seat] == 0 or view.counted_tricks[side] >= view.contracts[side]
    ):
        return None
    if view.trick:
        return (
            "You must follow the suit that was led, if you can. Its highest card wins, aces high, "
            "unless somebody plays a spade. The winner leads the next trick."
        )
    if view.spades_broken:
        return "You lead. Spades are broken, so you may lead any suit."
    return (
        "You lead, and the others must follow your suit. Spades may not be led until they are "
        "broken, unless you hold nothing else."
    )


def _stakes(view: View, names: Names) -> str:
    """What this hand still has to decide."""
    seat, side, rules = view.seat, view.seat % 2, view.rules
    ours, theirs = (view.contracts[s] - view.counted_tricks[s] for s in (side, 1 - side))
    if view.bids[seat] == 0 and not view.tricks[seat]:
        return f"Your nil is alive: {rules.nil_points} points if you take no trick at all."
    facts = []
    if view.bids[seat ^ 2] == 0 and not view.tricks[seat ^ 2]:
        facts.append(f"{names[seat ^ 2]}'s nil is alive.")
    if ours > 0:
        facts.append(f"Your side needs {plural(ours, 'more trick')}.")
    else:
        facts.append("Your side has made its contract. Each extra trick is a bag,")
        facts.append(f"and {rules.bag_limit} bags cost {rules.bag_points}.")
    left = len(view.hand or ())
    if theirs > left:
        facts.append("The opponents are set.")
    elif theirs > 0:
        facts.append(f"The opponents need {theirs} of the last {left}.")
    return " ".join(facts)
