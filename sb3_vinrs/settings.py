"""The shaping keywords, their presets and their checks."""

import difflib
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any, Self

POTENTIALS = ("vin", "gcn", "messages")


@dataclass(frozen=True)
class Settings:
    """
    :param preset: ``"default"``, or ``"paper"`` for the paper as printed; it also sets the other defaults
    :param alpha: weight of the critic in Eq. 12, or an SB3 schedule of it; 1 turns shaping off
    :param eta: weight of the recursive loss in Eq. 7
    :param vi_iterations: K, value iterations inside the network; by default from 4 to 16, with the size of its grid
    :param train_every: N, rollouts between fits; by default as many as hold 256 steps, and fewer at the start
    :param potential: ``"vin"``, ``"gcn"``, ``"messages"`` (the labels, with no network), or a function from a batch
        of observations to a batch of numbers
    :param exploration: starting weight of the exploration bonus; 0 turns it off
    :param fit_steps: gradient steps in a fit, for each 1,024 transitions collected since the last one; by default
        32 where observations hold a vector and no image, and 16 otherwise
    :param graph_size: most states that the graph holds; by default 32,768, or four rollouts if that is more
    """

    preset: str = "default"
    alpha: float | Callable[[float], float] = 0.3
    eta: float = 1.0
    vi_iterations: int | None = None
    train_every: int | None = None
    potential: str | Callable[[Any], Any] = "vin"
    exploration: float = 2.0
    fit_steps: int | None = None
    graph_size: int | None = None

    @classmethod
    def keywords(cls) -> set[str]:
        return {field.name for field in fields(cls)}

    @classmethod
    def resolve(cls, keywords: Mapping[str, Any]) -> Self:
        """The preset's settings, overridden by ``keywords``."""
        reject_unknown(keywords, cls.keywords())
        preset = keywords.get("preset", "default")
        _require(preset in tuple(_PRESETS), "preset", preset, f"one of {list(_PRESETS)}")
        return cls(**(_PRESETS[preset] | dict(keywords)))

    @staticmethod
    def override(saved: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
        """Keywords for a loaded model. Another preset brings its own defaults instead of the saved values."""
        same_preset = changes.get("preset", saved.get("preset")) == saved.get("preset")
        return {**(saved if same_preset else {}), **changes}

    def __post_init__(self) -> None:
        self.alpha_at(1.0)
        self.alpha_at(0.0)
        for name in ("eta", "exploration"):
            value = getattr(self, name)
            _require(isinstance(value, Real) and 0 <= float(value) < math.inf, name, value, "a number from 0 up")
        for name, least in {"vi_iterations": 0, "train_every": 1, "fit_steps": 1, "graph_size": 1}.items():
            value = getattr(self, name)
            if value is not None:
                whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
                _require(whole and value >= least, name, value, f"a whole number from {least} up")
                object.__setattr__(self, name, int(value))  # YAML users write 1e5.
        known = callable(self.potential) or self.potential in POTENTIALS
        _require(known, "potential", self.potential, f"one of {list(POTENTIALS)}, or a function of observations")

    @property
    def as_printed(self) -> bool:
        return self.preset == "paper"

    @property
    def continuous_knots(self) -> int:
        """The paper has two outputs for the ends of an action's range. A third lets the best action lie between."""
        return 2 if self.as_printed else 3

    def alpha_at(self, progress_remaining: float) -> float:
        # SB3's progress goes below 0 when the last rollout overruns the budget.
        alpha = self.alpha(max(progress_remaining, 0.0)) if callable(self.alpha) else self.alpha
        in_range = isinstance(alpha, Real) and 0 <= float(alpha) <= 1
        _require(in_range, "alpha", alpha, "from 0 (advice only) to 1 (critic only), or a schedule of such numbers")
        return float(alpha)


_PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "paper": {"alpha": 0.6, "eta": 10.0, "vi_iterations": 10, "train_every": 1, "exploration": 0.0, "fit_steps": 4},
}


def _require(holds: bool, name: str, value: Any, expected: str) -> None:
    if not holds:
        raise ValueError(f"{name} must be {expected}, not {value!r}")


def reject_unknown(keywords: Mapping[str, Any], known: set[str]) -> None:
    for name in keywords:
        if name not in known:
            remedy = did_you_mean(name, known) or f" Choose from: {', '.join(sorted(known))}."
            raise TypeError(f"Unknown keyword {name!r}.{remedy}")


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence to append, or nothing."""
    return "".join(f" Did you mean {closest!r}?" for closest in difflib.get_close_matches(name, list(known), n=1))
