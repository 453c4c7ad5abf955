"""Messages along paths of states that were seen only once.

Sweeps have nothing to merge there, and the guesses that they lean on go stale. So each minibatch follows a few such
paths, and passes its messages back along them with the network's output of that moment.
"""

from dataclasses import dataclass

import numpy as np

from sb3_vinrs.graph.labels import Labels
from sb3_vinrs.graph.messages import trace
from sb3_vinrs.graph.transitions import END

_LONGEST = 16
# Values need news from far ahead. For an action, the far future is mostly noise.
_VALUE_TRACE, _ADVICE_TRACE = 0.95, 0.5
NO_EDGE = -1


@dataclass
class PathLabels:
    """For each state on the paths: its node, its one choice, and the labels of both."""

    nodes: np.ndarray
    choices: np.ndarray
    value: np.ndarray
    advantage: np.ndarray


class Paths:
    """
    :ivar lone: (node,) whether the state was left exactly once
    :ivar repeated: (node,) whether it was left more often
    """

    def __init__(self, labels: Labels) -> None:
        self.labels, chain = labels, labels.chain
        self.lone = (labels.graph.nodes["visits"][: len(chain.visits)] == 1) & (chain.visits > 0)
        self.repeated = (chain.visits > 0) & ~self.lone
        # No message can exceed the best step's reward for ever, plus the best ending's. Nor fall below the worst's.
        rewards, ends = chain.reward[chain.choice_of_edge], chain.target_of_edge == END
        self._bounds = [
            pick(rewards[~ends], initial=0) / (1 - labels.gamma) + pick(rewards[ends], initial=0)
            for pick in (np.min, np.max)
        ]
        self._source = labels.graph.sources
        way_out = np.full(len(self.lone), NO_EDGE)
        way_out[self._source] = np.arange(len(self._source))
        self._next_edge = np.append(np.where(self.lone, way_out, NO_EDGE)[chain.target_of_edge], NO_EDGE)

    def follow(self, edges: np.ndarray, states: int) -> np.ndarray:
        """(step, path) edges: each of these, and on until a state that repeats. As many paths as hold ``states``."""
        steps = [edges]
        while len(steps) < _LONGEST and (onward := self._next_edge[steps[-1]]).max() != NO_EDGE:
            steps.append(onward)
        paths = np.stack(steps)
        return paths[:, : np.searchsorted(((paths != NO_EDGE).sum(0) + 1).cumsum(), states) + 1]

    def label(
        self, paths: np.ndarray, nodes: np.ndarray, value: np.ndarray, taken: np.ndarray, gain: np.ndarray
    ) -> PathLabels:
        """Look-ahead returns (Eq. 11) along the paths.

        :param nodes: sorted, with every state on the paths; the other arrays have a row for each
        :param taken: the advice on the action that was taken, less the policy's mean. Taking it out of the later
            steps removes the luck of the actions there.
        :param gain: what following the advice would add at this step, so that old failures do not drag values down
        """
        chain, gamma = self.labels.chain, self.labels.gamma
        sources, targets, choices = self._source[paths], chain.target_of_edge[paths], chain.choice_of_edge[paths]
        on_path = (paths != NO_EDGE) & self.lone[sources]
        here, there = (np.searchsorted(nodes, ends).clip(max=len(nodes) - 1) for ends in (sources, targets))
        next_value = np.where(self.repeated[targets], self.labels.backward.state[targets], value[there])
        next_value[targets == END] = 0
        error = on_path * (chain.reward[choices] + gamma * next_value - (value + taken - gain)[here])
        returns = value[here] + trace(error, ~on_path, gamma * _VALUE_TRACE)
        advantage = taken[here] + trace(error, ~on_path, gamma * _ADVICE_TRACE)
        return PathLabels(sources[on_path], choices[on_path], returns[on_path].clip(*self._bounds), advantage[on_path])
