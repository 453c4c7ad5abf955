import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sb3_vinrs.graph.identity import row_keys
from sb3_vinrs.graph.messages import Chain, backward_messages, forward_messages, optimality
from sb3_vinrs.graph.transitions import END, TransitionGraph

STATES, ACTIONS, GAMMA = 4, 2, 0.8
# (state, action, reward, next state or -1 for a termination, whether it began an episode)
transitions = st.lists(
    st.tuples(
        st.integers(0, STATES - 1),
        st.integers(0, ACTIONS - 1),
        st.integers(-3, 3),
        st.integers(-1, STATES - 1),
        st.booleans(),
    ),
    min_size=1,
    max_size=40,
)


def add(graph, steps):
    state, action, reward, target, start = map(np.array, zip(*steps, strict=True))
    names = np.unique(np.append(state, target[target >= 0]))
    nodes, _ = graph.add_states(names.astype(np.uint64), lambda new: {"name": names[new]})
    node = dict(zip(names, nodes, strict=True)) | {-1: END}
    sources, targets = (np.array([node[name] for name in column]) for column in (state, target))
    return graph.add_transitions(sources, action[:, None], reward, targets, start)


def graph_of(steps):
    graph = TransitionGraph(32)
    for batch in (steps[::2], steps[1::2]):  # Two rollouts, so that merging across them is covered.
        if batch:
            add(graph, batch)
    return graph


def dense_model(steps):
    counts, rewards = np.zeros((STATES, ACTIONS, STATES + 1)), np.zeros((STATES, ACTIONS))
    for state, action, reward, target, _ in steps:
        counts[state, action, target] += 1
        rewards[state, action] += reward
    tried = counts.sum(2)
    safe = np.maximum(tried, 1)
    return counts[..., :STATES] / safe[..., None], rewards / safe, tried


def exact_q(dynamics, rewards, policy):
    flow = np.einsum("sa,sat->st", policy, dynamics)
    return rewards + GAMMA * dynamics @ np.linalg.solve(np.eye(STATES) - GAMMA * flow, (policy * rewards).sum(1))


def by_name(graph, chain):
    return graph.features["name"][chain.node], chain.action[:, 0]


@given(transitions)
def test_backward_messages_are_the_behaviours_action_values(steps):
    dynamics, rewards, tried = dense_model(steps)
    expected = exact_q(dynamics, rewards, tried / np.maximum(tried.sum(1, keepdims=True), 1))
    chain = Chain(graph := graph_of(steps))
    np.testing.assert_allclose(backward_messages(chain, GAMMA, 300).choice, expected[by_name(graph, chain)], atol=1e-3)


@given(transitions)
def test_greedy_backward_messages_match_the_best_of_all_policies(steps):
    dynamics, rewards, tried = dense_model(steps)
    options = [np.flatnonzero(row) if row.any() else [0] for row in tried]
    best = np.max([exact_q(dynamics, rewards, np.eye(ACTIONS)[list(p)]) for p in itertools.product(*options)], axis=0)
    chain = Chain(graph := graph_of(steps))
    messages = backward_messages(chain, GAMMA, 300, greed=1.0)
    np.testing.assert_allclose(messages.choice, best[by_name(graph, chain)], atol=1e-3)


@given(st.integers(0, 10_000))
def test_forward_messages_are_the_discounted_occupancy(seed):
    rng, steps = np.random.default_rng(seed), []
    for _ in range(4):  # Whole episodes, so that the starts are just the first states.
        path = [*rng.integers(STATES, size=rng.integers(1, 8)), -1]
        steps += [(s, rng.integers(ACTIONS), 0, t, i == 0) for i, (s, t) in enumerate(itertools.pairwise(path))]
    dynamics, _, tried = dense_model(steps)
    policy = tried / np.maximum(tried.sum(1, keepdims=True), 1)
    starts = np.bincount([step[0] for step in steps if step[4]], minlength=STATES) / 4
    occupancy = np.linalg.solve(np.eye(STATES) - GAMMA * np.einsum("sa,sat->ts", policy, dynamics), starts)
    chain = Chain(graph := graph_of(steps))
    expected = (occupancy[:, None] * policy)[by_name(graph, chain)]
    np.testing.assert_allclose(forward_messages(chain, GAMMA, 200), expected, atol=1e-6)


def test_equation_6_by_hand():
    # From state 0, action 0 ends with nothing, and action 1 leads on to a reward of 1.
    chain = Chain(graph_of([(0, 0, 0, -1, True), (0, 1, 0, 1, True), (1, 0, 1, -1, False)]))
    forward, backward = forward_messages(chain, 0.5, 10), backward_messages(chain, 0.5, 10).choice
    assert forward == pytest.approx([0.5, 0.5, 0.25])
    assert backward == pytest.approx([0, 0.5, 1])
    assert optimality(forward, backward) == pytest.approx([0, 0.25, 0.25])


def test_a_state_that_was_never_left_takes_its_prior_but_a_termination_does_not():
    chain = Chain(graph_of([(0, 0, 0, 1, True), (0, 1, 0, -1, True)]))
    assert backward_messages(chain, 0.5, 10, prior=8.0).choice == pytest.approx([4, 0])


def test_equal_transitions_merge_and_keep_their_count_and_mean_reward():
    graph = graph_of([(0, 1, 1, 2, False), (0, 1, 4, 2, False), (0, 1, 1, 2, False), (0, 1, 7, -1, False)])
    assert (graph.n_nodes, graph.n_edges) == (2, 2)
    assert graph.targets[0] == END
    assert graph.edges["count"].tolist() == [1, 3]
    assert graph.edges["reward"].tolist() == [7, 2]


def test_counts_follow_a_task_that_changes():
    graph = TransitionGraph(8, memory=20)
    for reward in [1] * 50 + [0] * 10:
        add(graph, [(0, 0, reward, -1, True)] * 10)
    assert graph.edges["reward"][0] < 0.01


@given(st.lists(st.lists(st.tuples(*[st.integers(0, 30)] * 3), min_size=1, max_size=4), min_size=1, max_size=30))
def test_eviction_keeps_the_bound_the_latest_steps_and_only_true_edges(batches):
    graph, happened = TransitionGraph(8), set()
    for batch in batches:
        edges = add(graph, [(state, action, 0, target, False) for state, action, target in batch])
        happened |= set(batch)
        names = graph.features["name"]
        held = list(zip(names[graph.sources], graph.edges["action"][:, 0], names[graph.targets], strict=True))
        assert graph.n_nodes <= 8 and graph.n_edges <= 16
        assert [held[edge] for edge in edges] == batch
        assert set(held) <= happened


def test_the_state_seen_longest_ago_is_evicted():
    graph = TransitionGraph(3)
    for state in (0, 1, 2, 0, 3):
        add(graph, [(state, 0, 0, -1, False)])
    assert (graph.find(np.arange(4, dtype=np.uint64)) == END).tolist() == [False, True, False, False]


def test_keys_are_equal_exactly_where_all_parts_are():
    keys = row_keys([np.array([[0.0], [-0.0], [0.0], [1.0]]), np.array([1, 1, 2, 1])])
    assert keys[0] == keys[1]
    assert len(set(keys)) == 3
