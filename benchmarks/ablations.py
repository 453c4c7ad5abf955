"""The callback with one part taken out, for the zoo's ``callback`` key."""

import numpy as np

from sb3_vinrs import VINRSShapingCallback
from sb3_vinrs.potentials.base import Labels, Potential, Scores, States


class _Silent(Potential):
    def __init__(self, actions: int) -> None:
        self.actions = actions

    def __call__(self, states: States) -> Scores:
        return Scores(np.zeros(len(states.nodes)), np.zeros((len(states.nodes), self.actions)))


class _Scrambled(Potential):
    """Trained as usual, but each state gets the output for another."""

    def __init__(self, inner: Potential) -> None:
        self.inner, self.rng = inner, np.random.default_rng(0)

    def __call__(self, states: States) -> Scores:
        scores, order = self.inner(states), self.rng.permutation(len(states.nodes))
        return Scores(scores.value[order], scores.advice[order])

    def guess(self, states: States) -> np.ndarray | None:
        return self.inner.guess(states)

    def fit(self, labels: Labels, transitions: int) -> dict[str, float]:
        return self.inner.fit(labels, transitions)


class BonusAlone(VINRSShapingCallback):
    def _on_training_start(self) -> None:
        super()._on_training_start()
        assert self.shaper is not None
        self.shaper.potential = _Silent(self.shaper.basis.size)
        self.shaper._trust = lambda advice, labels: 0.0  # type: ignore[method-assign]


class ScrambledOutput(VINRSShapingCallback):
    def _on_training_start(self) -> None:
        super()._on_training_start()
        assert self.shaper is not None
        self.shaper.potential = _Scrambled(self.shaper.potential)


class GraphReset(VINRSShapingCallback):
    def _on_rollout_start(self) -> None:
        super()._on_rollout_start()
        assert self.shaper is not None
        self.shaper.graph.clear()
