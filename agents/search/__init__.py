"""Looking ahead with a `Network`. Start at `search.search`. docs/the-search.md has the method."""
