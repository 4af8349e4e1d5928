"""A view as plain ASCII, and the captions that the picture shares."""

from spades_env.view import Play, View


def heading(view: View) -> str:
    broken = ", spades broken" if view.spades_broken else ""
    return f"Hand {view.hand_number + 1}, {view.phase}{broken}"


def side_caption(view: View, side: int) -> str:
    won = ", won" if view.winner == side else ""
    return f"Seats {side} and {side + 2}: {view.scores[side]} points, {view.bags[side]} bags{won}"


def seat_caption(view: View, seat: int) -> str:
    bid = view.bids[seat]
    if bid is None:
        return "no bid yet" if view.phase == "bidding" else f"took {view.tricks[seat]}"
    name = "blind nil" if view.blind[seat] else f"bid {bid or 'nil'}"
    return f"{name}, took {view.tricks[seat]}"


def latest_trick(view: View) -> list[Play]:
    """The trick in progress or, between tricks, the one just taken."""
    return view.trick or view.plays[-4:]


def as_text(view: View) -> str:
    lines = [f"{heading(view)} ({view.rules})", side_caption(view, 0), side_caption(view, 1)]
    for seat in range(4):
        marker = ">" if seat == view.turn else " "
        dealer = " (dealer)" if seat == view.dealer else ""
        lines.append(f"{marker} player_{seat}: {seat_caption(view, seat)}{dealer}")
    if plays := latest_trick(view):
        cards = ", ".join(f"{card} by {seat}" for seat, card in plays)
        lines.append(f"{'Trick' if view.trick else 'Last trick'}: {cards}")
    for verb, moved in (("Passed", view.passed), ("Received", view.received)):
        if moved:
            lines.append(f"{verb}: {' '.join(moved)}")
    hand = "cards not yet seen" if view.hand is None else " ".join(view.hand) or "nothing"
    lines.append(f"player_{view.seat} holds {hand}")
    return "\n".join(lines)
