"""HalfCheetah with a single reward."""

from typing import Any

import numpy as np
from gymnasium.envs.mujoco.half_cheetah_v5 import HalfCheetahEnv
from gymnasium.utils import EzPickle


class SparseHalfCheetah(HalfCheetahEnv):
    """+1, and the episode's end, at ``distance`` from the start. The position is observed, as the reward needs it."""

    def __init__(self, distance: float = 15.0, **kwargs: Any) -> None:
        super().__init__(exclude_current_positions_from_observation=False, **kwargs)
        EzPickle.__init__(self, distance, **kwargs)
        self.distance = distance

    def step(self, action: np.ndarray) -> tuple[np.ndarray, float, bool, bool, dict]:  # type: ignore[override]
        observation, _, _, truncated, info = super().step(action)
        arrived = bool(info["x_position"] >= self.distance)
        return observation, float(arrived), arrived, truncated, {"x_position": info["x_position"]}
