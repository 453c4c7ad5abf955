"""What the shaper is told about one rollout."""

from dataclasses import dataclass

import numpy as np

Observations = dict[str, np.ndarray]
"""A batch of observations, by Dict key. A space that is not a Dict has the single key ``""``."""


@dataclass
class Rollout:
    """Every array is shaped (step, environment, ...). Observations and rewards are as they were before VecNormalize.

    :param observations: a flat batch that ``state`` and ``next_state`` index
    :param next_state: where the step led, also when its episode ended there
    :param actions: as the environment received them
    :param action_features: ``ActionBasis`` features of those actions
    :param policy_features: the mean of the features over the actions that the policy might have taken
    :param advantages: the critic's, from GAE
    :param reward_scale: the factor by which the critic's rewards differ from ``rewards``
    """

    observations: Observations
    state: np.ndarray
    next_state: np.ndarray
    actions: np.ndarray
    action_features: np.ndarray
    policy_features: np.ndarray
    rewards: np.ndarray
    terminated: np.ndarray
    done: np.ndarray
    episode_starts: np.ndarray
    advantages: np.ndarray
    gamma: float
    gae_lambda: float
    reward_scale: float = 1.0


def take(observations: Observations, rows: np.ndarray) -> Observations:
    return {key: values[rows] for key, values in observations.items()}
