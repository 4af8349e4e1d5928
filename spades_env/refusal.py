"""Why a move is illegal, in a player's words, from what the mover can see."""

from spades_env.cards import ACTIONS, CARD_NAMES, LOOK, NIL, SUIT_NAMES, action_name, suit_of
from spades_env.view import View


def why_illegal(view: View, action: int) -> str:
    if view.turn is None:
        return "the game is over"
    if not 0 <= action < ACTIONS:
        return f"actions run from 0 to {ACTIONS - 1}"
    if view.phase == "bidding":
        return _why_not_bid(view, action)
    if action >= NIL:
        unbid = None in view.bids
        return f"{'the first hand bids itself' if unbid else 'the bidding is over'}: choose a card"
    card, deck = CARD_NAMES[action], view.rules.deck
    hand = view.hand or []
    if card not in hand:
        return f"you do not hold {card}"
    if not view.trick:
        return "spades are not broken: lead another suit"
    led = suit_of(view.trick[0][1], deck)
    if any(suit_of(held, deck) == led for held in hand):
        return f"you must follow suit: {SUIT_NAMES[led]} were led"
    return "a spade may not be thrown on the first trick while you hold another suit"


def _why_not_bid(view: View, action: int) -> str:
    rules, legal = view.rules, view.legal_actions
    minimum = f"your side must bid at least {rules.min_team_bid}"
    if view.hand is None:
        return "choose blind nil or look first" if NIL in legal else f"{minimum}: look first"
    if action < NIL:
        return "it is time to bid, not to play a card"
    if action == LOOK:
        return "you have already seen your cards: make a bid"
    if action == NIL and not rules.nil:
        return f"nil is not played at this table: bid {action_name(legal[0])} or more"
    choices = " or ".join(action_name(bid) for bid in legal)
    if rules.bidding == "mirror":
        return f"in Mirror you bid your number of spades: {choices}"
    if rules.bidding == "whiz":
        return f"in Whiz you bid your number of spades, or nil: {choices}"
    if rules.bidding == "suicide":
        return "in Suicide one partner bids nil and the other 4 or more"
    return f"{minimum}: bid {action_name(legal[0])} or more"
