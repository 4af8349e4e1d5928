"""Why a move makes sense, in a player's words.

Where it is `standard`'s move, the reason is the one that made the bot choose it. A network gives
no reasons, so any other move is described by what it does at the table.
"""

from spades_env._core.bits import FIRST_TRUMP, TRUMPS, above, beating, below, suit_cards
from spades_env._core.knowledge import unseen_cards
from spades_env._core.layout import Table
from spades_env._core.legal import legal_moves, move_of
from spades_env._core.moves import exchange_of
from spades_env.agents.bots.counting import suggested_bid
from spades_env.agents.bots.reading import holds_up, live_nil, may_ruff, plays_later, tricks_needed
from spades_env.agents.bots.reasons import Reason
from spades_env.agents.bots.standard import standard_choice
from spades_env.agents.options import distinct_moves, stand_in
from spades_env.cards import LOOK, NIL
from spades_env.view import View

WORDS = {
    Reason.FORCED: "It is the only move that the rules allow.",
    Reason.COUNT: "That is the count plus a half, rounded up.",
    Reason.SAFE_NIL: "The hand is low enough to lose every trick.",
    Reason.NIL_IS_LESSER_EVIL: "Of the bids that these rules allow, nil is the smaller risk.",
    Reason.TRIM_FOR_TABLE: "The other bids are high, so your doubtful tricks may not come.",
    Reason.STRETCH_FOR_MATCH: "They are about to go out, and a safe bid would lose the match.",
    Reason.NIL_FOR_MATCH: "They are about to go out, and only a nil scores enough.",
    Reason.ENOUGH_TO_WIN: "It is enough to win the match, so risk no more.",
    Reason.HOUSE_RULE: "The house rules make this better than the plain count.",
    Reason.LOOK: "Blind nil is not worth the risk here.",
    Reason.BLIND_NIL: "You are far enough behind for the gamble to pay.",
    Reason.PASS_DANGER: "Hand your partner a card that could break your nil.",
    Reason.PASS_LOW: "Give your partner a card to duck with.",
    Reason.DODGE: "Keep your nil alive: this card should lose.",
    Reason.SHED_DANGER: "You cannot follow, so throw a card that endangers your nil.",
    Reason.COVER_HIGH: "Keep the trick high, so that your partner's nil has room underneath.",
    Reason.COVER_OVERTAKE: "Overtake, or your partner's nil may win this trick.",
    Reason.COVER_SAVE: "Save your high cards for covering your partner's nil.",
    Reason.ATTACK_LOW: "Keep the trick low, so that their nil has to go over it.",
    Reason.ATTACK_UNDER: "Their nil is winning this trick: stay under it.",
    Reason.CASH_WINNER: "No higher card can top it: cash it before the suit is trumped.",
    Reason.DRAW_TRUMPS: "Lead spades to pull out the ones that could trump your winners.",
    Reason.LEAD_SHORT: "Empty this short suit, and you can trump it later.",
    Reason.LEAD_FOR_RUFF: "Your partner is out of this suit and may trump it.",
    Reason.LEAD_LOW: "Lead low, and keep your better cards for later.",
    Reason.WIN_CHEAPLY: "It is high enough for this trick.",
    Reason.TRUMP: "You are out of the suit: trump it, no higher than you need.",
    Reason.PLAY_HIGH: "Play high: it wins, or it forces out a bigger card.",
    Reason.SECOND_LOW: "Second hand low: your partner is still to play.",
    Reason.PARTNER_HAS_IT: "Your partner is winning the trick: do not waste a good card.",
    Reason.CANNOT_WIN: "You cannot win this trick, so give up a card that you can spare.",
    Reason.DUCK: "Your side needs no more tricks, and each extra one is a bag.",
}
# These reasons go with a card that loses. The bot also gives them when it has none.
_CORNERED = {
    Reason.DODGE: "You cannot get under this trick. This card does your nil the least harm.",
    Reason.DUCK: "You cannot get under this trick. This card risks the fewest bags.",
}


def equal_cards(view: View) -> dict[int, int]:
    """For each legal action, the one that stands for it and for the cards that must fare alike."""
    table, legal = view._table, view.legal_actions
    actions, distinct = {move_of(table, action): action for action in legal}, distinct_moves(table)
    return {action: actions[stand_in(distinct, move)] for move, action in actions.items()}


def reason_for(view: View, action: int) -> str:
    """One sentence for a legal action of the seat to move."""
    table = view._table
    move, distinct = move_of(table, action), distinct_moves(table)
    habit, reason = standard_choice(table)
    if view.phase == "playing" and reason != Reason.FORCED:
        if view.trick and _tops(table, move) and reason in _CORNERED:
            return _CORNERED[reason] if _all_top(table) else _follow_words(table, move)
        if reason == Reason.DRAW_TRUMPS and move >= FIRST_TRUMP:
            return _lead_words(table, move)
    if stand_in(distinct, move) == stand_in(distinct, habit) and reason in WORDS:
        return WORDS[reason]
    if view.phase == "bidding":
        return _bid_words(view, action)
    if view.phase == "exchange":
        starts = exchange_of(table, view.seat & 1)[0] == view.seat
        return WORDS[Reason.PASS_DANGER] if starts else "Your partner's nil can best bear this one."
    ordinary = _follow_words if view.trick else _lead_words
    return _nil_words(table, move) or ordinary(table, move)


def _tops(table: Table, card: int) -> bool:
    return bool(beating(table["best_card"]) >> card & 1)


def _all_top(table: Table) -> bool:
    return not legal_moves(table) & ~beating(table["best_card"])


def _bid_words(view: View, action: int) -> str:
    if view.hand is None:
        return WORDS[Reason.LOOK if action == LOOK else Reason.BLIND_NIL]
    if action == NIL:
        return "Nil has its risks here, but 100 points are worth them."
    table = view._table
    counted = suggested_bid(table["rules"]["deck"], table["hands"][view.seat])
    if action - NIL == counted:
        return WORDS[Reason.COUNT]
    if action - NIL < counted:
        return f"The count suggests {counted}, but being set costs more than a bag or two."
    return f"The count suggests {counted}, but spare tricks score more as a bid than as bags."


def _nil_words(table: Table, card: int) -> str | None:
    seat, led, winner = int(table["turn"]), int(table["led"]), int(table["best_seat"])
    unseen, tops = unseen_cards(table, seat), bool(led) and _tops(table, card)
    is_low = (unseen & above(card)).bit_count() > (unseen & below(card)).bit_count()
    if live_nil(table, seat):
        if tops or not (led or is_low):
            return "Risk it now, while somebody can still go over it: it is a danger later."
        return WORDS[Reason.SHED_DANGER if led and not led >> card & 1 else Reason.DODGE]
    if live_nil(table, seat ^ 2):
        if tops and winner == seat ^ 2:
            return WORDS[Reason.COVER_OVERTAKE]
        if plays_later(table, seat ^ 2) and (tops or not (led or is_low)):
            return WORDS[Reason.COVER_HIGH]
        return WORDS[Reason.COVER_SAVE] if led and not tops and is_low else None
    for other in (seat ^ 1, seat ^ 3):
        if live_nil(table, other) and not tops:
            if led and winner == other:
                return WORDS[Reason.ATTACK_UNDER]
            if plays_later(table, other) and (led or is_low):
                return WORDS[Reason.ATTACK_LOW]
    return None


def _lead_words(table: Table, card: int) -> str:
    seat = int(table["turn"])
    hand, unseen, suit = int(table["hands"][seat]), unseen_cards(table, seat), suit_cards(card)
    if card >= FIRST_TRUMP:
        if not unseen & above(card):
            return "No spade that is still out can beat it: a sure trick."
        return WORDS[Reason.DRAW_TRUMPS] if hand & ~TRUMPS else "Only spades are left to lead."
    if holds_up(table, card):
        return WORDS[Reason.CASH_WINNER]
    if may_ruff(table, seat ^ 2, suit) and not live_nil(table, seat ^ 2):
        return WORDS[Reason.LEAD_FOR_RUFF]
    if not unseen & above(card):
        return "It is the top of its suit: it wins, or costs them a spade."
    if tricks_needed(table, seat & 1) <= 0:
        return "Your side needs no more tricks, so give up the lead."
    if hand & TRUMPS and (hand & suit).bit_count() <= 2:
        return WORDS[Reason.LEAD_SHORT]
    return "Force out a higher card of this suit." if hand & below(card) else WORDS[Reason.LEAD_LOW]


def _follow_words(table: Table, card: int) -> str:
    seat, legal = int(table["turn"]), legal_moves(table)
    if _tops(table, card):
        if card >= FIRST_TRUMP and table["led"] != TRUMPS:
            cheaper = legal & below(card) & beating(table["best_card"])
            return (
                "Trump it, and with a spade that is hard to top."
                if cheaper
                else WORDS[Reason.TRUMP]
            )
        if table["best_seat"] == seat ^ 2 and holds_up(table, table["best_card"]):
            return "The trick is your side's either way, and this puts you on lead."
        return WORDS[Reason.WIN_CHEAPLY if holds_up(table, card) else Reason.PLAY_HIGH]
    spends_high = legal & below(card)
    if spends_high and tricks_needed(table, seat & 1) <= 0:
        return "Lose a high card while you can: later it could win you a bag."
    if table["best_seat"] == seat ^ 2:
        return WORDS[Reason.PARTNER_HAS_IT]
    if not legal & beating(table["best_card"]):
        keeps_low = "You cannot win this trick. Keep the lower card, to duck with later."
        return keeps_low if spends_high else WORDS[Reason.CANNOT_WIN]
    if tricks_needed(table, seat & 1) <= 0:
        return WORDS[Reason.DUCK]
    return "Let this one go, and keep your winner for a later trick."
