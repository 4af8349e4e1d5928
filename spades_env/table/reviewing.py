"""The coach's `Review` as a front end shows it: frames with every card face up, and pages."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from spades_env.agents.coach.analysis import MISTAKE
from spades_env.agents.coach.judge import Judge
from spades_env.agents.coach.review import PlayedMove, Review
from spades_env.errors import SpadesError, whole_number
from spades_env.game import Game
from spades_env.position import HandResult
from spades_env.record import rewound
from spades_env.table import advice, narration, pages
from spades_env.table.agent_pool import AgentPool
from spades_env.table.match import Occupant, agent_title
from spades_env.table.narration import SceneBuilder
from spades_env.table.rating import Rating, allowing_for, seat_ratings
from spades_env.table.scene import Block, Grid, HeldCard, Page, Progress, Scene, Text
from spades_env.wording import (
    COMPASS,
    YOU,
    addressed_to,
    bid_words,
    choice_words,
    does,
    is_unbid,
    percent,
    plural,
    points_words,
    sentence,
    side_name,
)

_MOST_MARKS = 5


@dataclass(frozen=True)
class Frame:
    """The table just before a move."""

    hand: int
    place: int  # within the hand
    seat: int
    action: int
    stage: str
    words: str
    scene: Scene
    hands: list[list[HeldCard]]
    verdict: str | None  # None until the move is judged
    mistake: bool


@dataclass(frozen=True)
class Mark:
    """A mistake, and where to find it."""

    hand: int
    place: int
    words: str


@dataclass(frozen=True)
class Chance:
    """The chance that the viewer's side wins the match, just before a move."""

    hand: int
    place: int
    chance: float


class ReviewPresenter:
    """Methods that are marked as slow ask the coach, and may be called from any thread.

    Args:
        coach: Who judges the moves.
        agents: Where the other players are loaded from, to play a hand again. With None, no
            player's name is taken for an agent's.
        game: The game. Only its finished hands are shown.
        builder: The viewer's seat, and the players' names.
        seats: Whose moves are judged. A front end may change them later.
        ratings: By seat. The chances of winning allow for them.
    """

    def __init__(
        self,
        coach: Judge,
        agents: AgentPool | None,
        game: Game,
        builder: SceneBuilder,
        seats: list[int],
        ratings: Sequence[float],
        *,
        unfinished: bool = False,
    ) -> None:
        self.review = Review(coach, game, builder.names, unfinished=unfinished)
        if not self.review.hands:
            raise SpadesError("there is no finished hand to review yet")
        self.seats, self._agents, self._ratings = seats, agents, ratings
        self.builder = replace(builder, title="Review", can=[])
        self.coach, self.names, self.hands = coach, builder.names, self.review.hands

    @classmethod
    def of_game(
        cls,
        coach: Judge,
        agents: AgentPool,
        game: Game,
        occupants: list[Occupant],
        seats: Sequence[int],
        person: float = Rating.value,
    ) -> "ReviewPresenter":
        """It judges `seats` or, if there are none, everyone. `person` is the people's rating."""
        people = [s for s, occupant in enumerate(occupants) if occupant.is_person]
        labels = [occupant.label(s) for s, occupant in enumerate(occupants)]
        is_unnamed = len(people) == 1 and labels[people[0]] == COMPASS[people[0]]
        you = people[0] if is_unnamed else None
        names, seats = addressed_to(labels, you), list(seats or range(4))
        builder = SceneBuilder(seats[0] if you is None else you, "", "review", names, occupants)
        return cls(coach, agents, game, builder, seats, seat_ratings(occupants, person))

    @property
    def heading(self) -> str:
        judged = "All" if len(self.seats) == 4 else ", ".join(self.names[s] for s in self.seats)
        return f"{judged}, judged by {agent_title(self.coach.name)}"

    def choose_seat(self, seat: int) -> None:
        """From now on, judge that seat's moves."""
        self.seats = [seat]

    def length(self, hand: int) -> int:
        return len(self.review.moves(hand))

    def frames(self, hand: int) -> list[Frame]:
        return [self.frame(hand, place) for place in range(self.length(hand))]

    def frame(self, hand: int, place: int) -> Frame:
        move = self.review.move(hand, place)
        before, is_shown = move.before, move.seat in self.seats and self.review.is_judged(move)
        verdict = self.review.verdict(move) if is_shown else None
        return Frame(
            hand=hand,
            place=place,
            seat=move.seat,
            action=move.action,
            stage=move.stage,
            words=self._words(move),
            scene=self.builder.scene(before, before.hands[self.builder.seat]),
            hands=[narration.held_cards(cards, before.rules.deck) for cards in before.hands],
            verdict=advice.verdict_words(before, verdict) if verdict else None,
            mistake=bool(verdict and verdict.is_mistake),
        )

    def unjudged(self, hands: Sequence[int]) -> list[tuple[int, int]]:
        """The hand and place of each move that has yet to be judged."""
        return [(m.hand, m.place) for m in self._moves(hands) if not self.review.is_judged(m)]

    def judge(self, hands: Sequence[int]) -> Iterator[Progress]:
        """Slow. Judges one move at each step."""
        due = self.unjudged(hands)
        for done, (hand, place) in enumerate(due, 1):
            self.judge_move(hand, place)
            yield Progress(done, len(due))

    def judge_move(self, hand: int, place: int) -> bool:
        """Slow. Returns whether the coach clearly prefers another move."""
        verdict = self.review.verdict(self.review.move(hand, place))
        return verdict.is_mistake or verdict.grade == "inaccuracy"

    def marks(self, hands: Sequence[int]) -> list[Mark]:
        """The costliest of the mistakes found so far, worst first."""
        marks, judged = [], filter(self.review.is_judged, self._moves(hands))
        for move in self.review.mistakes(judged)[:_MOST_MARKS]:
            verdict = self.review.verdict(move)
            who = f" {self.names[move.seat]}" if len(self.seats) > 1 else ""
            made, best = (choice_words(move.before, a) for a in (move.action, verdict.best))
            is_chance = verdict.cost >= MISTAKE  # or else it was graded by points
            chance = f"{percent(verdict.cost, 1)} to win"
            cost = chance if is_chance else points_words(verdict.points_cost)
            words = f"{move.stage}{who}: {best}, not {made} ({cost})"
            marks.append(Mark(move.hand, move.place, words))
        return marks

    def summary(self, hands: Sequence[int]) -> Page:
        marks, is_match = self.marks(hands), len(hands) > 1
        blocks: list[Block | str] = []
        if marks:
            blocks.append(Text("Most to gain:", "heading"))
            blocks += [f"Hand {m.hand + 1}, {m.words}" if is_match else m.words for m in marks]
        else:
            blocks.append(
                "No clear mistake so far." if self.unjudged(hands) else "No clear mistake."
            )
        if is_match:
            return Page.of("The whole match", *blocks, self._hand_by_hand())
        return Page.of(f"Hand {hands[0] + 1}", *blocks)

    def result(self, hand: int) -> list[str]:
        return pages.hand_words(self.review.game.history[hand], self.names)

    def why(self, hand: int, place: int) -> Page:
        """Slow. What speaks for any seat's move, from what that seat could know."""
        move = self.review.move(hand, place)
        view, name = move.before.view(), self.names[move.seat]
        side = side_name(self.names, move.seat % 2)
        return Page.of(
            f"Why did {'you' if name == YOU else name} do that?",
            f"{move.stage}: {self._words(move)}",
            self.coach.why(view, move.action, self.names),
            advice.forecast_grid(self.coach, view, also=move.action),
            Text(sentence(f"for {side}, from that seat's view"), "note"),
        )

    def comparison(self, hand: int) -> Page:
        """Slow. The hand played again, with the first seat under review following every hint.

        The coach also sits in for other people, and for agents that cannot be loaded.
        """
        if hand == len(self.review.game.history):
            raise SpadesError("this hand was not finished, so it has no score to compare")
        seat, coach = self.seats[0], agent_title(self.coach.name)
        side, agents = seat % 2, {seat: self.coach.agent}
        for other, occupant in enumerate(self.builder.occupants):
            if self._agents and other != seat and not occupant.is_person:
                with suppress(SpadesError):
                    agents[other] = self._agents.agent(occupant.name)
        again = self.review.replay(hand, seat, [agents.get(s, self.coach.agent) for s in range(4)])
        real = self.review.game.history[hand]

        def outcome(name: str, result: HandResult) -> str:
            bid = "" if is_unbid(result) else f"bid {bid_words(result, seat)}, "
            points = f"{result.points[side]:+} to {result.points[1 - side]:+}"
            return f"{name} {bid}took {plural(result.tricks[seat], 'trick')}, and scored {points}."

        def margin(result: HandResult) -> int:
            return result.points[side] - result.points[1 - side]

        gap = margin(again) - margin(real)
        ahead = f"{does(coach if gap > 0 else self.names[seat], 'come')} out"
        absent = ", ".join(self.names[other] for other in range(4) if other not in agents)
        stand_ins = f"The coach also sat in for {absent}. " if absent else ""
        return Page.of(
            f"Hand {hand + 1}: how would the coach have done?",
            outcome(self.names[seat], real),
            outcome(coach, again),
            f"{ahead} {plural(abs(gap), 'point')} ahead." if gap else "That is a tie.",
            Text(f"{stand_ins}One deal holds a lot of luck: the review judges the moves.", "note"),
        )

    def chances(self, seat: int | None = None) -> list[Chance]:
        """Slow. The chance of winning before each hand, before each trick, and at the end.

        It is as `seat` saw it, which is by default the viewer's.
        """
        seat = self.builder.seat if seat is None else whole_number("the seat", seat, 0, 3)
        found = []
        between = self._chances_between_hands(seat % 2)
        for hand in range(self.hands):
            found.append(Chance(hand, 0, between[hand]))
            for move in self.review.moves(hand)[1:]:
                if move.before.phase == "playing" and not move.before.trick:
                    chance = self.coach.win_chance(move.before.view(seat))
                    chance = allowing_for(chance, self._ratings, move.before, seat % 2)
                    found.append(Chance(hand, move.place, chance))
        if self.hands > len(self.review.game.history):  # the last hand has no end
            return found
        return [*found, Chance(self.hands - 1, self.length(self.hands - 1) - 1, between[-1])]

    def _chances_between_hands(self, side: int) -> list[float]:
        game, chances = self.review.game, self.review.chances_between_hands(side)
        moments = (rewound(game, 0), *game.history)
        return [
            allowing_for(chance, self._ratings, at, side)
            for chance, at in zip(chances, moments, strict=True)
        ]

    def _hand_by_hand(self) -> Grid:
        side, rows = self.builder.seat % 2, []
        chances = self._chances_between_hands(side)[1:]
        for result, chance in zip(self.review.game.history, chances, strict=True):
            score = f"{result.scores[side]} to {result.scores[1 - side]}"
            odds = percent(chance) if result.winner is None else "won" if chance else "lost"
            rows.append([f"After hand {result.hand_number + 1}", score, odds])
        return Grid(["", side_name(self.names, side), "to win"], rows)

    def _moves(self, hands: Sequence[int]) -> list[PlayedMove]:
        return [move for hand in hands for move in self.review.moves(hand, self.seats)]

    def _words(self, move: PlayedMove) -> str:
        return narration.move_words(move.before, move.action, self.names[move.seat], open_pass=True)
