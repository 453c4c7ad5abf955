"""PPO and A2C with shaping built in: its keywords, and its state in ``save`` and ``load``."""

import inspect
import io
from collections.abc import Iterable
from typing import Any, Self

from gymnasium import spaces
from stable_baselines3 import A2C, PPO
from stable_baselines3.common.callbacks import BaseCallback, CallbackList
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm
from stable_baselines3.common.type_aliases import GymEnv, MaybeCallback
from stable_baselines3.common.vec_env import VecEnv

from sb3_vinrs import storage
from sb3_vinrs.callback import VINRSShapingCallback
from sb3_vinrs.potentials.inputs import layout_of
from sb3_vinrs.settings import Settings, reject_unknown
from sb3_vinrs.shaper import Shaper

_COUNTERS = {"num_timesteps", "n_envs", "lr_schedule"}  # Not constructor keywords, but scripts set them in load.


class ShapedAlgorithm(OnPolicyAlgorithm):
    """Put before an on-policy algorithm among a class's bases, this gives it its own :class:`VINRSShapingCallback`.

    :ivar shaping: that callback
    """

    shaping_defaults: tuple[tuple[str, Any], ...] = ()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        reject_unknown(kwargs, constructor_keywords(type(self)))
        self.shaping = VINRSShapingCallback(**dict(self.shaping_defaults) | _pop_shaping(kwargs))
        super().__init__(*args, **kwargs)
        if self.env is not None and kwargs.get("_init_setup_model", True):
            self.shaping.prepare(self)

    @staticmethod
    def _wrap_env(env: GymEnv, *args: Any, **kwargs: Any) -> VecEnv:
        if isinstance(env.observation_space, spaces.Space):
            layout_of(env.observation_space)  # Our error names the cause; what SB3 would trip over does not.
        return OnPolicyAlgorithm._wrap_env(env, *args, **kwargs)

    def _init_callback(self, callback: MaybeCallback, progress_bar: bool = False, **kwargs: Any) -> BaseCallback:
        users_callback = super()._init_callback(callback, progress_bar, **kwargs)
        self.shaping.init_callback(self)
        # First, so that the user's callbacks see the shaped advantages and the logged figures.
        both = CallbackList([self.shaping, users_callback])
        both.model = self
        return both

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "shaping"]

    def save(
        self,
        path: storage.Destination,
        exclude: Iterable[str] | None = None,
        include: Iterable[str] | None = None,
        *,
        policy_only: bool = False,
    ) -> None:
        """Write a file that the base algorithm's ``load`` opens too.

        :param policy_only: leave out the graph, the network and the shaping keywords
        """
        # Saved among SB3's own attributes, which may hold functions, as the shaper's state may not.
        self.shaping_keywords = {} if policy_only else dict(vars(self.shaping.settings))
        archive = io.BytesIO()
        super().save(archive, exclude, include)
        if not policy_only and self.shaping.shaper is not None:
            storage.add_state(archive, self.shaping.shaper.state())
        storage.write_whole(path, archive)

    @classmethod
    def load(cls, path: storage.Destination, *args: Any, **kwargs: Any) -> Self:  # type: ignore[override]
        """As SB3's ``load``; shaping keywords override the saved ones. A file without shaping starts it afresh."""
        # SB3 would turn a misspelt keyword into an attribute without a word.
        reject_unknown(kwargs, constructor_keywords(cls) | set(inspect.signature(super().load).parameters) | _COUNTERS)
        changes = _pop_shaping(kwargs)
        state = storage.read_state(path)
        model = super().load(path, *args, **kwargs)
        saved = getattr(model, "shaping_keywords", {}) or dict(cls.shaping_defaults)
        model.shaping = VINRSShapingCallback(**Settings.override(saved, changes))
        if state is not None:
            model.shaping.shaper = Shaper.from_state(state, model.shaping.settings, model.device)
        return model


def constructor_keywords(algorithm: type) -> set[str]:
    """Follows ``**kwargs`` up through the base classes."""
    keywords = Settings.keywords() if issubclass(algorithm, ShapedAlgorithm) else set()
    for base in algorithm.__mro__:
        if "__init__" in vars(base):
            parameters = inspect.signature(vars(base)["__init__"]).parameters.values()
            keywords |= {parameter.name for parameter in parameters} - {"self", "args", "kwargs"}
            if all(parameter.kind is not parameter.VAR_KEYWORD for parameter in parameters):
                break
    return keywords


def _pop_shaping(kwargs: dict[str, Any]) -> dict[str, Any]:
    return {name: kwargs.pop(name) for name in Settings.keywords() & kwargs.keys()}


class PPOVINRS(ShapedAlgorithm, PPO):  # type: ignore[misc]
    """PPO with VIN-RS. It takes PPO's keywords and those of :class:`sb3_vinrs.settings.Settings`."""


class A2CVINRS(ShapedAlgorithm, A2C):  # type: ignore[misc]
    """A2C with VIN-RS. It takes A2C's keywords and those of :class:`sb3_vinrs.settings.Settings`."""
