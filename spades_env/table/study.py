"""Going through finished hands with every card face up, for the drawn and the plain review."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from spades_env.agents.base import Agent
from spades_env.agents.coach.review import Verdict, judge_move, play_hand
from spades_env.errors import SpadesError
from spades_env.game import Game
from spades_env.record import hand_starts, rewound
from spades_env.table import pages
from spades_env.table.lobby import Lobby
from spades_env.table.narration import (
    bid_words,
    choice_words,
    does,
    hand_words,
    move_words,
    plural,
)
from spades_env.table.seats import HUMAN, SEATS, YOU, short_name

_MOST_MARKS = 5


@dataclass(frozen=True)
class Move:
    hand: int
    place: int  # within the hand
    before: Game
    action: int

    @property
    def seat(self) -> int:
        return self.before.turn or 0

    @property
    def stage(self) -> str:
        phase, trick = self.before.phase, len(self.before.plays) // 4 + 1
        return f"Trick {trick}" if phase == "playing" else phase.capitalize()


class Study:
    """The hand in progress is left out: its cards are still secret."""

    def __init__(
        self, lobby: Lobby, game: Game, players: Sequence[str], seat: int | None = None
    ) -> None:
        if not game.history:
            raise SpadesError("there is no finished hand to review yet")
        self.game, self.players, self.coach = game.copy(), players, lobby.coach
        self.hands = len(game.history)
        self.is_yours = players[YOU] == HUMAN
        self.names = SEATS if self.is_yours else ("South", *SEATS[1:])
        self.seats = [seat] if seat is not None else [YOU] if self.is_yours else [0, 1, 2, 3]
        if caveat := self.coach.agent.caveat(game.rules):
            lobby.home.tell(caveat)
        self._club = lobby
        self._spans = list(pairwise(hand_starts(game)))
        self._moves: dict[int, list[Move]] = {}
        self._verdicts: dict[tuple[int, int], Verdict | None] = {}

    def moves(self, hand: int) -> list[Move]:
        if hand not in self._moves:
            first, end = self._spans[hand]
            game, moves = rewound(self.game, first), []
            for place, action in enumerate(self.game.actions[first:end]):
                moves.append(Move(hand, place, game.copy(), action))
                game.step(action)
            self._moves[hand] = moves
        return self._moves[hand]

    def is_judged(self, move: Move) -> bool:
        return (move.hand, move.place) in self._verdicts

    def unjudged(self, hand: int) -> list[Move]:
        return [m for m in self.moves(hand) if m.seat in self.seats and not self.is_judged(m)]

    def verdict(self, move: Move) -> Verdict | None:
        """Slow the first time. The judge is shown the mover's view, never the open hands."""
        if not self.is_judged(move):
            verdict = judge_move(self.coach, move.before.view(), move.action)
            self._verdicts[move.hand, move.place] = verdict
        return self._verdicts[move.hand, move.place]

    def mistakes(self, hands: Sequence[int]) -> list[Move]:
        """The costliest of the moves judged so far, worst first."""
        found = [
            (verdict.cost, self.moves(hand)[place])
            for (hand, place), verdict in list(self._verdicts.items())
            if hand in hands and verdict and verdict.is_mistake
        ]
        ranked = [move for _, move in sorted(found, key=lambda pair: -pair[0])]
        return [move for move in ranked if move.seat in self.seats][:_MOST_MARKS]

    def move_words(self, move: Move) -> str:
        return move_words(move.before, move.action, self.names[move.seat], open_pass=True)

    def verdict_words(self, move: Move) -> str:
        verdict = self.verdict(move)
        if verdict is None:
            return "Nothing better was found." if len(move.before.legal_actions) > 1 else "Forced."
        better = choice_words(move.before, verdict.better)
        better = f"a bid of {better}" if better.isdigit() else better
        worth = f"{verdict.cost:.1f} +/- {verdict.noise:.1f} points"
        if not verdict.is_clear:
            return f"Within the noise: {better} came out {worth} ahead."
        lead = "Better" if verdict.is_mistake else "A shade better"
        return f"{lead}: {better}, by {worth}. {verdict.reason}"

    def mark_words(self, move: Move) -> str:
        """A mistake, in a few words."""
        verdict, before = self.verdict(move), move.before
        assert verdict is not None
        who = f" {self.names[move.seat]}" if len(self.seats) > 1 else ""
        made, better = choice_words(before, move.action), choice_words(before, verdict.better)
        return f"{move.stage}{who}: {better}, not {made} ({verdict.cost:+.0f})"

    def summary(self, hands: Sequence[int]) -> list[str]:
        if not (mistakes := self.mistakes(hands)):
            return ["No clear mistake."]
        prefix = " Hand {}, " if len(hands) > 1 else " "
        marks = (prefix.format(move.hand + 1) + self.mark_words(move) for move in mistakes)
        return ["Most to gain, in points:", *marks]

    def result_lines(self, hand: int) -> list[str]:
        return [pages.side_words(self.game.history[hand], side, self.names) for side in range(2)]

    def report(self, hand: int) -> Iterator[str]:
        """One hand from the deal to the score, a trick a line."""
        moves, deck = self.moves(hand), self.game.rules.deck
        start = moves[0].before
        yield f"Hand {hand + 1}, at {start.scores[0]} to {start.scores[1]}."
        for seat, cards in enumerate(start.hands):
            yield f"  {self.names[seat]}: {hand_words(cards, deck)}"
        for stage in dict.fromkeys(move.stage for move in moves):
            group = [move for move in moves if move.stage == stage]
            yield f"{stage}: {' '.join(map(self.move_words, group))}"
            for move in group:
                if move.seat in self.seats and (verdict := self.verdict(move)):
                    mark = "!" if verdict.is_mistake else " "
                    yield f"  {mark} {self.move_words(move)} {self.verdict_words(move)}"
        yield from self.result_lines(hand)
        yield from self.summary([hand])

    def comparison(self, hand: int) -> list[str]:
        """The hand played again with the coach in the first seat under review."""
        seat, coach = self.seats[0], short_name(self.coach.name)
        agents: list[Agent] = [self.coach.agent] * 4
        notes = []
        for other in set(range(4)) - {seat}:
            try:
                agents[other] = self._club.agent(self.players[other])
            except SpadesError:
                notes.append(f"{self.names[other]} could not be seated, so {coach} sat in.")
        real, again = self.game.history[hand], play_hand(self.moves(hand)[0].before, agents)
        side, lines, leads = seat % 2, [], []
        for name, result in ((self.names[seat], real), (coach, again)):
            ours, theirs = result.points[side], result.points[1 - side]
            took = plural(result.tricks[seat], "trick")
            lines.append(f"{name} bid {bid_words(result, seat)}, took {took}, and scored")
            lines[-1] += f" {ours:+} to {theirs:+}."
            leads.append(ours - theirs)
        gap = leads[1] - leads[0]
        ahead = f"{does(coach if gap > 0 else self.names[seat], 'come')} out"
        lines.append(f"{ahead} {plural(abs(gap), 'point')} ahead." if gap else "That is a tie.")
        return [*lines, *notes, "One deal holds a lot of luck: the review judges the moves."]
