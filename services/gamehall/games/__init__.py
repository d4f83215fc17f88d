"""The games that ship with gamehall."""
