"""Chance that anyone can check once the seed is revealed."""

import hashlib
import hmac
import struct
from collections.abc import MutableSequence, Sequence
from typing import Any, TypeVar

T = TypeVar("T")

_WORD_RANGE = 1 << 32


class RandomStream:
    """HMAC-SHA256(key, "label:nonce:counter") for counter = 0, 1, ..., as big-endian 32-bit words."""

    def __init__(self, key: bytes, label: str = "", nonce: int = 0) -> None:
        self._key = key
        self._prefix = f"{label}:{nonce}:".encode()
        self._counter = 0
        self._words: list[int] = []

    @classmethod
    def from_seed(cls, seed: str, label: str = "", nonce: int = 0) -> "RandomStream":
        """The stream keyed by the SHA-256 of "key:" + seed.

        The prefix keeps the key apart from the seed's published hash.
        """
        return cls(hashlib.sha256(f"key:{seed}".encode()).digest(), label, nonce)

    def word(self) -> int:
        if not self._words:
            block = hmac.digest(self._key, b"%s%d" % (self._prefix, self._counter), "sha256")
            self._counter += 1
            self._words = list(struct.unpack(">8I", block)[::-1])
        return self._words.pop()

    def below(self, bound: int) -> int:
        """A uniform integer from 0 to bound - 1."""
        if not 0 < bound <= _WORD_RANGE:
            raise ValueError(f"bound must be from 1 to 2**32, not {bound}")
        # Words past the last whole multiple of the bound would favour small results.
        limit = _WORD_RANGE - _WORD_RANGE % bound
        while (word := self.word()) >= limit:
            pass
        return word % bound

    def choice(self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]

    def shuffle(self, items: MutableSequence[Any]) -> None:
        """Fisher-Yates, from the last position down."""
        for last in range(len(items) - 1, 0, -1):
            other = self.below(last + 1)
            items[last], items[other] = items[other], items[last]

    def secret(self) -> bytes:
        """32 bytes that tell nothing about the key or the rest of the stream."""
        return struct.pack(">8I", *(self.word() for _ in range(8)))
