"""A camera for the VIN (section 5.3.3). The policy's observations stay as they are."""

from typing import Any

import gymnasium as gym
import numpy as np
from PIL import Image

FRAMES_KEY = "camera_frames"


class Camera(gym.Wrapper):
    """Makes shaping read rendered frames instead of observations. The environment needs no ``render_mode``.

    :param size: the side of a frame in pixels
    :param frames: how many of the latest frames to stack; one alone shows no motion
    :ivar camera_frames: the latest stack, shaped (3 * frames, size, size). Each step's info holds it too.
    """

    def __init__(self, env: gym.Env, size: int = 64, frames: int = 2) -> None:
        super().__init__(env)
        for name, value, least in (("size", size, 8), ("frames", frames, 1)):
            if not isinstance(value, int | np.integer) or value < least:
                raise ValueError(f"Camera's {name} must be a whole number from {least} up, not {value!r}")
        if "rgb_array" not in env.unwrapped.metadata.get("render_modes", []):
            raise ValueError(f"Camera needs the render mode 'rgb_array', which {env.unwrapped} does not list.")
        self.size = size
        self.camera_frames = np.zeros((3 * frames, size, size), np.uint8)
        self._mujoco: Any = None
        if hasattr(env.unwrapped, "mujoco_renderer"):
            from sb3_vinrs.envs.mujoco_view import MujocoView

            self._mujoco = MujocoView(env.unwrapped, size)

    def reset(self, **keywords: Any) -> tuple[Any, dict]:
        outcome = super().reset(**keywords)
        self.camera_frames = np.tile(self._capture(), (len(self.camera_frames) // 3, 1, 1))
        return outcome

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict]:
        observation, reward, terminated, truncated, info = super().step(action)
        self.camera_frames = np.concatenate([self.camera_frames[3:], self._capture()])
        # In the info, because a vectorised environment resets before anyone could ask for an episode's last frame.
        return observation, reward, terminated, truncated, info | {FRAMES_KEY: self.camera_frames}

    def _capture(self) -> np.ndarray:
        picture = self._render() if self._mujoco is None else self._mujoco.capture()
        return picture.transpose(2, 0, 1)

    def _render(self) -> np.ndarray:
        task = self.env.unwrapped
        users_mode, task.render_mode = task.render_mode, "rgb_array"
        try:
            picture = Image.fromarray(np.asarray(task.render(), np.uint8))
        finally:
            task.render_mode = users_mode
        return np.asarray(picture.resize((self.size, self.size), Image.Resampling.BOX).convert("RGB"))

    def close(self) -> None:
        if self._mujoco is not None:
            self._mujoco.close()
        super().close()
