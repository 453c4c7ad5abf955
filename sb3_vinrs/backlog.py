"""The steps since the last fit, and when the next one is due."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

STEPS_A_FIT = 256  # A fit passes messages over the whole graph, which fewer new steps do not repay.


@dataclass
class Backlog:
    """
    :param edge_keys: (transition,) keys, because an edge's place moves as the graph changes
    :param advice: (transition,) what was advised on each
    :param earlier: how many transitions came before these
    """

    rollouts: int = 0
    edge_keys: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint64))
    advice: np.ndarray = field(default_factory=lambda: np.zeros(0))
    earlier: int = 0

    def add(self, edge_keys: np.ndarray) -> None:
        self.rollouts += 1
        self.edge_keys = np.append(self.edge_keys, edge_keys)
        self.advice = np.append(self.advice, np.zeros(len(edge_keys)))

    def note_advice(self, advice: np.ndarray) -> None:
        """:param advice: on the latest rollout"""
        self.advice[-advice.size :] = advice.ravel()

    def is_due(self, train_every: int | None, effort: float) -> bool:
        if train_every is not None:
            return self.rollouts >= train_every
        # At the start, a few steps are much news.
        return len(self.edge_keys) >= min(STEPS_A_FIT / effort, self.earlier / 4)

    def next(self) -> Self:
        return type(self)(earlier=self.earlier + len(self.edge_keys))
