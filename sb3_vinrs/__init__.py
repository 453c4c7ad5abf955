"""Reward shaping with a value iteration network (VIN-RS) for Stable-Baselines3."""

from sb3_vinrs import envs
from sb3_vinrs.algorithms import A2CVINRS, PPOVINRS
from sb3_vinrs.callback import VINRSShapingCallback
from sb3_vinrs.envs.camera import Camera
from sb3_vinrs.zoo.registration import register

__all__ = ["A2CVINRS", "PPOVINRS", "Camera", "VINRSShapingCallback", "envs", "register"]
