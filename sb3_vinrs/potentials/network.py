"""A network as a potential: fitting, scoring and saving."""

import math
from abc import abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
import torch as th

from sb3_vinrs.graph.labels import Labels
from sb3_vinrs.potentials.actions import ActionBasis
from sb3_vinrs.potentials.base import Potential
from sb3_vinrs.potentials.inputs import Layout
from sb3_vinrs.potentials.losses import total_loss
from sb3_vinrs.rollout import Observations, take
from sb3_vinrs.settings import Settings

EDGES_PER_BATCH = 64
_SCORING_BATCH = 256

Losses = Callable[[], tuple[th.Tensor, th.Tensor]]


class NetworkPotential[Network: th.nn.Module](Potential):
    """The network, its optimiser and the loop of Algorithm 1's lines 16 to 18."""

    def __init__(
        self, layout: Layout, basis: ActionBasis, settings: Settings, rng: np.random.Generator, device: th.device
    ) -> None:
        self.layout, self.basis, self.settings, self.rng, self.device = layout, basis, settings, rng, device
        self._start(seed=int(rng.integers(2**63)))
        # Vectors take more steps to tell nearby states apart, and have no convolution to make steps costly.
        kinds = {part.kind for part in layout.values()}
        self.fit_steps = settings.fit_steps or (32 if "vector" in kinds and "image" not in kinds else 16)
        self.scales: dict[str, float] = {}

    def _start(self, seed: int) -> None:
        with th.random.fork_rng(devices=[]):  # The agent's own random numbers must not move.
            th.default_generator.manual_seed(seed)
            self.network = self._build().to(self.device)
        # Short memories, because the labels change with every rollout.
        self.optimizer = th.optim.Adam(self.network.parameters(), lr=3e-3, betas=(0.7, 0.99), fused=True)

    @abstractmethod
    def _build(self) -> Network:
        """A module with an ``encoder``, from stored features to outputs."""

    @abstractmethod
    def _objective(self, labels: Labels) -> Losses:
        """A function that draws a minibatch and returns its base and recursive losses."""

    def tensors(self, features: Observations) -> dict[str, th.Tensor]:
        return {key: th.as_tensor(values, device=self.device) for key, values in features.items()}

    def _floats(self, values: np.ndarray) -> th.Tensor:
        return th.as_tensor(values, dtype=th.float32, device=self.device)

    @th.no_grad()
    def _outputs(self, features: Observations) -> np.ndarray:
        count = len(next(iter(features.values())))
        batches = np.array_split(np.arange(count), math.ceil(count / _SCORING_BATCH))
        outputs = th.cat([self.network(self.tensors(take(features, rows))) for rows in batches])
        return outputs.cpu().numpy().astype(float)

    def fit(self, labels: Labels) -> dict[str, float]:
        recent = np.unique(labels.chain.node[labels.chain.choice_of_edge[labels.recent_edges]])
        encoder: Any = self.network.encoder
        encoder.observe(self.tensors(take(labels.graph.features, recent)))
        draw_losses = self._objective(labels)
        parameters, history = list(self.network.parameters()), []
        for _ in range(math.ceil(self.fit_steps * labels.effort * len(labels.recent_edges) / 1024)):
            base, recursive = draw_losses()
            self.optimizer.zero_grad()
            total_loss(base, recursive, self.settings.eta).backward()
            th.nn.utils.clip_grad_norm_(parameters, 1.0, foreach=True)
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
