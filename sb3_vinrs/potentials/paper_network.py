"""The paper's use of the VIN."""

import numpy as np
import torch as th
from scipy.special import expit

from sb3_vinrs.graph.labels import Labels
from sb3_vinrs.potentials.base import Scores, States
from sb3_vinrs.potentials.batches import batch_around
from sb3_vinrs.potentials.losses import base_loss, recursive_loss
from sb3_vinrs.potentials.network import EDGES_PER_BATCH, Losses, NetworkPotential
from sb3_vinrs.potentials.vin import VIN
from sb3_vinrs.rollout import take


class PaperNetwork(NetworkPotential[VIN]):
    """One probability for each action, tied to Eq. 6 at the rewarding choices and smoothed from there by Eq. 9."""

    def _build(self) -> VIN:
        return VIN(self.layout, self.basis.size, self.basis.size, self.settings.vi_iterations, attend=False)

    def __call__(self, states: States) -> Scores:
        return Scores(np.zeros(len(states.nodes)), expit(self._outputs(states.features)) / len(self.basis.knots))

    def _objective(self, labels: Labels) -> Losses:
        chain, counts = labels.chain, labels.graph.edges["count"]
        rewarding = chain.reward != 0
        targets = (labels.optimality / (labels.optimality[rewarding].max(initial=0) or 1.0)).clip(max=1)

        def draw() -> tuple[th.Tensor, th.Tensor]:
            edges = self.rng.choice(len(counts), EDGES_PER_BATCH, p=counts / counts.sum())
            base_nodes = self.rng.permutation(chain.node[rewarding])[:EDGES_PER_BATCH]
            batch = batch_around(chain, edges, self.rng, also=base_nodes)
            outputs = self.network(self.tensors(take(labels.graph.features, batch.nodes))).sigmoid()
            features = self._floats(self.basis.features(chain.action[batch.choices]))
            phi = (outputs[batch.owner] * features).sum(1) / len(self.basis.knots)
            base = base_loss(phi.logit(1e-6), *map(self._floats, (targets[batch.choices], rewarding[batch.choices])))
            return base, recursive_loss(phi, th.as_tensor(batch.links, device=self.device))

        return draw
