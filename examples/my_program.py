"""The bot of my_bot.py as a program that speaks the line protocol, and needs no package.

From this folder: spades eval "cmd:python my_program.py" easy
"""

import json
import sys

RANKS = "23456789TJQKALB"  # L and B are the jokers


def move(request: dict) -> str | int:
    legal, hand = request["legal"], request["hand"]
    if hand is None:
        return "look"
    if request["phase"] == "bidding":
        bid = max(1, sum(card[0] in "AK" for card in hand))
        return bid if bid in legal else legal[0]
    return max(legal, key=lambda card: RANKS.index(card[0]))


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps({"action": move(json.loads(line))}), flush=True)
