"""The labels themselves as the potential, with no network."""

import numpy as np
from scipy import sparse

from sb3_vinrs.graph.labels import Labels
from sb3_vinrs.graph.transitions import TransitionGraph
from sb3_vinrs.potentials.actions import ActionBasis
from sb3_vinrs.potentials.base import Potential, Scores, States


class TablePotential(Potential):
    """It scores 0 for a state that was not in the graph at the last fit."""

    def __init__(self, graph: TransitionGraph, basis: ActionBasis, as_printed: bool) -> None:
        self.graph, self.basis, self.as_printed = graph, basis, as_printed
        self.table = {"key": np.zeros(1, np.uint64), "value": np.zeros(1), "advice": np.zeros((1, basis.size))}

    def fit(self, labels: Labels) -> dict[str, float]:
        chain = labels.chain
        choices = np.arange(len(chain.node))
        by_state = sparse.csr_array((chain.count, choices, chain.first_choice))
        features = self.basis.features(chain.action)
        value, advantage = labels.backward.state, labels.backward.advantage
        if self.as_printed:
            value, advantage = np.zeros_like(value), labels.optimality / (labels.optimality.max() or 1.0)
        advice = (by_state @ (features * advantage[:, None])) / np.maximum(by_state @ features, 1e-12)
        self.table = {"key": self.graph.nodes["key"][: len(value)].copy(), "value": value, "advice": advice}
        return {}

    def __call__(self, states: States) -> Scores:
        rows = states.nodes.clip(max=len(self.table["key"]) - 1)
        rows = rows * (self.table["key"][rows] == self.graph.nodes["key"][states.nodes])  # Nodes get reused.
        return Scores(self.table["value"][rows], self.table["advice"][rows])

    def state(self) -> dict:
        return self.table

    def load_state(self, state: dict) -> None:
        self.table = state
