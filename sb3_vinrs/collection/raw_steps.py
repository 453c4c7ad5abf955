"""Steps as the shaper reads them: through a camera if there is one, and from before VecNormalize, whose drifting
statistics would keep equal states from merging."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper, VecFrameStack, VecNormalize
from stable_baselines3.common.vec_env.stacked_observations import StackedObservations

from sb3_vinrs.envs.camera import FRAMES_KEY, Camera
from sb3_vinrs.rollout import Observations


def copy_parts(observation: Any) -> Observations:
    """A copy, because vectorised environments reuse their arrays."""
    parts = observation if isinstance(observation, dict) else {"": observation}
    return {key: np.array(part, order="C") for key, part in parts.items()}


@dataclass
class RawStep:
    """
    :param last_observations: by environment, where an episode that ended got to; ``observations`` begin the next one
    """

    observations: Observations
    rewards: np.ndarray
    last_observations: dict[int, Observations]

    @classmethod
    def of(cls, observations: Any, rewards: np.ndarray, dones: np.ndarray, infos: list[dict]) -> Self:
        ended = [int(env) for env in np.flatnonzero(dones) if infos[env].get("terminal_observation") is not None]
        last = {env: copy_parts(infos[env]["terminal_observation"]) for env in ended}
        return cls(copy_parts(observations), rewards.astype(float), last)  # SB3 adds to the rewards in place later.


class RawSteps:
    """Without VecNormalize, these are the steps that the policy sees."""

    def __init__(self, env: VecEnv) -> None:
        self.space = env.observation_space

    @property
    def reward_scale(self) -> float:
        return 1.0

    def first_observations(self, policy_observations: Any) -> Observations:
        return copy_parts(policy_observations)

    def latest(self, step: dict[str, Any]) -> RawStep:
        return RawStep.of(step["new_obs"], step["rewards"], step["dones"], step["infos"])

    def attach(self) -> None:
        pass

    def detach(self) -> None:
        pass


class UnnormalizedSteps(RawSteps):
    """Listens to the environment beneath VecNormalize, which overwrites terminal observations beyond recovery.

    It shadows ``step_wait`` rather than adding a wrapper, because EvalCallback needs both its stacks of wrappers alike.
    Frames that are stacked outside VecNormalize are stacked again here.
    """

    def __init__(self, normalizer: VecNormalize, frames: int) -> None:
        super().__init__(normalizer.venv)
        self.normalizer = normalizer
        self.stack = StackedObservations(normalizer.num_envs, frames, self.space) if frames > 1 else None  # type: ignore[arg-type]
        if self.stack is not None:
            self.space = self.stack.stacked_observation_space

    @property
    def reward_scale(self) -> float:
        normalizer = self.normalizer
        return float((normalizer.ret_rms.var + normalizer.epsilon) ** -0.5) if normalizer.norm_reward else 1.0

    def first_observations(self, policy_observations: Any) -> Observations:
        observations: Any = self.normalizer.get_original_obs()
        return copy_parts(observations if self.stack is None else self.stack.reset(observations))

    def latest(self, step: dict[str, Any]) -> RawStep:
        return self._latest

    def attach(self) -> None:
        self.detach()
        step_wait: Any = self.normalizer.venv.step_wait

        def listen() -> Any:
            observations, rewards, dones, infos = outcome = step_wait()
            if self.stack is not None:
                observations, infos = self.stack.update(observations, dones, [_own_copy(info) for info in infos])
            self._latest = RawStep.of(observations, rewards, dones, infos)
            return outcome

        self.normalizer.venv.step_wait = listen  # type: ignore[method-assign]

    def detach(self) -> None:
        vars(self.normalizer.venv).pop("step_wait", None)


class CameraSteps(RawSteps):
    """The rewards of ``inner``, with each ``Camera``'s frames as the observations."""

    def __init__(self, env: VecEnv, inner: RawSteps) -> None:
        self.env, self.inner = env, inner
        self.space = spaces.Box(0, 255, env.get_attr(FRAMES_KEY, 0)[0].shape, np.uint8)

    @property
    def reward_scale(self) -> float:
        return self.inner.reward_scale

    def first_observations(self, policy_observations: Any) -> Observations:
        self.inner.first_observations(policy_observations)
        return copy_parts(self.env.get_attr(FRAMES_KEY))

    def latest(self, step: dict[str, Any]) -> RawStep:
        if not all(FRAMES_KEY in info for info in step["infos"]):
            raise ValueError(f"A step's info lacks {FRAMES_KEY!r}. Put Camera outside the wrapper that drops it.")
        frames, last = [info[FRAMES_KEY] for info in step["infos"]], {}
        for env in np.flatnonzero(step["dones"]).tolist():
            last[env], frames[env] = copy_parts(frames[env]), self.env.get_attr(FRAMES_KEY, env)[0]
        return RawStep(copy_parts(frames), self.inner.latest(step).rewards, last)

    def attach(self) -> None:
        self.inner.attach()

    def detach(self) -> None:
        self.inner.detach()


def _own_copy(info: dict) -> dict:
    last = info.get("terminal_observation")
    return {} if last is None else {"terminal_observation": dict(last) if isinstance(last, dict) else last}


def raw_steps_of(env: VecEnv) -> RawSteps:
    filmed = []
    with suppress(AttributeError, NotImplementedError):  # Adapters for other simulators have no wrappers to ask about.
        filmed = env.env_is_wrapped(Camera)
    if any(filmed) and not all(filmed):
        raise ValueError("Only some of the environments have a Camera. Put one round every environment.")
    return CameraSteps(env, _observed_steps(env)) if any(filmed) else _observed_steps(env)


def _observed_steps(env: VecEnv) -> RawSteps:
    frames, inner = 1, env
    while isinstance(inner, VecEnvWrapper):
        if isinstance(inner, VecNormalize):
            return UnnormalizedSteps(inner, frames)
        if isinstance(inner, VecFrameStack):
            frames *= inner.stacked_obs.n_stack
        inner = inner.venv
    return RawSteps(env)
