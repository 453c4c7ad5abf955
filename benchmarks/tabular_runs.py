"""One run of the tabular agent, under any of the papers' potentials."""

import io
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
import torch as th

from benchmarks.actor_critic import ActorCritic, ExactMessages, Rates
from sb3_vinrs.baselines import PPOGCN
from sb3_vinrs.envs.distances import expert_potential
from sb3_vinrs.experiments.fingerprint import fingerprint
from sb3_vinrs.potentials.actions import ActionBasis
from sb3_vinrs.potentials.inputs import layout_of
from sb3_vinrs.settings import Settings
from sb3_vinrs.shaper import Shaper
from sb3_vinrs.storage import write_whole

EPISODES = 300
TASKS: dict[str, tuple[str, dict[str, Any]]] = {
    "FourRooms-13": ("FourRooms", {}),
    "FourRoomsTraps-13": ("FourRoomsTraps", {}),
    "FourRooms-22": ("FourRooms", {"size": 22}),
    "FourRooms-29": ("FourRooms", {"size": 29}),
    "Maze": ("Maze", {}),
}
METHODS = ["A2C", "phi-alpha-beta", "GCN", "expert", "VIN-RS, paper", "VIN-RS, default"]


@dataclass(frozen=True)
class Trial:
    rates: Rates
    alpha: float = 1.0
    eta: float | None = None


def make_shaper(method: str, agent: ActorCritic, seed: int, eta: float | None = None) -> Shaper | None:
    if method == "A2C":
        return None
    grid: Any = agent.env.unwrapped
    keywords: dict[str, Any] = {"train_every": 1} if method == "VIN-RS, default" else {"preset": "paper"}
    if method == "GCN":
        keywords = dict(PPOGCN.shaping_defaults)
    elif method == "expert":
        keywords["potential"] = expert_potential(grid)
    if eta is not None:
        keywords["eta"] = eta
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
    shaper = make_shaper(method, agent, seed, trial.eta)
    return np.cumsum([agent.learn_episode(shaper, trial.alpha) for _ in range(episodes)])


def run_once(folder: Path, task: str, method: str, trial: Trial, seed: int) -> np.ndarray:
    """A run that is already in ``folder``, from the same code, is read back."""
    path = folder / f"{fingerprint([run, task, method, asdict(trial), seed])}.npy"
    if not path.exists():
        steps = io.BytesIO()
        np.save(steps, run(task, method, trial, seed))
        write_whole(path, steps)
    return np.load(path)
