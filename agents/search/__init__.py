"""Looking ahead with a `Network`. Start at `search.search`; docs/search.md explains the method."""
