"""Minibatches of the graph for fitting a network."""

from dataclasses import dataclass

import numpy as np

from sb3_vinrs.graph.messages import Chain
from sb3_vinrs.graph.transitions import END, spans


@dataclass
class Batch:
    """Some states with all their choices, as one pass through the network scores them all.

    :param owner: for each of ``choices``, its state's place in ``nodes``
    :param links: (2, link) places in ``choices`` of a choice and one that followed it
    """

    nodes: np.ndarray
    choices: np.ndarray
    owner: np.ndarray
    links: np.ndarray


def batch_around(chain: Chain, edges: np.ndarray, rng: np.random.Generator, also: np.ndarray | None = None) -> Batch:
    """The states at both ends of each edge, and the nodes in ``also``."""
    first, target = chain.choice_of_edge[edges], chain.target_of_edge[edges]
    options = chain.first_choice[target + 1] - chain.first_choice[target]
    # An edge after which nothing was chosen links to itself, which costs nothing.
    second = np.where(options > 0, chain.first_choice[target] + (rng.random(len(edges)) * options).astype(int), first)
    linked = np.stack([first, second])
    ends = np.append(chain.node[first], target[target != END])
    nodes = np.unique(ends if also is None else np.append(ends, also))
    choices, owner = spans(chain.first_choice[nodes], chain.first_choice[nodes + 1])
    return Batch(nodes, choices, owner, np.searchsorted(choices, linked))
