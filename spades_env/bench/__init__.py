"""The measurements behind `spades bench`."""
