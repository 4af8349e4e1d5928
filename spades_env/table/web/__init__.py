"""The table in a browser. It only draws and takes input."""
