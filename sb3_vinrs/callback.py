"""Connects the shaper to any on-policy SB3 model."""

import io
import time
from collections.abc import Iterator
from typing import Any, Self

import torch as th
from stable_baselines3.common.callbacks import BaseCallback, CallbackList
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm
from stable_baselines3.common.utils import get_device

from sb3_vinrs import storage
from sb3_vinrs.collection.raw_steps import raw_steps_of
from sb3_vinrs.collection.recorder import Recorder
from sb3_vinrs.potentials.actions import ActionBasis
from sb3_vinrs.potentials.inputs import layout_of
from sb3_vinrs.settings import Settings
from sb3_vinrs.shaper import Shaper


class VINRSShapingCallback(BaseCallback):
    """Shapes the advantages of an on-policy model: ``model.learn(100_000, callback=VINRSShapingCallback())``.

    The critic, the logged returns and the environment are left as they are.

    :param shaping: any of the keywords of :class:`sb3_vinrs.settings.Settings`
    :ivar shaper: the graph and the potential, once the callback has met a model
    :ivar seconds: the time that it has spent on steps and rollouts
    """

    model: OnPolicyAlgorithm

    def __init__(self, verbose: int = 0, **shaping: Any) -> None:
        super().__init__(verbose)
        self.settings = Settings.resolve(shaping)
        self.shaper: Shaper | None = None
        self.seconds = 0.0
        self._recorder: Recorder | None = None

    def _init_callback(self) -> None:
        if not isinstance(self.model, OnPolicyAlgorithm):
            raise TypeError(
                f"Shaping edits the advantages of a rollout, and {type(self.model).__name__} has none. "
                "Use an on-policy algorithm such as PPO or A2C."
            )
        self._require_every_event()

    def _require_every_event(self) -> None:
        if self.parent is not None:
            raise ValueError(
                f"Inside {type(self.parent).__name__}, VINRSShapingCallback is never told that a rollout ended, and "
                "would do nothing. Pass it to learn() directly, or in a list."
            )

    def _on_training_start(self) -> None:
        self._require_every_event()
        if sum(isinstance(other, VINRSShapingCallback) for other in _flatten(self.locals.get("callback"))) > 1:
            raise ValueError(
                "Shaping is attached twice. Pass one VINRSShapingCallback to PPO, or none to PPOVINRS: it has one."
            )
        if self._recorder is not None:
            self._recorder.stop()  # An exception may have cut its last rollout short.
            if self._recorder.model is not self.model and self.model._n_updates == 0:
                self.shaper = None  # A new agent must not inherit another run's knowledge.
        self._recorder = Recorder(self.model, raw_steps_of(self.training_env), self.prepare(self.model).basis)
        self._seconds_before, self._interval_start = self.seconds, time.perf_counter()

    def prepare(self, model: OnPolicyAlgorithm) -> Shaper:
        """Make the shaper for this model's environment, or check that the one at hand suits it."""
        assert model.env is not None
        layout = layout_of(raw_steps_of(model.env).space)
        basis = ActionBasis.of(model.action_space, self.settings.continuous_knots)
        if self.shaper is None:
            self.shaper = Shaper(self.settings, layout, basis, model.seed, model.device)
        elif (self.shaper.layout, self.shaper.basis) != (layout, basis):
            raise ValueError(
                f"The shaping state was learned on {self.shaper.layout} with {self.shaper.basis}, but this environment "
                f"has {layout} with {basis}. Use the same wrappers as before, or start shaping afresh."
            )
        elif self.shaper.device != model.device:
            self.shaper = Shaper.from_state(self.shaper.state(), self.settings, model.device)
        self.shaper.make_room(model.n_steps * model.n_envs, model.n_envs)
        return self.shaper

    def _on_rollout_start(self) -> None:
        assert self._recorder is not None
        self._recorder.start()

    def _on_step(self) -> bool:
        assert self._recorder is not None
        started = time.perf_counter()
        self._recorder.record(self.locals)
        self.seconds += time.perf_counter() - started
        return True

    def _on_rollout_end(self) -> None:
        assert self._recorder is not None and self.shaper is not None
        started = time.perf_counter()
        alpha = self.settings.alpha_at(1 - self.model.num_timesteps / self.model._total_timesteps)
        # GAE has already run, so editing rewards would change nothing. The critic's targets stay unshaped.
        self.model.rollout_buffer.advantages[:] = self.shaper.shape(self._recorder.finish(), alpha)
        now = time.perf_counter()
        self.seconds += now - started
        time_share = (self.seconds - self._seconds_before) / (now - self._interval_start)
        self._seconds_before, self._interval_start = self.seconds, now
        for name, value in (self.shaper.metrics | {"time_share": time_share}).items():
            self.logger.record(f"vinrs/{name}", value)

    def _on_training_end(self) -> None:
        if self._recorder is not None:
            self._recorder.stop()

    def save(self, path: storage.Destination) -> None:
        """Write the graph, the network and its optimiser. ``PPOVINRS.save`` does this by itself."""
        if self.shaper is None:
            raise ValueError("There is nothing to save before the callback has been passed to learn().")
        archive = io.BytesIO()
        storage.add_state(archive, self.shaper.state())
        storage.write_whole(path, archive)

    @classmethod
    def load(cls, path: storage.Destination, device: th.device | str = "auto", **shaping: Any) -> Self:
        """Read what ``save`` or ``PPOVINRS.save`` wrote.

        :param shaping: keywords to change. A schedule or a potential function is code, so it must be passed again.
        """
        state = storage.read_state(path)
        if state is None:
            raise ValueError(f"{path} holds no shaping state: it was saved by plain SB3, or with policy_only=True.")
        keywords = Settings.override(state["settings"], shaping)
        for name in ("alpha", "potential"):
            if keywords.get(name, "") is None:
                raise ValueError(f"{path} was trained with a function as {name}. Pass it again: load(..., {name}=...).")
        callback = cls(**keywords)
        callback.shaper = Shaper.from_state(state, callback.settings, get_device(device))
        return callback


def _flatten(callback: BaseCallback | None) -> Iterator[BaseCallback | None]:
    if isinstance(callback, CallbackList):
        for child in callback.callbacks:
            yield from _flatten(child)
    else:
        yield callback
