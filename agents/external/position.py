"""Building a seat's view from a description of it, refusing any that no game could reach."""

from collections.abc import Sequence

from spades_env._core.bits import count
from spades_env._core.knowledge import hide
from spades_env._core.layout import EXCHANGE, PLAYING, Table, Tables
from spades_env._core.legal import LOOK_BID, legal_bids, legal_cards
from spades_env._core.moves import make_bid, pass_card, play_card
from spades_env._core.redeal import count_deals, scratch
from spades_env.errors import SpadesError
from spades_env.start import Start
from spades_env.view import View, card_names

Slots = Sequence[int]


def _bits(name: str, slots: Slots) -> int:
    if len(set(slots)) < len(slots):
        raise SpadesError(f"{name} holds a card twice")
    return sum(1 << slot for slot in slots)


def _replay_bids(
    table: Table, seat: int, dealt: int, bids: Sequence[int | None], blind: Sequence[bool]
) -> None:
    for _ in range(sum(bid is not None for bid in bids)):
        bidder = int(table["turn"])
        bid = bids[bidder]
        if bid is None:
            raise SpadesError(f"bids: seat {bidder} must bid before those after it")
        if blind[bidder] and table["looked"][bidder]:
            raise SpadesError(f"blind: seat {bidder} may not bid blind at this score")
        if not blind[bidder] and not table["looked"][bidder]:
            make_bid(table, LOOK_BID)
        # Whiz and Mirror read the bidder's trumps; another seat's are whatever it says.
        trumps = sum(1 << slot for slot in range(55, 55 - bid, -1))
        table["hands"][bidder] = dealt if bidder == seat else trumps
        if not legal_bids(table) >> bid & 1:
            raise SpadesError(f"bids: seat {bidder} may not bid {bid} under these rules")
        make_bid(table, bid)
    if any(flag and bid is None for flag, bid in zip(blind, bids, strict=True)):
        raise SpadesError("blind: a seat that has not bid cannot have bid blind")


def _replay_exchange(table: Table, seat: int, passed: Slots, received: Slots) -> None:
    left = {seat: list(passed), seat ^ 2: list(received)}
    while table["phase"] == EXCHANGE:
        giver = int(table["turn"])
        if giver in left and not left[giver]:
            break
        card = left[giver].pop(0) if giver in left else 0
        if giver in left and bool(table["hands"][seat] >> card & 1) != (giver == seat):
            raise SpadesError("passed and received do not fit the hand")
        pass_card(table, card)
    if any(left.values()):
        raise SpadesError("passed and received hold more cards than have been exchanged")


def _replay_plays(table: Table, seat: int, plays: Sequence[tuple[int, int]]) -> None:
    for player, card in plays:
        name = "".join(card_names(table, 1 << card))
        if table["phase"] != PLAYING:
            raise SpadesError("plays: no card is played before the bids and the exchange are over")
        if player != table["turn"]:
            raise SpadesError(f"plays: {name} was seat {table['turn']}'s to play, not {player}'s")
        if player != seat:
            shown_elsewhere = table["hands"][seat] | table["lacks"][player] | table["played"]
            given_to_partner = table["passed"][seat] if player != seat ^ 2 else 0
            table["hands"][player] = 1 << card & ~(shown_elsewhere | given_to_partner)
        if not legal_cards(table) >> card & 1:
            raise SpadesError(f"plays: seat {player} cannot have played {name}")
        play_card(table, card)


def _dealt_cards(seat: int, held: int, passed: int, received: int) -> int:
    """The 13 cards from before the exchange. `held` includes those played since."""
    both_ways = passed & received
    # A card that went and came back was ours; one that came and went back was the partner's.
    dealt = (held | passed) & ~received | both_ways & held
    if count(dealt) != 13:
        raise SpadesError(f"hand, with seat {seat}'s plays, makes {count(dealt)} cards, not 13")
    return dealt


def build_view(
    start: Start,
    seat: int,
    hand: Slots | None,
    bids: Sequence[int | None],
    blind: Sequence[bool],
    plays: Sequence[tuple[int, int]] = (),
    passed: Slots = (),
    received: Slots = (),
) -> View:
    """The view of `seat`, which is to move. Cards are slots; `hand` is None before looking."""
    tables: Tables = start.deal()
    table = tables[0]
    table["hands"] = 0
    dealt = 0
    if hand is not None:
        held = _bits("hand or plays", [*hand, *(card for player, card in plays if player == seat)])
        dealt = _dealt_cards(seat, held, _bits("passed", passed), _bits("received", received))
    _replay_bids(table, seat, dealt, bids, blind)
    table["hands"][seat] = dealt
    _replay_exchange(table, seat, passed, received)
    _replay_plays(table, seat, plays)
    if table["turn"] != seat or table["phase"] > PLAYING:
        raise SpadesError(f"it is not seat {seat}'s turn")
    if hand is None and table["looked"][seat]:
        raise SpadesError("hand is null only while the seat may still bid blind nil")
    if hand is not None and table["hands"][seat] != _bits("hand", hand):
        raise SpadesError("passed and received do not fit the hand")
    table["looked"][seat] = hand is not None
    hide(table, seat)
    if count_deals(table, seat, scratch()) == 0:
        raise SpadesError("no deal fits these bids and plays")
    return View(tables)
