"""Players' tokens: HS256 JWTs whose subject is the player's id."""

import os
import secrets
import tempfile
import time
import warnings
from pathlib import Path
from typing import NamedTuple

import jwt
from aiohttp import web

from gamehall.api.refusal import Refusal, Status
from gamehall.api.runtime import StartupError
from gamehall.api.text import MAX_PLAYER_ID, MAX_PLAYER_NAME, checked_id, clean_text, required
from gamehall.gateway.settings import GatewaySettings


class Player(NamedTuple):
    id: str
    name: str


class Tokens:
    def __init__(self, settings: GatewaySettings) -> None:
        self._secret = settings.secret.get_secret_value() if settings.secret else _kept_secret(settings.data)
        self._lifetime = settings.token_seconds
        warnings.filterwarnings("once", category=jwt.warnings.InsecureKeyLengthWarning)

    def new_guest(self, name: str) -> tuple[Player, str]:
        player = Player(f"guest-{secrets.token_hex(8)}", name)
        return player, self.sign(player)

    def sign(self, player: Player) -> str:
        now = int(time.time())
        claims = {"sub": player.id, "name": player.name, "iat": now, "exp": now + self._lifetime}
        return jwt.encode(claims, self._secret, algorithm="HS256")

    async def verify(self, token: str) -> Player:
        try:
            claims = jwt.decode(token.strip(), self._secret, algorithms=["HS256"], options={"require": ["sub", "exp"]})
            player_id = checked_id(required(claims["sub"], "sub"), "sub", MAX_PLAYER_ID)
            name = str(claims.get("name") or player_id)[:MAX_PLAYER_NAME]
            return Player(player_id, clean_text(name, "name", MAX_PLAYER_NAME))
        except jwt.ExpiredSignatureError:
            raise Refusal(Status.UNAUTHENTICATED, "TOKEN_EXPIRED", "the token has expired; log in again") from None
        except (jwt.PyJWTError, Refusal, UnicodeError):
            raise Refusal(Status.UNAUTHENTICATED, "INVALID_TOKEN", "the token is not valid here") from None

    async def optional_player(self, request: web.Request, query_name: str | None = None) -> Player | None:
        """Whose token the request carries. Browsers cannot add headers to a socket, hence the query."""
        if query_name and (token := request.query.get(query_name)):
            return await self.verify(token)
        header = request.headers.get("Authorization", "").strip()
        if not header:
            return None
        scheme, _, token = header.partition(" ")
        if scheme.lower() != "bearer":
            raise token_required()
        return await self.verify(token)

    async def player(self, request: web.Request) -> Player:
        player = await self.optional_player(request)
        if player is None:
            raise token_required()
        return player


def token_required() -> Refusal:
    return Refusal(Status.UNAUTHENTICATED, "TOKEN_REQUIRED", "log in, and send `Authorization: Bearer TOKEN`")


def _kept_secret(folder: Path) -> str:
    path = folder / "secret"
    try:
        if not path.exists():
            folder.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile("w", dir=folder, delete=False) as draft:
                draft.write(secrets.token_hex(32))
                draft.flush()
                os.fsync(draft.fileno())
            os.replace(draft.name, path)
        secret = path.read_text().strip()
    except OSError as error:
        message = f"cannot keep a secret in {folder}: {error.strerror}; set GAMEHALL_SECRET or choose another --data"
        raise StartupError(message) from None
    if not secret:
        raise StartupError(f"{path} is empty; delete it or set GAMEHALL_SECRET")
    return secret
