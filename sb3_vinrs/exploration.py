"""A bonus for novelty. Messages need a first reward; this is not in the paper."""

import numpy as np
import torch as th

from sb3_vinrs.advantages import standardise
from sb3_vinrs.graph.identity import combine, row_keys
from sb3_vinrs.graph.messages import Chain, backward_messages, trace
from sb3_vinrs.graph.transitions import TransitionGraph
from sb3_vinrs.labelling import GREED, Visit, add_edges, sweeps_for
from sb3_vinrs.potentials.actions import ActionBasis
from sb3_vinrs.potentials.inputs import Layout
from sb3_vinrs.rollout import Observations, Rollout, take

_CELLS = 1024
_EPISODE_MEMORY = 2048
_EPISODIC_TRACE = 0.8
_NOVELTY_GAMMA = 0.9
_SURPRISE_WEIGHT = 0.15
_RARE = 0.5  # Of an even chance.
_OUTWARD_WEIGHT, _OUTWARD_TRACE = 1.5, 0.3
_DENSITY_SAMPLE, _BANDWIDTH = 256, 0.4  # In standard deviations. A wider kernel leads into corners.
_SAVED = ("extent", "episode", "seen_in_episode")


class ExplorationBonus:
    """Four signals, which never mix with the task's values: reaching a state for the first time in an episode, heading
    for states that the whole run has seldom seen, moving away from past continuous states, and an unlikely action.

    :param states: the shaper's graph, which is only read
    """

    def __init__(self, layout: Layout, basis: ActionBasis, states: TransitionGraph, rng: np.random.Generator) -> None:
        self.basis, self.states, self.rng = basis, states, rng
        self.graph = TransitionGraph(states.capacity, states.memory)
        self.continuous = [key for key, part in layout.items() if part.kind == "vector" and "float" in part.dtype]
        self.extent = np.zeros(0)
        self.episode = np.zeros(0, np.uint64)
        self.seen_in_episode = np.zeros(0, np.uint64)

    def spared(self, rollout: Rollout, strength: float) -> np.ndarray:
        """Penalised steps whose action is rare already. Pushed down further, an action that is wrong in most states
        would die out before the state where it is right is found."""
        if self.basis.low is not None:
            return np.zeros_like(rollout.done)
        chance = np.where(rollout.action_features > 0, rollout.policy_features / self.basis.uniform, np.inf).min(-1)
        return (chance < _RARE * strength) & (
            rollout.rewards < np.median(rollout.rewards) - 4 * self.states.reward_noise
        )

    def advantages(self, rollout: Rollout, visit: Visit) -> np.ndarray:
        cells = self._cells(visit)
        first = self._first_in_episode(cells[visit.there], rollout)
        # Centred, or ending an episode would forfeit bonuses and look bad.
        episodic = trace(first - first.mean(), rollout.done, _EPISODIC_TRACE)
        novelty = standardise(standardise(episodic) + self._towards_rare_cells(cells, rollout, visit))
        if self.continuous:  # Cells are too coarse to tell which action pushed outwards.
            distance = self._remoteness(visit)
            outwards = trace(distance[visit.there] - distance[visit.here], rollout.done, _OUTWARD_TRACE)
            novelty = standardise(novelty + _OUTWARD_WEIGHT * len(visit.new) / len(visit.keys) * standardise(outwards))
        # Novelty alone kills off an action that matters in one place only, such as opening a door.
        surprise = (rollout.policy_features - rollout.action_features) * np.log(rollout.policy_features + 1e-3)
        return novelty + _SURPRISE_WEIGHT * surprise.sum(-1)

    def _points(self, features: Observations) -> np.ndarray:
        return np.hstack([features[key] for key in self.continuous])

    def _remoteness(self, visit: Visit) -> np.ndarray:
        """(state,) a soft distance to the nearest of a sample of past steps, from their kernel density."""
        visits = self.states.nodes["visits"][: self.states.size]
        sample = self.rng.choice(len(visits), _DENSITY_SAMPLE, p=visits / visits.sum())
        points = np.vstack([self._points(take(self.states.features, sample)), self._points(visit.states.features)])
        scaled = th.from_numpy((points - points.mean(0)) / (points.std(0) + 1e-9) / _BANDWIDTH)
        closeness = -th.cdist(scaled[len(sample) :], scaled[: len(sample)]).square() / 2
        return np.sqrt(np.abs(np.log(len(sample)) - closeness.logsumexp(1).numpy()))

    def _cells(self, visit: Visit) -> np.ndarray:
        """Continuous states never repeat, so they count by cell. Widths are powers of two, which seldom change."""
        if not self.continuous:
            return visit.keys
        observations, points = visit.states.observations, self._points(visit.states.features)
        known = np.vstack([points, self.extent.reshape(-1, points.shape[1])])
        self.extent = np.stack([known.min(0), known.max(0)])
        bins = max(_CELLS ** (1 / points.shape[1]), 2)
        exponent = np.round(np.log2(np.maximum(np.ptp(self.extent, axis=0), 1e-12) / bins))
        exact = [part for key, part in observations.items() if key not in self.continuous]
        return row_keys([np.floor(points / 2**exponent), np.broadcast_to(exponent, points.shape), *exact])

    def _first_in_episode(self, cells: np.ndarray, rollout: Rollout) -> np.ndarray:
        n_envs = cells.shape[1]
        if len(self.episode) != n_envs:
            self.episode, self.seen_in_episode = np.arange(n_envs, dtype=np.uint64), np.zeros(0, np.uint64)
        episode = self.episode + (n_envs * rollout.episode_starts.cumsum(0)).astype(np.uint64)
        self.episode = episode[-1]
        history = np.append(self.seen_in_episode, combine(cells, episode))
        first = np.zeros(len(history), bool)
        first[np.unique(history, return_index=True)[1]] = True
        self.seen_in_episode = history[first][-_EPISODE_MEMORY * n_envs :]
        return first[-cells.size :].reshape(cells.shape)

    def _towards_rare_cells(self, cells: np.ndarray, rollout: Rollout, visit: Visit) -> np.ndarray:
        """Backward messages on a graph of cells, whose reward is one over the root of a cell's visits."""
        distinct, place = np.unique(cells, return_inverse=True)
        nodes = self.graph.add_states(distinct, lambda unseen: {})[0][place]
        here = nodes[visit.here]
        actions = self.basis.nearest_knots(rollout.action_features)
        # An ending leads to the next episode's start. As a dead end, it would be shunned even where it is the goal.
        edges = add_edges(self.graph, rollout, here, actions, nodes[visit.there])
        chain, visits = Chain(self.graph), self.graph.nodes["visits"][: self.graph.size]
        novelty = (1 + visits) ** -0.5
        chain.reward = chain.dynamics @ novelty
        sweeps, prior = min(sweeps_for(here.size), 32), novelty / (1 - _NOVELTY_GAMMA)
        messages = backward_messages(chain, _NOVELTY_GAMMA, sweeps, greed=GREED, prior=prior, prior_visits=0.5)
        # Relative to the state's own value, so that the pull reaches well-worn states too.
        pull = messages.advantage[chain.choice_of_edge[edges]].reshape(here.shape) / messages.state[here]
        # A cell that was left only once has no alternative to compare with.
        known = visits[here] > 1
        return standardise(pull * known) * known.mean()

    def state(self) -> dict:
        return {name: getattr(self, name) for name in _SAVED} | {"graph": self.graph.state()}

    def load_state(self, state: dict) -> None:
        vars(self).update({name: state[name] for name in _SAVED})
        self.graph.load_state(state["graph"])
