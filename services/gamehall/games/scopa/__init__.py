"""Scopa, in five variants."""
