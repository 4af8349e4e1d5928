"""The table's state, in one SQLite database. Every row belongs to a player."""
