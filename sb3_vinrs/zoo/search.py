"""Optuna search spaces for the zoo's ``-optimize``."""

from collections.abc import Callable
from typing import Any

import optuna

Sampler = Callable[..., dict[str, Any]]


def with_shaping(sample_base: Sampler) -> Sampler:
    """Extend the zoo's search space for an algorithm by the shaping keywords."""

    def sample(trial: optuna.Trial, *args: Any) -> dict[str, Any]:
        shaping = {
            "alpha": trial.suggest_float("alpha", 0.05, 0.95),
            "eta": trial.suggest_float("eta", 0.01, 10.0, log=True),
            "vi_iterations": trial.suggest_int("vi_iterations", 1, 16, log=True),
            "train_every": trial.suggest_int("train_every", 1, 4),
            "exploration": trial.suggest_float("exploration", 0.0, 4.0),
        }
        return sample_base(trial, *args) | shaping

    return sample


def with_bonus(sample_base: Sampler) -> Sampler:
    """Extend it by the keywords of RND, ICM and LIRPG."""

    def sample(trial: optuna.Trial, *args: Any) -> dict[str, Any]:
        bonus = {
            "bonus_scale": trial.suggest_float("bonus_scale", 1e-3, 3.0, log=True),
            "bonus_learning_rate": trial.suggest_float("bonus_learning_rate", 1e-5, 3e-3, log=True),
        }
        return sample_base(trial, *args) | bonus

    return sample
