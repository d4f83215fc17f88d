"""An asyncio client for any game's gRPC service. It retries calls and resumes streams by itself."""

from gamehall.api.refusal import Refusal, Status
from gamehall.client.client import Client
from gamehall.client.messages import Event, GameTypes, Played, Snapshot

__all__ = ["Client", "Event", "GameTypes", "Played", "Refusal", "Snapshot", "Status"]
