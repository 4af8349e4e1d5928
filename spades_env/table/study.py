"""Going through finished hands with every card face up."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from spades_env.agents.coach import review
from spades_env.agents.coach.verdict import Verdict
from spades_env.errors import SpadesError, whole_number
from spades_env.game import Game
from spades_env.record import Record, hand_starts, rewound
from spades_env.table.coaching import advice
from spades_env.table.coaching.comparison import comparison
from spades_env.table.page import Block, Grid, Page, Progress, Text
from spades_env.table.profile import Profile
from spades_env.table.scene import Held, Scene
from spades_env.table.seats import YOU, Player, as_told_to, seat_name, short_name
from spades_env.table.staging import Stage, held
from spades_env.table.wording import scores, talk
from spades_env.table.wording.words import choice_words, percent, sentence, side_name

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
    hands: list[list[Held]]
    verdict: str | None  # None until it is judged
    mistake: bool


@dataclass(frozen=True)
class Mark:
    hand: int
    place: int
    words: str


@dataclass(frozen=True)
class Chance:
    """That the side of the scene's seat wins the match, just before a move."""

    hand: int
    place: int
    chance: float


class Study:
    """The hand in progress is left out: its cards are still secret. Hands count from 0."""

    def __init__(self, profile: Profile, game: Game, stage: Stage, seats: list[int]) -> None:
        if not game.history:
            raise SpadesError("there is no finished hand to review yet")
        self.game, self.seats, self.hands = game.copy(), seats, len(game.history)
        self.stage, self.names = replace(stage, title="Review", can=[]), stage.names
        self.coach, self._roster = profile.judge, profile.roster
        if caveat := self.coach.agent.caveat(game.rules):
            profile.home.tell(caveat)
        self._spans = list(pairwise(hand_starts(game)))
        self._moves: dict[int, list[tuple[Game, int]]] = {}
        self._verdicts: dict[tuple[int, int], Verdict] = {}

    @classmethod
    def of_record(cls, profile: Profile, record: Record, seat: int | None = None) -> "Study":
        """By default it judges the people or, among agents, everyone."""
        players = [Player(name, s in record.people) for s, name in enumerate(record.players)]
        you = record.people[0] if len(record.people) == 1 else None
        names = as_told_to([seat_name(player, s) for s, player in enumerate(players)], you)
        seats = [seat] if seat is not None else list(record.people or range(4))
        stage = Stage(seats[0] if you is None else you, "Review", "review", names, players)
        return cls(profile, record.game, stage, seats)

    @property
    def heading(self) -> str:
        judged = "All" if len(self.seats) == 4 else ", ".join(self.names[s] for s in self.seats)
        return f"{judged}, judged by {short_name(self.coach.name)}"

    def length(self, hand: int) -> int:
        return len(self._moves_of(hand))

    def frames(self, hand: int) -> list[Frame]:
        return [self.frame(hand, place) for place in range(self.length(hand))]

    def frame(self, hand: int, place: int) -> Frame:
        before, action = self._move(hand, place)
        seat = before.turn or 0
        verdict = self._verdicts.get((hand, place)) if seat in self.seats else None
        return Frame(
            hand,
            place,
            seat,
            action,
            _stage(before),
            talk.move_words(before, action, self.names[seat], open_pass=True),
            self.stage.scene(before, before.hands[self.stage.seat]),
            [held(cards, before.rules.deck) for cards in before.hands],
            advice.verdict_words(before, verdict) if verdict else None,
            bool(verdict and verdict.is_mistake),
        )

    def unjudged(self, hands: Sequence[int]) -> list[tuple[int, int]]:
        return [
            (hand, place)
            for hand in hands
            for place, (before, _) in enumerate(self._moves_of(hand))
            if before.turn in self.seats and (hand, place) not in self._verdicts
        ]

    def judge(self, hands: Sequence[int]) -> Iterator[Progress]:
        """Slow, a move at a time."""
        due = self.unjudged(hands)
        for done, (hand, place) in enumerate(due, 1):
            self.judge_move(hand, place)
            yield Progress(done, len(due))

    def judge_move(self, hand: int, place: int) -> bool:
        """Slow. Whether the coach, shown only the mover's view, clearly prefers another move."""
        before, action = self._move(hand, place)
        verdict = self._verdicts[hand, place] = self.coach.verdict(
            before.view(), action, self.names
        )
        return verdict.is_mistake or verdict.grade == "inaccuracy"

    def marks(self, hands: Sequence[int]) -> list[Mark]:
        """The costliest of the mistakes found so far, worst first."""
        marks = []
        for (hand, place), verdict in sorted(self._verdicts.copy().items(), key=_by_cost):
            before = self._move(hand, place)[0]
            if hand in hands and verdict.is_mistake and before.turn in self.seats:
                who = f" {self.names[before.turn]}" if len(self.seats) > 1 else ""
                made, best = (choice_words(before, a) for a in (verdict.action, verdict.best))
                words = f"{_stage(before)}{who}: {best}, not {made} ({verdict.cost:.1%})"
                marks.append(Mark(hand, place, words))
        return marks[:_MOST_MARKS]

    def summary(self, hands: Sequence[int]) -> Page:
        whole = len(hands) > 1
        marks = [f"Hand {m.hand + 1}, " * whole + m.words for m in self.marks(hands)]
        none = "No clear mistake so far." if self.unjudged(hands) else "No clear mistake."
        lead = Text("Most to gain, in chance to win:", "heading") if marks else none
        blocks: list[Block | str] = [lead, *marks, *[self._course()] * whole]
        return Page.of("The whole match" if whole else f"Hand {hands[0] + 1}", *blocks)

    def result(self, hand: int) -> list[str]:
        return scores.hand_words(self.game.history[self._hand(hand)], self.names)

    def why(self, hand: int, place: int) -> Page:
        """Slow. Any seat's move, from what that seat could know."""
        before, action = self._move(hand, place)
        view, name = before.view(), self.names[before.turn or 0]
        return Page.of(
            f"Why did {'you' if name == YOU else name} do that?",
            f"{_stage(before)}: {talk.move_words(before, action, name, open_pass=True)}",
            self.coach.why(view, action, self.names),
            advice.outlook_grid(advice.outlooks(self.coach, view, also=action)),
            Text(
                sentence(f"for {side_name(self.names, view.seat % 2)}, from that seat's view"),
                "note",
            ),
        )

    def comparison(self, hand: int) -> Page:
        """Slow. The hand played again with the coach in the first seat under review."""
        stage = replace(self.stage, seat=self.seats[0])
        return comparison(self.coach, self._roster, self.game, self._hand(hand), stage)

    def chances(self) -> list[Chance]:
        """Slow. Before each hand, before each trick, and at the end."""
        between, seat, found = self._between_hands(), self.stage.seat, []
        for hand in range(self.hands):
            found.append(Chance(hand, 0, between[hand]))
            for place, (before, _) in enumerate(self._moves_of(hand)):
                if place and before.phase == "playing" and not before.trick:
                    found.append(Chance(hand, place, self.coach.win_chance(before.view(seat))))
        return [*found, Chance(self.hands - 1, self.length(self.hands - 1) - 1, between[-1])]

    def _between_hands(self) -> list[float]:
        chances = review.chances(self.coach, self.game)
        return [1 - chance for chance in chances] if self.stage.seat % 2 else chances

    def _course(self) -> Grid:
        side, rows = self.stage.seat % 2, []
        for result, chance in zip(self.game.history, self._between_hands()[1:], strict=True):
            score = f"{result.scores[side]} to {result.scores[1 - side]}"
            odds = percent(chance) if result.winner is None else "won" if chance else "lost"
            rows.append([f"After hand {result.hand_number + 1}", score, odds])
        return Grid(["", side_name(self.names, side), "to win"], rows)

    def _hand(self, hand: int) -> int:
        return whole_number("the hand", hand, 0, self.hands - 1)

    def _move(self, hand: int, place: int) -> tuple[Game, int]:
        return self._moves_of(hand)[whole_number("the move", place, 0, self.length(hand) - 1)]

    def _moves_of(self, hand: int) -> list[tuple[Game, int]]:
        if self._hand(hand) not in self._moves:
            first, end = self._spans[hand]
            game, moves = rewound(self.game, first), []
            for action in self.game.actions[first:end]:
                moves.append((game.copy(), action))
                game.step(action)
            self._moves[hand] = moves
        return self._moves[hand]


def _stage(before: Game) -> str:
    playing = before.phase == "playing"
    return f"Trick {len(before.plays) // 4 + 1}" if playing else before.phase.capitalize()


def _by_cost(judged: tuple[tuple[int, int], Verdict]) -> float:
    return -judged[1].cost
