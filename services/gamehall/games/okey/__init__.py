"""Okey 101 and classic Okey: rummy with 106 tiles."""
