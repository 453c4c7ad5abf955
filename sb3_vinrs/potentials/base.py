"""What the shaper asks of a potential."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from sb3_vinrs.graph.labels import Labels
from sb3_vinrs.rollout import Observations


@dataclass
class States:
    """A batch of states in the three forms that potentials read: as observed, as stored, and as nodes."""

    observations: Observations
    features: Observations
    nodes: np.ndarray


@dataclass
class Scores:
    """phi(s, a) = value[s] + advice[s] . features(a), with ``ActionBasis`` features. For a Discrete action, that is
    ``value[s] + advice[s, a]``."""

    value: np.ndarray
    advice: np.ndarray


class Potential(ABC):
    @abstractmethod
    def __call__(self, states: States) -> Scores: ...

    def guess(self, states: States) -> np.ndarray | None:
        """Values for message passing to fall back on where the graph knows little, if this potential has any."""
        return None

    def fit(self, labels: Labels) -> dict[str, float]:
        """Learn from the labels, and return what to log."""
        return {}

    def state(self) -> dict:
        return {}

    def load_state(self, state: dict) -> None:  # noqa: B027
        pass
