"""The coach's one analysis, put as a hint, as advice on a bid, and as the tutor's objection."""

from spades_env.agents.coach.judge import Judge
from spades_env.agents.coach.verdict import Verdict
from spades_env.cards import NIL
from spades_env.table.coaching.tips import tip
from spades_env.table.events import Advice, Hint, Outlook
from spades_env.table.page import Grid, Page, Text
from spades_env.table.seats import Names, short_name
from spades_env.table.wording.words import choice_words, percent, sentence
from spades_env.view import Position, View

_OPTIONS_SHOWN = 4


def move_name(position: Position, action: int) -> str:
    """As the subject of a sentence, where a bare number would not do."""
    name = choice_words(position, action)
    return f"a bid of {name}" if name.isdigit() else name


def outlooks(judge: Judge, view: View, also: int | None = None) -> list[Outlook]:
    """The best few options, and the one that holds `also`."""
    analysis, found = judge.analyse(view), []
    for rank, option in enumerate(analysis.options):
        if rank < _OPTIONS_SHOWN or also in option.actions:
            named = (a for a in (analysis.action, also) if a is not None and a in option.actions)
            action = next(named, option.actions[0])
            name = choice_words(view, action)
            found.append(Outlook(action, name, option.win_chance, option.points))
    return found


def outlook_grid(options: list[Outlook]) -> Grid:
    rows = [[o.name, f"{o.win_chance:.1%}", f"{round(o.points):+}"] for o in options]
    return Grid(["", "to win the match", "points ahead this hand"], rows)


def hint(judge: Judge, view: View, names: Names) -> Hint:
    found = judge.hint(view, names)
    words = f"Hint from {short_name(judge.name)}: {choice_words(view, found.action)}."
    return Hint(found.action, f"{words} {found.reason}", outlooks(judge, view))


def on_bid(judge: Judge, view: View, names: Names) -> Advice:
    found = judge.bid_advice(view, names)
    lines = [f"Suggested: {choice_words(view, found.action)}. {found.reason}"]
    if found.count_bid is not None:
        parts = ", ".join(f"{part} {tricks:g}" for part, tricks in found.count.items())
        count = f"Count {sum(found.count.values()):g}: {parts or 'no likely trick'}."
        says, _, why = (found.difference or "It gives the same bid.").partition(". ")
        said = why and why.lower().removeprefix("it is close, but ") in found.reason.lower()
        lines.append(f"{count} {says}." if said else f"{count} {found.difference or says}")
    if found.nil_made is not None:
        nil = choice_words(view, NIL).capitalize()
        lines.append(f"{nil} survives {percent(found.nil_made)} of the time.")
        if view.hand is not None:
            lines[-1] += f" Exposed: {' '.join(found.exposed) or 'none'}."
    return Advice(found.action, lines)


def on_card(judge: Judge, view: View, names: Names) -> Advice:
    action = judge.analyse(view).action
    words = tip(view, action)
    return Advice(action, [f"Tip: {words}"] if words else [])


def objection(view: View, verdict: Verdict) -> Page:
    """It keeps the better move to itself, so that the second try is the player's own."""
    return Page.of(
        "Think again",
        cost_of(view, verdict),
        Text("Try another move, ask for a hint, or make the same move again to keep it.", "note"),
    )


def cost_of(view: Position, verdict: Verdict) -> str:
    cost = verdict.cost_words
    return sentence(f"{move_name(view, verdict.action)} {cost[:1].lower()}{cost[1:]}")


def verdict_words(before: Position, verdict: Verdict) -> str:
    if verdict.grade in ("forced", "best"):
        return "Forced." if verdict.grade == "forced" else "The coach agrees."
    best = move_name(before, verdict.best)
    if verdict.grade == "noise":
        return f"Within the noise of {best}, the coach's choice."
    lead = "Better" if verdict.is_mistake else "A shade better"
    return f"{lead}: {best}. {verdict.reason} {cost_of(before, verdict)}"
