"""The levels at which a person can play. docs/bots.md gives their habits and their strength."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Level:
    """One step of the ladder.

    Attributes:
        name: The agent's name, as `load_agent` takes it.
        title: What a player sees it called.
        style: One short sentence that tells a player how it plays.
    """

    name: str
    title: str
    style: str


# Weakest first.
LADDER: tuple[Level, ...] = (
    Level("easy", "Easy", "Wastes its high cards, even on its partner's tricks."),
    Level("beginner", "Beginner", "Leads low cards, and saves its spades for too long."),
    Level("novice", "Novice", "Bids only its high cards, and spends them too soon."),
    Level("improver", "Improver", "Plays for every trick, and forgets about bags."),
    Level("standard", "Standard", "Plays by the book, and watches the bags and the score."),
    Level("advanced", "Advanced", "Spots a good nil, but plays its cards by the book."),
    Level("expert", "Expert", "Spots a good nil, and thinks each card through."),
    Level("master", "Master", "Plays like a champion, but bids by rule of thumb."),
    Level("champion", "Champion", "Bids and plays by instinct, after long practice."),
    Level("champion-search", "Grandmaster", "A champion that also thinks ahead before it moves."),
)
