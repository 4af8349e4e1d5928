"""The coach's analysis in a player's words: hints, advice on a bid, the tutor, and tips."""

from spades_env.agents.coach.judge import Judge, Verdict
from spades_env.cards import CARD_NAMES, NIL, parse_card, suit_of
from spades_env.game import View
from spades_env.position import Position
from spades_env.table.scene import Advice, Forecast, Grid, Hint, Page, Text
from spades_env.wording import Names, choice_words, happens, often, percent, sentence, short_name

_OPTIONS_SHOWN = 4
_SPADES = 3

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
    name = choice_words(position, action)
    return f"a bid of {name}" if name.isdigit() else name


def forecasts(judge: Judge, view: View, also: int | None = None) -> list[Forecast]:
    """The best few options, and the option that includes the action `also`."""
    analysis, found = judge.analyse(view), []
    for rank, option in enumerate(analysis.options):
        if rank < _OPTIONS_SHOWN or also in option.actions:
            named = (a for a in (analysis.action, also) if a is not None and a in option.actions)
            action = next(named, option.actions[0])
            name = choice_words(view, action)
            found.append(Forecast(action, name, option.win_chance, option.points))
    return found


def forecast_grid(options: list[Forecast]) -> Grid:
    rows = [[o.name, percent(o.win_chance, 1), f"{round(o.points):+}"] for o in options]
    return Grid(["", "to win the match", "points ahead this hand"], rows)


def hint(judge: Judge, view: View, names: Names) -> Hint:
    found = judge.hint(view, names)
    words = f"Hint from {short_name(judge.name)}: {choice_words(view, found.action)}."
    return Hint(found.action, f"{words} {found.reason}", forecasts(judge, view))


def on_bid(judge: Judge, view: View, names: Names) -> Advice:
    found = judge.bid_advice(view, names)
    lines = [f"Suggested: {choice_words(view, found.action)}. {found.reason}"]
    if found.count_bid is not None:
        parts = ", ".join(f"{part} {tricks:g}" for part, tricks in found.count.items())
        count = f"Count {sum(found.count.values()):g}: {parts or 'no likely trick'}."
        # The reason for the coach's bid may already have made the same comparison.
        comparison = (found.against_count or "").lower().removeprefix("it is close, but ")
        says = found.count_says if comparison in found.reason.lower() else found.difference
        lines.append(f"{count} {says or 'It gives the same bid.'}")
    if found.nil_made is not None:
        nil = choice_words(view, NIL).capitalize()
        lines.append(sentence(happens(nil, "survives", often(found.nil_made))))
        if view.hand is not None:
            lines[-1] += f" Exposed: {' '.join(found.exposed) or 'none'}."
    return Advice(found.action, lines)


def on_card(judge: Judge, view: View, names: Names) -> Advice:
    action = judge.analyse(view).action
    words = tip(view, action)
    return Advice(action, [f"Tip: {words}"] if words else [])


def tutor_page(view: View, verdict: Verdict) -> Page:
    """The better move is not named, so that the second try is the player's own."""
    return Page.of(
        "Think again",
        cost_sentence(view, verdict),
        Text("Try another move, ask for a hint, or make the same move again to keep it.", "note"),
    )


def cost_sentence(view: Position, verdict: Verdict) -> str:
    cost = verdict.cost_words
    return sentence(f"{move_as_subject(view, verdict.action)} {cost[:1].lower()}{cost[1:]}")


def verdict_words(before: Position, verdict: Verdict) -> str:
    if verdict.grade in ("forced", "best"):
        return "Forced." if verdict.grade == "forced" else "The coach agrees."
    best = move_as_subject(before, verdict.best)
    if verdict.grade == "noise":
        return f"Within the noise of {best}, the coach's choice."
    lead = "Better" if verdict.is_mistake else "A shade better"
    return f"{lead}: {best}. {verdict.reason} {cost_sentence(before, verdict)}"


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
