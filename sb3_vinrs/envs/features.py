"""A policy front end for images that are too small for SB3's own CNN."""

import torch as th
from gymnasium import spaces
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import nn


class GridCNN(BaseFeaturesExtractor):
    """3x3 convolutions and a dense layer, for channel-first images with one pixel a cell."""

    def __init__(self, observation_space: spaces.Box, features_dim: int = 128, convolutions: int = 2) -> None:
        super().__init__(observation_space, features_dim)
        channels, height, width = observation_space.shape
        self.layers = nn.Sequential()
        for _ in range(convolutions):
            self.layers.extend([nn.Conv2d(channels, 16, 3), nn.ReLU()])
            channels, height, width = 16, height - 2, width - 2
        self.layers.extend([nn.Flatten(), nn.Linear(channels * height * width, features_dim), nn.ReLU()])

    def forward(self, observations: th.Tensor) -> th.Tensor:
        return self.layers(observations)
