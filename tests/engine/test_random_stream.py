import hashlib
import hmac
from collections import Counter
from itertools import permutations

from gamehall.engine import RandomStream

KEY = bytes(range(32))


def test_words_are_the_hmac_of_label_nonce_and_counter():
    stream = RandomStream(KEY, "lucky", 7)
    blocks = b"".join(hmac.new(KEY, f"lucky:7:{n}".encode(), hashlib.sha256).digest() for n in range(2))
    assert b"".join(stream.word().to_bytes(4, "big") for _ in range(16)) == blocks


def test_words_that_would_bias_the_result_are_skipped():
    words, bounded, bound = RandomStream(KEY), RandomStream(KEY), 2**31 + 1
    kept = [word for word in (words.word() for _ in range(200)) if word < bound]
    assert len(kept) < 150
    assert [bounded.below(bound) for _ in kept] == kept


def test_every_order_is_about_equally_likely():
    stream, seen = RandomStream(KEY), Counter()
    for _ in range(12_000):
        stream.shuffle(items := [0, 1, 2, 3])
        seen[tuple(items)] += 1
    # The 99.9th percentile of chi-squared with 23 degrees of freedom.
    assert sum((seen[order] - 500) ** 2 / 500 for order in permutations(range(4))) < 49.7


def test_the_key_is_not_the_published_hash_of_the_seed():
    assert RandomStream.from_seed("s").word() != RandomStream(hashlib.sha256(b"s").digest()).word()
