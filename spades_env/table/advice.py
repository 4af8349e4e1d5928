"""The coach's analysis as the table shows it: hints, comments on a move, and the tutor."""

from collections.abc import Iterator, Sequence

from spades_env.agents.coach.analysis import LEAST_COST, Option
from spades_env.agents.coach.judge import Judge, Verdict
from spades_env.cards import LOOK, NIL
from spades_env.game import View
from spades_env.position import Position
from spades_env.table.scene import Advice, Block, Grid, Page, Text
from spades_env.wording import Names, choice_words, happens, often, percent, sentence

_OPTIONS_SHOWN = 4
_POINTS_WORTH_SAYING = 5
_DANGERS_SHOWN = 4


def move_as_subject(position: Position, action: int) -> str:
    """A move's name at the start of a sentence, where a bare number would not do."""
    name = "looking" if action == LOOK else choice_words(position, action)
    return f"a bid of {name}" if name.isdigit() else name


def forecast_grid(judge: Judge, view: View, also: int | None = None) -> Grid:
    analysis = judge.analyse(view)
    return options_grid(view, analysis.action, analysis.options, also)


def options_grid(view: View, best: int, options: Sequence[Option], also: int | None = None) -> Grid:
    """How the best few options fare, and the option that includes the action `also`.

    It gives each one's cost, and not its chance of winning, which depends on the players too.
    """
    rows = []
    for rank, option in enumerate(options):
        if rank < _OPTIONS_SHOWN or also in option.actions:
            named = (a for a in (best, also) if a is not None and a in option.actions)
            name = choice_words(view, next(named, option.actions[0]))
            rows.append([name, _cost_cell(option) if rank else "best", f"{round(option.points):+}"])
    return Grid(["", "Chance to win", "Points ahead"], rows)


def _cost_cell(option: Option) -> str:
    if option.cost < LEAST_COST:
        return "the same"
    return f"{'' if option.is_worse else 'perhaps '}{percent(option.cost, 1)} less"


def hint(judge: Judge, view: View, names: Names) -> Advice:
    found = judge.hint(view, names)
    name = choice_words(view, found.action)
    blocks: list[Block | str] = [*found.background]
    if view.phase == "bidding":
        line = "Hint: look at your cards." if found.action == LOOK else f"Suggested bid: {name}."
        blocks += _count_and_nil(judge, view, names)
    else:
        line = f"Hint: {'pass' if view.phase == 'exchange' else 'play'} {name}."
    if len(found.options) > 1:
        blocks.append(forecast_grid(judge, view))
    title = "Why look?" if found.action == LOOK else f"Why {name}?"
    return Advice(found.action, line, found.reason, Page.of(title, *blocks))


def _count_and_nil(judge: Judge, view: View, names: Names) -> Iterator[str]:
    found = judge.bid_advice(view, names)
    if found.count:
        yield found.count_words
    if found.count and found.nil_made is not None and found.action != NIL:
        exposed = (
            f" The danger: {' '.join(found.exposed[:_DANGERS_SHOWN])}." if found.exposed else ""
        )
        yield sentence(happens("Nil", "survives", often(found.nil_made))) + exposed


def comment(judge: Judge, view: View, action: int, names: Names) -> Advice | None:
    """On a move that has been made from `view`. There is none on a move that was forced."""
    verdict = judge.verdict(view, action, names)
    if verdict.grade == "forced":
        return None
    made, best = (move_as_subject(view, move) for move in (action, verdict.best))
    if verdict.grade == "best":
        line, reason = f"{made} was the coach's choice too", verdict.reason
    elif verdict.grade == "noise":
        how_good = (
            "was as good as any" if verdict.is_as_good else f"may have been as good as {best}"
        )
        line, reason = f"{made} {how_good}", ""
    else:
        line = f"{best} was {'better' if verdict.is_mistake else 'probably better'} than {made}"
        reason = verdict.reason
    why = [] if reason else [judge.why(view, action, names)]
    page = Page.of("Your last move", *why, forecast_grid(judge, view, also=action))
    return Advice(verdict.best, f"Your last move: {line}.", reason, page)


def tutor_page(view: View, verdict: Verdict, *, has_hints: bool) -> Page:
    """The better move is not named, so that the second try is the player's own."""
    hint = " ask for a hint," if has_hints else ""
    return Page.of(
        "Think again",
        what_is_wrong(view, verdict),
        Text(f"Try another move,{hint} or make the same move again to keep it.", "note"),
    )


def what_is_wrong(view: Position, verdict: Verdict) -> str:
    """For the middle of a hand, where a player wants no statistics."""
    if verdict.points_cost > max(verdict.points_noise, _POINTS_WORTH_SAYING):
        cost = f"about {5 * round(verdict.points_cost / 5)} points this hand"
    else:
        cost = "some of your chance to win the match"
    if verdict.fault:
        return f"{verdict.fault} It costs {cost}."
    return sentence(f"{move_as_subject(view, verdict.action)} costs {cost}")


def _cost_sentence(view: Position, verdict: Verdict) -> str:
    cost = verdict.cost_words
    return sentence(f"{move_as_subject(view, verdict.action)} {cost[:1].lower()}{cost[1:]}")


def verdict_words(before: Position, verdict: Verdict) -> str:
    if verdict.grade in ("forced", "best"):
        return "Forced." if verdict.grade == "forced" else "The coach agrees."
    best = move_as_subject(before, verdict.best)
    if verdict.grade == "noise":
        return (
            f"{'Just' if verdict.is_as_good else 'Perhaps'} as good as {best}, the coach's choice."
        )
    lead = "Better" if verdict.is_mistake else "Probably better"
    return f"{lead}: {best}. {verdict.reason} {_cost_sentence(before, verdict)}"
