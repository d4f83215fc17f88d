"""Translates JSON and WebSocket protocols to gRPC. Holds no rules."""
