"""Goofspiel: everyone bids a card at once, in secret, for each prize in turn."""
