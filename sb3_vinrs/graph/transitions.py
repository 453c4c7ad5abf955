"""The transition graph: what followed what, how often and for what reward, within a fixed memory."""

from collections.abc import Callable

import numpy as np

from sb3_vinrs.graph.identity import row_keys

END = 0
"""The node that every termination leads to."""

# An edge's key is its source, action and target, in that order. Sorted keys group the edges by state and by choice.
_NODE_BITS, _ACTION_BITS = 22, 20
MAX_NODES = 2**_NODE_BITS - 1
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
        distinct, inverse = np.unique(keys, return_inverse=True)
        held = self.nodes["key"][1 : self.size]
        place = np.searchsorted(distinct, held).clip(max=len(distinct) - 1)
        matches = np.flatnonzero(distinct[place] == held)
        nodes = np.full(len(distinct), END)
        nodes[place[matches]] = matches + 1
        return nodes[inverse]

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
            evicted = 1 + np.argsort(self.nodes["seen"][1 : self.size], kind="stable")[: count - len(unused)]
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
        visits = np.bincount(sources, minlength=self.capacity + 1)
        self.nodes["visits"] += visits
        np.add.at(self.nodes["starts"], sources[starts], 1)
        action_keys = actions[:, 0] if actions.shape[1] == 1 and actions.dtype.kind in "iu" else row_keys([actions])
        keys = sources.astype(np.uint64) << np.uint64(_ACTION_BITS) | action_keys.astype(np.uint64) % 2**_ACTION_BITS
        keys = keys << np.uint64(_NODE_BITS) | targets.astype(np.uint64)
        batch = {"key": keys, "action": actions, "reward": rewards.astype(float), "count": np.ones(len(keys))}
        batch["seen"] = np.full(len(keys), self.clock)
        if self.n_edges:
            # The floor keeps an action that is no longer tried from vanishing in rounding.
            faded = np.maximum(self.edges["count"] * np.exp(-visits[self.sources] / self.memory), 1e-6)
            batch = {name: np.concatenate([(self.edges | {"count": faded})[name], new]) for name, new in batch.items()}

        order = np.argsort(batch["key"], kind="stable")
        first = np.flatnonzero(run_starts(batch["key"][order]))
        latest = order[np.append(first[1:], len(order)) - 1]
        self.edges = {name: batch[name][latest] for name in ("key", "action", "seen")}
        self.edges["count"] = np.add.reduceat(batch["count"][order], first)
        self.edges["reward"] = np.add.reduceat((batch["count"] * batch["reward"])[order], first) / self.edges["count"]
        self._trim_edges()
        edges = np.searchsorted(self.edges["key"], keys)
        deviations = np.square(rewards - self.edges["reward"][edges]).sum()
        self._scatter = 0.9 * self._scatter + [deviations, (1 - 1 / self.edges["count"][edges]).sum()]
        return edges

    def _trim_edges(self) -> None:
        excess = self.n_edges - _EDGES_PER_NODE * self.capacity
        if excess > 0:
            self._keep_edges(np.sort(np.argsort(self.edges["seen"], kind="stable")[excess:]))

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
        self.clock, self.size, self.edges = state["clock"], size, dict(state["edges"])
        self._scatter = state["scatter"]
        for name, column in state["nodes"].items():
            self.nodes[name][:size] = column
        self._store(np.arange(size), state["features"])


def run_starts(values: np.ndarray) -> np.ndarray:
    """True where a sorted array takes a new value."""
    return np.append(True, values[1:] != values[:-1])
