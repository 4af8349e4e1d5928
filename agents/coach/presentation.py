"""What `spades advise` prints: JSON for a program, or a table for a person."""

from dataclasses import asdict
from typing import Any

from spades_env.agents.coach.analysis import Option
from spades_env.agents.coach.judge import Judge
from spades_env.agents.coach.match_forecast import limit_is_near
from spades_env.agents.coach.notation import SEAT_NAMES
from spades_env.agents.external.protocol import read_request, spell_action
from spades_env.errors import SpadesError
from spades_env.game import View
from spades_env.wording import Seats, choice_words, percent, points_words

_FORECASTS = {
    "contract_made": "Contract",
    "opponents_set": "Set them",
    "our_nil_made": "Our nil",
    "their_nil_made": "Their nil",
}
_COSTS = ("cost", "cost_noise", "points_cost", "points_noise")
_KEYS = ("win_chance", "points", *_FORECASTS, "bags", *_COSTS, "deals")


def as_json(judge: Judge, view: View) -> dict[str, Any]:
    """An answer in the line protocol, with the analysis beside it."""
    names = ["South", *SEAT_NAMES[1:]]
    names[view.seat] = SEAT_NAMES[0]
    hint = judge.hint(view, names)
    options = [
        {"actions": list(map(spell_action, option.actions))}
        | {key: getattr(option, key) for key in _KEYS}
        for option in hint.options
    ]
    reply = {
        "action": spell_action(hint.action),
        "reason": hint.reason,
        "theme": hint.technique,
        "plan": hint.plan,
        "inferences": list(map(asdict, hint.inferences)),
        "options": options,
    }
    caveat = judge.agent.caveat(view.rules)
    return reply | {"warning": caveat} if caveat else reply


def reply_to(judge: Judge, line: bytes) -> dict[str, Any]:
    """The reply to one protocol request."""
    try:
        return as_json(judge, read_request(line))
    except SpadesError as error:
        return {"error": str(error)}


def as_lines(judge: Judge, view: View) -> list[str]:
    """Advice on South's view, for a person. It starts with the position as it was understood."""
    hint = judge.hint(view, SEAT_NAMES)
    move = choice_words(view, hint.action)
    verb = {"bidding": "Bid", "exchange": "Pass", "playing": "Play"}[view.phase]
    advice = ["Look at your cards." if move == "look" else f"{verb} {move}.", hint.reason]
    advice += hint.background
    if view.phase == "bidding" and view.hand is not None:
        advice.append(judge.bid_advice(view, SEAT_NAMES).count_words)
    return [*_position(view), "", *advice, "", *_table(view, hint.options)]


def _position(view: View) -> list[str]:
    seats, order = Seats(SEAT_NAMES), [(view.dealer + place) % 4 for place in range(1, 5)]
    bids = [
        f"{seats.name(seat)} {'blind ' * view.blind[seat]}{view.bids[seat] or 'nil'}"
        + (f" (took {view.tricks[seat]})" if any(view.tricks) else "")
        for seat in order
        if view.bids[seat] is not None
    ]
    lines = {
        "Hand": " ".join(reversed(view.hand or ["unseen"])),
        "Bids": ", ".join(bids),
        "Trick": ", ".join(f"{seats.name(seat)} {card}" for seat, card in view.trick),
        "Score": f"{view.scores[0]} to {view.scores[1]}, dealt by {seats.name(view.dealer)}",
    }
    if limit_is_near(view._tables)[0]:
        lines["Score"] += f", in hand {view.hand_number + 1} of at most {view.rules.max_hands}"
    return [f"{label + ':':<7}{text}" for label, text in lines.items() if text]


def _cost(option: Option) -> str:
    if option.costs_only_points:
        return points_words(option.points_cost)
    return percent(option.cost, 1) if option.is_worse else "unclear"


def _in_tenths(chance: float | None) -> str:
    """A few dozen deals cannot tell hundredths apart. Only what is certain is 0% or 100%."""
    if chance is None or chance in (0, 1):
        return percent(chance)
    tenths = round(10 * chance)
    return {0: "<1/10", 10: ">9/10"}.get(tenths, f"{tenths}/10")


def _table(view: View, options: tuple[Option, ...]) -> list[str]:
    shown = [key for key in _FORECASTS if any(getattr(o, key) is not None for o in options)]
    rows = [["", "Match", "Cost", "Points", *(_FORECASTS[key] for key in shown), "Bags"]]
    # The critic steadies the chance of winning from a few deals, but not near `max_hands`.
    may_stop = limit_is_near(view._tables)[0]
    for option in options:
        rows.append(
            [
                " ".join(choice_words(view, action) for action in reversed(option.actions)),
                _in_tenths(option.win_chance) if may_stop else percent(option.win_chance),
                "" if option is options[0] else _cost(option),
                f"{round(option.points):+}",
                *(_in_tenths(getattr(option, key)) for key in shown),
                f"{option.bags:.1f}",
            ]
        )
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows]
