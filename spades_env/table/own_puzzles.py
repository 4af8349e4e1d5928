"""Turning a player's mistakes into puzzles."""

from collections.abc import Iterator, Sequence
from hashlib import sha256

from spades_env.agents.coach.difficulty import difficulty_of
from spades_env.agents.coach.review import PlayedMove, Review
from spades_env.table.match import UNNAMED, Match, MatchInfo, occupants_of, today
from spades_env.table.profile import Profile
from spades_env.table.scene import Progress
from spades_env.table.store.puzzle_book import OwnPuzzle

_PUZZLES_A_HAND = 2


def worth_a_puzzle(review: Review, moves: Sequence[PlayedMove]) -> list[PlayedMove]:
    """Slow. A hand's costliest mistakes, if a much larger search also finds them clearly worse."""
    return [
        move
        for move in review.mistakes(moves)[:_PUZZLES_A_HAND]
        if review.judge.second_opinion(move.before.view()).option(move.action).is_worse
    ]


def add_puzzle(profile: Profile, match: Match, review: Review, mistake: PlayedMove) -> None:
    verdict, view = review.verdict(mistake), mistake.before.view()
    difficulty = difficulty_of(view, review.judge.analyse(view).options[0].actions)
    puzzle = OwnPuzzle(match.cut_off(mistake.index + 1), verdict.technique, difficulty)
    profile.puzzles.add(puzzle, verdict.cost)


class PuzzleMaker:
    """Makes puzzles of one seat's mistakes in a match that was played elsewhere.

    They keep no player's name, and count towards nobody's skill.
    """

    def __init__(self, profile: Profile, review: Review, seat: int) -> None:
        self.count = 0
        self._profile, self._review, self._seat = profile, review, seat
        # The id comes from the first deal, so a file that is sent twice adds no puzzle twice.
        first_deal = review.move(0, 0).before.hands
        match_id = sha256(repr(first_deal).encode()).hexdigest()[:12]
        names = [UNNAMED if each == seat else "champion" for each in range(4)]
        info = MatchInfo(match_id, match_id, "puzzle", today())
        self._match = Match(info, review.game, occupants_of(names, [seat]))

    def steps(self) -> Iterator[Progress]:
        """Slow, one move at each step."""
        hands = [self._review.moves(hand, [self._seat]) for hand in range(self._review.hands)]
        done, total = 0, sum(map(len, hands))
        for moves in hands:
            for move in moves:
                yield Progress(done, total)
                self._review.verdict(move)
                done += 1
            for mistake in worth_a_puzzle(self._review, moves):
                add_puzzle(self._profile, self._match, self._review, mistake)
                self.count += 1
