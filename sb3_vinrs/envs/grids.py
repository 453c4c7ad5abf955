"""Grid tasks: +1 at the goal, which ends the episode, and nothing on the way."""

from typing import Any

import numpy as np
from gymnasium import spaces

from sb3_vinrs.envs.board import FLOOR, GOAL, TRAP, WALL, Board, walled_square

MOVES = np.array([[-1, 0], [0, 1], [1, 0], [0, -1]])  # up, right, down, left

_MAZE = """
###################
#     #     #     #
# ### # ### # ### #
#   #     #     # #
### ####### ### # #
#   #     #   #   #
# ### ### ### #####
#     # #   #     #
# ##### ### ##### #
#   #     #     # #
### # ### ##### # #
#   #   #     #   #
# ##### # ### ### #
#       #   #   # #
# ######### ### # #
#   #     #   #   #
### # ### ### #####
#     #          G#
###################
"""


class GridWorld(Board):
    """
    :param tiles: the floor plan; the agent starts in its top left corner
    :param observation: ``"index"`` (the cell's number), ``"vector"`` (row and column, from -1 to 1) or ``"image"``
        (planes for walls, goal, traps and agent, one pixel a cell)
    :param slip: probability that a random action replaces the chosen one
    """

    def __init__(
        self, tiles: np.ndarray, observation: str = "index", slip: float = 0.1, render_mode: str | None = None
    ) -> None:
        super().__init__(render_mode)
        size = len(tiles)
        choices: dict[str, spaces.Space] = {
            "index": spaces.Discrete(size * size),
            "vector": spaces.Box(-1, 1, (2,), np.float32),
            "image": spaces.Box(0, 255, (4, size, size), np.uint8),
        }
        if observation not in choices:
            raise ValueError(f"observation must be one of {list(choices)}, not {observation!r}")
        if not 0 <= slip <= 1:
            raise ValueError(f"slip is a probability, from 0 to 1, not {slip!r}")
        self.tiles, self.observation, self.slip = tiles, observation, slip
        self.observation_space = choices[observation]
        self.action_space = spaces.Discrete(len(MOVES))

    def observe(self, position: np.ndarray) -> np.ndarray:
        size = len(self.tiles)
        if self.observation == "index":
            return position[0] * size + position[1]
        if self.observation == "vector":
            return (2 * position / (size - 1) - 1).astype(np.float32)
        planes = np.zeros((4, size, size), np.uint8)
        planes[:3] = self.tiles == np.array([WALL, GOAL, TRAP])[:, None, None]
        planes[3, position[0], position[1]] = 1
        return planes * 255

    def _start_episode(self) -> None:
        self.position = np.array([1, 1])

    def reset(self, *, seed: int | None = None, options: dict | None = None) -> tuple[np.ndarray, dict]:
        super().reset(seed=seed)
        self._start_episode()
        return self.observe(self.position), {}

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict]:
        if self.np_random.random() < self.slip:
            action = self.np_random.integers(len(MOVES))
        target = self.position + MOVES[int(action)]
        if self.tile_at(target) != WALL:
            self.position = target
        return self._outcome()


def four_rooms(size: int, rng: np.random.Generator | None = None) -> np.ndarray:
    """Two crossing walls with a door in each arm. They are centred, or placed at random by ``rng``."""
    if size < 9:
        raise ValueError(f"size must be at least 9, not {size!r}")

    def between(low: int, high: int) -> int:
        return (low + high) // 2 if rng is None else int(rng.integers(low + 1, high))

    tiles = walled_square(size)
    row, column = between(2, size - 3), between(2, size - 3)
    tiles[row, :] = tiles[:, column] = WALL
    tiles[row, [between(0, column), between(column, size - 1)]] = FLOOR
    tiles[[between(0, row), between(row, size - 1)], column] = FLOOR
    return tiles


class FourRooms(GridWorld):
    """From one corner to the opposite one. ``size`` counts the outer walls; the papers use 13, 22 and 29."""

    def __init__(self, size: int = 13, **kwargs: Any) -> None:
        super().__init__(four_rooms(size), **kwargs)
        self.tiles[-2, -2] = GOAL


class FourRoomsTraps(FourRooms):
    """FourRooms with two cells in each room that cost 0.1 for every step that ends on them."""

    def __init__(self, size: int = 13, **kwargs: Any) -> None:
        super().__init__(size, **kwargs)
        near, far = round(size / 6), round(size / 3)
        for top in (0, (size - 1) // 2):
            for left in (0, (size - 1) // 2):
                self.tiles[[top + near, top + far], [left + far, left + near]] = TRAP


class FourRoomsRandom(GridWorld):
    """FourRooms whose walls, doors, goal and start are drawn anew for every episode, seen as an image."""

    def __init__(self, size: int = 11, slip: float = 0.1, render_mode: str | None = None) -> None:
        super().__init__(four_rooms(size), "image", slip, render_mode)

    def _start_episode(self) -> None:
        self.tiles = four_rooms(len(self.tiles), self.np_random)
        self.position, goal = self.np_random.choice(np.argwhere(self.tiles == FLOOR), 2, replace=False)
        self.tiles[tuple(goal)] = GOAL


class Maze(GridWorld):
    """A fixed 19x19 maze."""

    def __init__(self, **kwargs: Any) -> None:
        codes = {" ": FLOOR, "#": WALL, "G": GOAL}
        super().__init__(np.array([[codes[mark] for mark in row] for row in _MAZE.strip().splitlines()]), **kwargs)
