"""The default preset's use of the VIN."""

import numpy as np
import torch as th
from scipy.special import expit

from sb3_vinrs.graph.labels import Labels
from sb3_vinrs.potentials.base import Scores, States
from sb3_vinrs.potentials.batches import Batch, batch_around
from sb3_vinrs.potentials.losses import base_loss, recursive_loss, squared_loss
from sb3_vinrs.potentials.network import EDGES_PER_BATCH, Losses, NetworkPotential
from sb3_vinrs.potentials.paths import NO_EDGE, PathLabels, Paths
from sb3_vinrs.potentials.vin import VIN
from sb3_vinrs.rollout import take

_MOVES = 8
_RECENT_SHARE = 0.25
_VALUE_UNIT = 0.5  # Of the labels' standard deviation.
_LINK_WEIGHT = 0.02  # Eq. 9 is written for probabilities, whose squared differences are about this much smaller.
_REMEMBERED_PATH_LABELS = 2048


class AdviceNetwork(NetworkPotential[VIN]):
    """One output for the state's backward message, and one for how much each action adds to it.

    The two get separate scales because actions differ by about 1% of the range of values: one regression on their sum
    would learn the state and ignore the action.
    """

    _foreground = True  # A network that was saved in format 1 reads large frames whole.

    def _build(self) -> VIN:
        outputs, iterations = 1 + self.basis.size, self.settings.vi_iterations
        return VIN(self.layout, outputs, _MOVES, iterations, attend=True, foreground=self._foreground)

    def state(self) -> dict:
        return super().state() | {"foreground": self._foreground}

    def load_state(self, state: dict) -> None:
        if state["foreground"] != self._foreground:
            self._foreground = state["foreground"]
            self._start(seed=0)
        super().load_state(state)

    def __call__(self, states: States) -> Scores:
        return self._read(self._outputs(states.features))

    def _read(self, outputs: np.ndarray) -> Scores:
        mean, spread, unit = (self.scales.get(name, 0.0) for name in ("mean", "spread", "unit"))
        return Scores(mean + _VALUE_UNIT * spread * outputs[:, 0], unit * outputs[:, 1:])

    def guess(self, states: States) -> Scores | None:
        return self(states) if self.scales else None

    def _objective(self, labels: Labels) -> Losses:
        graph, chain, paths = labels.graph, labels.chain, Paths(labels)
        confidence = np.sqrt(chain.count.clip(max=16))
        self._rescale(labels, paths, confidence)
        mean, spread, unit = (self.scales[name] for name in ("mean", "spread", "unit"))
        values, advantages = labels.backward.state.copy(), labels.backward.advantage.copy()

        def draw() -> tuple[th.Tensor, th.Tensor]:
            walked = paths.follow(self._draw_edges(labels), 2 * EDGES_PER_BATCH)
            batch = batch_around(chain, walked[walked != NO_EDGE], self.rng)
            outputs = self.network(self.tensors(take(graph.features, batch.nodes)))
            scores = self._read(outputs.detach().cpu().numpy().astype(float))
            graph.nodes["prior"][batch.nodes] = scores.value  # A newer guess, which costs no further pass.

            # One action has no other to be compared with. Measured from the policy's mean, it cannot be blamed for an
            # error in the state's value.
            policy = graph.nodes["policy"][batch.nodes] * paths.lone[batch.nodes, None]
            features = self.basis.features(chain.action[batch.choices]) - policy[batch.owner]
            labelled = paths.repeated[batch.nodes]
            if policy.any():
                fresh = self._label_paths(paths, walked, batch, scores, features, policy)
                values[fresh.nodes], advantages[fresh.choices] = fresh.value, fresh.advantage
                labelled[np.searchsorted(batch.nodes, fresh.nodes)] = True

            advice = (outputs[batch.owner, 1:] * self._floats(features)).sum(1)
            advice_labels, weights = expit(advantages[batch.choices] / unit), confidence[batch.choices]
            errors = _VALUE_UNIT * outputs[:, 0] - self._floats((values[batch.nodes] - mean) / spread)
            base = base_loss(advice, self._floats(advice_labels), self._floats(weights * labelled[batch.owner]))
            # Eq. 9 on the error: neighbours should differ as their labels do, rather than not at all.
            links = batch.owner[batch.links]
            links = th.as_tensor(np.where(labelled[links[1]], links, links[0]), device=self.device)
            return base + squared_loss(errors, self._floats(labelled)), _LINK_WEIGHT * recursive_loss(errors, links)

        return draw

    def _draw_edges(self, labels: Labels) -> np.ndarray:
        recent = labels.recent_edges[self.rng.integers(len(labels.recent_edges), size=EDGES_PER_BATCH)]
        anywhere = self.rng.integers(labels.graph.n_edges, size=EDGES_PER_BATCH)
        return np.where(self.rng.random(EDGES_PER_BATCH) < _RECENT_SHARE, recent, anywhere)

    def _rescale(self, labels: Labels, paths: Paths, confidence: np.ndarray) -> None:
        """Follow the labels' scale, and leave the values that the network stands for as they were."""
        squares = labels.backward.advantage**2
        squares = np.where(paths.lone[labels.chain.node], self.scales.get("path_square", squares), squares)
        unit = float(np.sqrt(np.average(squares, weights=confidence))) or 1.0
        values = labels.backward.state[labels.chain.node]
        mean, spread = float(values.mean()), float(values.std()) + unit
        if self.scales:
            shift = (self.scales["mean"] - mean) / (_VALUE_UNIT * spread)
            self.network.rescale_output(0, self.scales["spread"] / spread, shift)
        self.scales |= {"mean": mean, "spread": spread, "unit": unit}

    def _label_paths(
        self, paths: Paths, walked: np.ndarray, batch: Batch, scores: Scores, features: np.ndarray, policy: np.ndarray
    ) -> PathLabels:
        taken = np.bincount(batch.owner, (scores.advice[batch.owner] * features).sum(1), len(batch.nodes))
        gain = np.zeros_like(taken)
        if self.basis.low is None:  # Between the knots of a continuous action, this hope proved false.
            advised = self.basis.tilted(policy, scores.advice / self.scales["unit"])
            gain = (scores.advice * (advised - policy)).sum(1) / len(self.basis.knots)
        fresh = paths.label(walked, batch.nodes, scores.value, taken, gain)
        square = self.scales.get("path_square", self.scales["unit"] ** 2)
        self.scales["path_square"] = square + float((fresh.advantage**2 - square).sum()) / _REMEMBERED_PATH_LABELS
        return fresh
