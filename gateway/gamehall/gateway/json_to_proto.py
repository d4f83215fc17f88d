"""The gateway reads JSON exactly as the services do."""

from gamehall.api.json_reader import folded, from_json, whole_number

__all__ = ["folded", "from_json", "whole_number"]
