"""What the shaper asks of a potential."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from sb3_vinrs.graph.labels import Labels
from sb3_vinrs.rollout import Observations, take


@dataclass
class States:
    """A batch of states in the three forms that potentials read: as observed, as stored, and as nodes.

    :param rows: where they are in ``batch``
    """

    batch: Observations
    rows: np.ndarray
    features: Observations
    nodes: np.ndarray

    @property
    def observations(self) -> Observations:
        """Gathered only when asked for, because frames are slow to copy."""
        return take(self.batch, self.rows)


@dataclass
class Scores:
    """phi(s, a) = value[s] + advice[s] . features(a), with ``ActionBasis`` features. For a Discrete action, that is
    ``value[s] + advice[s, a]``."""

    value: np.ndarray
    advice: np.ndarray


class Potential(ABC):
    @abstractmethod
    def __call__(self, states: States) -> Scores: ...

    def guess(self, states: States) -> Scores | None:
        """Its scores, if message passing may fall back on their values where the graph knows little."""
        return None

    def fit(self, labels: Labels) -> dict[str, float]:
        """Learn from the labels, and return what to log."""
        return {}

    def state(self) -> dict:
        return {}

    def load_state(self, state: dict) -> None:  # noqa: B027
        pass
