"""The callback with one part taken out, for the zoo's ``callback`` key."""

import copy

import numpy as np

from sb3_vinrs import VINRSShapingCallback
from sb3_vinrs.graph.labels import Labels
from sb3_vinrs.graph.messages import Backward, forward_messages, optimality
from sb3_vinrs.potentials.base import Potential, Scores, States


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

    def guess(self, states: States) -> Scores | None:
        return self.inner.guess(states)

    def fit(self, labels: Labels) -> dict[str, float]:
        return self.inner.fit(labels)


class _FittedToProduct(Potential):
    """Fitted to Eq. 6's product of the forward and backward messages, on the scale of the backward ones."""

    def __init__(self, inner: Potential) -> None:
        self.inner = inner

    def __call__(self, states: States) -> Scores:
        return self.inner(states)

    def fit(self, labels: Labels) -> dict[str, float]:
        chain, backward = labels.chain, labels.backward.choice
        product = optimality(forward_messages(chain, labels.gamma, 128), backward)
        choice = backward.min() + np.ptp(backward) * product / (product.max() or 1.0)
        state = np.bincount(chain.node, chain.behaviour * choice, len(chain.visits))
        # One more visit each, so that no state is labelled again along its path; and priors that may be overwritten.
        graph, nodes = copy.copy(labels.graph), labels.graph.nodes
        graph.nodes = nodes | {"visits": nodes["visits"] + 1, "prior": nodes["prior"].copy()}
        changed = copy.copy(labels)
        changed.graph, changed.backward = graph, Backward(state, choice, choice - state[chain.node])
        return self.inner.fit(changed)


class ProductLabels(VINRSShapingCallback):
    def _on_training_start(self) -> None:
        super()._on_training_start()
        assert self.shaper is not None
        self.shaper.potential = _FittedToProduct(self.shaper.potential)


class BonusAlone(VINRSShapingCallback):
    def _on_training_start(self) -> None:
        super()._on_training_start()
        assert self.shaper is not None
        self.shaper.potential = _Silent(self.shaper.basis.size)
        self.shaper._trust = lambda: 0.0  # type: ignore[method-assign]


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
