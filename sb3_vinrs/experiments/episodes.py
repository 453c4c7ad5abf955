"""A run's training episodes, and the rule by which they solve a task."""

from dataclasses import dataclass, field

import numpy as np

WINDOW = 20


@dataclass
class Episodes:
    """For each finished episode: the run's step count and seconds at its end, its unshaped return and its length."""

    steps: list[int] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    returns: list[float] = field(default_factory=list)
    lengths: list[int] = field(default_factory=list)


def trailing_mean(values: list[float] | list[int]) -> np.ndarray:
    """Mean of the last ``WINDOW`` values at each point, or of all so far where there are fewer."""
    if not values:
        return np.zeros(0)
    return np.convolve(values, np.ones(WINDOW))[: len(values)] / np.minimum(np.arange(len(values)) + 1, WINDOW)


@dataclass(frozen=True)
class Goal:
    """Solved means: over the last 20 episodes, a mean return of at least ``threshold`` and length of at most
    ``max_length``. Either may be left out."""

    threshold: float | None = None
    max_length: float | None = None

    def __bool__(self) -> bool:
        return self.threshold is not None or self.max_length is not None

    def first_met(self, returns: list[float], lengths: list[int]) -> int | None:
        """Index of the episode that solves the task."""
        met = (np.arange(len(returns)) >= WINDOW - 1) & bool(self)
        if self.threshold is not None:
            met &= trailing_mean(returns) >= self.threshold - 1e-9
        if self.max_length is not None:
            met &= trailing_mean(lengths) <= self.max_length
        return int(met.argmax()) if met.any() else None
