"""Messages along paths of states that were seen once."""

import gymnasium as gym
import numpy as np
import pytest
from helpers import QUICK
from test_graph import graph_of

from sb3_vinrs import PPOVINRS
from sb3_vinrs.graph.labels import Labels
from sb3_vinrs.potentials.actions import ActionBasis
from sb3_vinrs.potentials.paths import NO_EDGE, Paths

GAMMA = 0.5


def labels_from_state_0(steps, value=0.0, taken=0.0, gain=0.0):
    graph = graph_of([(*step, False) for step in steps])
    nodes = np.arange(1, graph.size)
    paths = Paths(Labels(graph, np.zeros(0, int), GAMMA))
    walked = paths.follow(np.flatnonzero(graph.features["name"][graph.sources] == 0), states=100)
    assert (walked != NO_EDGE).all()
    found = paths.label(walked, nodes, *(np.full(len(nodes), number) for number in (value, taken, gain)))
    return graph.features["name"][found.nodes].tolist(), found


def test_an_ending_is_worth_nothing_more_and_values_look_further_than_advice():
    states, found = labels_from_state_0([(0, 0, 0, 1), (1, 0, 8, -1)], value=2.0)
    errors = [GAMMA * 2 - 2, 8 - 2]
    assert states == [0, 1]
    assert found.value == pytest.approx([2 + errors[0] + GAMMA * 0.95 * errors[1], 8])
    assert found.advantage == pytest.approx([errors[0] + GAMMA * 0.5 * errors[1], errors[1]])


def test_a_path_stops_at_a_repeated_state_and_takes_its_message():
    states, found = labels_from_state_0([(0, 0, 0, 1), (1, 0, 2, -1), (1, 1, 6, -1)], value=100.0)
    assert states == [0]
    assert found.value == pytest.approx([GAMMA * 4])


def test_a_path_that_was_cut_off_goes_on_with_the_networks_value():
    assert labels_from_state_0([(0, 0, 4, 1)], value=6.0)[1].value == pytest.approx([4 + GAMMA * 6])


def test_the_luck_of_an_action_is_kept_out_of_values_and_of_earlier_advice():
    found = labels_from_state_0([(0, 0, 3, 1), (1, 0, 3, -1)], taken=3.0)[1]
    assert found.value == pytest.approx([0, 0])
    assert found.advantage == pytest.approx([3, 3])


def test_hope_cannot_lift_a_value_above_what_the_rewards_allow():
    assert labels_from_state_0([(0, 0, 0, 1), (1, 0, 1, -1)], gain=5.0)[1].value.tolist() == [1, 1]


def test_tilting_keeps_to_the_actions_that_the_policy_allows():
    tilted = ActionBasis([3, 2]).tilted(np.array([[0.5, 0.5, 0, 0.5, 0.5]]), np.log([[1, 3, 1e9, 1, 1]]))
    assert tilted[0] == pytest.approx([0.25, 0.75, 0, 0.5, 0.5])


class Drift(gym.Env):
    """No state repeats. An action's reward comes one step later, through the state."""

    observation_space = gym.spaces.Box(-1, 1, (2,), np.float32)

    def __init__(self, action_space):
        self.action_space = action_space

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.state = self.np_random.uniform(-1, 1, 2).astype(np.float32)
        return self.state, {}

    def step(self, action):
        push = 2 * action - 1 if isinstance(self.action_space, gym.spaces.Discrete) else action[0]
        reward = self.state[1]
        self.state = np.array([self.np_random.uniform(-1, 1), push * self.state[0]], np.float32)
        return self.state, float(reward), False, False, {}


@pytest.mark.parametrize("action_space", [gym.spaces.Discrete(2), gym.spaces.Box(-1, 1, (1,))])
def test_advice_is_right_on_states_that_were_never_seen(action_space):
    keywords = QUICK | {"n_steps": 1024, "batch_size": 1024, "learning_rate": 0.0, "gamma": 0.9}
    shaper = PPOVINRS("MlpPolicy", Drift(action_space), **keywords).learn(3072).shaping.shaper
    states = np.array([[x, y] for x in (-0.8, -0.4, 0.4, 0.8) for y in (-0.5, 0, 0.5)])
    advice = shaper.evaluate(states).advice
    assert np.sign(advice[:, -1] - advice[:, 0]).tolist() == np.sign(states[:, 0]).tolist()
