"""Sure things: a contract, a set or a nil that a card secures, however the hidden cards lie.

A card *secures* a goal if its player can then reach the goal whatever the other three seats do, the
partner included. The proof deals no cards. It lets each other seat play any card that it may hold,
for all that has been seen so far, so it never credits the player with a guess.

A card *passes up* a sure thing if another secures all that it does, and more. The levels from
`expert` upwards never play such a card.
"""

import numpy as np

from spades_env._core.bits import (
    SIDE_CARDS,
    SLOTS,
    SPADES,
    SUIT_CARDS,
    TRUMPS,
    Cards,
    above,
    beating,
    below,
    count,
    highest,
    lowest,
)
from spades_env._core.distinct import distinct_moves
from spades_env._core.jit import kernel
from spades_env._core.knowledge import (
    hand_size,
    hidden_cards,
    partner_cards,
    suit_limits,
    unseen_cards,
)
from spades_env._core.layout import (
    HAND_OVER,
    MIRROR,
    PLAYING,
    WHIZ,
    Ints,
    Table,
    Tables,
    empty_tables,
)
from spades_env._core.moves import play_card
from spades_env._core.scoring import score_hand
from spades_env.agents.bots.standard import sure_trumps, sure_trumps_among, tricks_count
from spades_env.agents.bots.tactics import live_nil, tricks_left, tricks_needed
from spades_env.agents.match_value import hand_value

# The last goal is to break an opponent's nil. It only excuses a card, and never makes one a duty.
_CONTRACT, _SET, _OWN_NIL, _PARTNERS_NIL, _THEIR_NIL = range(5)
_GOALS = 5
# With more tricks left than this, a proof looks only to the end of the trick in progress, and then
# counts the player's sure tricks. Each further trick would take about thirty times as long.
_TRICKS_PROVED = 4
_OPEN, _REACHED, _MISSED = range(3)


def sound_moves(views: Tables) -> Ints:
    """Shape (n,): in each view, the set of the distinct moves that pass up no sure thing."""
    moves, line = np.empty(len(views), np.int64), empty_tables(4 * _TRICKS_PROVED + 2)
    _write_sound_moves(views, line, np.empty(SLOTS, np.int64), moves)
    return moves


@kernel
def _write_sound_moves(views: Tables, line: Tables, secured: Ints, moves: Ints) -> None:
    for index in range(len(views)):
        moves[index] = _sound_cards(views[index], line, secured)


@kernel
def _sound_cards(view: Table, line: Tables, secured: Ints) -> Cards:
    """`line` has room for a table at each depth of a proof, and `secured` for each card's goals."""
    cards = distinct_moves(view)
    if view.phase != PLAYING or count(cards) == 1:
        return cards
    left = cards
    while left:
        secured[lowest(left)] = _goals_secured(view, lowest(left), line)
        left &= left - 1
    sound, left = cards, cards
    while left:
        card, others = lowest(left), cards
        left &= left - 1
        while others and sound >> card & 1:
            other = lowest(others)
            others &= others - 1
            if _must_give_way(view, card, other, secured, line):
                sound ^= 1 << card
    return sound


@kernel
def _nil_seat(seat: int, goal: int) -> int:
    return seat if goal == _OWN_NIL else seat ^ 2


@kernel
def _opposing_nils(table: Table) -> int:
    """How many of the viewer's opponents have a nil that is still unbroken."""
    return live_nil(table, table.viewer ^ 1) + live_nil(table, table.viewer ^ 3)


@kernel
def _is_at_stake(view: Table, goal: int) -> bool:
    seat, side = view.viewer, view.viewer & 1
    if goal == _CONTRACT:
        return tricks_needed(view, side) > 0
    if goal == _SET:
        return 0 < tricks_needed(view, 1 - side) <= tricks_left(view)
    if goal == _PARTNERS_NIL:
        return live_nil(view, seat ^ 2)
    if goal == _THEIR_NIL:
        return _opposing_nils(view) > 0
    # A nil with a sure trump is lost already, unless it can play that under this trick's best card.
    hand, on_table = view.hands[seat], 1 << view.best_card if view.led else 0
    trumps = (hand | unseen_cards(view, seat) | on_table) & TRUMPS
    return live_nil(view, seat) and not sure_trumps_among(trumps, hand)


@kernel
def _goals_secured(view: Table, card: int, line: Tables) -> int:
    """A bit for each goal that the card secures, then for each of our nils that it spares."""
    line[0] = line[1] = view
    play_card(line[1], card)
    left, goals = tricks_left(view), 0
    horizon = 52 if left <= _TRICKS_PROVED else 4 * (14 - left)
    for goal in range(_GOALS):
        if _is_at_stake(view, goal):
            goals |= _can_reach(line, 1, goal, horizon) << goal
            if goal in (_OWN_NIL, _PARTNERS_NIL):
                goals |= live_nil(line[1], _nil_seat(view.viewer, goal)) << _GOALS + goal
    return goals


# The proof


@kernel
def _can_reach(line: Tables, depth: int, goal: int, horizon: int) -> bool:
    """Whether the viewer is sure of the goal in `line[depth]`, looking as far as card `horizon`."""
    table = line[depth]
    state = _state(line[0], table, goal, horizon)
    if state != _OPEN:
        return state == _REACHED
    is_own_turn = table.turn == table.viewer
    cards = distinct_moves(table) if is_own_turn else _cards_to_try(table)
    while cards:
        card = highest(cards)
        cards ^= 1 << card
        line[depth + 1] = table
        play_card(line[depth + 1], card)
        is_possible = is_own_turn or _some_deal_fits(line[depth + 1])
        if is_possible and _can_reach(line, depth + 1, goal, horizon) == is_own_turn:
            return is_own_turn
    return not is_own_turn


@kernel
def _state(start: Table, table: Table, goal: int, horizon: int) -> int:
    """_REACHED or _MISSED if that is plain without playing on. At the horizon, doubt is a miss."""
    seat, side, is_between_tricks = table.viewer, table.viewer & 1, table.led == 0
    if goal == _THEIR_NIL:
        if _opposing_nils(table) < _opposing_nils(start):
            return _REACHED
        return _OPEN if table.play_count < horizon else _MISSED
    if goal in (_OWN_NIL, _PARTNERS_NIL):
        if table.tricks[_nil_seat(seat, goal)]:
            return _MISSED
        if table.phase == HAND_OVER or (goal == _OWN_NIL and _cannot_win_a_trick(table)):
            return _REACHED
        return _OPEN if table.play_count < horizon else _MISSED

    if goal == _CONTRACT:
        needed, own_tricks_count = tricks_needed(table, side), tricks_count(table, seat)
    else:
        needed, own_tricks_count = tricks_left(table) + 1 - tricks_needed(table, 1 - side), True
    counts_on_itself = own_tricks_count and is_between_tricks
    if needed <= (_sure_tricks(table) if counts_on_itself else 0):
        return _REACHED
    return _OPEN if table.play_count < horizon and needed <= tricks_left(table) else _MISSED


@kernel
def _sure_tricks(table: Table) -> int:
    """The viewer's sure trumps and, if it is on lead and nobody can ruff, its top side cards."""
    hand, unseen = table.hands[table.viewer], unseen_cards(table, table.viewer)
    tricks = sure_trumps(table, hand)
    if table.turn == table.viewer and not unseen & TRUMPS:
        for suit in range(SPADES):
            rivals = unseen & SUIT_CARDS[suit]
            tricks += count(hand & (above(highest(rivals)) if rivals else SUIT_CARDS[suit]))
    return tricks


@kernel
def _cannot_win_a_trick(table: Table) -> bool:
    """Whether the viewer is off lead, with no trumps and only the lowest cards of its suits."""
    hand, unseen = table.hands[table.viewer], unseen_cards(table, table.viewer)
    if table.led or table.turn == table.viewer or hand & TRUMPS:
        return False
    for suit in range(SPADES):
        rivals = unseen & SUIT_CARDS[suit]
        if rivals and hand & above(lowest(rivals)):
            return False
    return True


@kernel
def _cards_to_try(table: Table) -> Cards:
    """The cards that another seat may play, with only the two ends of a run of hidden cards."""
    seat, other = table.viewer, table.turn
    hidden, known = hidden_cards(table, seat), partner_cards(table, seat)
    cards = hidden & ~table.lacks[other]
    winners = beating(table.best_card) if table.led else -1
    ranked = hidden | known | table.hands[seat] | (1 << table.best_card if table.led else 0)
    ends, left = known if other == seat ^ 2 else 0, cards
    while left:
        card = lowest(left)
        left &= left - 1
        lower, higher = ranked & below(card), ranked & above(card)
        starts_run = not lower or not cards >> highest(lower) & 1
        ends_run = not higher or not cards >> lowest(higher) & 1
        if starts_run or (ends_run and winners >> card & 1):
            ends |= 1 << card
    return ends


@kernel
def _some_deal_fits(table: Table) -> bool:
    """Whether the hidden cards can fill the other hands, given their voids and any trumps bid.

    By Hall's theorem, every group of those seats must have enough cards that it may hold.
    """
    seat, bidding = table.viewer, table.rules.bidding
    hidden, known = hidden_cards(table, seat), partner_cards(table, seat)
    if known & table.lacks[seat ^ 2]:
        return False
    for group in range(1, 8):
        cards = room = for_trumps = for_side_cards = 0
        for offset in range(1, 4):
            if not group >> offset - 1 & 1:
                continue
            other = (seat + offset) & 3
            size = hand_size(table, other) - (count(known) if offset == 2 else 0)
            fewest, most = 0, size
            if bidding in (WHIZ, MIRROR):
                fewest, most = suit_limits(table, seat, other, SPADES)
            if fewest > min(most, size):
                return False
            cards, room = cards | hidden & ~table.lacks[other], room + size
            for_trumps, for_side_cards = for_trumps + fewest, for_side_cards + max(size - most, 0)
        trumps, side_cards = count(cards & TRUMPS), count(cards & SIDE_CARDS)
        if trumps + side_cards < room or trumps < for_trumps or side_cards < for_side_cards:
            return False
    return True


# What a sure thing may cost


@kernel
def _must_give_way(view: Table, card: int, sure_card: int, secured: Ints, line: Tables) -> bool:
    """Whether `sure_card` must be played in place of `card`, because it secures more.

    It need not be if it may rescue an opponent's nil, or may cost the viewer's own. Nor if `card`,
    by missing the goal, can lead to a better result than any that reaches it, as when a set would
    bring the bag penalty.
    """
    gained = secured[sure_card] & ~secured[card]
    if not gained or secured[card] & ~secured[sure_card]:
        return False
    if view.led and (view.best_seat ^ view.viewer) & 1 and live_nil(view, view.best_seat):
        winners = beating(view.best_card)
        if winners >> sure_card & 1 and not winners >> card & 1:
            return False
    risks_own_nil = _is_at_stake(view, _OWN_NIL) and not secured[sure_card] >> _OWN_NIL & 1
    for goal in (_CONTRACT, _SET, _OWN_NIL, _PARTNERS_NIL):
        if (gained | gained >> _GOALS) >> goal & 1 and (goal == _OWN_NIL or not risks_own_nil):
            without = _best_value(view, card, goal, False, line)
            if _best_value(view, sure_card, goal, True, line) >= without:
                return True
    return False


@kernel
def _best_value(view: Table, card: int, goal: int, reached: bool, line: Tables) -> float:
    """The best value after `card` that reaches the goal, or misses it, however the tricks fall."""
    after, end, best = line[0], line[1], -np.inf
    line[0] = view
    play_card(after, card)
    left = tricks_left(after)
    for first in range(left + 1):
        for second in range(left - first + 1):
            for third in range(left - first - second + 1):
                line[1] = after
                for seat, tricks in enumerate(
                    (first, second, third, left - first - second - third)
                ):
                    end.tricks[seat] += tricks
                if _ends_with(end, goal) == reached:
                    score_hand(end)
                    best = max(best, hand_value(view, end, view.viewer & 1))
    return best


@kernel
def _ends_with(end: Table, goal: int) -> bool:
    side = end.viewer & 1
    if goal == _CONTRACT:
        return tricks_needed(end, side) <= 0
    if goal == _SET:
        return tricks_needed(end, 1 - side) > 0
    return end.tricks[_nil_seat(end.viewer, goal)] == 0
