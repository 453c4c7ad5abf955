"""The transition graph: what followed what, how often and for what reward, within a fixed memory."""

from collections.abc import Callable

import numpy as np

from sb3_vinrs.graph.identity import row_keys

END = 0
"""The node that every termination leads to."""

# An edge's key is its source, action and target, in that order. Sorted keys group the edges by state and by choice.
_NODE_BITS, _ACTION_BITS = 22, 20
MAX_NODES = 2**_NODE_BITS - 1
_KEYS_A_SOURCE = np.uint64(2 ** (_NODE_BITS + _ACTION_BITS))
_EDGES_PER_NODE = 2

Arrays = dict[str, np.ndarray]


class TransitionGraph:
    """Equal states share a node. When the graph is full, the nodes and edges that were seen longest ago make room.

    :param capacity: most nodes; it holds twice as many edges
    :param memory: about how many of a state's latest visits its counts reflect, so that they follow a changing policy
        or task
    :param policy_size: how many numbers describe what the policy would do in a state
    """

    def __init__(self, capacity: int, memory: float = np.inf, policy_size: int = 0) -> None:
        self.capacity, self.memory, self.policy_size = capacity, memory, policy_size
        self.clear()

    def clear(self) -> None:
        self.clock = 0
        self.size = 1
        self._scatter = np.zeros(2)  # Squared deviations of recent rewards, and their degrees of freedom.
        slots = self.capacity + 1
        self.nodes: Arrays = {
            "key": np.zeros(slots, np.uint64),
            "seen": np.zeros(slots, np.int64),
            "starts": np.zeros(slots),
            "visits": np.zeros(slots),
            "prior": np.zeros(slots),
            "value": np.zeros(slots),
            "policy": np.zeros((slots, self.policy_size), np.float32),
        }
        self._node_of: dict[int, int] = {}
        self.features: Arrays = {}
        self.edges: Arrays = {"key": np.zeros(0, np.uint64)}

    @property
    def n_nodes(self) -> int:
        return self.size - 1

    @property
    def n_edges(self) -> int:
        return len(self.edges["key"])

    @property
    def reward_noise(self) -> float:
        """The standard deviation of the reward when the same transition is repeated."""
        return float(np.sqrt(self._scatter[0] / max(self._scatter[1], 1)))

    @property
    def sources(self) -> np.ndarray:
        return (self.edges["key"] >> np.uint64(_NODE_BITS + _ACTION_BITS)).astype(np.int64)

    @property
    def targets(self) -> np.ndarray:
        return (self.edges["key"] & np.uint64(MAX_NODES)).astype(np.int64)

    @property
    def choice_keys(self) -> np.ndarray:
        """Equal for the edges of one choice: a state and an action taken in it."""
        return self.edges["key"] >> np.uint64(_NODE_BITS)

    def find(self, keys: np.ndarray) -> np.ndarray:
        """The node of each state, or ``END`` for a state that the graph does not hold."""
        return np.array([self._node_of.get(key, END) for key in keys.tolist()], int)

    def find_edges(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The edges that have these keys, and which of the keys the graph still holds."""
        places = np.searchsorted(self.edges["key"], keys).clip(max=self.n_edges - 1)
        held = self.edges["key"][places] == keys
        return places[held], held

    def add_states(
        self, keys: np.ndarray, features_of: Callable[[np.ndarray], Arrays]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The node of each of these distinct states, and the rows that are new, for which ``features_of`` is stored."""
        self.clock += 1
        nodes = self.find(keys)
        self.nodes["seen"][nodes] = self.clock
        new = np.flatnonzero(nodes == END)
        if len(new):
            nodes[new] = slots = self._free_slots(len(new))
            for column in self.nodes.values():
                column[slots] = 0
            self.nodes["key"][slots] = keys[new]
            self._node_of.update(zip(keys[new].tolist(), slots.tolist(), strict=True))
            self.nodes["seen"][slots] = self.clock
            self._store(slots, features_of(new))
        return nodes, new

    def _store(self, slots: np.ndarray, features: Arrays) -> None:
        for name, values in features.items():
            if name not in self.features:
                self.features[name] = np.zeros((self.capacity + 1, *values.shape[1:]), values.dtype)
            self.features[name][slots] = values

    def _free_slots(self, count: int) -> np.ndarray:
        unused = np.arange(self.size, min(self.size + count, self.capacity + 1))
        evicted = np.zeros(0, int)
        if len(unused) < count:
            evicted = 1 + _oldest(self.nodes["seen"][1 : self.size], count - len(unused))
            for key in self.nodes["key"][evicted].tolist():
                del self._node_of[key]
            gone = np.zeros(self.capacity + 1, bool)
            gone[evicted] = True
            self._keep_edges(~(gone[self.sources] | gone[self.targets]))
        self.size += len(unused)
        return np.concatenate([unused, evicted])

    def _keep_edges(self, kept: np.ndarray) -> None:
        self.edges = {name: column[kept] for name, column in self.edges.items()}

    def add_transitions(
        self, sources: np.ndarray, actions: np.ndarray, rewards: np.ndarray, targets: np.ndarray, starts: np.ndarray
    ) -> np.ndarray:
        """Count a batch of transitions between nodes, and return the edge of each.

        :param actions: shaped (transition, dimension)
        :param starts: whether each began an episode
        """
        left, visits = np.unique(sources, return_counts=True)
        self.nodes["visits"][left] += visits
        np.add.at(self.nodes["starts"], sources[starts], 1)
        action_keys = actions[:, 0] if actions.shape[1] == 1 and actions.dtype.kind in "iu" else row_keys([actions])
        keys = sources.astype(np.uint64) << np.uint64(_ACTION_BITS) | action_keys.astype(np.uint64) % 2**_ACTION_BITS
        keys = keys << np.uint64(_NODE_BITS) | targets.astype(np.uint64)
        if self.n_edges:
            self._fade(left, visits)
        distinct, first, edge_of, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
        edges = self._ensure_edges(distinct, actions[first])
        earlier = self.edges["count"][edges]
        paid = earlier * self.edges["reward"][edges] + np.bincount(edge_of, rewards)
        self.edges["count"][edges], self.edges["reward"][edges] = earlier + counts, paid / (earlier + counts)
        self.edges["seen"][edges] = self.clock
        self._trim_edges()
        edges = np.searchsorted(self.edges["key"], keys)
        deviations = np.square(rewards - self.edges["reward"][edges]).sum()
        self._scatter = 0.9 * self._scatter + [deviations, (1 - 1 / self.edges["count"][edges]).sum()]
        return edges

    def _fade(self, sources: np.ndarray, visits: np.ndarray) -> None:
        """Earlier counts give way to this many new visits of each source."""
        lowest = sources.astype(np.uint64) * _KEYS_A_SOURCE
        end = np.searchsorted(self.edges["key"], lowest + (_KEYS_A_SOURCE - np.uint64(1)), "right")
        edges, owner = spans(np.searchsorted(self.edges["key"], lowest), end)
        # The floor keeps an action that is no longer tried from vanishing in rounding.
        self.edges["count"][edges] = np.maximum(self.edges["count"][edges] * np.exp(-visits / self.memory)[owner], 1e-6)

    def _ensure_edges(self, keys: np.ndarray, actions: np.ndarray) -> np.ndarray:
        """The edge of each of these sorted keys. A new one starts with a count of 0."""
        zeros = np.zeros(len(keys))
        blank = {"key": keys, "action": actions, "seen": zeros.astype(int), "count": zeros, "reward": zeros.copy()}
        if not self.n_edges:
            self.edges = blank
        elif (new := ~self.find_edges(keys)[1]).any():
            places = np.searchsorted(self.edges["key"], keys[new])
            self.edges = {name: np.insert(column, places, blank[name][new], 0) for name, column in self.edges.items()}
        return np.searchsorted(self.edges["key"], keys)

    def _trim_edges(self) -> None:
        excess = self.n_edges - _EDGES_PER_NODE * self.capacity
        if excess > 0:
            kept = np.ones(self.n_edges, bool)
            kept[_oldest(self.edges["seen"], excess)] = False
            self._keep_edges(kept)

    def grow(self, capacity: int) -> None:
        if capacity > self.capacity:
            self.capacity = capacity
            self.load_state(self.state())

    def state(self) -> dict:
        used = {
            table: {name: column[: self.size] for name, column in getattr(self, table).items()}
            for table in ("nodes", "features")
        }
        return {"clock": self.clock, "scatter": self._scatter, "edges": self.edges, **used}

    def load_state(self, state: dict) -> None:
        """Loads all of it: a graph that was saved larger than ``capacity`` keeps its size."""
        size = len(state["nodes"]["key"])
        self.capacity = max(self.capacity, size - 1)
        self.clear()
        self.clock, self.size = state["clock"], size
        self.edges = {name: column.copy() for name, column in state["edges"].items()}
        self._node_of = {key: node for node, key in enumerate(state["nodes"]["key"][1:].tolist(), 1)}
        self._scatter = state["scatter"]
        for name, column in state["nodes"].items():
            self.nodes[name][:size] = column
        self._store(np.arange(size), state["features"])


def run_starts(values: np.ndarray) -> np.ndarray:
    """True where a sorted array takes a new value."""
    return np.append(True, values[1:] != values[:-1])


def spans(starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The indices of all these ranges in a row, and which range each is from."""
    lengths = ends - starts
    owner = np.repeat(np.arange(len(starts)), lengths)
    return np.arange(len(owner)) + (ends - np.cumsum(lengths))[owner], owner


def _oldest(seen: np.ndarray, count: int) -> np.ndarray:
    """The start of a stable argsort, without sorting the rest."""
    candidates = np.flatnonzero(seen <= np.partition(seen, count - 1)[count - 1])
    return candidates[np.argsort(seen[candidates], kind="stable")[:count]]
