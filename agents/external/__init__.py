"""Other people's bots: Python callables, outside programs and the line protocol."""
