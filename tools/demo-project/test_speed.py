"""The demo's benchmarks. Only the first depends on count.py."""

import hashlib
import zlib

from count import count_words

TEXT = " ".join(f"word{n * n % 1009}" for n in range(20_000))


def test_count_words(benchmark):
    assert sum(benchmark(count_words, TEXT).values()) == 20_000


def test_sort_words(benchmark):
    assert benchmark(sorted, TEXT.split())[0] == "word0"


def test_compress(benchmark):
    assert len(benchmark(zlib.compress, TEXT.encode())) < len(TEXT)


def test_hash(benchmark):
    assert benchmark(hashlib.sha3_256, TEXT.encode()).digest_size == 32
