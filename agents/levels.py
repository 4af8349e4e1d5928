"""The levels at which a person can play. docs/bots.md gives their habits and their strength."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Level:
    """One step of the ladder.

    Attributes:
        name: The agent's name, as `load_agent` takes it.
        title: What a player sees it called.
        style: One short sentence that tells a player how it plays.
        rating: On the Elo scale, from 600 for the first level and the measured steps of the ladder.
    """

    name: str
    title: str
    style: str
    rating: int


# Weakest first.
LADDER: tuple[Level, ...] = (
    Level("easy", "Easy", "Wastes its high cards, even on its partner's tricks.", 600),
    Level("beginner", "Beginner", "Leads low cards, and saves its spades for too long.", 800),
    Level("novice", "Novice", "Bids only its high cards, and spends them too soon.", 980),
    Level("improver", "Improver", "Plays for every trick, and forgets about bags.", 1170),
    Level("standard", "Standard", "Plays by the book, and watches the bags and the score.", 1330),
    Level("advanced", "Advanced", "Spots a good nil, but plays its cards by the book.", 1500),
    Level("expert", "Expert", "Spots a good nil, and thinks each card through.", 1740),
    Level("master", "Master", "Plays like a champion, but bids by rule of thumb.", 1880),
    Level("champion", "Champion", "Bids and plays by instinct, after long practice.", 2080),
    Level(
        "champion-search", "Grandmaster", "A champion that also thinks ahead before it moves.", 2250
    ),
)
