"""Registers SB3's goal environment: flip 8 bits to match a random goal."""

import gymnasium as gym

gym.register("BitFlipping-v0", "stable_baselines3.common.envs:BitFlippingEnv", kwargs={"n_bits": 8})
