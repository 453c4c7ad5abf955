"""The graph with its messages, each of which is passed when it is first read."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sb3_vinrs.graph.messages import Backward, Chain, backward_messages, forward_messages, optimality
from sb3_vinrs.graph.transitions import TransitionGraph


@dataclass
class Labels:
    """The messages are the paper's, unless another ``backward`` is assigned.

    :param recent_edges: the edge of each transition since the last fit
    :param effort: the share of the usual gradient steps that these transitions are worth
    """

    graph: TransitionGraph
    recent_edges: np.ndarray
    gamma: float
    sweeps: int = 256
    effort: float = 1.0

    @cached_property
    def chain(self) -> Chain:
        return Chain(self.graph)

    @cached_property
    def backward(self) -> Backward:
        return backward_messages(self.chain, self.gamma, self.sweeps)

    @cached_property
    def optimality(self) -> np.ndarray:
        """(choice,) Eq. 6."""
        return optimality(forward_messages(self.chain, self.gamma, self.sweeps), self.backward.choice)

    @property
    def tell_actions_apart(self) -> bool:
        return bool(np.abs(self.backward.advantage).max() > 1e-6 * np.abs(self.backward.choice).max())
