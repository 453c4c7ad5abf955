"""The user's own potential."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch as th

from sb3_vinrs.potentials.actions import ActionBasis
from sb3_vinrs.potentials.base import Potential, Scores, States


class FunctionPotential(Potential):
    def __init__(self, function: Callable[[Any], Any], basis: ActionBasis) -> None:
        self.function, self.basis = function, basis

    def __call__(self, states: States) -> Scores:
        count = len(states.nodes)
        result = self.function(states.observations.get("", states.observations))
        value = np.asarray(result.detach().cpu() if isinstance(result, th.Tensor) else result, dtype=float)
        if value.shape not in ((count,), (count, 1)):
            raise ValueError(
                f"The potential function must return one number for each observation: it was given {count} "
                f"and returned shape {value.shape}."
            )
        if not np.isfinite(value).all():
            row = int(np.isfinite(value).argmin())
            observation = {key: part[row] for key, part in states.observations.items()}
            raise ValueError(
                f"The potential function returned {value.flat[row]} for {observation.get('', observation)}."
            )
        return Scores(value.ravel(), np.zeros((count, self.basis.size)))
