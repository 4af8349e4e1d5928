"""The page of a player's leaks: the techniques whose misses have cost them most."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from spades_env.agents.coach.techniques import TECHNIQUES
from spades_env.table.scene import Block, Link, Page, Text
from spades_env.table.store.logbook import Logbook, TechniqueUse
from spades_env.wording import percent, plural

_LEAKS_SHOWN = 5
_LEAST_LEAK = 0.01  # of a match, in all
_FEWEST_FOR_A_TREND = 8  # chances
_LEAST_CHANGE = 0.15  # in the share of chances that were missed


def leaks_page(logbook: Logbook, coach: str, practised: Collection[str]) -> Page:
    """`practised` are the techniques that there are puzzles for."""
    by_technique: dict[str, list[TechniqueUse]] = defaultdict(list)
    for use in logbook.technique_uses(coach):
        by_technique[use.technique].append(use)
    costs = {name: sum(use.cost for use in uses) for name, uses in by_technique.items()}
    leaks = [name for name, cost in costs.items() if cost >= _LEAST_LEAK]
    if not leaks:
        start = (
            "The coach has found no leak yet."
            if by_technique
            else "Finish a hand without hints, and the coach starts to look for your leaks."
        )
        return Page.of("Your leaks", start)
    blocks: list[Block | str] = []
    for name in sorted(leaks, key=costs.__getitem__, reverse=True)[:_LEAKS_SHOWN]:
        uses, title = by_technique[name], TECHNIQUES[name].title
        missed = f"Missed {sum(use.is_missed for use in uses)} of {plural(len(uses), 'chance')}"
        cost = f"which cost {percent(costs[name])} of a match in all"
        blocks += [Text(title, "heading"), f"{missed}, {cost}. {_trend(uses)}".strip()]
        if name in practised:
            blocks.append(Link("Practise this", f"puzzle:{name}"))
    return Page.of("Your leaks", *blocks, Text("Moves made with help do not count.", "note"))


def _trend(uses: Sequence[TechniqueUse]) -> str:
    """The later half of the chances against the earlier half."""
    if len(uses) < _FEWEST_FOR_A_TREND:
        return ""
    half = len(uses) // 2
    before, lately = (
        sum(use.is_missed for use in part) for part in (uses[-2 * half : -half], uses[-half:])
    )
    change = (lately - before) / half
    trend = "Getting worse" if change > 0 else "Getting better"
    if abs(change) < _LEAST_CHANGE:
        trend = "Steady"
    return f"{trend}: {lately} of the last {half}, after {before} of the {half} before."
