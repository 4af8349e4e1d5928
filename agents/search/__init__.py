"""Looking ahead with a `Network`: sampling deals, playing them on, and choosing."""
