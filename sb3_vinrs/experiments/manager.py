"""The zoo's own machinery, driven from Python instead of its command line."""

import argparse
import copy
import importlib
import io
import os
import sys
from collections.abc import Iterable
from contextlib import redirect_stdout
from typing import Any

import gymnasium as gym
from rl_zoo3.exp_manager import ExperimentManager
from stable_baselines3.common.vec_env import VecEnv

from sb3_vinrs.experiments.errors import UsageError, unknown
from sb3_vinrs.zoo.registration import register

_EXTRA_FOR = {"NoFrameskip": "atari", "ALE/": "atari", "MiniGrid": "minigrid", "BabyAI": "minigrid"}


def import_packages(gym_packages: Iterable[str]) -> None:
    """Register our algorithms and the user's environments, which may live in the current folder."""
    register()
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    for package in gym_packages:
        try:
            importlib.import_module(package)
        except ImportError as error:
            raise UsageError(f"cannot import the environment package {package!r}: {error}") from error


def env_spec(env: str) -> gym.envs.registration.EnvSpec:
    if env not in gym.registry:
        for marker, extra in _EXTRA_FOR.items():
            if marker in env and not any(marker in known for known in gym.registry):
                raise UsageError(f"{env} needs this package's {extra!r} extra: pip install '.[{extra}]' in its folder")
        raise unknown("environment", env, gym.registry, "An environment of your own needs --gym-packages.")
    return gym.spec(env)


def read_entry(algo: str, env: str, conf_file: str | None) -> dict[str, Any]:
    """The hyperparameters that the zoo would train with."""
    with redirect_stdout(io.StringIO()):
        manager = ExperimentManager(argparse.Namespace(), algo, env, "", config=conf_file)
        return copy.deepcopy(manager.read_hyperparameters()[0])


class EntryManager(ExperimentManager):
    """Runs a given entry, so that editing a config file cannot change a run that is already planned."""

    def __init__(self, algo: str, env: str, entry: dict[str, Any], folder: str = "", **kwargs: Any) -> None:
        args = argparse.Namespace(algo=algo, env=env, gym_packages=kwargs.pop("gym_packages", []))  # Saved for inspect.
        super().__init__(args, algo, env, folder, eval_freq=-1, log_interval=-1, verbose=0, **kwargs)
        self.entry = entry

    def read_hyperparameters(self) -> tuple[dict[str, Any], dict[str, Any]]:
        return copy.deepcopy(self.entry), dict(self.entry)

    def single_env(self) -> tuple[VecEnv, dict[str, Any]]:
        """One environment with the entry's wrappers, and the entry's keywords for the algorithm."""
        keywords, self.env_wrapper, _, self.vec_env_wrapper = self._preprocess_hyperparams(copy.deepcopy(self.entry))
        return self.create_envs(1, no_log=True), keywords
