"""The `gamehall` command."""
