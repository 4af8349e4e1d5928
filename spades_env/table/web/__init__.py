"""The table in a browser: a server that relays the controller, and the page in static/."""
