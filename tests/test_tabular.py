"""The tabular agent of the benchmarks, and the exact and hand-made potentials."""

import gymnasium as gym
import numpy as np
import pytest

from benchmarks.actor_critic import GAMMA, ActorCritic, ExactMessages, Rates
from benchmarks.tabular_runs import METHODS, Trial, make_shaper, run, run_once
from sb3_vinrs.envs.distances import expert_potential, l2_potential
from sb3_vinrs.envs.grids import Maze
from sb3_vinrs.envs.point_mass import PointMassMaze

RATES = Rates(actor=4.0, critic=0.5, trace=0.9)


def test_the_actor_critic_learns_four_rooms():
    lengths = np.diff(run("FourRooms-13", "A2C", Trial(RATES), seed=0, episodes=150))
    assert lengths[-20:].mean() < 50 < lengths[:10].mean()


@pytest.mark.parametrize("method", METHODS[1:])
def test_each_method_changes_what_the_agent_does(method):
    trial = Trial(RATES, alpha=0.6)
    assert run("FourRooms-13", method, trial, 0, 6)[-1] != run("FourRooms-13", "A2C", trial, 0, 6)[-1]


def test_eta_reaches_the_gcn():
    weak, strong = (run("FourRooms-13", "GCN", Trial(RATES, 0.3, eta), 0, 8)[-1] for eta in (0.0, 1000.0))
    assert weak != strong


def test_a_finished_run_is_read_back(tmp_path):
    first = run_once(tmp_path, "FourRooms-13", "A2C", Trial(RATES), 0)
    (saved,) = tmp_path.iterdir()
    np.save(saved, first + 1)
    assert run_once(tmp_path, "FourRooms-13", "A2C", Trial(RATES), 0)[0] == first[0] + 1
    run_once(tmp_path, "FourRooms-13", "A2C", Trial(RATES), 1)
    assert len(list(tmp_path.iterdir())) == 2


def test_a_goal_that_the_critic_and_the_potential_both_expect_is_not_punished():
    agent = ActorCritic(gym.make("sb3_vinrs/FourRooms-v0", size=9, slip=0.0), RATES, seed=0)
    agent.values = expert_potential(agent.env.unwrapped)(np.arange(81))
    agent.logits[:, 1:3] = 1  # Right and down, so that it arrives.
    episode = agent.play()
    assert episode.terminated[-1, 0]
    assert make_shaper("expert", agent, 0).shape(episode, alpha=0.6)[-1, 0] == pytest.approx(0)


def test_the_exact_messages_match_what_the_agent_lives_through():
    agent = ActorCritic(gym.make("sb3_vinrs/FourRooms-v0", size=9), RATES, seed=0)
    agent.logits[:, 1:3] = 2  # Right and down.
    exact, sampled = ExactMessages(agent.env.unwrapped, agent), np.zeros(agent.logits.shape)
    exact.fit(None)
    for _ in range(600):
        episode = agent.play()
        # A step's discounted occupancy times its discounted reward to come is the episode's discounted reward.
        np.add.at(sampled, (episode.observations[""][:-1], episode.actions.ravel()), GAMMA**episode.rewards.size)
    np.testing.assert_allclose(exact.phi / exact.phi.sum(), sampled / sampled.sum(), atol=0.012)


def test_the_expert_goes_round_walls_and_the_l2_distance_does_not():
    steps = 1 + np.log(expert_potential(Maze())(np.array([17 * 19 + 16, 1 * 19 + 1]))) / np.log(0.99)
    np.testing.assert_allclose(steps, [1, 44])
    board = PointMassMaze()
    goal, behind_the_wall, on_the_way = l2_potential(board)(board.observe(np.array([[2, 17], [2, 8], [14, 10]])))
    assert goal == 1 > behind_the_wall > on_the_way > 0
