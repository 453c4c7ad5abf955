"""64-bit keys that are equal where states, or actions, are equal."""

from collections.abc import Iterable

import numpy as np
from xxhash import xxh3_64_intdigest

_MIXER = np.uint64(0x9E3779B97F4A7C15)


def row_keys(parts: Iterable[np.ndarray]) -> np.ndarray:
    """One key for each row of arrays that share their first axis."""
    keys: np.ndarray = np.zeros(1, np.uint64)
    for part in parts:
        rows = np.ascontiguousarray(part + 0.0 if part.dtype.kind == "f" else part)  # Adding 0 turns -0 into 0.
        digests = [xxh3_64_intdigest(row) for row in rows.reshape(len(rows), -1)]  # type: ignore[arg-type]
        keys = combine(keys, np.array(digests, np.uint64))
    return keys


def combine(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first * _MIXER + second
