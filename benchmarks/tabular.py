"""Cumulative steps of a tabular agent over 300 episodes: ``python -m benchmarks.tabular``.

These are Figures 4 and 5 of the VIN-RS paper and Figure 3 of the GCN paper. Every method takes the rates that suit the
unshaped agent best.
"""

import argparse
import itertools
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
import pandas as pd
import torch as th

from benchmarks.actor_critic import ActorCritic, ExactMessages, Rates
from sb3_vinrs.baselines import PPOGCN
from sb3_vinrs.envs.distances import expert_potential
from sb3_vinrs.experiments.plots import draw_mean
from sb3_vinrs.experiments.statistics import estimate
from sb3_vinrs.experiments.style import COLOURS, panels
from sb3_vinrs.potentials.actions import ActionBasis
from sb3_vinrs.potentials.inputs import layout_of
from sb3_vinrs.settings import Settings
from sb3_vinrs.shaper import Shaper

EPISODES, FIRST_SEED = 300, 100
TASKS: dict[str, tuple[str, dict[str, Any]]] = {
    "FourRooms-13": ("FourRooms", {}),
    "FourRoomsTraps-13": ("FourRoomsTraps", {}),
    "FourRooms-22": ("FourRooms", {"size": 22}),
    "FourRooms-29": ("FourRooms", {"size": 29}),
    "Maze": ("Maze", {}),
}
METHODS = ["A2C", "phi-alpha-beta", "GCN", "expert", "VIN-RS, paper", "VIN-RS, default"]
TRIALS = [Rates(*rates) for rates in itertools.product([1.0, 4.0, 16.0], [0.2, 0.8], [0.8, 0.95])]


def make_shaper(method: str, agent: ActorCritic, seed: int) -> Shaper | None:
    if method == "A2C":
        return None
    grid: Any = agent.env.unwrapped
    keywords: dict[str, Any] = {"train_every": 1} if method == "VIN-RS, default" else {"preset": "paper"}
    if method == "GCN":
        keywords = dict(PPOGCN.shaping_defaults)
    elif method == "expert":
        keywords["potential"] = expert_potential(grid)
    settings = Settings.resolve(keywords)
    basis = ActionBasis.of(grid.action_space, settings.continuous_knots)
    shaper = Shaper(settings, layout_of(grid.observation_space), basis, seed, th.device("cpu"))
    if method == "phi-alpha-beta":
        shaper.potential = ExactMessages(grid, agent)
    return shaper


def run(task: str, method: str, rates: Rates, seed: int, episodes: int = EPISODES) -> np.ndarray:
    """The cumulative steps after each episode."""
    th.set_num_threads(1)
    name, keywords = TASKS[task]
    agent = ActorCritic(gym.make(f"sb3_vinrs/{name}-v0", **keywords), rates, seed)
    shaper = make_shaper(method, agent, seed)
    return np.cumsum([agent.learn_episode(shaper) for _ in range(episodes)])


def draw(curves: dict[str, dict[str, np.ndarray]], path: Path) -> None:
    episodes = np.arange(EPISODES) + 1
    with panels(path, len(curves)) as (figure, all_axes):
        for axes, (task, by_method) in zip(all_axes, curves.items(), strict=True):
            for colour, (method, steps) in zip(COLOURS, by_method.items(), strict=False):
                draw_mean(axes, episodes, steps.T, colour, label=method)
            axes.set(title=task, xlabel="episodes", ylabel="cumulative steps")
        figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--output", type=Path, default=Path("comparison/tabular"))
    args = parser.parse_args()
    args.output.mkdir(parents=True, exist_ok=True)

    curves: dict[str, dict[str, np.ndarray]] = {task: {} for task in args.tasks}
    rows = []
    with ProcessPoolExecutor(args.workers) as pool:
        for task in args.tasks:
            trials = {rates: [pool.submit(run, task, "A2C", rates, seed) for seed in (0, 1)] for rates in TRIALS}
            rates = min(TRIALS, key=lambda rates: sum(trial.result()[-1] for trial in trials[rates]))
            seeds = range(FIRST_SEED, FIRST_SEED + args.seeds)
            runs = {method: [pool.submit(run, task, method, rates, seed) for seed in seeds] for method in METHODS}
            for method, pending in runs.items():
                curves[task][method] = steps = np.array([one.result() for one in pending])
                rows += [
                    {"task": task, "method": method, **vars(rates), "seed": seed, "cumulative_steps": total}
                    for seed, total in zip(seeds, steps[:, -1], strict=True)
                ]
                print(task, method, estimate([steps[:, -1]]), flush=True)
            pd.DataFrame(rows).to_csv(args.output / "runs.csv", index=False)
    draw(curves, args.output / "cumulative_steps")


if __name__ == "__main__":
    main()
