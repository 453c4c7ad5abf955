"""Shaping ends at the task's own optimum, on small random MDPs whose solution is known."""

import gymnasium as gym
import numpy as np
import pytest
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

from sb3_vinrs import PPOVINRS

STATES, ACTIONS, GAMMA = 8, 3, 0.9


class RandomMDP(gym.Env):
    observation_space, action_space = gym.spaces.Discrete(STATES), gym.spaces.Discrete(ACTIONS)

    def __init__(self, seed):
        rng = np.random.default_rng(seed)
        self.dynamics = rng.dirichlet(np.full(STATES, 0.1), (STATES, ACTIONS))
        self.rewards = rng.normal(size=(STATES, ACTIONS)) * (rng.random((STATES, ACTIONS)) < 0.4)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.state, self.steps = self.np_random.integers(STATES), 0
        return self.state, {}

    def step(self, action):
        reward, self.steps = self.rewards[self.state, action], self.steps + 1
        self.state = self.np_random.multinomial(1, self.dynamics[self.state, action]).argmax()
        return self.state, reward, False, self.steps == 10, {}

    def values(self, policy):
        flow, rewards = np.einsum("sa,sat->st", policy, self.dynamics), (policy * self.rewards).sum(1)
        return np.linalg.solve(np.eye(STATES) - GAMMA * flow, rewards)

    def optimal_values(self):
        values = np.zeros(STATES)
        for _ in range(300):
            values = (self.rewards + GAMMA * self.dynamics @ values).max(1)
        return values


def score(algorithm, seed, misled=False):
    """Of the final greedy policy: 0 for a random policy, and 1 for the optimal one."""
    mdp = RandomMDP(seed)
    best, chance = mdp.optimal_values(), mdp.values(np.full((STATES, ACTIONS), 1 / ACTIONS))
    settings = {"n_steps": 32, "batch_size": 256, "n_epochs": 4, "learning_rate": 2e-3, "gamma": GAMMA, "seed": 0}
    if misled:
        settings["potential"] = lambda states: -100 * best[states]
    model = algorithm("MlpPolicy", make_vec_env(lambda: RandomMDP(seed), 16), **settings).learn(10_000)
    greedy = np.eye(ACTIONS)[model.predict(np.arange(STATES), deterministic=True)[0]]
    return (mdp.values(greedy) - chance).mean() / (best - chance).mean()


@pytest.mark.slow
def test_the_greedy_policy_is_as_good_as_ppos_even_with_a_misleading_potential():
    # Means, because PPO's own score on one MDP varies by 0.03 from seed to seed.
    plain = np.mean([score(PPO, seed) for seed in range(3)])
    for misled in (False, True):
        scores = [score(PPOVINRS, seed, misled) for seed in range(3)]
        assert np.mean(scores) >= plain - 0.02 and min(scores) >= 0.9
