"""Make the table's puzzles: python scripts/make_puzzles.py

A position from a match of bots becomes a puzzle if the coach names a technique for its move, and
finds every other move clearly worse, and its second opinion, in other deals, agrees.
"""

import json
import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, replace
from hashlib import sha256
from itertools import chain, count, islice
from pathlib import Path

import tyro
from threadpoolctl import threadpool_limits

from spades_env import Game, action_name
from spades_env.agents import load_agent
from spades_env.agents.coach.analysis import Analysis
from spades_env.agents.coach.difficulty import difficulty_of
from spades_env.agents.coach.judge import Hint, Judge
from spades_env.cards import LOOK
from spades_env.files import write_atomically
from spades_env.notation import parse_action
from spades_env.table.puzzle_set import (
    FORMAT,
    SHIPPED_FILE,
    VERSION,
    ShippedPuzzle,
    shipped_puzzles,
)

_LEAST_COST = 0.01  # in the chance of winning, of the second best move
_QUICK_PLAYOUTS = 16  # for a first look, which spares most positions the coach's full budget
_MOST_A_HAND = 2
_MOST_LOOKS = 6  # Looking, in place of a blind nil, is nearly always the answer.
_SEED_STRIDE = 10**6


def main(
    out: Path = SHIPPED_FILE, size: int = 560, each: int = 36, seed: int = 27, keep: bool = True
) -> None:
    """Write the puzzles.

    Args:
        out: The file.
        size: How many to make.
        each: The most for one technique.
        seed: Seeds the matches.
        keep: Start from the shipped puzzles to which the coach still gives the same clear answer,
            so that players keep their schedules. They are named afresh, but not confirmed again.
    """
    with threadpool_limits(1):
        maker = _Maker(each)
        kept = map(maker.named, shipped_puzzles().values() if keep else ())
        puzzles = list(islice(filter(None, chain(kept, maker.new(seed))), size))
    puzzles.sort(key=lambda puzzle: puzzle.id)  # so that two from one hand do not come together
    lines = [{"format": FORMAT, "version": VERSION}, *map(asdict, puzzles)]
    write_atomically(out, "".join(json.dumps(line) + "\n" for line in lines).encode())
    print(dict(maker.made.most_common()))


class _Maker:
    def __init__(self, each: int) -> None:
        agent = load_agent("champion")
        self._quick, self._coach = Judge(agent, _QUICK_PLAYOUTS), Judge(agent)
        self._each, self._ids, self.made = each, set[str](), Counter[str]()

    def named(self, puzzle: ShippedPuzzle) -> ShippedPuzzle | None:
        """The puzzle with its technique, if it is wanted and the coach gives its answer."""
        view = puzzle.game().view()
        technique, answer = self._wanted(self._coach.hint(view)), parse_action(puzzle.answers[0])
        if not technique or puzzle.id in self._ids:
            return None
        if not _has_one_answer(self._coach.analyse(view), answer):
            return None
        self._ids.add(puzzle.id)
        self.made[technique] += 1
        return replace(puzzle, technique=technique)

    def new(self, seed: int) -> Iterator[ShippedPuzzle]:
        rng = random.Random(seed)
        for positions in _hands(seed):
            rng.shuffle(positions)
            solved = filter(None, map(self._solved, positions))
            yield from islice(filter(None, map(self.named, solved)), _MOST_A_HAND)

    def _wanted(self, hint: Hint) -> str | None:
        most = _MOST_LOOKS if hint.action == LOOK else self._each
        return hint.technique if self.made[hint.technique or ""] < most else None

    def _solved(self, position: ShippedPuzzle) -> ShippedPuzzle | None:
        view, coach = position.game().view(), self._coach
        if len(view.legal_actions) == 1 or _margin(self._quick.analyse(view)) < _LEAST_COST:
            return None
        if not (self._wanted(self._quick.hint(view)) and self._wanted(hint := coach.hint(view))):
            return None
        opinions = (coach.analyse, coach.second_opinion)
        if not all(_has_one_answer(opinion(view), hint.action) for opinion in opinions):
            return None
        answers = hint.options[0].actions
        return replace(
            position,
            id=sha256(repr(position).encode()).hexdigest()[:8],
            difficulty=difficulty_of(view, answers),
            answers=tuple(map(action_name, answers)),
        )


def _margin(analysis: Analysis) -> float:
    return min((option.cost for option in analysis.options[1:]), default=0)


def _has_one_answer(analysis: Analysis, answer: int) -> bool:
    is_clear = all(option.cost > option.cost_noise for option in analysis.options[1:])
    return answer in analysis.options[0].actions and is_clear and _margin(analysis) >= _LEAST_COST


def _hands(seed: int) -> Iterator[list[ShippedPuzzle]]:
    """Every position of one hand after another, with no answer yet."""
    champion, standard = load_agent("champion"), load_agent("standard")
    for match in count():
        game, players = Game("classic", seed * _SEED_STRIDE + match), (champion, standard)
        while not game.over:
            start, positions, moves, result = game.copy(), [], [], None
            while result is None:
                view = game.view()
                positions.append(_turned_to_south(start, view.seat, moves))
                agent = players[view.seat % 2 if match % 3 == 0 else 0]
                moves.append(action_name(agent.choose(view, game.luck)))
                result = game.step(moves[-1])
            yield positions


def _turned_to_south(start: Game, seat: int, moves: list[str]) -> ShippedPuzzle:
    south, west, north, east = (" ".join(start.hands[(seat + place) % 4]) for place in range(4))
    us, them = seat % 2, 1 - seat % 2
    scores, bags = (start.scores[us], start.scores[them]), (start.bags[us], start.bags[them])
    hands, dealer = (south, west, north, east), (start.dealer - seat) % 4
    return ShippedPuzzle("", "", 0, (), hands, dealer, scores, bags, " ".join(moves))


if __name__ == "__main__":
    tyro.cli(main)
