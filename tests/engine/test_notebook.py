"""`Game` and `View` draw themselves in a notebook."""

from io import BytesIO

import numpy as np
from PIL import Image

from spades_env import Game
from spades_env.cards import NIL

HAND_CENTRES = ((520, 400), (320, 170), (120, 400), (320, 630))  # row and column, by seat


def face_up(drawn):
    """The seats whose cards are mostly white."""
    pixels = np.array(Image.open(BytesIO(drawn._repr_png_()), formats=["PNG"]))
    hands = [pixels[y - 25 : y + 25, x - 80 : x + 80] for y, x in HAND_CENTRES]
    return [seat for seat, hand in enumerate(hands) if (hand > 240).all(axis=2).mean() > 0.5]


def test_a_game_shows_every_hand_and_a_view_only_its_own():
    game = Game("jokers", 1)
    for _ in range(10):
        game.step(NIL + 3 if game.phase == "bidding" else game.legal_actions[0])
    assert face_up(game) == [0, 1, 2, 3]
    for seat in range(4):
        redealt = game.redeal(seat, 2)
        assert face_up(game.view(seat)) == [seat]
        assert redealt.view(seat)._repr_png_() == game.view(seat)._repr_png_()
        assert redealt._repr_png_() != game._repr_png_()


def test_a_seat_that_may_bid_blind_sees_no_card():
    game = Game("blind_nil=true", 1, scores=[-200, 0], dealer=3)
    assert game.view().hand is None
    assert face_up(game.view()) == []
