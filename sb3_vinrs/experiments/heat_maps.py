"""The potential over the whole of a task that has two dimensions, with the actions that it advises."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from sb3_vinrs.envs.board import GOAL, TRAP, WALL, Board
from sb3_vinrs.envs.grids import MOVES, GridWorld
from sb3_vinrs.experiments.style import COLOURS, panels
from sb3_vinrs.shaper import Shaper

_RESOLUTION = 80


def plot_heat_map(shaper: Shaper, task: Any, path: Path) -> bool:
    """Returns whether the task has such a map: ours, Gymnasium's text grids, or any with two features."""
    part = shaper.layout.get("")
    if part is None:
        return False
    if isinstance(task, Board) and np.size(task.observe(task.position)) == np.prod(part.shape):
        _plot_board(shaper, task, path)
    elif part.kind == "category" and part.sizes == [np.prod(shape := _text_grid_shape(task))]:
        states: np.ndarray = np.arange(shape[0] * shape[1]) + (part.starts or [0])[0]
        _plot_plane(shaper, states, (np.arange(shape[1]), np.arange(shape[0])), ("column", "row"), path)
    elif part.kind == "vector" and part.shape == [2] and shaper.graph.n_nodes > 1:
        seen = shaper.graph.features[""][1 : shaper.graph.size]
        x, y = np.linspace(seen.min(0), seen.max(0), _RESOLUTION).T
        states = np.stack(np.meshgrid(x, y), -1).reshape(-1, 2)
        _plot_plane(shaper, states, (x, y), ("observation[0]", "observation[1]"), path)
    else:
        return False
    return True


def _text_grid_shape(task: Any) -> tuple[int, int]:
    """FrozenLake has ``nrow`` and ``ncol``; CliffWalking has ``shape``."""
    return (task.nrow, task.ncol) if hasattr(task, "nrow") else getattr(task, "shape", (0, 0))


def _score(shaper: Shaper, observations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The potential of the advised action, and that action; NaN where none is preferred."""
    scores = shaper.evaluate(observations)
    best = shaper.basis.best(scores.advice)
    potential = scores.value + (scores.advice * shaper.basis.features(best)).sum(1)
    return potential, np.where(np.ptp(scores.advice, axis=1, keepdims=True) > 0, best, np.nan)


def _plot_board(shaper: Shaper, board: Board, path: Path) -> None:
    cells = np.argwhere((board.tiles != WALL) & (board.tiles != GOAL))
    potential, best = _score(shaper, np.array([board.observe(cell) for cell in cells]))
    heat = np.full(board.tiles.shape, np.nan)
    heat[tuple(cells.T)] = potential
    advised = ~np.isnan(best[:, 0])
    moves = MOVES[best[advised, 0].astype(int)] if isinstance(board, GridWorld) else best[advised]
    with panels(path, 1, (5.4, 4.2)) as (figure, (axes,)):
        image = axes.imshow(heat, cmap=colormaps["viridis"].with_extremes(bad="#3C3C46"))
        figure.colorbar(image, ax=axes, label="potential")
        rows, columns = cells[advised].T
        arrows: dict = {"angles": "xy", "scale_units": "xy", "scale": 1.7, "pivot": "mid", "width": 0.005}
        axes.quiver(columns, rows, moves[:, 1], moves[:, 0], color="white", edgecolor="black", linewidth=0.3, **arrows)
        for tile, name, marker, colour in ((GOAL, "goal", "*", "gold"), (TRAP, "trap", "s", "none")):
            rows, columns = np.nonzero(board.tiles == tile)
            if len(rows):
                edge = "red" if tile == TRAP else "black"
                area = 36_000 / board.tiles.size
                axes.scatter(columns, rows, area, marker=marker, facecolors=colour, edgecolors=edge, label=name)
        axes.set(title="Potential and advised action", xticks=[], yticks=[])
        figure.legend(loc="outside lower center", ncols=2, markerscale=0.7)


def _plot_plane(
    shaper: Shaper, states: np.ndarray, grid: tuple[np.ndarray, np.ndarray], names: tuple[str, str], path: Path
) -> None:
    """What an action means is unknown here, so each gets a colour instead of an arrow."""
    potential, best = _score(shaper, states)
    shape = len(grid[1]), len(grid[0])
    with panels(path, 2, (4.2, 3.2)) as (figure, (left, right)):
        figure.colorbar(left.pcolormesh(*grid, potential.reshape(shape)), ax=left)
        count = shaper.basis.knots[0]
        if shaper.basis.low is None and count <= len(COLOURS):
            colours = ListedColormap(COLOURS[:count])
            right.pcolormesh(*grid, best[:, 0].reshape(shape), cmap=colours, vmin=-0.5, vmax=count - 0.5)
            patches = [Patch(color=COLOURS[action], label=str(action)) for action in range(count)]
            right.legend(handles=patches, loc="center left", bbox_to_anchor=(1, 0.5))
        else:
            figure.colorbar(right.pcolormesh(*grid, best[:, 0].reshape(shape), cmap="coolwarm"), ax=right)
        for axes, title in ((left, "Potential"), (right, "Advised action" + " [0]" * (best.shape[1] > 1))):
            axes.set(title=title, xlabel=names[0], ylabel=names[1])
            axes.locator_params(nbins=5)
            if names[1] == "row":
                axes.invert_yaxis()
