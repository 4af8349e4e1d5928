"""Skill over time: your past hands are judged, and their costliest moves kept as puzzles."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from spades_env.agents.coach.judge import Judge
from spades_env.agents.coach.review import count_moves, mistakes, review_hand
from spades_env.agents.coach.skill import luck, skill_of
from spades_env.agents.coach.verdict import Decision
from spades_env.errors import SpadesError
from spades_env.record import rewound
from spades_env.table.page import Grid, Page, Progress, Text
from spades_env.table.profile import Profile
from spades_env.table.seats import COMPASS, short_name
from spades_env.table.storage.keeper import COUNTED_MODES
from spades_env.table.storage.logbook import (
    JudgedHand,
    Puzzle,
    editing_logbook,
    puzzle_path,
    read_logbook,
)
from spades_env.table.storage.saves import Save, read_save
from spades_env.table.storage.store import newest_first
from spades_env.table.wording.words import plural

HANDS_AT_ONCE = 12  # about a match
MATCHES_SEARCHED = 30

_PUZZLES_A_HAND = 2
_DAYS_SHOWN = 8
_DIGITS = 5


def catch_up(profile: Profile, hands: int = HANDS_AT_ONCE) -> Iterator[Progress]:
    """Judge your newest hands that the coach has not seen. Each is kept as soon as it is done."""
    judge = profile.judge
    due = list(islice(_unjudged(profile, judge.name), hands))
    done, total = 0, sum(count_moves(save.game, hand, save.people) for save, hand in due)
    for save, hand in due:
        decisions = []
        yield Progress(done, total)
        for decision in review_hand(judge, save.game, hand, save.people, COMPASS):
            decisions.append(decision)
            if (done := done + 1) < total:
                yield Progress(done, total)
        _keep(profile, judge, save, hand, decisions)
    if due:
        yield Progress(total, total)


def skill_page(profile: Profile) -> Page:
    coach = profile.judge.name
    hands = [hand for hand in read_logbook(profile.home).hands.values() if hand.coach == coach]
    if not hands:
        return Page.of("Skill", "Finish a hand, and the coach starts to measure your play here.")
    days = sorted({hand.day for hand in hands})[-_DAYS_SHOWN:]
    rows = [_row(day, [hand for hand in hands if hand.day == day]) for day in days]
    return Page.of(
        "Skill",
        f"The chance of winning the match that your choices gave up, as {short_name(coach)} "
        f"judges them, over {plural(len(hands), 'hand')}. Lower is better, and 0 is the coach.",
        Grid(
            ["Day", "Hands", "Lost a bid", "Lost a card", "Luck a hand"],
            [*rows, _row("All", hands)],
        ),
        Text(
            "Luck is what the deal itself gave your side, before any choice. Forced moves are "
            "left out. A day of few hands can be far from your usual play.",
            "note",
        ),
    )


def _row(label: str, hands: Sequence[JudgedHand]) -> list[str]:
    def rate(loss: float, decisions: int) -> str:
        return f"{max(loss, 0) / decisions:.2%}" if decisions else "-"

    return [
        label,
        str(len(hands)),
        rate(sum(hand.bid_loss for hand in hands), sum(hand.bids for hand in hands)),
        rate(sum(hand.card_loss for hand in hands), sum(hand.cards for hand in hands)),
        f"{sum(hand.luck for hand in hands) / len(hands):+.1%}",
    ]


def _unjudged(profile: Profile, coach: str) -> Iterator[tuple[Save, int]]:
    judged = {key for key, hand in read_logbook(profile.home).hands.items() if hand.coach == coach}
    for path in newest_first(profile.store.saves, profile.store.records)[:MATCHES_SEARCHED]:
        try:
            save = read_save(path)
        except SpadesError:  # not a match of this table's: `spades review` can say what is wrong
            continue
        if save.ticket.mode in COUNTED_MODES:
            hands = reversed(range(len(save.game.history)))
            yield from ((save, n) for n in hands if f"{save.ticket.id}-{n + 1}" not in judged)


def _keep(profile: Profile, judge: Judge, save: Save, hand: int, decisions: list[Decision]) -> None:
    skill, fortune = skill_of(decisions), luck(judge, save.game, hand, save.seat % 2)
    with editing_logbook(profile.home) as book:
        book.hands[f"{save.ticket.id}-{hand + 1}"] = JudgedHand(
            save.ticket.day,
            judge.name,
            skill.bids,
            round(skill.bid_loss, _DIGITS),
            skill.cards,
            round(skill.card_loss, _DIGITS),
            round(fortune, _DIGITS),
        )
        for mistake in mistakes(decisions)[:_PUZZLES_A_HAND]:
            key = f"{save.ticket.id}-{mistake.move}"
            game = rewound(save.game, mistake.move + 1)
            replace(save, path=puzzle_path(profile.home, key), game=game).write()
            book.puzzles[key] = Puzzle(round(mistake.verdict.cost, _DIGITS))
