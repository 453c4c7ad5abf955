"""How many states the graph should hold."""

import math

import numpy as np

from sb3_vinrs.graph.transitions import MAX_NODES
from sb3_vinrs.memory import require_memory
from sb3_vinrs.potentials.actions import ActionBasis
from sb3_vinrs.potentials.inputs import Layout

_DEFAULT_GRAPH_SIZE = 32_768
_BYTES_A_NODE = 500  # With its edges, and the bonus's own graph.
_ROLLOUT_COPIES = 3  # SB3's buffer; then step by step as recorded, and joined.


def graph_size_for(asked: int | None, layout: Layout, basis: ActionBasis, transitions: int, n_envs: int) -> int:
    """For rollouts of this many transitions. It refuses a size that cannot work."""
    states = 2 * transitions + n_envs  # If every step were cut short, each would bring two.
    size = asked or max(_DEFAULT_GRAPH_SIZE, 4 * transitions)
    if size < states:
        raise ValueError(f"A rollout can hold {states} states, but graph_size is {size}. Raise graph_size.")
    if size > MAX_NODES:
        raise ValueError(f"The graph holds {MAX_NODES} states at most, not {size}. Lower graph_size.")
    observed = sum(math.prod(part.shape) * np.dtype(part.dtype).itemsize for part in layout.values())
    stored = sum(math.prod(part.stored_shape) * part.stored_dtype.itemsize for part in layout.values())
    require_memory(_ROLLOUT_COPIES * transitions * observed, f"A rollout of {transitions} steps", "n_steps")
    require_memory(size * (_BYTES_A_NODE + 4 * basis.size + stored), f"A graph of {size} states", "graph_size")
    return size
