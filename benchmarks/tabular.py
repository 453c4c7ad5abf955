"""Cumulative steps of a tabular agent over 300 episodes: ``python -m benchmarks.tabular``.

These are Figures 4 and 5 of the VIN-RS paper and Figure 3 of the GCN paper. Each method gets the best of 12 trials on
each task. An interrupted command goes on where it stopped.
"""

import argparse
import itertools
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.actor_critic import Rates
from benchmarks.tabular_runs import EPISODES, METHODS, TASKS, Trial, run_once
from sb3_vinrs.experiments.plots import draw_mean
from sb3_vinrs.experiments.statistics import estimate
from sb3_vinrs.experiments.style import COLOURS, panels

FIRST_SEED = 100
_TUNING_SEEDS = (0, 1)
UNSHAPED_TRIALS = [Trial(Rates(*rates)) for rates in itertools.product([1.0, 4.0, 16.0], [0.2, 0.8], [0.8, 0.95])]


def shaped_trials(method: str, rates: Rates) -> list[Trial]:
    """They keep the unshaped agent's critic rate and trace. The GCN gives up two actor's rates to try a second eta."""
    actors = [4.0, 16.0] if method == "GCN" else [1.0, 4.0, 16.0, 64.0]
    etas: list[float | None] = [10.0, 1000.0] if method == "GCN" else [None]
    grid = itertools.product(actors, [0.3, 0.6, 0.9], etas)
    return [Trial(replace(rates, actor=actor), alpha, eta) for actor, alpha, eta in grid]


def best_trial(start: Callable[[Trial, int], Future], trials: list[Trial]) -> Trial:
    runs = {trial: [start(trial, seed) for seed in _TUNING_SEEDS] for trial in trials}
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
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--output", type=Path, default=Path("comparison/tabular"))
    args = parser.parse_args()
    saved = args.output / "runs"
    saved.mkdir(parents=True, exist_ok=True)

    curves: dict[str, dict[str, np.ndarray]] = {task: {} for task in args.tasks}
    rows = []
    with ProcessPoolExecutor(args.workers) as pool:
        for task in args.tasks:
            start: Callable[..., Future] = partial(pool.submit, partial(run_once, saved, task))
            unshaped = best_trial(partial(start, "A2C"), UNSHAPED_TRIALS)
            seeds = range(FIRST_SEED, FIRST_SEED + args.seeds)
            for method in args.methods:
                trials = [unshaped] if method == "A2C" else shaped_trials(method, unshaped.rates)
                trial = best_trial(partial(start, method), trials)
                pending = [start(method, trial, seed) for seed in seeds]
                curves[task][method] = steps = np.array([one.result() for one in pending])
                chosen = {"task": task, "method": method, **vars(trial.rates), "alpha": trial.alpha, "eta": trial.eta}
                rows += [
                    chosen | {"seed": seed, "cumulative_steps": total}
                    for seed, total in zip(seeds, steps[:, -1], strict=True)
                ]
                print(task, method, estimate([steps[:, -1]]), flush=True)
            pd.DataFrame(rows).to_csv(args.output / "runs.csv", index=False)
    draw(curves, args.output / "cumulative_steps")


if __name__ == "__main__":
    main()
