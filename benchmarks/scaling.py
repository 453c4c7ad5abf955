"""What shaping costs as each size grows: ``python benchmarks/scaling.py [CASE ...]``.

The task is the worst for the graph: no state repeats, and the graph is full. PPO's update is left out of both sides, so
that its noise does not hide the difference.
"""

import argparse
import io
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import gymnasium as gym
import numpy as np
import torch as th
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

from sb3_vinrs import PPOVINRS

TIMED_STEPS = 4096


@dataclass
class Case:
    n_envs: int = 8
    n_steps: int = 128
    shape: tuple[int, ...] = (4,)
    graph_size: int = 32_768


CASES = {
    "base": Case(),
    "1-env": Case(n_envs=1),
    "64-envs": Case(n_envs=64),
    "5-steps": Case(n_steps=5),
    "1-env-5-steps": Case(n_envs=1, n_steps=5),
    "4096-steps": Case(n_envs=1, n_steps=4096),
    "10x-graph": Case(graph_size=327_680),
    "300-features": Case(shape=(300,)),
    "3000-features": Case(shape=(3000,)),
    "7x7": Case(shape=(3, 7, 7)),
    "84x84": Case(shape=(4, 84, 84)),
    "210x160": Case(shape=(3, 210, 160)),
}


class Noise(gym.Env):
    """Random observations. Now and then it pays for the action that the first number asks for."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.observation_space = gym.spaces.Box(0, 255, shape, np.uint8 if len(shape) == 3 else np.float32, seed=0)
        self.action_space = gym.spaces.Discrete(4)
        self.state = self.observation_space.sample()

    def reset(self, *, seed: int | None = None, options: dict | None = None) -> tuple[np.ndarray, dict]:
        super().reset(seed=seed)
        return self.state, {}

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict]:
        paid, ends = self.np_random.random(2) < (0.2, 0.01)
        reward = float(paid and action == self.state.flat[0] // 64)
        self.state = np.roll(self.state, 4)
        self.state.flat[:4] = 255 * self.np_random.random(4)
        return self.state, reward, bool(ends), False, {}


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    started = time.process_time()
    result = work()
    return time.process_time() - started, result


def collect(model: PPO, steps: int) -> float:
    """Seconds a step."""
    model.train = lambda: None  # type: ignore[method-assign]
    before = model.num_timesteps
    seconds, _ = timed(lambda: model.learn(steps, reset_num_timesteps=False))
    del model.train
    return seconds / (model.num_timesteps - before)


def measure(name: str) -> str:
    case = CASES[name]
    common: dict[str, Any] = {"policy_kwargs": {"net_arch": []}, "batch_size": case.n_steps, "seed": 0, "device": "cpu"}

    def envs(count: int) -> Any:
        return make_vec_env(lambda: Noise(case.shape), count, seed=0)

    filler = PPOVINRS(
        "MlpPolicy", envs(32), n_steps=case.graph_size // 1024, fit_steps=1, graph_size=case.graph_size, **common
    )
    collect(filler, case.graph_size)
    file = io.BytesIO()
    saving, _ = timed(lambda: filler.save(file))
    file.seek(0)
    loading, shaped = timed(lambda: PPOVINRS.load(file, envs(case.n_envs), "cpu", n_steps=case.n_steps, fit_steps=None))
    plain = PPO("MlpPolicy", envs(case.n_envs), n_steps=case.n_steps, **common)
    added = collect(shaped, TIMED_STEPS) - collect(plain, TIMED_STEPS)
    return f"| {name} | {added * 1e6:.0f} | {saving:.2f} | {loading:.2f} | {file.getbuffer().nbytes / 1e6:.0f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    th.set_num_threads(1)
    print("| case | added µs a step | save, s | load, s | file, MB |", "|---" * 5 + "|", sep="\n")
    for name in parser.parse_args().cases:
        print(measure(name), flush=True)


if __name__ == "__main__":
    main()
