"""The coach's analysis in a player's words: hints, comments on a move, the tutor, and tips."""

from collections.abc import Iterator

from spades_env.agents.coach.judge import Judge, Verdict
from spades_env.cards import CARD_NAMES, LOOK, NIL, parse_card, suit_of
from spades_env.game import View
from spades_env.position import Position
from spades_env.table.scene import Advice, Block, Grid, Page, Text
from spades_env.wording import Names, choice_words, happens, often, percent, sentence

_OPTIONS_SHOWN = 4
_SPADES = 3
_ROUNDING = "Add a half and round up, and that is the bid."
_POINTS_WORTH_SAYING = 5

NIL_HIGHEST_LOSER = (
    "On a nil, play the highest card that still loses. Low ones keep you safe later."
)
NIL_DISCARD = "Out of the suit, a nil throws a high card that might have won a trick later."
COVER_OVERTAKE = "Your partner's nil is winning the trick: go over it."
COVER_HIGH = "Ahead of a partner's nil, play high. That leaves more room underneath."
SET = "Your contract is made, but this trick is one that they need: a set is worth a bag."
DUCK = "With the contract made, let tricks go: play the highest card that still loses."
SHED = "With a bag penalty near, get rid of high cards on tricks that they cannot win."
PARTNER_HAS_IT = (
    "Your partner's tricks count as yours. When they are winning, keep your good cards."
)
TRUMP = "Out of the suit, a spade can take the trick."
WIN_CHEAPLY = "Last to play, win with the lowest card that does it."
LOSE_CHEAPLY = "When you cannot win a trick, give it your lowest card."
LEAD_ACE = "Lead an ace early, before somebody runs out of its suit and trumps it."


def move_as_subject(position: Position, action: int) -> str:
    """A move's name at the start of a sentence, where a bare number would not do."""
    name = "looking" if action == LOOK else choice_words(position, action)
    return f"a bid of {name}" if name.isdigit() else name


def forecast_grid(judge: Judge, view: View, also: int | None = None) -> Grid:
    """How the best few options fare, and the option that includes the action `also`."""
    analysis, rows = judge.analyse(view), []
    for rank, option in enumerate(analysis.options):
        if rank < _OPTIONS_SHOWN or also in option.actions:
            named = (a for a in (analysis.action, also) if a is not None and a in option.actions)
            name = choice_words(view, next(named, option.actions[0]))
            rows.append([name, percent(option.win_chance, 1), f"{round(option.points):+}"])
    return Grid(["", "Wins the match", "Points ahead"], rows)


def hint(judge: Judge, view: View, names: Names, *, with_tip: bool = False) -> Advice:
    found = judge.hint(view, names)
    name = choice_words(view, found.action)
    blocks: list[Block | str] = [found.reason]
    if view.phase == "bidding":
        line = "Hint: look at your cards." if found.action == LOOK else f"Suggested bid: {name}."
        blocks += _count_and_nil(judge, view, names)
    else:
        line = f"Hint: {'pass' if view.phase == 'exchange' else 'play'} {name}."
    if with_tip and (words := tip(view, found.action)):
        line += f" {words}"
    if len(found.options) > 1:
        blocks.append(forecast_grid(judge, view))
    title = "Why look?" if found.action == LOOK else f"Why {name}?"
    return Advice(found.action, line, Page.of(title, *blocks))


def _count_and_nil(judge: Judge, view: View, names: Names) -> Iterator[str]:
    found = judge.bid_advice(view, names)
    if found.count_bid is not None:
        parts = ", ".join(f"{part} {tricks:g}" for part, tricks in found.count.items())
        count = f"Count {sum(found.count.values()):g}: {parts or 'no likely trick'}."
        # The reason for the coach's bid may already have made the same comparison.
        comparison = (found.against_count or "").lower().removeprefix("it is close, but ")
        says = found.count_says if comparison in found.reason.lower() else found.difference
        agrees = "It is a hand for nil." if found.action == NIL else _ROUNDING
        yield f"{count} {says or agrees}"
    if found.nil_made is not None:
        nil = choice_words(view, NIL).capitalize()
        exposed = f" The danger: {' '.join(found.exposed)}." if found.exposed else ""
        yield sentence(happens(nil, "survives", often(found.nil_made))) + exposed


def comment(judge: Judge, view: View, action: int, names: Names) -> Advice | None:
    """On a move that has been made from `view`. There is none on a move that was forced."""
    verdict = judge.verdict(view, action, names)
    if verdict.grade == "forced":
        return None
    made, best = (move_as_subject(view, move) for move in (action, verdict.best))
    if verdict.grade == "best":
        line, reason = f"{made} was the coach's choice too", verdict.reason
    elif verdict.grade == "noise":
        line, reason = f"{made} was as good as any", judge.why(view, action, names)
    else:
        line = f"{best} was {'better' if verdict.is_mistake else 'probably better'} than {made}"
        reason = verdict.reason
    grid = forecast_grid(judge, view, also=action)
    return Advice(verdict.best, f"Your last move: {line}.", Page.of("Your last move", reason, grid))


def chance_words(judge: Judge, view: View) -> str:
    return f"Your chance of winning the match is {percent(judge.win_chance(view))}."


def tutor_page(view: View, verdict: Verdict, *, has_hints: bool) -> Page:
    """The better move is not named, so that the second try is the player's own."""
    hint = " ask for a hint," if has_hints else ""
    return Page.of(
        "Think again",
        plain_cost_sentence(view, verdict),
        Text(f"Try another move,{hint} or make the same move again to keep it.", "note"),
    )


def plain_cost_sentence(view: Position, verdict: Verdict) -> str:
    """For the middle of a hand, where a player wants no statistics."""
    if verdict.points_cost > max(verdict.points_noise, _POINTS_WORTH_SAYING):
        cost = f"about {5 * round(verdict.points_cost / 5)} points this hand"
    else:
        cost = "some of your chance to win the match"
    return sentence(f"{move_as_subject(view, verdict.action)} costs {cost}")


def _cost_sentence(view: Position, verdict: Verdict) -> str:
    cost = verdict.cost_words
    return sentence(f"{move_as_subject(view, verdict.action)} {cost[:1].lower()}{cost[1:]}")


def verdict_words(before: Position, verdict: Verdict) -> str:
    if verdict.grade in ("forced", "best"):
        return "Forced." if verdict.grade == "forced" else "The coach agrees."
    best = move_as_subject(before, verdict.best)
    if verdict.grade == "noise":
        return f"Just as good as {best}, the coach's choice."
    lead = "Better" if verdict.is_mistake else "Probably better"
    return f"{lead}: {best}. {verdict.reason} {_cost_sentence(before, verdict)}"


def tip(view: View, action: int) -> str | None:
    """The technique that the coach's card is an example of, if there is one.

    A tip is given only where the card fits it, so a lesson cannot disagree with the hint.
    """
    if view.phase != "playing" or len(view.legal_actions) == 1:
        return None
    seat, side, trick = view.seat, view.seat % 2, _CardInTrick(view, action)
    needs = [view.contracts[s] - view.counted_tricks[s] for s in (side, 1 - side)]
    partner_played = (seat ^ 2) in dict(view.trick)
    beats_them = trick.wins and trick.leader in (seat ^ 1, seat ^ 3)
    if view.bids[seat] == 0 and not view.tricks[seat]:
        tips = {NIL_HIGHEST_LOSER: trick.is_highest_loser, NIL_DISCARD: trick.is_top_discard}
    elif view.bids[seat ^ 2] == 0 and not view.tricks[seat ^ 2]:
        tips = {
            COVER_OVERTAKE: trick.leader == seat ^ 2 and trick.wins,
            COVER_HIGH: not partner_played and trick.wins and trick.is_top_of_suit,
        }
    elif needs[0] <= 0:
        contested = needs[1] > 0 and len(view.hand or ()) - needs[1] in (0, 1)
        takes_it = beats_them and (len(view.trick) == 3 or trick.is_top_of_suit)
        tips = {SET: contested and takes_it, DUCK: trick.is_highest_loser and bool(trick.winners)}
    else:
        lowest = trick.follows and action == min(view.legal_actions)
        card = CARD_NAMES[action]
        sheds = trick.is_top_discard or (trick.is_highest_loser and not lowest)
        tips = {
            SHED: sheds and view.bags[side] + 3 >= view.rules.bag_limit,
            PARTNER_HAS_IT: trick.leader == seat ^ 2 and lowest and not trick.wins,
            TRUMP: beats_them and not trick.follows,
            WIN_CHEAPLY: len(view.trick) == 3 and action == min(trick.winners, default=None),
            LOSE_CHEAPLY: lowest and not trick.winners,
            LEAD_ACE: not view.trick and card[0] == "A" and card[1] != "S",
        }
    return next((words for words, fits in tips.items() if fits), None)


class _CardInTrick:
    """What one card does to the trick so far. Within a suit, actions run from low to high."""

    def __init__(self, view: View, action: int) -> None:
        def suit(card: int) -> int:
            return suit_of(CARD_NAMES[card], view.rules.deck)

        played = {parse_card(card): seat for seat, card in view.trick}
        led, legal = suit(next(iter(played), action)), view.legal_actions

        def strength(card: int) -> tuple[bool, bool, int]:
            return suit(card) == _SPADES, suit(card) == led, card

        best = max(played, key=strength, default=None)
        self.leader = None if best is None else played[best]
        self.winners = [card for card in legal if best is None or strength(card) > strength(best)]
        self.wins = action in self.winners
        self.follows = bool(played) and suit(action) == led
        same_suit = [card for card in legal if suit(card) == suit(action)]
        self.is_top_of_suit = action == max(same_suit) and len(same_suit) > 1
        losers = [card for card in same_suit if card not in self.winners]
        self.is_highest_loser = self.follows and action == max(losers, default=None)
        self.is_top_discard = not (self.follows or self.wins) and self.is_top_of_suit
