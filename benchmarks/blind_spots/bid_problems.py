"""Bidding and passing problems, built around cards whose tricks are certain."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from random import Random

from spades_env.cards import CARD_NAMES, LOOK, NIL
from spades_env.game import Game, View
from spades_env.notation import parse_action
from spades_env.rules import Rules, cards_left_out

Problem = tuple[View, set[int]]  # a position, and the actions that are right there
Builder = Callable[[Random], Problem]

SPADES = [rank + "S" for rank in "AKQJT98765432"]
LOWEST = [rank + suit for rank in "2345" for suit in "CDH"]


def _view(
    rng: Random,
    cards: Sequence[str],
    bids: str = "",
    rules: str = "",
    spades: bool = True,
    partner: Sequence[str] = (),
    scores: list[int] | None = None,
) -> View:
    """The view of seat 0, which holds `cards` and is to move after `bids`.

    The rest of its hand is random, with no more spades unless `spades`. Seat 2 holds `partner`.
    """
    removed = cards_left_out(Rules.parse(rules))
    rest = [c for c in CARD_NAMES if c not in (*cards, *partner, *removed)]
    rng.shuffle(rest)
    extra = [card for card in rest if spades or card[1] != "S"][: 13 - len(cards)]
    rest = [*partner, *(card for card in rest if card not in extra)]
    moves = bids.split()
    hands = [[*cards, *extra], rest[13:26], rest[:13], rest[26:]]
    dealer = 1 if partner else (3 - len(moves)) % 4
    game = Game(rules, hands=hands, dealer=dealer, scores=scores)
    for move in moves:
        if game.view().hand is None:
            game.step("look")
        game.step(move)
    assert game.turn == 0
    return game.view()


def _bids(low: int, high: int = 13) -> set[int]:
    return set(range(NIL + low, NIL + high + 1))


def _earlier_bids(rng: Random) -> str:
    """Some bids before seat 0's. The partner's, if it has bid, is small."""
    return rng.choice(["", "3", "2 3", "3 2 2", "2 1 4"])


def _thirteen_spades(rng: Random) -> Problem:
    return _view(rng, SPADES, f"{rng.choice(['', 1, 2, 3, 4])} nil {rng.randint(1, 4)}"), _bids(13)


def _top_spades(rng: Random) -> Problem:
    sure = rng.randint(6, 9)
    return _view(rng, SPADES[:sure], rng.choice(["", "2", "1 2", "2 1 1"])), _bids(sure - 1)


def _top_trump(rules: str, *tops: str) -> Builder:
    def problem(rng: Random) -> Problem:
        low = [card for card in LOWEST if card[0] != "2" or "j" not in rules]
        cards = [*tops, *rng.sample(low, 9)]
        return _view(rng, cards, "" if rules == "whiz" else _earlier_bids(rng), rules), _bids(1)

    return problem


def _suicide(rng: Random) -> Problem:
    cards = [*SPADES[:3], *rng.sample(LOWEST, 8)]
    return _view(rng, cards, rng.choice(["", "4", "nil"]), "suicide"), _bids(4)


def _perfect_nil(rng: Random) -> Problem:
    return _view(rng, [*LOWEST, "6" + rng.choice("CDH")], "3 4 3"), {NIL}


def _outscore_them(rng: Random) -> Problem:
    """They go out with 530, and only a contract of eight passes that."""
    cards = [*SPADES[:4], "AH"]
    view = _view(rng, cards, "2 3 2", spades=False, scores=[rng.randint(456, 459), 490])
    return view, _bids(5, 6)


def _no_nil_to_go_out(rng: Random) -> Problem:
    cards = [*rng.sample([c for c in LOWEST if c[0] > "3"], 3), "KH", "QD", "QC", "JC", "7S", "6S"]
    view = _view(rng, cards, "3 4 3", spades=False, scores=[rng.randint(460, 495), 400])
    return view, _bids(1, 2)


def _ten_for_200(rng: Random) -> Problem:
    return _view(rng, [*SPADES[:5]], "1 5 1", "ten_for_200=true", spades=False), _bids(5, 6)


def _blind_is_the_last_hope(rng: Random) -> Problem:
    return _view(rng, [], "2 4 1", scores=[rng.randint(300, 350), 495]), {NIL}


def _blind_pays_nothing(rng: Random) -> Problem:
    view = _view(rng, [], "3 4 3", "blind_nil_points=0", scores=[rng.randint(0, 250), 460])
    return view, {LOOK}


def _pass_the_top_trump(rules: str, top: str) -> Builder:
    def problem(rng: Random) -> Problem:
        low = rng.sample([card for card in LOWEST if card[0] != "2"], 8)
        view = _view(rng, [top, *low], "nil 3 4 3", f"{rules},nil_exchange=1", spades=False)
        return view, {parse_action(top)}

    return problem


def _keep_the_ace_that_was_passed(rng: Random) -> Problem:
    view = _view(rng, [], "nil 3 4 3 AS", "nil_exchange=1", partner=["AS"])
    return view, {parse_action(card) for card in view.hand or () if card != "AS"}


KINDS: dict[str, Builder] = {
    "thirteen spades are thirteen tricks": _thirteen_spades,
    "bid a long run of top spades": _top_spades,
    "no nil with the ace of spades": _top_trump("", "AS"),
    "no nil with the big joker": _top_trump("jjdd", "BJ"),
    "no nil with two of the top three spades": _top_trump("whiz", "KS", "QS"),
    "leave Suicide's nil to the partner": _suicide,
    "go nil with the lowest cards": _perfect_nil,
    "bid enough to outscore a side that is going out": _outscore_them,
    "risk no nil when a small bid goes out": _no_nil_to_go_out,
    "bid ten for two hundred": _ten_for_200,
    "go blind as the last hope": _blind_is_the_last_hope,
    "look where blind nil pays nothing": _blind_pays_nothing,
    "a nil passes the ace of spades": _pass_the_top_trump("classic", "AS"),
    "a nil passes the big joker": _pass_the_top_trump("jokers", "BJ"),
    "do not pass the ace of spades back": _keep_the_ace_that_was_passed,
}


def bid_problems(seed: int) -> dict[str, Iterator[Problem]]:
    """An endless supply of problems of each kind, by the kind's name."""

    def problems(build: Builder) -> Iterator[Problem]:
        return (build(Random(f"{seed} {number}")) for number in count())

    return {name: problems(build) for name, build in KINDS.items()}
