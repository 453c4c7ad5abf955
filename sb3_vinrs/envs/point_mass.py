"""A point steered through a square arena, after Klissarov and Precup's Figure 4."""

import numpy as np
from gymnasium import spaces

from sb3_vinrs.envs.board import GOAL, TRAP, WALL, Board, walled_square

_SIZE = 20
_TOP_SPEED = 0.9  # Under one tile a step, so that no wall can be jumped.


class PointMass(Board):
    """The observation is the position (row, column), from -1 to 1; the action is the velocity along each."""

    def __init__(self, render_mode: str | None = None) -> None:
        super().__init__(render_mode)
        self.tiles = walled_square(_SIZE)
        self.observation_space = spaces.Box(-1, 1, (2,), np.float32)
        self.action_space = spaces.Box(-1, 1, (2,), np.float32)

    def observe(self, position: np.ndarray) -> np.ndarray:
        return (2 * position / (_SIZE - 1) - 1).astype(np.float32)

    def reset(self, *, seed: int | None = None, options: dict | None = None) -> tuple[np.ndarray, dict]:
        super().reset(seed=seed)
        self.position = self.np_random.uniform(2, 3, size=2)
        return self.observe(self.position), {}

    def step(self, action: np.ndarray) -> tuple[np.ndarray, float, bool, bool, dict]:
        # One axis at a time, so that the point slides along a wall.
        for move in np.diag(_TOP_SPEED * np.clip(action, -1, 1)):
            if self.tile_at(self.position + move) != WALL:
                self.position = self.position + move
        return self._outcome()


class PointMassMaze(PointMass):
    """The goal lies behind a wall, so the way to it first leads away."""

    def __init__(self, render_mode: str | None = None) -> None:
        super().__init__(render_mode)
        self.tiles[:13, 9:11] = WALL
        self.tiles[1:4, -4:-1] = GOAL


class PointMassMulti(PointMass):
    """A square that costs 0.1 a step lies on the straight way to the goal."""

    def __init__(self, render_mode: str | None = None) -> None:
        super().__init__(render_mode)
        self.tiles[7:13, 7:13] = TRAP
        self.tiles[-4:-1, -4:-1] = GOAL
