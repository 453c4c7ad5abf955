"""The VIN as a potential: how it is fitted to the labels, and how its output is read."""

import math
from abc import abstractmethod
from collections.abc import Callable

import numpy as np
import torch as th
from scipy.special import expit

from sb3_vinrs.potentials.actions import ActionBasis
from sb3_vinrs.potentials.base import Labels, Potential, Scores, States
from sb3_vinrs.potentials.batches import batch_around
from sb3_vinrs.potentials.inputs import Layout
from sb3_vinrs.potentials.losses import base_loss, recursive_loss, total_loss
from sb3_vinrs.potentials.vin import VIN
from sb3_vinrs.rollout import Observations, take
from sb3_vinrs.settings import Settings

_EDGES_PER_BATCH = 64
_SCORING_BATCH = 256
_MOVES = 8

Losses = Callable[[], tuple[th.Tensor, th.Tensor]]


class NetworkPotential(Potential):
    """What both presets share: the network, its optimiser and the loop of Algorithm 1's lines 16 to 18."""

    def __init__(
        self, layout: Layout, basis: ActionBasis, settings: Settings, rng: np.random.Generator, device: th.device
    ) -> None:
        self.basis, self.settings, self.rng, self.device = basis, settings, rng, device
        with th.random.fork_rng(devices=[]):  # The agent's own random numbers must not move.
            th.default_generator.manual_seed(int(rng.integers(2**63)))
            self.network = self._build(layout).to(device)
        # Short memories, because the labels change with every rollout.
        self.optimizer = th.optim.Adam(self.network.parameters(), lr=3e-3, betas=(0.7, 0.99), fused=True)
        self.scales: dict[str, float] = {}

    @abstractmethod
    def _build(self, layout: Layout) -> VIN: ...

    @abstractmethod
    def _objective(self, labels: Labels) -> Losses:
        """A function that draws a minibatch and returns its base and recursive losses."""

    def tensors(self, features: Observations) -> dict[str, th.Tensor]:
        return {key: th.as_tensor(values, device=self.device) for key, values in features.items()}

    def _floats(self, values: np.ndarray) -> th.Tensor:
        return th.as_tensor(values, dtype=th.float32, device=self.device)

    @th.no_grad()
    def _outputs(self, states: States) -> np.ndarray:
        batches = np.array_split(np.arange(len(states.nodes)), math.ceil(len(states.nodes) / _SCORING_BATCH))
        outputs = th.cat([self.network(self.tensors(take(states.features, rows))) for rows in batches])
        return outputs.cpu().numpy().astype(float)

    def fit(self, labels: Labels, transitions: int) -> dict[str, float]:
        recent = np.unique(labels.chain.node[labels.chain.choice_of_edge[labels.recent_edges]])
        self.network.encoder.observe(self.tensors(take(labels.graph.features, recent)))
        draw_losses = self._objective(labels)
        history = []
        for _ in range(math.ceil(self.settings.fit_steps * transitions / 1024)):
            base, recursive = draw_losses()
            self.optimizer.zero_grad()
            total_loss(base, recursive, self.settings.eta).backward()
            th.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0, foreach=True)
            self.optimizer.step()
            history.append(th.stack([base, recursive]).detach())
        base, recursive = th.stack(history).mean(0)
        loss = total_loss(base, recursive, self.settings.eta)
        return {"loss": loss.item(), "base_loss": base.item(), "recursive_loss": recursive.item()}

    def state(self) -> dict:
        moments = {str(index): moment for index, moment in self.optimizer.state_dict()["state"].items()}
        return {"network": dict(self.network.state_dict()), "optimizer": moments, "scales": self.scales}

    def load_state(self, state: dict) -> None:
        self.network.load_state_dict(self.tensors(state["network"]))
        moments = {int(index): self.tensors(moment) for index, moment in state["optimizer"].items()}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": moments})
        self.scales = state["scales"]


class PaperNetwork(NetworkPotential):
    """One probability for each action, tied to Eq. 6 at the rewarding choices and smoothed from there by Eq. 9."""

    def _build(self, layout: Layout) -> VIN:
        return VIN(layout, self.basis.size, self.basis.size, self.settings.vi_iterations, attend=False)

    def __call__(self, states: States) -> Scores:
        return Scores(np.zeros(len(states.nodes)), expit(self._outputs(states)) / len(self.basis.knots))

    def _objective(self, labels: Labels) -> Losses:
        chain, counts = labels.chain, labels.graph.edges["count"]
        assert labels.optimality is not None
        rewarding = chain.reward != 0
        targets = (labels.optimality / (labels.optimality[rewarding].max(initial=0) or 1.0)).clip(max=1)

        def draw() -> tuple[th.Tensor, th.Tensor]:
            edges = self.rng.choice(len(counts), _EDGES_PER_BATCH, p=counts / counts.sum())
            base_nodes = self.rng.permutation(chain.node[rewarding])[:_EDGES_PER_BATCH]
            batch = batch_around(chain, edges, self.rng, also=base_nodes)
            outputs = self.network(self.tensors(take(labels.graph.features, batch.nodes))).sigmoid()
            features = self._floats(self.basis.features(chain.action[batch.choices]))
            phi = (outputs[batch.owner] * features).sum(1) / len(self.basis.knots)
            base = base_loss(phi.logit(1e-6), *map(self._floats, (targets[batch.choices], rewarding[batch.choices])))
            return base, recursive_loss(phi, th.as_tensor(batch.links, device=self.device))

        return draw


class AdviceNetwork(NetworkPotential):
    """One output for the state's backward message, and one for how much each action adds to it.

    The two get separate scales because actions differ by about 1% of the range of values: one regression on their sum
    would learn the state and ignore the action.
    """

    def _build(self, layout: Layout) -> VIN:
        return VIN(layout, 1 + self.basis.size, _MOVES, self.settings.vi_iterations, attend=True)

    def __call__(self, states: States) -> Scores:
        outputs = self._outputs(states)
        low, span, unit = (self.scales.get(name, 0.0) for name in ("low", "span", "unit"))
        return Scores(low + span * expit(outputs[:, 0]), unit * outputs[:, 1:])

    def guess(self, states: States) -> np.ndarray | None:
        return self(states).value if self.scales else None

    def _objective(self, labels: Labels) -> Losses:
        graph, chain, backward = labels.graph, labels.chain, labels.backward
        values = backward.state[chain.node]
        confidence = np.sqrt(chain.count.clip(max=16))
        unit = float(np.sqrt(np.average(backward.advantage**2, weights=confidence))) or 1.0
        margin = 0.05 * np.ptp(values) + unit
        low, span = float(values.min() - margin), float(np.ptp(values) + 2 * margin)
        self.scales = {"low": low, "span": span, "unit": unit}
        value_labels, advice_labels = (backward.state - low) / span, expit(backward.advantage / unit)

        def draw() -> tuple[th.Tensor, th.Tensor]:
            recent = self.rng.choice(labels.recent_edges, _EDGES_PER_BATCH // 4)
            edges = np.append(recent, self.rng.integers(graph.n_edges, size=_EDGES_PER_BATCH - len(recent)))
            batch = batch_around(chain, edges, self.rng)
            outputs = self.network(self.tensors(take(graph.features, batch.nodes)))
            features = self._floats(self.basis.features(chain.action[batch.choices]))
            advice = (outputs[batch.owner, 1:] * features).sum(1)
            value, value_label = outputs[:, 0], self._floats(value_labels[batch.nodes])
            # A newer guess at these states, which costs no further pass.
            graph.nodes["prior"][batch.nodes] = low + span * value.detach().sigmoid().cpu().numpy().astype(float)
            base = base_loss(advice, *map(self._floats, (advice_labels[batch.choices], confidence[batch.choices])))
            base = base + base_loss(value, value_label, th.ones_like(value))
            # Eq. 9 on the error: neighbours should differ as their labels do, rather than not at all.
            links = th.as_tensor(batch.owner[batch.links], device=self.device)
            return base, recursive_loss(value.sigmoid() - value_label, links)

        return draw
