"""The compiled rules. Nothing here checks its input, so the public classes must do that first.

Kernels, here and in the agents, use these idioms:

    seat & 1             the seat's side
    seat ^ 2             its partner
    (seat + 1) & 3       the seat on its left
    cards & (cards - 1)  the set without its lowest card, so zero if it had only one
    cards & -(1 << n)    the cards from slot n up
    cards & -int(flag)   `cards if flag else 0`, without a branch that could be mispredicted
"""
