"""Runs matches and serves gRPC. Knows no game by name."""
