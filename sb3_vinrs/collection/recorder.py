"""Gathers the steps of a rollout."""

from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm

from sb3_vinrs.collection.policy_mean import PolicyMean
from sb3_vinrs.collection.raw_steps import RawStep, RawSteps
from sb3_vinrs.potentials.actions import ActionBasis
from sb3_vinrs.potentials.inputs import layout_of
from sb3_vinrs.rollout import Rollout


class Recorder:
    def __init__(self, model: OnPolicyAlgorithm, raw_steps: RawSteps, basis: ActionBasis) -> None:
        self.model, self.raw_steps, self.basis = model, raw_steps, basis
        self.layout = layout_of(raw_steps.space)
        self.policy_mean = PolicyMean(model.policy, basis)
        self._first = raw_steps.first_observations(model._last_obs)
        self._continuous = isinstance(model.action_space, spaces.Box)

    def start(self) -> None:
        self._steps: list[RawStep] = []
        self._actions: list[np.ndarray] = []
        self._dones: list[np.ndarray] = []
        self._truncations: list[tuple[int, int]] = []
        self.raw_steps.attach()
        self.policy_mean.attach()

    def stop(self) -> None:
        self.raw_steps.detach()
        self.policy_mean.detach()

    def record(self, step: dict[str, Any]) -> None:
        """:param step: the locals of SB3's collection loop"""
        raw = self.raw_steps.latest(step)
        self._require_finite(raw)
        # SB3 clears this flag when the episode also terminated.
        truncated = [env for env in raw.last_observations if step["infos"][env].get("TimeLimit.truncated", False)]
        self._truncations += [(len(self._steps), env) for env in truncated]
        self._steps.append(raw)
        self._actions.append(np.array(step["clipped_actions" if self._continuous else "actions"]))
        self._dones.append(np.array(step["dones"], dtype=bool))
        self.policy_mean.keep_latest()

    def finish(self) -> Rollout:
        self.stop()
        done = np.stack(self._dones)
        state = np.arange(done.size).reshape(done.shape)
        next_state, terminated = state + done.shape[1], done.copy()
        batches = [self._first, *(step.observations for step in self._steps)]
        for row, (step, env) in enumerate(self._truncations, start=done.size + done.shape[1]):
            next_state[step, env], terminated[step, env] = row, False
            batches.append({key: part[None] for key, part in self._steps[step].last_observations[env].items()})
        # Equal states need equal bytes, but an environment may return another dtype than its space's.
        observations = {
            key: np.concatenate([batch[key] for batch in batches], dtype=part.dtype, casting="unsafe")
            for key, part in self.layout.items()
        }
        rewards = np.stack([step.rewards for step in self._steps])
        self._first, self._steps = self._steps[-1].observations, []

        actions = np.stack(self._actions).reshape(*done.shape, -1)
        buffer = self.model.rollout_buffer
        return Rollout(
            observations=observations,
            state=state,
            next_state=next_state,
            actions=actions,
            action_features=self.basis.features(actions),
            policy_features=self.policy_mean.features(),
            rewards=rewards,
            terminated=terminated,
            done=done,
            episode_starts=buffer.episode_starts.astype(bool),
            advantages=buffer.advantages.astype(float),
            gamma=self.model.gamma,
            gae_lambda=self.model.gae_lambda,
            reward_scale=self.raw_steps.reward_scale,
        )

    def _require_finite(self, raw: RawStep) -> None:
        """At once, because the policy's own error at the next step would not say where the fault came from."""
        for key, values in [(None, raw.rewards), *raw.observations.items()]:
            if values.dtype.kind == "f" and not np.isfinite(values).all():
                env = np.argwhere(~np.isfinite(values))[0, 0]
                what = "reward" if key is None else f"observation {key}".strip()
                raise ValueError(
                    f"Environment {env} returned a NaN or infinite {what} at timestep {self.model.num_timesteps}."
                )
