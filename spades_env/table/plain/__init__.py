"""The table in lines of text. It only prints and takes input."""
