"""Large frames: how they are stored, and that the network learns from them."""

import gymnasium as gym
import numpy as np
import pytest
import torch as th
from gymnasium import spaces
from helpers import QUICK
from torch.nn import functional

from sb3_vinrs import PPOVINRS
from sb3_vinrs.potentials.inputs import layout_of, pack


@pytest.mark.parametrize(("shape", "window"), [((4, 84, 84), (4, 4)), ((3, 210, 160), (9, 7)), ((1, 33, 5), (2, 1))])
def test_the_rows_asked_for_are_stored_as_their_mean_pool_rounded_up(shape, window):
    frames, rows = np.random.default_rng(0).integers(256, size=(60, *shape), dtype=np.uint8), np.arange(59, 9, -1)
    expected = functional.avg_pool2d(th.tensor(frames[rows], dtype=float), window, ceil_mode=True).ceil()
    stored = pack(layout_of(spaces.Box(0, 255, shape, np.uint8)), {"": frames}, rows)[""]
    assert stored.dtype == np.uint8 and np.array_equal(stored, expected)


class Speck(gym.Env):
    """One dim pixel on a busy background. The action that names its half of the frame is paid."""

    observation_space, action_space = spaces.Box(0, 255, (1, 84, 84), np.uint8), spaces.Discrete(2)
    background = np.random.default_rng(0).integers(200, size=(1, 21, 21), dtype=np.uint8).repeat(4, 1).repeat(4, 2)

    def frame(self, row, column):
        frame = self.background.copy()
        frame[0, row, column] += 40
        return frame

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.row, self.column = self.np_random.integers(36, 48), self.np_random.integers(20, 60)
        return self.frame(self.row, self.column), {}

    def step(self, action):
        return self.background, float(action == (self.column >= 40)), True, False, {}


def test_the_network_learns_from_a_speck_on_a_busy_background():
    keywords = QUICK | {"n_steps": 512, "learning_rate": 0.0, "policy_kwargs": {"net_arch": []}}
    shaper = PPOVINRS("MlpPolicy", Speck(), **keywords).learn(3072).shaping.shaper
    columns = np.arange(20, 60)
    advised = shaper.evaluate([Speck().frame(40, column) for column in columns]).advice.argmax(1)
    assert np.mean(advised == (columns >= 40)) >= 0.9
