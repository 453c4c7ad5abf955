"""Registers MinAtar's games, which its package leaves to its user: ``--gym-packages sb3_vinrs.envs.minatar``."""

from minatar.gym import register_envs

register_envs()
