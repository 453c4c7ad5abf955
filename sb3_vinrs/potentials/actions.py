"""Actions as short feature vectors, in which every potential is linear.

That gives one output per discrete action, and makes the policy's mean potential a dot product in any action space.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from gymnasium import spaces

_UNBOUNDED = 1e6


@dataclass(frozen=True)
class ActionBasis:
    """Each dimension of the action has its own knots, so the size grows with their sum and not their product.

    A discrete dimension has a knot for each value. A continuous one shares its weight between the two nearest of a
    few evenly spaced knots; an unbounded one is squashed first.
    """

    knots: list[int]
    low: list[float] | None = None
    high: list[float] | None = None

    @classmethod
    def of(cls, space: spaces.Space, continuous_knots: int) -> Self:
        if isinstance(space, spaces.Discrete):
            return cls([int(space.n)])
        if isinstance(space, spaces.MultiDiscrete):
            return cls(space.nvec.ravel().tolist())
        if isinstance(space, spaces.MultiBinary):
            return cls([2] * int(np.prod(space.shape)))
        if isinstance(space, spaces.Box):
            return cls([continuous_knots] * space.low.size, space.low.ravel().tolist(), space.high.ravel().tolist())
        raise ValueError(
            f"Shaping does not support the action space {space}. Wrap it as Box, (Multi)Discrete or MultiBinary."
        )

    @property
    def size(self) -> int:
        return sum(self.knots)

    @property
    def uniform(self) -> np.ndarray:
        """Equal weight on every knot."""
        return np.repeat(1 / np.array(self.knots, np.float32), self.knots)

    def features(self, actions: np.ndarray) -> np.ndarray:
        """(..., dimension) to (..., size)."""
        position = actions.astype(np.float32)
        if self.low is not None:
            low, high = np.array([self.low, self.high], np.float32).clip(-_UNBOUNDED, _UNBOUNDED)
            share = ((position - low) / np.maximum(high - low, 1e-12)).clip(0, 1)
            position = np.where(high - low < _UNBOUNDED, share, (1 + np.tanh(position / 2)) / 2) * (self.knots[0] - 1)
        knot = np.concatenate([np.arange(count, dtype=np.float32) for count in self.knots])
        return np.maximum(1 - np.abs(position.repeat(self.knots, axis=-1) - knot), 0)

    def with_knots(self, continuous_knots: int) -> Self:
        return self if self.low is None else replace(self, knots=[continuous_knots] * len(self.knots))

    def nearest_knots(self, weights: np.ndarray) -> np.ndarray:
        """(..., size) to the (..., dimension) knot with the most weight."""
        return np.stack([part.argmax(-1) for part in np.split(weights, np.cumsum(self.knots)[:-1], axis=-1)], axis=-1)

    def tilted(self, weights: np.ndarray, logits: np.ndarray) -> np.ndarray:
        """(state, size) weights times e to the logits, summing to 1 in each dimension. A weight of 0 stays 0."""
        edges = np.cumsum(self.knots) - self.knots
        tilted = weights * np.exp(logits.clip(-30, 30))
        return tilted / np.add.reduceat(tilted, edges, axis=1).repeat(self.knots, axis=1).clip(min=1e-30)

    def best(self, advice: np.ndarray) -> np.ndarray:
        """(state, size) to the (state, dimension) action that is advised most."""
        knot = self.nearest_knots(advice)
        if self.low is None:
            return knot
        share = knot / (self.knots[0] - 1)
        low, high = np.array([self.low, self.high]).clip(-_UNBOUNDED, _UNBOUNDED)
        return np.where(high - low < _UNBOUNDED, low + share * (high - low), (6 * share - 3).clip(low, high))
