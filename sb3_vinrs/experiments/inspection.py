"""``sb3-vinrs inspect``: pictures of what a potential has learned."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch as th
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv

from sb3_vinrs.callback import VINRSShapingCallback
from sb3_vinrs.collection.raw_steps import raw_steps_of
from sb3_vinrs.experiments.errors import UsageError
from sb3_vinrs.experiments.heat_maps import plot_heat_map
from sb3_vinrs.experiments.style import COLOURS, panels
from sb3_vinrs.potentials.advice_network import AdviceNetwork
from sb3_vinrs.potentials.inputs import layout_of, pack
from sb3_vinrs.potentials.paper_network import PaperNetwork
from sb3_vinrs.rollout import Observations, take
from sb3_vinrs.shaper import Shaper

_LONGEST_EPISODE = 3000


@dataclass
class _Episode:
    observations: Observations
    actions: np.ndarray
    rewards: np.ndarray


def inspect_model(
    model: BaseAlgorithm,
    env: Any,
    output: str | Path = "inspection",
    seed: int = 0,
    shaping: VINRSShapingCallback | None = None,
) -> list[Path]:
    """Draw every picture that suits the task, and return their files.

    :param env: one environment, wrapped as in training
    :param shaping: the callback, for a model that was shaped by a stand-alone one
    """
    shaping = shaping or getattr(model, "shaping", None)
    if shaping is None or shaping.shaper is None:
        raise UsageError("the model has no potential: it was trained without shaping, or saved with policy_only=True")
    shaper, output = shaping.shaper, Path(output)
    vec_env = model._wrap_env(env, verbose=0)
    if layout_of(raw_steps_of(vec_env).space) != shaper.layout:
        raise UsageError("the environment's observations differ from those of training: use the same wrappers")
    output.mkdir(parents=True, exist_ok=True)
    vec_env.seed(seed)
    with th.random.fork_rng(devices=[]):
        th.default_generator.manual_seed(seed)
        episode = _play(model, vec_env)
    base = vec_env.unwrapped
    task = base.envs[0].unwrapped if isinstance(base, DummyVecEnv) else None
    drawn = {
        "episode": _plot_episode(shaper, episode, output / "episode"),
        "potential": plot_heat_map(shaper, task, output / "potential"),
        "maps": _plot_maps(shaper, episode, output / "maps"),
    }
    return [output / f"{name}.png" for name, suits in drawn.items() if suits]


def _play(model: BaseAlgorithm, env: VecEnv) -> _Episode:
    raw_steps = raw_steps_of(env)
    observation: Any = env.reset()
    seen, actions, rewards, memory = [raw_steps.first_observations(observation)], [], [], None
    raw_steps.attach()
    for _ in range(_LONGEST_EPISODE):
        action, memory = model.predict(observation, memory)
        observation, reward, dones, infos = env.step(action)
        step = raw_steps.latest({"new_obs": observation, "rewards": reward, "dones": dones, "infos": infos})
        seen.append(step.observations)
        actions.append(np.ravel(action[0]))
        rewards.append(step.rewards[0])
        if dones[0]:
            break
    raw_steps.detach()
    observations = {key: np.stack([batch[key][0] for batch in seen[:-1]]) for key in seen[0]}
    return _Episode(observations, np.array(actions), np.array(rewards))


def _plot_episode(shaper: Shaper, episode: _Episode, path: Path) -> bool:
    scores = shaper.evaluate(episode.observations)
    taken = scores.value + (scores.advice * shaper.basis.features(episode.actions)).sum(1)
    with panels(path, 1, (6.0, 2.8)) as (figure, (axes,)):
        axes.plot(taken, color=COLOURS[0], label="potential of the action taken")
        axes.set(xlabel="step", ylabel="potential", title="One episode of the policy")
        rewards = axes.twinx()
        rewards.plot(episode.rewards, color=COLOURS[1], drawstyle="steps-mid", linewidth=1, label="reward")
        rewards.set_ylabel("reward")
        rewards.spines.right.set_visible(True)
        figure.legend(loc="outside lower center", ncols=2)
    return True


def _picture(image: np.ndarray) -> np.ndarray:
    """(channel, height, width) in colour, whether its channels are RGB, stacked frames or one-hot planes."""
    image = image / (np.abs(image).max((1, 2), keepdims=True) + 1e-12)
    palette = np.eye(3) if len(image) == 3 else np.random.default_rng(3).uniform(0.1, 1, (len(image), 3))
    picture = np.einsum("chw,cr->hwr", image, palette)
    return (picture - picture.min()) / (np.ptp(picture) or 1)


def _plot_maps(shaper: Shaper, episode: _Episode, path: Path) -> bool:
    images = [key for key, part in shaper.layout.items() if part.kind == "image"]
    if not images or not isinstance(shaper.potential, AdviceNetwork | PaperNetwork):
        return False
    steps = np.linspace(0, len(episode.rewards) - 1, 3).astype(int)
    observations = take(episode.observations, steps)
    frames = shaper.layout[images[0]].channels_first(observations[images[0]])
    with th.no_grad():
        rewards, q = shaper.potential.network.maps(shaper.potential.tensors(pack(shaper.layout, observations)))
    with panels(path, 9, (2.7, 2.2)) as (figure, all_axes):
        for row, step in enumerate(steps):
            frame, *maps = all_axes[3 * row : 3 * row + 3]
            frame.imshow(_picture(frames[row]))
            frame.set_title(f"observation, step {step}")
            for axes, name, values in zip(maps, ("reward", "value"), (rewards[row], q[row]), strict=True):
                figure.colorbar(axes.imshow(values.amax(0).cpu()), ax=axes, shrink=0.85)
                axes.set_title(f"{name} map")
        for axes in all_axes:
            axes.set_axis_off()
    return True
