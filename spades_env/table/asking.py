"""For "Ask about a hand": the coach's advice on a position from a real table, as a page."""

from collections.abc import Mapping
from dataclasses import dataclass

from spades_env.agents.coach import presentation
from spades_env.agents.coach.judge import Judge
from spades_env.agents.coach.typed_advice import advise
from spades_env.agents.coach.typed_position import read_position
from spades_env.agents.coach.typed_text import PositionText
from spades_env.broken_rules import BrokenRuleError
from spades_env.rules import PRESETS, Rules, cards_left_out
from spades_env.table.advice import options_grid
from spades_env.table.house_rules import rule_words, rules_words, with_rules_in_words
from spades_env.table.scene import Page, Text
from spades_env.wording import listed, sentence


@dataclass(frozen=True)
class RulesChoice:
    value: str  # for `Rules.parse`
    label: str
    left_out: tuple[str, ...]  # the cards that are not in its deck
    has_exchange: bool

    @classmethod
    def of(cls, rules: Rules) -> "RulesChoice":
        has_exchange = bool(rules.nil_exchange or rules.blind_nil_exchange)
        return cls(str(rules), rules_words(rules), cards_left_out(rules), has_exchange)


@dataclass(frozen=True)
class Answer:
    """Advice or, if `allowing` is given, a rule that the position breaks and that those lift."""

    page: Page
    allowing: RulesChoice | None = None


def rules_choices(own: Rules) -> list[RulesChoice]:
    """The player's own rules come first."""
    keeping_2d = Rules(deck="jokers", red_two_out="hearts")
    return list(map(RulesChoice.of, dict.fromkeys([own, *PRESETS.values(), keeping_2d])))


def answer(coach: Judge, texts: Mapping[str, str], broken: bool | None) -> Answer:
    """Slow. `texts` has the text fields of `PositionText`."""
    try:
        position = read_position(PositionText(broken=broken, hands_played=None, **texts))
    except BrokenRuleError as error:
        changes = listed([f'"{rule_words(error.allowing, name)}"' for name in error.changes])
        allowed = f"Some tables allow it, with the house rule {changes}."
        page = Page.of("That breaks a rule", sentence(error.cause), allowed)
        return Answer(page, RulesChoice.of(error.allowing))
    advice, rules = advise(coach, position), position.facts.rules
    caveat = coach.agent.caveat(rules)
    understood = presentation.understood(position) | {"Rules": rules_words(rules)}
    page = Page.of(
        "The coach's advice",
        Text(presentation.headline(position, advice.hint), "heading"),
        *presentation.explanation(coach, position, advice),
        *([sentence(with_rules_in_words(caveat, rules))] if caveat else []),
        options_grid(position.views[0], advice.hint.action, advice.hint.options),
        Text("What the coach understood", "heading"),
        *(Text(f"{label}: {text}", "note") for label, text in understood.items()),
        *(Text(f"Assumed: {each}", "note") for each in position.facts.assumed),
    )
    return Answer(page)
