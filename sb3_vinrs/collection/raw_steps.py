"""Steps as they were before VecNormalize, whose drifting statistics would keep equal states from merging."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper, VecFrameStack, VecNormalize
from stable_baselines3.common.vec_env.stacked_observations import StackedObservations

from sb3_vinrs.rollout import Observations


def copy_parts(observation: Any) -> Observations:
    """A copy, because vectorised environments reuse their arrays."""
    parts = observation if isinstance(observation, dict) else {"": observation}
    return {key: np.array(part) for key, part in parts.items()}


@dataclass
class RawStep:
    """
    :param last_observations: by environment, where an episode that ended got to; ``observations`` begin the next one
    """

    observations: Observations
    rewards: np.ndarray
    last_observations: dict[int, Observations]

    @classmethod
    def of(cls, observations: Any, rewards: np.ndarray, dones: np.ndarray, infos: list[dict]) -> "RawStep":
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


def _own_copy(info: dict) -> dict:
    last = info.get("terminal_observation")
    return {} if last is None else {"terminal_observation": dict(last) if isinstance(last, dict) else last}


def raw_steps_of(env: VecEnv) -> RawSteps:
    frames, inner = 1, env
    while isinstance(inner, VecEnvWrapper):
        if isinstance(inner, VecNormalize):
            return UnnormalizedSteps(inner, frames)
        if isinstance(inner, VecFrameStack):
            frames *= inner.stacked_obs.n_stack
        inner = inner.venv
    return RawSteps(env)
