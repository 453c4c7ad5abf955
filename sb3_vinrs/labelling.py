"""Puts a rollout into the graph, and labels the graph by message passing."""

from dataclasses import dataclass

import numpy as np

from sb3_vinrs.graph.identity import row_keys
from sb3_vinrs.graph.labels import Labels
from sb3_vinrs.graph.messages import Chain, backward_messages
from sb3_vinrs.graph.transitions import END, TransitionGraph
from sb3_vinrs.potentials.base import States
from sb3_vinrs.potentials.inputs import Layout, pack
from sb3_vinrs.rollout import Rollout, take

GREED = 0.5  # The best tried action alone would be too hopeful where different states look alike.
_LARGEST_GAMMA = 0.999  # Messages round a loop must die out.


@dataclass
class Visit:
    """A rollout in the graph's terms.

    :param states: its distinct states, which ``here`` and ``there`` (step, environment) index
    :param keys: (state,) their identities
    :param new: which of them the graph had not held
    :param edges: (transition,) the edge of each
    """

    states: States
    keys: np.ndarray
    new: np.ndarray
    here: np.ndarray
    there: np.ndarray
    edges: np.ndarray


def add_edges(
    graph: TransitionGraph, rollout: Rollout, sources: np.ndarray, actions: np.ndarray, targets: np.ndarray
) -> np.ndarray:
    starts = rollout.episode_starts.copy()
    starts[0] |= graph.n_edges == 0  # An emptied graph begins in the middle of its episodes.
    return graph.add_transitions(
        sources.ravel(),
        actions.reshape(sources.size, -1),
        rollout.rewards.ravel(),
        targets.ravel(),
        starts.ravel(),
    )


def add_rollout(graph: TransitionGraph, layout: Layout, rollout: Rollout) -> Visit:
    keys, rows, place = np.unique(row_keys(rollout.observations.values()), return_index=True, return_inverse=True)
    nodes, new = graph.add_states(keys, lambda unseen: pack(layout, rollout.observations, rows[unseen]))
    here, there = place[rollout.state], place[rollout.next_state]
    edges = add_edges(graph, rollout, nodes[here], rollout.actions, np.where(rollout.terminated, END, nodes[there]))
    graph.nodes["policy"][nodes[here]] = rollout.policy_features
    return Visit(States(rollout.observations, rows, take(graph.features, nodes), nodes), keys, new, here, there, edges)


def sweeps_for(transitions: int) -> int:
    """Sweeps go on from the last ones, so a few new transitions can do with few."""
    return int(np.clip(transitions // 8, 8, 64))


def _without_luck(chain: Chain, noise: float) -> np.ndarray:
    """Mean rewards, with the usual one in place of any that noise could explain.

    Otherwise one lucky draw on a loop would be collected for ever, and outweigh the goal.
    """
    usual = np.median(chain.reward)
    gap = chain.reward - usual
    luck = 3 * noise / np.sqrt(chain.count.clip(min=1))
    return np.where(np.abs(gap) > luck, chain.reward, usual)


def labels_of(graph: TransitionGraph, rollout: Rollout, recent_edges: np.ndarray, effort: float) -> Labels:
    return Labels(graph, recent_edges, min(rollout.gamma, _LARGEST_GAMMA), effort=effort)


def note_guess(graph: TransitionGraph, rollout: Rollout, visit: Visit, guess: np.ndarray | None) -> None:
    """Keep the potential's guess at each state's value, for ``pass_values`` to lean on."""
    nodes, prior = visit.states.nodes, graph.nodes["prior"]
    # Without a guess, the usual reward goes on for ever. Then a constant reward favours no action.
    prior[nodes] = np.median(rollout.rewards) / (1 - min(rollout.gamma, _LARGEST_GAMMA)) if guess is None else guess
    graph.nodes["value"][nodes[visit.new]] = prior[nodes[visit.new]]


def pass_values(labels: Labels) -> None:
    """The default preset's backward messages, which lean on the guesses at states that were seldom left.

    Where states never repeat, that makes them lambda-returns along the kept trajectories.
    """
    graph, chain = labels.graph, labels.chain
    prior, value = (graph.nodes[name][: graph.size] for name in ("prior", "value"))
    chain.reward = _without_luck(chain, graph.reward_noise)
    # Where states repeat, one visit says little beside the guess. Where they do not, it is all the evidence there is.
    guess_visits = 0.1 + 0.9 * float(np.mean(graph.nodes["visits"][graph.sources[labels.recent_edges]] > 1))
    sweeps = sweeps_for(len(labels.recent_edges))
    labels.backward = backward_messages(
        chain, labels.gamma, sweeps, greed=GREED, prior=prior, prior_visits=guess_visits, start_from=value
    )
    value[:] = labels.backward.state
