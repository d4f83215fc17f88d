"""Runs engines from outside gamehall in child processes, where a fault costs one call."""
