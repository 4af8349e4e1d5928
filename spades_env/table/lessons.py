"""The played lessons: a deal made for each, and what is said at every turn of it.

This text gives rules and facts, and never a card to play. That is left to the coach's hints.
The short lessons, on one technique each, are in `puzzles`.
"""

from collections.abc import Callable
from dataclasses import dataclass

from spades_env.cards import SUIT_NAMES, suit_of
from spades_env.game import Game, View
from spades_env.position import HandResult
from spades_env.table.match import LessonName, MatchInfo
from spades_env.wording import Names, joined, plural

LESSON_AGENT = "standard"

_SPADES = 3
_TRICKS_OF_RULES = 4  # of the guided hand, after which its text turns to what is at stake
_AGAIN = "Replay the hand, and ask for hints."


@dataclass(frozen=True)
class Lesson:
    """One set deal. The learner sits South and deals, and so bids last."""

    title: str
    topic: str
    opening: str  # said before the learner bids
    closing: Callable[[HandResult, Names], str]  # said at the end, on how the hand went
    hands: tuple[str, str, str, str]
    bids: tuple[str, ...] = ()  # the other three bids, if the lesson depends on them
    bags: tuple[int, int] = (0, 0)

    def game(self) -> Game:
        hands = [hand.split() for hand in self.hands]
        game = Game("classic", 0, episode="hand", hands=hands, dealer=0, bags=self.bags)
        for bid in self.bids:
            game.step(bid)
        return game

    def text(self, view: View, names: Names) -> str:
        """What is said on the learner's turn."""
        if view.phase == "bidding":
            return self.opening.format(partner=names[view.seat ^ 2], rules=view.rules)
        return (self is LESSONS["first"] and _rule_in_play(view)) or _what_is_at_stake(view, names)


def _contract_words(result: HandResult) -> str:
    ours = result.sides[0]
    if not ours.contract:
        return "Your side had no contract."
    outcome = "fell short, so it was set" if ours.was_set else "made it"
    return f"Your side bid {ours.contract}, took {ours.tricks} towards that and {outcome}."


def _own_set_words(result: HandResult) -> str:
    return _contract_words(result) if result.sides[0].was_set else ""


def _own_nil_words(result: HandResult) -> str:
    """Empty unless the learner bid nil."""
    points, tricks = result.rules.nil_points, result.tricks[0]
    if result.bids[0] != 0:
        return ""
    if tricks:
        return f"Your nil failed, which cost {points}, and each trick that you took is a bag."
    return f"You made your nil, for {points} points."


def _first_closing(result: HandResult, names: Names) -> str:
    rules = result.rules
    scoring = (
        "A made contract scores 10 for each trick bid, and a set one loses as much. Each extra "
        f"trick is a bag: it scores {rules.overtrick_points}, but {rules.bag_limit} bags cost "
        f"{rules.bag_points}. A nil wins or loses {rules.nil_points} by itself. A match goes on "
        f"until one side reaches the target, usually {rules.target}. That is the whole game: you "
        "are ready for a match."
    )
    return joined(_contract_words(result), _own_nil_words(result), scoring)


def _nil_closing(result: HandResult, names: Names) -> str:
    if result.bids[0] != 0:
        return f"This hand could have tried for nil, and {result.rules.nil_points} points. {_AGAIN}"
    own_set = _own_set_words(result)
    return joined(_own_nil_words(result), own_set, _AGAIN if result.tricks[0] else "")


def _cover_closing(result: HandResult, names: Names) -> str:
    ours, nil = result.sides[0], f"{names[2]}'s nil"
    if not result.tricks[2] and ours.contract and not ours.was_set:
        return f"{nil} came home, and so did your contract: that is a full cover."
    outcome = (
        f"{nil} failed. Not every one can be saved." if result.tricks[2] else f"{nil} came home."
    )
    return joined(outcome, _own_nil_words(result) or _contract_words(result), _AGAIN)


def _set_closing(result: HandResult, names: Names) -> str:
    ours, theirs = result.sides
    if theirs.was_set:
        outcome = (
            f"You set them: they lost {-theirs.contract_points} where they hoped to score "
            f"{10 * theirs.contract}."
        )
    else:
        outcome = f"The opponents made their {theirs.contract}."
    again = _AGAIN if ours.was_set or not theirs.was_set else ""
    return joined(outcome, _own_set_words(result), _own_nil_words(result), again)


def _bags_closing(result: HandResult, names: Names) -> str:
    ours = result.sides[0]
    end = f"paid {-ours.bag_points}" if ours.bag_penalties else "stayed clear of the penalty"
    bags = f"Your side took {plural(ours.new_bags, 'bag')}, and {end}."
    own_set = "But it was set, and the contract comes before the bags." if ours.was_set else ""
    again = _AGAIN if ours.was_set or ours.bag_penalties else ""
    return joined(bags, own_set, _own_nil_words(result), again)


LESSONS: dict[LessonName, Lesson] = {
    "first": Lesson(
        "Guided hand",
        "new to Spades? start here",
        "You and {partner} are partners. Everyone plays a card, and the best one wins the trick. "
        "First you bid: how many of the 13 tricks will you win? Aces and high spades are your best "
        "bets. Your bid and {partner}'s add up to your contract. A bid of 0 is nil, a promise to "
        "win none.",
        _first_closing,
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
        _nil_closing,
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
        "either way, which is more than most contracts. Your high cards serve both.",
        _cover_closing,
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
        _set_closing,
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
        _bags_closing,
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


def lesson_of(info: MatchInfo) -> Lesson | None:
    return LESSONS[info.lesson] if info.mode == "guided" else None


def title_of(info: MatchInfo) -> str:
    if lesson := lesson_of(info):
        return lesson.title
    return f"Daily deal {info.day}" if info.mode == "daily" else info.mode.capitalize()


def _rule_in_play(view: View) -> str | None:
    """The rule of play that a beginner is meeting, until the contract or a nil matters more."""
    deck = view.rules.deck
    led = suit_of(view.trick[0][1], deck) if view.trick else None
    held = {suit_of(card, deck) for card in view.hand or ()}
    if led is not None and led != _SPADES and led not in held and len(view.plays) >= 4:
        return (
            f"You have no {SUIT_NAMES[led]}, so you may play any card. Spades are trumps: the "
            "smallest beats every card of another suit, but you need not play one."
        )
    if len(view.plays) >= 4 * _TRICKS_OF_RULES or (
        len(view.plays) >= 4 and view.bids[view.seat] == 0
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
        "You lead, and the others must follow your suit. Spades may not be led until somebody has "
        "played one on another suit, which breaks them, unless you hold nothing else."
    )


def _what_is_at_stake(view: View, names: Names) -> str:
    seat, side, rules = view.seat, view.seat % 2, view.rules
    ours, theirs = (view.contracts[s] - view.counted_tricks[s] for s in (side, 1 - side))
    if view.bids[seat] == 0 and not view.tricks[seat]:
        return f"Your nil is alive: {rules.nil_points} points if you take no trick at all."
    facts = []
    if view.bids[seat ^ 2] == 0 and not view.tricks[seat ^ 2]:
        facts.append(f"{names[seat ^ 2]}'s nil is alive.")
    left = len(view.hand or ())
    if view.bids[seat] == 0:
        facts.append("Your nil has failed: your tricks are bags, and do not help a contract.")
    if ours > left:
        facts.append("Your side is set.")
    elif ours > 0:
        facts.append(f"Your side needs {plural(ours, 'more trick')}.")
    elif view.contracts[side]:
        facts.append("Your side has made its contract. Each extra trick is a bag,")
        facts.append(f"and {rules.bag_limit} bags cost {rules.bag_points}.")
    if theirs > left:
        facts.append("The opponents are set.")
    elif theirs > 0:
        facts.append(f"The opponents need {theirs} of the last {left}.")
    return " ".join(facts)
