"""What `spades advise` prints: JSON for a program, or a table for a person."""

from dataclasses import asdict
from typing import Any

from spades_env.agents.coach.analysis import Option
from spades_env.agents.coach.judge import Hint, Judge
from spades_env.agents.coach.match_forecast import limit_is_near
from spades_env.agents.coach.typed_advice import TypedAdvice, advise
from spades_env.agents.coach.typed_facts import Facts
from spades_env.agents.coach.typed_position import TypedPosition
from spades_env.agents.external.protocol import read_request, spell_action
from spades_env.cards import SUIT_NAMES
from spades_env.errors import SpadesError
from spades_env.game import View
from spades_env.wording import (
    COMPASS,
    addressed_to,
    bid_words,
    choice_words,
    percent,
    points_words,
)

_FORECASTS = {
    "contract_made": "Contract",
    "opponents_set": "Set them",
    "our_nil_made": "Our nil",
    "their_nil_made": "Their nil",
}
_COSTS = ("cost", "cost_noise", "points_cost", "points_noise")
_KEYS = ("win_chance", "points", *_FORECASTS, "bags", *_COSTS, "deals")


def as_json(judge: Judge, position: TypedPosition) -> dict[str, Any]:
    """The answer on a typed position, with what was understood, assumed and guessed."""
    advice = advise(judge, position)
    return _reply(judge, position.views[0], advice.hint) | {
        "understood": understood(position),
        "assumed": position.facts.assumed,
        "doubts": advice.doubts,
    }


def _reply(judge: Judge, view: View, hint: Hint) -> dict[str, Any]:
    """An answer in the line protocol, with the analysis beside it."""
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
        view = read_request(line)
        return _reply(judge, view, judge.hint(view, addressed_to(COMPASS, view.seat)))
    except SpadesError as error:
        return {"error": str(error)}


def as_lines(judge: Judge, position: TypedPosition) -> list[str]:
    """Advice for a person. It starts with the position as it was understood."""
    advice = advise(judge, position)
    echo = [f"{label + ':':<6} {text}" for label, text in understood(position).items()]
    echo += [f"Assumed: {' '.join(position.facts.assumed)}"] * bool(position.facts.assumed)
    words = [headline(position, advice.hint), *explanation(judge, position, advice)]
    table = forecast_rows(position.views[0], advice.hint.options)
    first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
    rows = [
        "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in table
    ]
    return [*echo, "", *words, "", *rows]


def headline(position: TypedPosition, hint: Hint) -> str:
    view = position.views[0]
    move = choice_words(view, hint.action)
    verb = {"bidding": "Bid", "exchange": "Pass", "playing": "Play"}[view.phase]
    return "Look at your cards." if move == "look" else f"{verb} {move}."


def explanation(judge: Judge, position: TypedPosition, advice: TypedAdvice) -> list[str]:
    view, lines = position.views[0], [*advice.doubts, advice.hint.reason, *advice.hint.background]
    if view.phase == "bidding" and view.hand is not None:
        lines.append(judge.bid_advice(view, position.facts.seats.names).count_words)
    return lines


def understood(position: TypedPosition) -> dict[str, str]:
    """All that was read from the player's text, by label. Each text can be typed in again."""
    facts, view = position.facts, position.views[0]
    name, us = facts.seats.name, facts.me % 2
    order = [(view.dealer + place) % 4 for place in range(1, 5)]
    bids = [
        f"{name(seat)} {bid_words(view, seat)}" + f" (took {view.tricks[seat]})" * any(view.tricks)
        for seat in order
        if view.bids[seat] is not None
    ]
    has_own_line = any(view.tricks) and not bids
    lines = {
        "Seat": COMPASS[facts.me] if facts.me else "",
        "Hand": " ".join(reversed(view.hand or ["unseen"])),
        "Passed": " ".join(facts.passed),
        "Received": " ".join(facts.received),
        **_finished_tricks(facts),
        "Gone": " ".join(facts.gone),
        "Voids": ", ".join(f"{name(seat)} {SUIT_NAMES[suit]}" for seat, suit in facts.voids),
        "Spades": "" if facts.broken is None else "broken" if facts.broken else "not broken",
        "Tricks": ", ".join(f"{name(seat)} {view.tricks[seat]}" for seat in order) * has_own_line,
        "Bids": ", ".join(bids),
        "Trick": ", ".join(f"{name(seat)} {card}" for seat, card in view.trick),
        "Score": f"{view.scores[us]} to {view.scores[1 - us]}",
        "Bags": f"{view.bags[us]} to {view.bags[1 - us]}" * view.rules.bag_penalty,
        "Dealer": name(view.dealer),
        "Rules": str(facts.rules),
        "Hands played": str(view.hand_number)
        * bool(view.hand_number or limit_is_near(view._tables)[0]),
    }
    return {label: text for label, text in lines.items() if text}


def _finished_tricks(facts: Facts) -> dict[str, str]:
    pairs = zip(facts.players, facts.cards, strict=False)
    plays = [f"{facts.seats.name(seat)} {card}" for seat, card in pairs]
    return {
        f"Trick {facts.forgotten + trick + 1}": ", ".join(plays[4 * trick : 4 * trick + 4])
        for trick in range(len(plays) // 4)
    }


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


def forecast_rows(view: View, options: tuple[Option, ...]) -> list[list[str]]:
    """A row of headings, and then one for each option."""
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
    return rows
