"""Interquartile means with 95% percentile-bootstrap intervals over seeds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

RATIO_CAP = 8.0
_RESAMPLES = 4000


@dataclass(frozen=True)
class Estimate:
    """The interval is NaN where a sample has a single value."""

    value: float
    low: float
    high: float


def iqm(values: np.ndarray, axis: int = -1) -> np.ndarray:
    return stats.trim_mean(values, 0.25, axis=axis)


def estimate(samples: Sequence[np.ndarray], combine: Callable[..., np.ndarray] = lambda mean: mean) -> Estimate:
    """``combine`` of the samples' interquartile means, with each sample resampled on its own."""

    def statistic(*resamples: np.ndarray, axis: int = -1) -> np.ndarray:
        return combine(*(iqm(resample, axis) for resample in resamples))

    value = float(statistic(*samples))
    if min(map(len, samples)) < 2:
        return Estimate(value, np.nan, np.nan)
    low, high = _interval(samples, statistic)
    return Estimate(value, float(low), float(high))


def band(curves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The interval at each point of curves shaped (point, seed)."""
    return (curves[:, 0], curves[:, 0]) if curves.shape[1] < 2 else _interval([curves], iqm)


def _interval(samples: Sequence[np.ndarray], statistic: Callable[..., np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    with np.errstate(divide="ignore", invalid="ignore"):
        return stats.bootstrap(
            tuple(samples), statistic, n_resamples=_RESAMPLES, axis=-1, method="percentile", random_state=0
        ).confidence_interval


def geometric_mean_ratio(pairs: Sequence[tuple[np.ndarray, np.ndarray]]) -> Estimate:
    """Over tasks, of numerator / denominator. No task counts for more than ``RATIO_CAP`` either way."""

    def combine(*means: np.ndarray) -> np.ndarray:
        ratios = np.array(means[::2]) / np.array(means[1::2])
        return stats.gmean(np.clip(ratios, 1 / RATIO_CAP, RATIO_CAP), axis=0)

    return estimate([sample for pair in pairs for sample in pair], combine)
