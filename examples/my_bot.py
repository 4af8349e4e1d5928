"""A bot as a Python function. From this folder: spades eval my_bot:move easy"""

from spades_env import View, action_name

RANKS = "23456789TJQKALB"  # L and B are the jokers


def move(view: View) -> str:
    """Bid the aces and kings, then always play high."""
    legal = [action_name(action) for action in view.legal_actions]
    if view.hand is None:
        return "look"
    if view.phase == "bidding":
        bid = str(max(1, sum(card[0] in "AK" for card in view.hand)))
        return bid if bid in legal else legal[0]
    return max(legal, key=lambda card: RANKS.index(card[0]))
