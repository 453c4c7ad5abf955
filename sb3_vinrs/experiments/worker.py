"""Carries out one job, in a process of its own."""

import os
import sys
import time
import traceback

import cloudpickle
import numpy as np
import psutil
import torch as th
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.utils import set_random_seed

from sb3_vinrs.experiments.episodes import WINDOW, Episodes, Goal
from sb3_vinrs.experiments.errors import one_line
from sb3_vinrs.experiments.job import Job, Result
from sb3_vinrs.experiments.manager import EntryManager, import_packages

_RANDOM_POLICY_STEPS = 20_000


class _Recorder(BaseCallback):
    def __init__(self, stop_at: Goal) -> None:
        super().__init__()
        self.stop_at = stop_at
        self.result = Result(Episodes(), steps=0, seconds=0.0, peak_megabytes=0.0)
        self._started = self._memory_read = time.perf_counter()

    def record(self, infos: list[dict], steps: int) -> bool:
        """Returns whether to go on."""
        now = time.perf_counter()
        self.result.steps, self.result.seconds = steps, now - self._started
        if now >= self._memory_read:
            self._memory_read = now + 0.1
            self.result.peak_megabytes = max(self.result.peak_megabytes, psutil.Process().memory_info().rss / 1e6)
        episodes = self.result.episodes
        for episode in (info["episode"] for info in infos if "episode" in info):
            episodes.steps.append(steps)
            episodes.seconds.append(round(self.result.seconds, 3))
            episodes.returns.append(float(episode["r"]))
            episodes.lengths.append(int(episode["l"]))
            if self.stop_at and self.stop_at.first_met(episodes.returns[-WINDOW:], episodes.lengths[-WINDOW:]):
                return False
        return True

    def _on_step(self) -> bool:
        return self.record(self.locals["infos"], self.num_timesteps)


def _train(manager: EntryManager, job: Job) -> Result:
    model, _ = manager.setup_experiment()  # type: ignore[misc]
    recorder = _Recorder(job.stop_at)
    # Not manager.learn: it swallows Ctrl-C, and half a run would pass for a whole one.
    model.learn(manager.n_timesteps, callback=[*manager.callbacks, recorder])
    manager.save_trained_model(model)
    model.env.close()  # type: ignore[union-attr]
    return recorder.result


def _play_at_random(manager: EntryManager, job: Job) -> Result:
    env, _ = manager.single_env()
    env.action_space.seed(job.seed)
    env.reset()
    recorder = _Recorder(Goal())
    for step in range(_RANDOM_POLICY_STEPS):
        recorder.record(env.step(np.array([env.action_space.sample()]))[3], step + 1)
        if len(recorder.result.episodes.returns) >= 5 * WINDOW:
            break
    env.close()
    return recorder.result


def execute(pickled_job: bytes) -> None:
    """Leaves a result file, or a log that ends with the error. Jobs come cloudpickled: a config may hold lambdas."""
    job: Job = cloudpickle.loads(pickled_job)
    job.folder.mkdir(parents=True, exist_ok=True)
    with job.log_file.open("w") as log:
        os.dup2(log.fileno(), sys.stdout.fileno())
        os.dup2(log.fileno(), sys.stderr.fileno())
    try:
        th.set_num_threads(1)
        import_packages(job.gym_packages)
        set_random_seed(job.seed)
        manager = EntryManager(
            job.algo,
            job.env,
            job.hyperparams,
            str(job.folder),
            seed=job.seed,
            device=job.device,
            gym_packages=job.gym_packages,
        )
        job.save((_play_at_random if job.random_policy else _train)(manager, job))
    except Exception as error:
        traceback.print_exc()
        print(f"{type(error).__name__}: {one_line(error)}", flush=True)
