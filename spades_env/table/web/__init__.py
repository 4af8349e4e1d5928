"""The table in a browser. It only carries messages between pages and sessions."""
