"""Building a `Scene` from what one seat knows."""

from dataclasses import dataclass, field, replace

from spades_env.cards import parse_card
from spades_env.refusal import why_illegal
from spades_env.table.scene import Choice, Held, Play, Scene, Seat, Side
from spades_env.table.seats import Names, Player, short_name
from spades_env.table.wording import talk
from spades_env.table.wording.words import by_suit, choice_words, sentence, side_name
from spades_env.view import Position, View

_BAG_WARNING = 3  # how near the penalty the count of bags turns alarming


@dataclass(frozen=True)
class Stage:
    """What a scene holds beyond the position."""

    seat: int
    title: str
    mode: str
    names: Names
    players: list[Player]
    hidden: bool = False
    saved: bool = True
    can: list[str] = field(default_factory=list)

    def scene(self, position: Position, cards: list[str] | None) -> Scene:
        """`cards` are the seat's own. A view also shows what it has passed and received."""
        rules, (bid_total, outlook) = position.rules, talk.meter(position)
        view = position if isinstance(position, View) else None
        return Scene(
            seat=self.seat,
            title=self.title,
            mode=self.mode,
            rules=str(rules),
            deck=rules.deck,
            target=rules.target,
            hand_number=position.hand_number,
            phase=position.phase,
            turn=position.turn,
            dealer=position.dealer,
            seats=[self._seat(position, seat) for seat in range(4)],
            sides=[self._side(position, side) for side in range(2)],
            hand=None if cards is None else held(cards, rules.deck),
            trick=[Play(*play) for play in position.trick],
            taker=None,
            bid_total=bid_total,
            outlook=outlook,
            spades_broken=position.spades_broken,
            passed=view.passed if view else [],
            received=view.received if view else [],
            winner=position.winner,
            saved=self.saved,
            can=self.can,
        )

    def trick_scene(self, position: Position, cards: list[str] | None) -> Scene:
        """With the trick that has just ended still on the table."""
        plays = [Play(*play) for play in talk.last_trick(position)]
        return replace(self.scene(position, cards), trick=plays, taker=talk.trick_taker(position))

    def asking_scene(self, view: View, lesson: str | None) -> Scene:
        """For the seat that is to move."""
        scene, legal = self.scene(view, view.hand), view.legal_actions
        if view.phase != "bidding":
            hand = [
                replace(card, refusal=sentence(why_illegal(view, card.action)))
                if card.action not in legal
                else card
                for card in scene.hand or ()
            ]
            scene, legal = replace(scene, hand=hand), [c.action for c in hand if not c.refusal]
        return replace(
            scene,
            choices=[Choice(action, choice_words(view, action)) for action in legal],
            request=talk.request(view, self.names),
            claim=talk.claim_offer(view) if "claim" in self.can else None,
            lesson=lesson,
        )

    def _seat(self, position: Position, seat: int) -> Seat:
        player = self.players[seat]
        return Seat(
            name=self.names[seat],
            agent="" if player.is_person or self.hidden else short_name(player.name),
            is_person=player.is_person,
            bid=position.bids[seat],
            blind=position.blind[seat],
            tricks=position.tricks[seat],
            held=position.cards_held[seat],
            standing=talk.seat_standing(position, seat),
        )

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


def held(cards: list[str], deck: str) -> list[Held]:
    suits = by_suit(cards, deck).items()
    return [Held(card, parse_card(card), suit) for suit, group in suits for card in group]
