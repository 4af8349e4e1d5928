"""The full-screen table, in Textual. It only draws and takes input."""
