"""Battleship: two fleets on seas of 10 by 10, where a hit keeps the turn."""
