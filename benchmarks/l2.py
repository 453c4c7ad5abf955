"""A zoo config that shapes the point masses with the straight distance to the goal: the GCN paper's Figure 4."""

from sb3_vinrs.envs.distances import l2_potential
from sb3_vinrs.envs.point_mass import PointMassMaze, PointMassMulti
from sb3_vinrs.zoo.configs import ppo_vinrs

hyperparams = {
    env: ppo_vinrs.hyperparams[env] | {"preset": "paper", "potential": l2_potential(board)}
    for env, board in [
        ("sb3_vinrs/PointMassMaze-v0", PointMassMaze()),
        ("sb3_vinrs/PointMassMulti-v0", PointMassMulti()),
    ]
}
