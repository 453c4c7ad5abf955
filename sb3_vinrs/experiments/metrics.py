"""What each run achieved, as one table with a row a run."""

import numpy as np
import pandas as pd

from sb3_vinrs.experiments.episodes import trailing_mean
from sb3_vinrs.experiments.job import Job
from sb3_vinrs.experiments.plan import TaskPlan

COSTS = ["steps_to_solve", "seconds_to_solve"]
RETURNS = ["final_return", "area_under_curve"]
METRICS = [*COSTS, *RETURNS, "steps_per_second", "peak_megabytes"]


def curve_steps(budget: int) -> np.ndarray:
    return np.linspace(0, budget, 201)[1:]


def learning_curve(steps: list[int], values: list, budget: int, before_first: float) -> np.ndarray:
    """At each of ``curve_steps``, the mean value of the last 20 episodes, which ended at ``steps``."""
    finished = np.searchsorted(steps, curve_steps(budget), side="right")
    return np.append(before_first, trailing_mean(values))[finished]


def random_mean(task: TaskPlan, measure: str = "returns") -> float:
    """Of a random policy's episodes' ``returns`` or ``lengths``."""
    values = getattr(task.random_job.load().episodes, measure) if task.random_job.finished else []
    return float(np.mean(values)) if values else np.nan


def _measure(task: TaskPlan, job: Job, floor: float) -> dict[str, float]:
    result = job.load()
    episodes = result.episodes
    row = {"steps_per_second": result.steps / result.seconds, "peak_megabytes": result.peak_megabytes}
    if task.goal:
        solving = task.goal.first_met(episodes.returns, episodes.lengths)
        # An algorithm finishes its last rollout, so it may overrun the budget; what happens there does not count.
        if solving is not None and episodes.steps[solving] <= task.steps:
            row |= {
                "solved": 1,
                "steps_to_solve": episodes.steps[solving],
                "seconds_to_solve": episodes.seconds[solving],
            }
        else:
            row |= {"solved": 0, "steps_to_solve": task.steps, "seconds_to_solve": task.steps / row["steps_per_second"]}
    if not job.stop_at and episodes.returns:
        curve = learning_curve(episodes.steps, episodes.returns, task.steps, floor)
        row |= {"final_return": curve[-1], "area_under_curve": np.nanmean(curve)}
    return row


def run_table(tasks: list[TaskPlan]) -> pd.DataFrame:
    """A crashed run has its ``error`` and no metrics."""
    rows = []
    for task in tasks:
        floor = random_mean(task)
        for variant, jobs in task.jobs.items():
            for job in jobs:
                outcome = _measure(task, job, floor) if job.finished else {"error": job.error()}
                rows.append({"task": task.name, "variant": variant, "seed": job.seed, **outcome, "folder": job.folder})
    return pd.DataFrame(rows, columns=["task", "variant", "seed", "solved", *METRICS, "error", "folder"])


def episode_table(tasks: list[TaskPlan]) -> pd.DataFrame:
    tables = [
        pd.DataFrame({"task": task.name, "variant": variant, "seed": job.seed, **vars(job.load().episodes)})
        for task in tasks
        for variant, jobs in task.jobs.items()
        for job in jobs
        if job.finished
    ]
    return pd.concat(tables) if tables else pd.DataFrame()
