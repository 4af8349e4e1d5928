"""Random rules, random positions and set deals, shared by the tests."""

import random
from dataclasses import replace
from pathlib import Path

from hypothesis import strategies as st

from spades_env import Game, Rules
from spades_env.cards import LOOK, NIL, RANKS
from spades_env.rules import BIDDINGS, DECKS, RED_TWOS

seeds = st.integers(0, 2**63 - 1)

# Seat 0 holds the clubs, 1 the diamonds, 2 the hearts and 3 the spades.
ONE_SUIT_EACH = [[rank + suit for rank in RANKS] for suit in "CDHS"]

SCORING = {
    "nil_points": (0, 50, 1000),
    "blind_nil_points": (0, 100, 1000),
    "bag_limit": (1, 5, 100),
    "bag_points": (0, 50, 1000),
    "overtrick_points": (-10, -1, 0, 10),
    "nil_tricks_score": (True,),
    "set_penalty": ("short", "none"),
    "boston": (True,),
}
SCOREPAD = (Path(__file__).parents[1] / "examples" / "sunday.txt").read_text()


def random_rules(rng: random.Random) -> Rules:
    bidding = rng.choice(("free", "free", *BIDDINGS))
    switches = (
        "bag_penalty trump_first_trick forced_lead_breaks lead_spades_anytime "
        "nil_tricks_help ten_for_200"
    )
    return Rules(
        target=rng.choice((100, 250, 500)),
        losing_score=rng.choice((None, -200, -500)),
        deck=rng.choice(DECKS),
        blind_nil=rng.random() < 0.8,
        bidding=bidding,
        min_team_bid=rng.choice((0, 0, 4, 13)) if bidding == "free" else 0,
        nil_exchange=rng.randrange(5),
        blind_nil_exchange=rng.randrange(5),
        max_hands=rng.choice((1, 3, 6)),
        **{switch: rng.random() < 0.5 for switch in switches.split()},
        nil=bidding != "free" or rng.random() < 0.8,
        first_hand_bids_itself=rng.random() < 0.15,
        **{name: rng.choice(values) for name, values in SCORING.items() if rng.random() < 0.3},
    )


rules_strategy = seeds.map(
    lambda seed: replace(random_rules(random.Random(seed)), red_two_out=RED_TWOS[seed % 2])
)


def random_options(rules: Rules, rng: random.Random) -> dict:
    """Starting scores and bags; more often than not, one side may bid blind nil."""
    scores = rng.choice(([0, 0], [-60, 40], [90, -50], [-10, 89], [80, -20]))
    bags = [rng.randrange(rules.bag_limit) if rules.bag_penalty else 0 for _ in range(2)]
    return {"scores": scores, "bags": bags}


def random_move(game: Game, rng: random.Random) -> int:
    """Any legal action, but mostly low bids and nils, so that contracts and exchanges happen."""
    legal = game.legal_actions
    if game.phase == "bidding" and LOOK not in legal and rng.random() < 0.85:
        return legal[0] if rng.random() < 0.25 else rng.choice(legal[:5])
    return rng.choice(legal)


def random_position(rules: Rules, seed: int, phase: str | None = None) -> Game:
    """A game in the middle of a hand: in `phase` if that hand has it, or else in any phase."""
    rng = random.Random(seed)
    game = Game(rules, seed, episode="hand", **random_options(rules, rng))
    by_phase: dict[str, list[Game]] = {}
    while not game.over:
        by_phase.setdefault(game.phase, []).append(game.copy())
        game.step(random_move(game, rng))
    return rng.choice(by_phase[phase if phase in by_phase else rng.choice(list(by_phase))])


positions = st.builds(random_position, rules_strategy, seeds)


def deal(*hands: str, deck: str = "standard") -> list[list[str]]:
    """Four hands that start with the cards given; the other cards fill them in order."""
    dealt = [hand.split() for hand in hands] + [[] for _ in range(4 - len(hands))]
    taken = {card for hand in dealt for card in hand}
    whole_deck = sorted(card for hand in Game(Rules(deck=deck), 0).hands for card in hand)
    spare = (card for card in whole_deck if card not in taken)
    return [hand + [next(spare) for _ in range(13 - len(hand))] for hand in dealt]


def play(game: Game, moves: str) -> Game:
    """Make the typed moves, such as "3 nil 4 2 AC"."""
    for move in moves.split():
        game.step(move)
    return game


def bid_action(bid: int) -> int:
    return NIL + bid
