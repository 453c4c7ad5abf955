"""Cumulative steps of a tabular agent over 300 episodes: ``python -m benchmarks.tabular``.

These are Figures 4 and 5 of the VIN-RS paper and Figure 3 of the GCN paper. Each method gets the best of 12 trials on
each task. A shaped agent keeps the unshaped one's critic rate and trace, and tries alphas and actor's rates.
"""

import argparse
import itertools
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import dataclass, replace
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
_TUNING_SEEDS = (0, 1)


@dataclass(frozen=True)
class Trial:
    rates: Rates
    alpha: float = 1.0


UNSHAPED_TRIALS = [Trial(Rates(*rates)) for rates in itertools.product([1.0, 4.0, 16.0], [0.2, 0.8], [0.8, 0.95])]


def shaped_trials(rates: Rates) -> list[Trial]:
    grid = itertools.product([1.0, 4.0, 16.0, 64.0], [0.3, 0.6, 0.9])
    return [Trial(replace(rates, actor=actor), alpha) for actor, alpha in grid]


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


def run(task: str, method: str, trial: Trial, seed: int, episodes: int = EPISODES) -> np.ndarray:
    """The cumulative steps after each episode."""
    th.set_num_threads(1)
    name, keywords = TASKS[task]
    agent = ActorCritic(gym.make(f"sb3_vinrs/{name}-v0", **keywords), trial.rates, seed)
    shaper = make_shaper(method, agent, seed)
    return np.cumsum([agent.learn_episode(shaper, trial.alpha) for _ in range(episodes)])


def best_trial(pool: Executor, task: str, method: str, trials: list[Trial]) -> Trial:
    runs = {trial: [pool.submit(run, task, method, trial, seed) for seed in _TUNING_SEEDS] for trial in trials}
    return min(trials, key=lambda trial: sum(one.result()[-1] for one in runs[trial]))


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
            unshaped = best_trial(pool, task, "A2C", UNSHAPED_TRIALS)
            seeds = range(FIRST_SEED, FIRST_SEED + args.seeds)
            for method in METHODS:
                trial = unshaped if method == "A2C" else best_trial(pool, task, method, shaped_trials(unshaped.rates))
                pending = [pool.submit(run, task, method, trial, seed) for seed in seeds]
                curves[task][method] = steps = np.array([one.result() for one in pending])
                chosen = {"task": task, "method": method, **vars(trial.rates), "alpha": trial.alpha}
                rows += [
                    chosen | {"seed": seed, "cumulative_steps": total}
                    for seed, total in zip(seeds, steps[:, -1], strict=True)
                ]
                print(task, method, estimate([steps[:, -1]]), flush=True)
            pd.DataFrame(rows).to_csv(args.output / "runs.csv", index=False)
    draw(curves, args.output / "cumulative_steps")


if __name__ == "__main__":
    main()
