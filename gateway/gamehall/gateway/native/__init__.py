"""The native JSON API: the same routes and frames for every game."""
