"""Klissarov and Precup's potential: a two-layer graph convolutional network on the latest transitions."""

import math
from typing import Any

import numpy as np
import torch as th
from scipy.special import expit
from torch import nn

from sb3_vinrs.graph.labels import Labels
from sb3_vinrs.graph.transitions import END, TransitionGraph
from sb3_vinrs.potentials.base import Scores, States
from sb3_vinrs.potentials.encoders import Encoder
from sb3_vinrs.potentials.inputs import Layout
from sb3_vinrs.potentials.losses import base_loss, recursive_loss
from sb3_vinrs.potentials.network import Losses, NetworkPotential
from sb3_vinrs.rollout import take

_CHANNELS, _WIDTH = 8, 64


def normalised_adjacency(links: np.ndarray, nodes: int) -> th.Tensor:
    """Kipf and Welling's D^-1/2 (A + I) D^-1/2, sparse, with ``links`` (2, link) read both ways."""
    pairs = np.unique(np.hstack([links, links[::-1], np.tile(np.arange(nodes), (2, 1))]), axis=1)
    weights = (np.bincount(pairs[0])[pairs].prod(0) ** -0.5).astype(np.float32)
    return th.sparse_coo_tensor(th.as_tensor(pairs), th.as_tensor(weights), (nodes, nodes), check_invariants=False)


def _recent_graph(labels: Labels) -> tuple[np.ndarray, np.ndarray]:
    """The nodes that were visited since the last fit, and the (2, edge) links between their places."""
    recent = np.unique(labels.recent_edges)
    sources, targets = labels.graph.sources[recent], labels.graph.targets[recent]
    ends = np.stack([sources, np.where(targets == END, sources, targets)])
    nodes = np.unique(ends)
    return nodes, np.searchsorted(nodes, ends)


class GCN(nn.Module):
    """One logit a state, which is the same as a softmax over two classes."""

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self.encoder = Encoder(layout, _CHANNELS)
        self.first, self.second = nn.Linear(math.prod(self.encoder.shape), _WIDTH), nn.Linear(_WIDTH, 1)

    def forward(self, features: dict[str, th.Tensor], adjacency: th.Tensor | None = None) -> th.Tensor:
        """Without ``adjacency``, each state stands alone, as it must when it is scored outside a graph."""

        def spread(values: th.Tensor) -> th.Tensor:
            return values if adjacency is None else th.sparse.mm(adjacency, values)

        return spread(self.second(spread(self.first(self.encoder(features).flatten(1))).relu()))[:, 0]


class GCNPotential(NetworkPotential[GCN]):
    """The states of the last fit are scored on its graph, and all others alone."""

    def __init__(self, graph: TransitionGraph, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.graph = graph
        self.on_graph = {"key": np.zeros(1, np.uint64), "logit": np.zeros(1)}

    def _build(self) -> GCN:
        return GCN(self.layout)

    def __call__(self, states: States) -> Scores:
        keys, held = self.graph.nodes["key"][states.nodes], self.on_graph["key"]
        place = np.searchsorted(held, keys).clip(max=len(held) - 1)
        logits, alone = self.on_graph["logit"][place], np.flatnonzero((held[place] != keys) | (states.nodes == END))
        if len(alone):
            logits[alone] = self._outputs(take(states.features, alone))
        return Scores(expit(logits), np.zeros((len(keys), self.basis.size)))

    def state(self) -> dict:
        return super().state() | {"on_graph": self.on_graph}

    def load_state(self, state: dict) -> None:
        super().load_state(state)
        self.on_graph = state["on_graph"]

    def fit(self, labels: Labels) -> dict[str, float]:
        losses = super().fit(labels)
        nodes, links = _recent_graph(labels)
        with th.no_grad():
            logits = self.network(*self._inputs(nodes, links)).cpu().numpy().astype(float)
        keys = self.graph.nodes["key"][nodes]
        self.on_graph = {"key": np.sort(keys), "logit": logits[np.argsort(keys)]}
        return losses

    def _inputs(self, nodes: np.ndarray, links: np.ndarray) -> tuple[dict[str, th.Tensor], th.Tensor]:
        return self.tensors(take(self.graph.features, nodes)), normalised_adjacency(links, len(nodes)).to(self.device)

    def _objective(self, labels: Labels) -> Losses:
        nodes, links = _recent_graph(labels)
        rewards = self.graph.edges["reward"][np.unique(labels.recent_edges)]
        rewarding = np.bincount(links[0], rewards != 0, len(nodes))
        base_cases = self._floats(expit(np.bincount(links[0], rewards, len(nodes)) / rewarding.clip(min=1)))
        # Starts count too, at a reward of 0. With one reward alone, a constant would minimise both losses.
        labelled = self._floats((rewarding > 0) | (self.graph.nodes["starts"][nodes] > 0))
        features, adjacency = self._inputs(nodes, links)

        def draw() -> tuple[th.Tensor, th.Tensor]:
            logits = self.network(features, adjacency)
            smoothness = recursive_loss(logits.sigmoid(), th.as_tensor(links, device=self.device))
            return base_loss(logits, base_cases, labelled), smoothness

        return draw
