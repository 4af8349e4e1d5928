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
from itertools import count, islice
from pathlib import Path

import tyro
from threadpoolctl import threadpool_limits

from spades_env import Game, action_name
from spades_env.agents import load_agent
from spades_env.agents.coach.analysis import Analysis
from spades_env.agents.coach.judge import Hint, Judge
from spades_env.cards import LOOK
from spades_env.files import write_atomically
from spades_env.table.puzzle_set import FORMAT, SHIPPED_FILE, VERSION, ShippedPuzzle, difficulty_of

_LEAST_COST = 0.01  # in the chance of winning, of the second best move
_QUICK_PLAYOUTS = 16  # for a first look, which spares most positions the coach's full budget
_MOST_A_HAND = 2
_MOST_LOOKS = 6  # Looking, in place of a blind nil, is nearly always the answer.
_SEED_STRIDE = 10**6


def main(out: Path = SHIPPED_FILE, size: int = 520, each: int = 36, seed: int = 26) -> None:
    """Write the puzzles.

    Args:
        out: The file. It is written again as each puzzle is found.
        size: How many to make.
        each: The most for one technique.
        seed: Seeds the matches.
    """
    header, lines = {"format": FORMAT, "version": VERSION}, []
    with threadpool_limits(1):
        for puzzle in islice(_puzzles(each, seed), size):
            lines.append(asdict(puzzle))
            text = "".join(json.dumps(line) + "\n" for line in (header, *lines))
            write_atomically(out, text.encode())
    print(Counter(line["technique"] for line in lines))


def _puzzles(each: int, seed: int) -> Iterator[ShippedPuzzle]:
    agent, made, rng = load_agent("champion"), Counter[str](), random.Random(seed)
    quick, coach = Judge(agent, _QUICK_PLAYOUTS), Judge(agent)

    def is_wanted(hint: Hint) -> bool:
        most = _MOST_LOOKS if hint.action == LOOK else each
        return hint.technique is not None and made[hint.technique] < most

    def solved(position: ShippedPuzzle) -> ShippedPuzzle | None:
        view = position.game().view()
        if len(view.legal_actions) == 1 or _margin(quick.analyse(view)) < _LEAST_COST:
            return None
        if not (is_wanted(quick.hint(view)) and is_wanted(hint := coach.hint(view))):
            return None
        if not _has_one_answer(coach.analyse(view), hint.action):
            return None
        if not _has_one_answer(coach.second_opinion(view), hint.action):
            return None
        answers = hint.options[0].actions
        return replace(
            position,
            id=sha256(repr(position).encode()).hexdigest()[:8],
            technique=hint.technique or "",
            difficulty=difficulty_of(view, answers),
            answers=tuple(map(action_name, answers)),
        )

    for positions in _hands(seed):
        rng.shuffle(positions)
        for puzzle in islice(filter(None, map(solved, positions)), _MOST_A_HAND):
            made[puzzle.technique] += 1
            yield puzzle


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
