"""How each part of an observation is read, and the compact form in which the graph stores it."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from gymnasium import spaces

from sb3_vinrs.rollout import Observations

_LARGEST_UNREDUCED_SIDE = 32
_REDUCED_SIDE = 24
_NUMBERS_AT_ONCE = 2**20  # A whole rollout of frames can take gigabytes, and would not stay in the cache.


@dataclass(frozen=True)
class Part:
    """
    :param kind: ``"image"``, ``"vector"`` or ``"category"``
    :param shape: of one observation, as the shaper receives it
    :param sizes: for each category, how many values it has
    :param starts: for each category, its first value
    """

    kind: str
    shape: list[int]
    dtype: str
    sizes: list[int] | None = None
    starts: list[int] | None = None

    @classmethod
    def of(cls, space: spaces.Space) -> Self:
        if isinstance(space, spaces.Discrete):
            return cls("category", [], "int64", [int(space.n)], [int(space.start)])
        if isinstance(space, spaces.MultiDiscrete):
            return cls(
                "category", list(space.shape), "int64", space.nvec.ravel().tolist(), space.start.ravel().tolist()
            )
        if isinstance(space, spaces.Box | spaces.MultiBinary):
            shape = [int(side) for side in space.shape]
            is_image = 2 <= len(shape) <= 4 and sorted(shape)[-2] >= 5
            return cls("image" if is_image else "vector", shape, str(space.dtype))
        raise ValueError(
            f"Shaping does not support the observation space {space}. Use Box, Discrete, MultiDiscrete, MultiBinary or "
            "a flat Dict of them; gymnasium.wrappers.FlattenObservation converts most others."
        )

    @property
    def image_axes(self) -> tuple[int, int]:
        """Height and width are neighbours: the equal pair if there is one, and otherwise the largest."""
        pairs = list(zip(self.shape, self.shape[1:], strict=False))
        first = max(range(len(pairs)), key=lambda i: (pairs[i][0] == pairs[i][1] >= 5, min(pairs[i]), i))
        return first, first + 1

    @property
    def reduced(self) -> bool:
        return self.kind == "image" and max(self.shape[axis] for axis in self.image_axes) > _LARGEST_UNREDUCED_SIDE

    @property
    def stored_shape(self) -> tuple[int, ...]:
        """(channel, height, width) for an image, and flat otherwise."""
        size = int(np.prod(self.shape))
        if self.kind != "image":
            return (size,)
        height, width = (self.shape[axis] for axis in self.image_axes)
        return size // (height * width), *(-(-side // self._pooling(side)) for side in (height, width))

    @property
    def stored_dtype(self) -> np.dtype:
        dtype = np.dtype(self.dtype)
        exact = dtype.kind != "f" and (not self.reduced or dtype == np.uint8)
        return dtype if exact else np.dtype(np.float32)

    def _pooling(self, side: int) -> int:
        return -(-side // _REDUCED_SIDE) if self.reduced else 1

    def channels_first(self, images: np.ndarray) -> np.ndarray:
        images = np.moveaxis(images, [axis + 1 for axis in self.image_axes], [-2, -1])
        return images.reshape(len(images), -1, *images.shape[-2:])

    def _pool(self, images: np.ndarray) -> np.ndarray:
        pooled = images
        for _ in range(2):
            pooled = _sum_rows(pooled, self._pooling(pooled.shape[-2])).swapaxes(-2, -1)
        pooled /= np.outer(*(np.bincount(np.arange(side) // self._pooling(side)) for side in images.shape[-2:]))
        return np.ceil(pooled) if self.stored_dtype == np.uint8 else pooled  # Up, so that no speck is lost.

    def pack(self, batch: np.ndarray) -> np.ndarray:
        if self.kind == "image":
            batch = self._pool(self.channels_first(batch)) if self.reduced else self.channels_first(batch)
        else:
            batch = batch.reshape(len(batch), -1) - (np.array(self.starts) if self.starts else np.int8(0))
        return batch.astype(self.stored_dtype, copy=False)


Layout = dict[str, Part]


def _sum_rows(images: np.ndarray, window: int) -> np.ndarray:
    """The last window may be short. Quicker than torch's pooling, which needs every pixel as a float first."""
    sums = images[..., ::window, :].astype(np.float32)
    for offset in range(1, window):
        rows = images[..., offset::window, :]
        sums[..., : rows.shape[-2], :] += rows
    return sums


def layout_of(space: spaces.Space) -> Layout:
    parts = space.spaces if isinstance(space, spaces.Dict) else {"": space}
    return {key: Part.of(part) for key, part in parts.items()}


def pack(layout: Layout, observations: Observations, rows: np.ndarray | None = None) -> Observations:
    """:param rows: the ones to pack; by default all"""
    rows = np.arange(len(next(iter(observations.values())))) if rows is None else rows
    numbers = len(rows) * sum(math.prod(part.shape) for part in layout.values())
    pieces = np.array_split(rows, min(1 + numbers // _NUMBERS_AT_ONCE, len(rows)))
    return {key: np.concatenate([part.pack(observations[key][at]) for at in pieces]) for key, part in layout.items()}


def as_batch(layout: Layout, observations: Any) -> Observations:
    """A user's observations, with the shapes and dtypes of the environment's own."""
    parts = observations if isinstance(observations, dict) else {"": observations}
    if parts.keys() != layout.keys():
        raise ValueError(f"Expected observations with the keys {list(layout)}, not {list(parts)}.")
    batch = {}
    for key, part in layout.items():
        values = np.asarray(parts[key], part.dtype)
        if values.ndim == 4 and list(values.shape[1:]) == np.roll(part.shape, -1).tolist() != part.shape:
            values = np.moveaxis(values, -1, 1)  # SB3 turns images channels first, unseen by its user.
        if values.ndim == 0 or list(values.shape[1:]) != part.shape:
            raise ValueError(f"Expected a batch of observations of shape {tuple(part.shape)}, not {values.shape}.")
        batch[key] = values
    return batch
