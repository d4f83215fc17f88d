"""Checks that an engine keeps the contract, by playing it at random."""

from gamehall.conformance.suite import RULES, Breach, Trial, check, trials

__all__ = ["RULES", "Breach", "Trial", "check", "trials"]
