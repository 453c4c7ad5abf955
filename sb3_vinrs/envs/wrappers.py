"""Observation wrappers for the zoo's ``env_wrapper`` key."""

import gymnasium as gym
import numpy as np
from gymnasium import spaces


class MiniGridPlanes(gym.ObservationWrapper):
    """MiniGrid's view as one 0/1 plane for each object, colour and door state. The mission text is dropped.

    The view holds category codes, which a network would misread as quantities; the zoo's own wrapper loses the grid.
    """

    def __init__(self, env: gym.Env) -> None:
        from minigrid.core.constants import COLOR_TO_IDX, OBJECT_TO_IDX, STATE_TO_IDX

        super().__init__(env)
        sizes = [len(OBJECT_TO_IDX), len(COLOR_TO_IDX), len(STATE_TO_IDX)]
        self._channel = np.repeat(np.arange(len(sizes)), sizes)
        self._code = np.concatenate([np.arange(size, dtype=np.uint8) for size in sizes])
        height, width, _ = env.observation_space["image"].shape  # type: ignore[index]
        self.observation_space = spaces.Box(0, 1, (height, width, sum(sizes)), np.uint8)

    def observation(self, observation: dict) -> np.ndarray:
        return (observation["image"][..., self._channel] == self._code).astype(np.uint8)


class ChannelsFirst(gym.ObservationWrapper):
    """From (height, width, channel) to torch's order. SB3 does this by itself only for pixels from 0 to 255."""

    def __init__(self, env: gym.Env) -> None:
        super().__init__(env)
        space = env.observation_space
        assert isinstance(space, spaces.Box)
        self.observation_space = spaces.Box(
            self.observation(space.low), self.observation(space.high), dtype=space.dtype.type
        )

    def observation(self, observation: np.ndarray) -> np.ndarray:
        return observation.transpose(2, 0, 1)
