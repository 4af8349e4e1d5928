"""The levels that a person can play against."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Level:
    name: str
    title: str
    style: str


LADDER = (
    Level("easy", "Easy", "Counts high cards, and likes to play them."),
    Level("standard", "Standard", "Plays by a good player's habits."),
    Level("expert", "Expert", "Thinks each card through."),
    Level("champion", "Champion", "Learned the game over millions of hands."),
    Level("champion-search", "Grandmaster", "The champion, looking ahead."),
)
