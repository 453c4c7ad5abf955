"""What the grid and point-mass tasks share: a square floor plan, and its picture."""

from abc import ABC, abstractmethod

import gymnasium as gym
import numpy as np

FLOOR, WALL, GOAL, TRAP = range(4)
_TILE_COLOURS = np.array([[245, 245, 240], [60, 60, 70], [40, 170, 80], [215, 60, 50]], dtype=np.uint8)
_AGENT_COLOUR = (40, 90, 220)
_PICTURE_SIDE = 256


class Board(gym.Env, ABC):
    """A task on a square array of tiles. Positions are (row, column), in tiles, with whole numbers at tile centres."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 15}  # noqa: RUF012
    tiles: np.ndarray
    position: np.ndarray
    trap_reward = -0.1

    def __init__(self, render_mode: str | None) -> None:
        self.render_mode = render_mode

    @abstractmethod
    def observe(self, position: np.ndarray) -> np.ndarray:
        """What the agent would see at this position of the current layout."""

    def tile_at(self, position: np.ndarray) -> int:
        return self.tiles[round(position[0]), round(position[1])]

    def _outcome(self) -> tuple[np.ndarray, float, bool, bool, dict]:
        tile = self.tile_at(self.position)
        reward = 1.0 if tile == GOAL else self.trap_reward if tile == TRAP else 0.0
        return self.observe(self.position), reward, bool(tile == GOAL), False, {}

    def render(self) -> np.ndarray | None:  # type: ignore[override]
        if self.render_mode is None:
            return None
        zoom = max(4, _PICTURE_SIDE // len(self.tiles))
        picture = _TILE_COLOURS[self.tiles].repeat(zoom, 0).repeat(zoom, 1)
        pixels = (np.indices(picture.shape[:2]) + 0.5) / zoom - 0.5
        picture[np.hypot(*(pixels - self.position[:, None, None])) < 0.42] = _AGENT_COLOUR
        return picture


def walled_square(size: int) -> np.ndarray:
    return np.pad(np.full((size - 2, size - 2), FLOOR), 1, constant_values=WALL)
