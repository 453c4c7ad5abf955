"""Variations on FourRooms 13 that need no shaping, or that could mislead it."""

from typing import Any

import gymnasium as gym
import numpy as np

from sb3_vinrs.envs.board import FLOOR, GOAL
from sb3_vinrs.envs.grids import FourRooms

Step = tuple[Any, float, bool, bool, dict]


class Scaled(FourRooms):
    def __init__(self, scale: float) -> None:
        super().__init__()
        self.scale = scale

    def step(self, action: Any) -> Step:
        observation, reward, *rest = super().step(action)
        return observation, self.scale * reward, *rest  # type: ignore[return-value]


class Dense(FourRooms):
    """Each step costs in proportion to the distance left."""

    def step(self, action: Any) -> Step:
        observation, reward, *rest = super().step(action)
        return observation, reward - (22 - self.position.sum()) / 1000, *rest  # type: ignore[return-value]


class Noisy(FourRooms):
    def step(self, action: Any) -> Step:
        observation, reward, *rest = super().step(action)
        return observation, reward + self.np_random.normal(0, 0.05), *rest  # type: ignore[return-value]


class NearAndFar(FourRooms):
    """A second exit, in the first room, pays a tenth."""

    def step(self, action: Any) -> Step:
        observation, reward, ended, truncated, info = super().step(action)
        near = self.position.tolist() == [5, 5]
        return observation, reward + 0.1 * near, ended or near, truncated, info


class Television(FourRooms):
    """In the top right room, two more features are pure noise."""

    def __init__(self) -> None:
        super().__init__(observation="vector")
        self.observation_space = gym.spaces.Box(-1, 1, (4,), np.float32)

    def observe(self, position: np.ndarray) -> np.ndarray:
        noise = self.np_random.uniform(-1, 1, 2) * (position[0] < 6 < position[1])
        return np.append(super().observe(position), noise).astype(np.float32)


class MovingGoal(FourRooms):
    """After ``move_at`` steps of this environment, the goal moves to the bottom left corner."""

    def __init__(self, move_at: int) -> None:
        super().__init__()
        self.steps_left = move_at

    def step(self, action: Any) -> Step:
        self.steps_left -= 1
        if self.steps_left == 0:
            self.tiles[-2, [1, -2]] = GOAL, FLOOR
        return super().step(action)


for task in (Scaled, Dense, Noisy, NearAndFar, Television, MovingGoal):
    gym.register(f"harm/{task.__name__}-v0", f"{__name__}:{task.__name__}", max_episode_steps=200)
