"""Describing a hand in progress to one seat: as a `Scene`, and in sentences."""

from dataclasses import dataclass, field, replace

from spades_env.cards import LOOK, NIL, SUIT_NAMES, action_name, suit_of
from spades_env.game import Game, View, illegal_reason
from spades_env.notation import parse_card
from spades_env.position import Position
from spades_env.record import hand_starts, rewound
from spades_env.table.house_rules import rules_words
from spades_env.table.match import Occupant, agent_title, public_name
from spades_env.table.scene import HeldCard, LegalMove, Play, Scene, Seat, Side
from spades_env.wording import (
    Names,
    bid_words,
    by_suit,
    choice_words,
    does,
    is_unbid,
    plural,
    sentence,
    side_name,
    whose,
)

_BAG_WARNING = 3  # a side this many bags from the penalty, or fewer, is warned


@dataclass(frozen=True)
class SceneBuilder:
    """Builds one seat's scenes. Its fields are what a scene holds beyond the position."""

    seat: int
    title: str
    mode: str
    names: Names
    occupants: list[Occupant]
    hidden: bool = False
    saved: bool = True
    help: str = "none"
    can: list[str] = field(default_factory=list)
    is_watched: bool = False  # whether it builds for a spectator, who sees nothing of `seat`'s

    def sees_pass_by(self, seat: int) -> bool:
        return not self.is_watched and seat % 2 == self.seat % 2

    def scene(self, position: Position, cards: list[str] | None) -> Scene:
        """`cards` are the seat's own. A view also shows what it has passed and received."""
        rules, (bid_total, outlook) = position.rules, bid_meter(position)
        view = position if isinstance(position, View) and not self.is_watched else None
        return Scene(
            seat=self.seat,
            title=self.title,
            mode=self.mode,
            rules=rules_words(rules),
            deck=rules.deck,
            target=rules.target,
            hand_number=position.hand_number,
            phase=position.phase,
            turn=position.turn,
            dealer=position.dealer,
            seats=[self._seat(position, seat) for seat in range(4)],
            sides=[self._side(position, side) for side in range(2)],
            hand=None if cards is None or self.is_watched else held_cards(cards, rules.deck),
            trick=[Play(*play) for play in position.trick],
            taker=None,
            bid_total=bid_total,
            outlook=outlook,
            spades_broken=position.spades_broken,
            passed=view.passed if view else [],
            received=view.received if view else [],
            winner=position.winner,
            saved=self.saved,
            gone=_played_by_suit(position.plays, rules.deck),
            help=self.help,
            can=self.can,
            is_watched=self.is_watched,
        )

    def trick_scene(self, position: Position, cards: list[str] | None) -> Scene:
        """With the trick that has just ended still on the table."""
        plays = [Play(*play) for play in last_trick(position)]
        return replace(self.scene(position, cards), trick=plays, taker=trick_taker(position))

    def turn_scene(self, view: View, lesson: str | None) -> Scene:
        """For the seat that is to move: with its legal moves, and why the other cards are not."""
        scene, legal = self.scene(view, view.hand), view.legal_actions
        if view.phase != "bidding":
            hand = [
                replace(card, illegal_reason=sentence(illegal_reason(view, card.action)))
                if card.action not in legal
                else card
                for card in scene.hand or ()
            ]
            scene, legal = (
                replace(scene, hand=hand),
                [c.action for c in hand if not c.illegal_reason],
            )
        return replace(
            scene,
            choices=[LegalMove(action, choice_words(view, action)) for action in legal],
            request=turn_prompt(view, self.names),
            claim=claim_offer(view) if "claim" in self.can else None,
            lesson=lesson,
        )

    def _seat(self, position: Position, seat: int) -> Seat:
        occupant = self.occupants[seat]
        return Seat(
            name=self.names[seat],
            agent="" if occupant.is_person or self.hidden else self._agent_name(occupant.name),
            is_person=occupant.is_person,
            bid=position.bids[seat],
            blind=position.blind[seat],
            tricks=position.tricks[seat],
            held=position.cards_held[seat],
            standing=seat_standing(position, seat),
        )

    def _agent_name(self, name: str) -> str:
        return agent_title(public_name(name) if self.mode == "friends" else name)

    def _side(self, position: Position, side: int) -> Side:
        rules, bags = position.rules, position.bags[side]
        return Side(
            name=side_name(self.names, side),
            score=position.scores[side],
            bags=bags if rules.bag_penalty else None,
            bag_alarm=bool(bags and rules.bag_points) and bags >= rules.bag_limit - _BAG_WARNING,
            tricks=position.counted_tricks[side],
            contract=position.contracts[side],
        )


def held_cards(cards: list[str], deck: str) -> list[HeldCard]:
    suits = by_suit(cards, deck).items()
    return [HeldCard(card, parse_card(card), suit) for suit, group in suits for card in group]


def move_words(before: Position, action: int, name: str, *, open_pass: bool) -> str:
    """One move in a sentence. A card that is passed is named only with `open_pass`."""
    if action == LOOK:
        return f"{does(name, 'look')} at the cards."
    if before.phase == "exchange":
        return f"{does(name, 'pass')} {action_name(action) if open_pass else 'a card'}."
    verb = "bid" if action >= NIL else "play" if before.trick else "lead"
    return f"{does(name, verb)} {choice_words(before, action)}."


def move_talk(before: Position, action: int, after: Position, viewer: SceneBuilder) -> list[str]:
    """Sentences on a move and what came of it."""
    seat, names = before.turn or 0, viewer.names
    lines = [move_words(before, action, names[seat], open_pass=viewer.sees_pass_by(seat))]
    if after.spades_broken and not before.spades_broken:
        lines.append("Spades are broken.")
    if len(before.trick) == 3:
        taker = trick_taker(after)
        lines.append(f"{does(names[taker], 'take')} the trick.")
        if after.bids[taker] == 0 and after.tricks[taker] == 1:
            lines.append(sentence(f"{whose(names[taker])} nil fails"))
    return lines


def hand_talk(game: Game, viewer: SceneBuilder) -> list[str]:
    """Sentences on every move of the hand in progress."""
    start = hand_starts(game)[-1]
    earlier, lines = rewound(game, start), []
    for action in game.actions[start:]:
        before = earlier.view(viewer.seat)
        earlier.step(action)
        lines += move_talk(before, action, earlier.view(viewer.seat), viewer)
    return lines


def _played_by_suit(plays: list[tuple[int, str]], deck: str) -> list[list[str]]:
    return list(by_suit(sorted((card for _, card in plays), key=parse_card), deck).values())


def cards_recap(view: View, names: Names) -> list[str]:
    """Which cards are gone, and who has shown out of a suit."""
    plays, deck = view.plays[: len(view.plays) - len(view.trick)], view.rules.deck
    suits = ", ".join(" ".join(suit) for suit in _played_by_suit(plays, deck) if suit)
    lines = [f"Gone: {suits}."] if plays else []
    for place, (seat, card) in enumerate(plays):
        led = suit_of(plays[place - place % 4][1], deck)
        if seat != view.seat and suit_of(card, deck) != led:
            lines.append(f"{names[seat]} is out of {SUIT_NAMES[led]}.")
    return list(dict.fromkeys(lines))


def last_trick(position: Position) -> list[tuple[int, str]]:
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


def bid_meter(position: Position) -> tuple[int | None, str]:
    """The four bids' total, and what it foretells."""
    if is_unbid(position):
        return None, "no bids: 10 a trick"
    total = sum(bid or 0 for bid in position.bids)
    if None in position.bids:
        return total, "so far"
    if not any(position.cards_held):
        return total, "all played"
    if total >= 13:
        return total, "a set coming" if total > 13 else "none to spare"
    if not position.rules.bag_penalty:
        return total, f"{13 - total} to spare"
    return total, f"{plural(13 - total, 'bag')} coming"


def turn_prompt(view: View, names: Names) -> str:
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
