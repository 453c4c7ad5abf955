"""The comparison in pictures."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from sb3_vinrs.experiments.episodes import Episodes
from sb3_vinrs.experiments.metrics import curve_steps, learning_curve, random_mean
from sb3_vinrs.experiments.plan import TaskPlan
from sb3_vinrs.experiments.statistics import band, iqm
from sb3_vinrs.experiments.style import COLOURS, panels

Curves = Callable[[TaskPlan, list[Episodes]], tuple[np.ndarray, np.ndarray]]
_THOUSANDS = EngFormatter(sep="")


def _by_length(task: TaskPlan) -> bool:
    """Where every episode earns the same, learning shows in their length."""
    return task.goal.max_length is not None and task.goal.threshold is None


def _progress(task: TaskPlan, runs: list[Episodes]) -> tuple[np.ndarray, np.ndarray]:
    measure = "lengths" if _by_length(task) else "returns"
    start = random_mean(task, measure)
    curves = [learning_curve(run.steps, getattr(run, measure), task.steps, start) for run in runs]
    return curve_steps(task.steps), np.transpose(curves)


def _cumulative_steps(task: TaskPlan, runs: list[Episodes]) -> tuple[np.ndarray, np.ndarray]:
    """Up to the last episode that every seed reached."""
    episodes = np.unique(np.linspace(1, min(len(run.lengths) for run in runs), 200).astype(int))
    return episodes, np.transpose([np.cumsum(run.lengths)[episodes - 1] for run in runs])


def draw_mean(axes: Axes, x: np.ndarray, curves: np.ndarray, color: str, **line: Any) -> None:
    """The interquartile mean of ``curves`` (x, seed), in the band of its interval."""
    axes.plot(x, iqm(curves), color=color, linewidth=1.5, **line)
    axes.fill_between(x, *band(curves), color=color, alpha=0.18, linewidth=0)


def _draw_curves(tasks: list[TaskPlan], path: Path, curves_of: Curves, label: Callable) -> None:
    variants = list(dict.fromkeys(variant for task in tasks for variant in task.jobs))
    styles: dict[str, dict] = {
        variant: {"color": COLOURS[place % len(COLOURS)], "linestyle": "-" if place < len(COLOURS) else "--"}
        for place, variant in enumerate(variants)
    }
    with panels(path, len(tasks)) as (figure, all_axes):
        for task, axes in zip(tasks, all_axes, strict=True):
            for variant, jobs in task.jobs.items():
                runs = [job.load().episodes for job in jobs if job.finished]
                if runs := [run for run in runs if run.returns]:
                    draw_mean(axes, *curves_of(task, runs), **styles[variant])
            axes.set_title(task.name)
            axes.set_xlim(left=0)
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
            axes.xaxis.set_major_formatter(_THOUSANDS)
            axes.grid(alpha=0.25, linewidth=0.5)
            label(task, axes)
        handles = [Line2D([], [], **styles[variant]) for variant in variants]
        figure.legend(handles, variants, loc="outside lower center", ncols=min(len(variants), 2 * min(len(tasks), 2)))


def plot_learning_curves(tasks: list[TaskPlan], path: Path) -> None:
    def label(task: TaskPlan, axes: Axes) -> None:
        stopped = bool(task.random_job.stop_at)
        axes.set_xlabel("steps (runs are held level once solved)" if stopped else "steps")
        if stopped:
            ends = [job.load().steps for jobs in task.jobs.values() for job in jobs if job.finished]
            axes.set_xlim(right=min(1.1 * max(ends, default=task.steps), task.steps))
        axes.set_ylabel("episode length" if _by_length(task) else "episode return")
        target = task.goal.max_length if _by_length(task) else task.goal.threshold
        if target is not None:
            axes.axhline(target, color="grey", linestyle=":", linewidth=1)

    _draw_curves(tasks, path, _progress, label)


def plot_cumulative_steps(tasks: list[TaskPlan], path: Path) -> None:
    def label(task: TaskPlan, axes: Axes) -> None:
        axes.set(xlabel="episodes", ylabel="cumulative steps")
        axes.yaxis.set_major_formatter(_THOUSANDS)

    _draw_curves(tasks, path, _cumulative_steps, label)


def plot_improvement(headlines: pd.DataFrame, path: Path) -> None:
    """A panel for each variant and a bar for each task, on a log scale about the baseline."""
    groups = list(headlines.groupby("variant", sort=False))
    height = 1.0 + 0.26 * max(len(rows) for _, rows in groups)
    with panels(path, len(groups), (5.2, height)) as (_, all_axes):
        for (variant, rows), axes in zip(groups, all_axes, strict=True):
            rows = rows.sort_values("ratio", na_position="first")
            ratio, low, high = (
                rows[name].to_numpy(float).clip(1 / 32, 32) for name in ("ratio", "ratio_low", "ratio_high")
            )
            colours = [{"better": COLOURS[0], "worse": COLOURS[3]}.get(outcome, "#BBBBBB") for outcome in rows.outcome]
            places = np.arange(len(rows))
            axes.barh(places, np.nan_to_num(ratio - 1), left=1, color=colours, height=0.65)
            axes.hlines(places, low, high, color="black", linewidth=1)
            for place in places[np.isnan(ratio)]:
                axes.text(1.03, place, "baseline near random", va="center", color="grey")
            axes.axvline(1, color="black", linewidth=0.8)
            names = [
                f"{row.task} ({'steps' if row.metric == 'steps_to_solve' else 'return'})" for row in rows.itertuples()
            ]
            axes.set_yticks(places, names)
            reach = 1.1 * np.nanmax([2, *ratio, *high, *(1 / ratio), *(1 / low)])
            axes.set(xscale="log", xlim=(1 / reach, reach), ylim=(-0.7, len(rows) - 0.3), title=variant)
            axes.set_xlabel("ratio to the baseline (right is better)")
            axes.xaxis.set_major_locator(LogLocator(2, numticks=7))
            axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: f"{x:g}x" if x >= 1 else f"1/{1 / x:g}"))
            axes.xaxis.set_minor_formatter(NullFormatter())
