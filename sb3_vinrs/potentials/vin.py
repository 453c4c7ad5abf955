"""The VIN-CNN of Algorithm 1."""

import math

import torch as th
from torch import nn
from torch.nn import functional

from sb3_vinrs.potentials.encoders import CODE_WIDTH, LATENT_GRID, Encoder
from sb3_vinrs.potentials.inputs import Layout
from sb3_vinrs.potentials.planner import ValueIteration

_HIDDEN_CHANNELS = 16
_REWARD_CHANNELS = 8
_DENSE_WIDTH = 64
_OUTPUT_GAIN = 2.0


class ImageRewards(nn.Module):
    """Line 3 and the kernel W: from the hidden map to the reward map, and on to each move's reward."""

    def __init__(self, moves: int) -> None:
        super().__init__()
        self.reward_map = nn.Linear(_HIDDEN_CHANNELS, _REWARD_CHANNELS)  # A 1x1 convolution.
        self.kernel = nn.Conv2d(_REWARD_CHANNELS, moves, 3, padding=1, bias=False)

    def forward(self, hidden: th.Tensor) -> th.Tensor:
        return self.kernel(self.reward_map(hidden.permute(0, 2, 3, 1)).permute(0, 3, 1, 2)).permute(1, 2, 3, 0)


class LatentRewards(nn.Module):
    """A latent grid has no geometry for a convolution to share, so one dense layer gives each move's reward."""

    def __init__(self, moves: int) -> None:
        super().__init__()
        self.dense = nn.Linear(CODE_WIDTH, moves * math.prod(LATENT_GRID))

    def forward(self, codes: th.Tensor) -> th.Tensor:
        return th.addmm(self.dense.bias[:, None], self.dense.weight, codes.T).view(-1, *LATENT_GRID, len(codes))


class VIN(nn.Module):
    """
    :param outputs: how many numbers the dense head gives for a state
    :param attend: also show the head Q where each plane of an image is lit. For a plane that marks the agent, that is
        Tamar et al.'s attention, and it carries over to layouts that the dense layer has never seen.
    :param foreground: take the background out of large frames, which then get no attention
    """

    def __init__(
        self, layout: Layout, outputs: int, moves: int, iterations: int | None, attend: bool, foreground: bool = False
    ) -> None:
        super().__init__()
        self.encoder = Encoder(layout, _HIDDEN_CHANNELS, foreground)
        self.rewards = (ImageRewards if self.encoder.has_images else LatentRewards)(moves)
        if iterations is None:  # Each carries values one cell further. A small view needs few, a maze many.
            iterations = min(max(sum(self.encoder.grid) - 10, 4), 16)
        self.planner = ValueIteration(self.encoder.grid, moves, iterations)
        self.dense = nn.Linear(moves * self.encoder.grid[0] * self.encoder.grid[1], _DENSE_WIDTH)
        planes = [key for key, part in layout.items() if part.kind == "image" and not (foreground and part.reduced)]
        self.attended = planes if attend else []
        self.glimpses = nn.ModuleList(
            nn.Linear(moves * layout[key].stored_shape[0], _DENSE_WIDTH) for key in self.attended
        )
        self.output = nn.Linear(_DENSE_WIDTH, outputs)
        # An untrained network gives no advice.
        nn.init.zeros_(self.output.weight)
        nn.init.zeros_(self.output.bias)

    @th.no_grad()
    def rescale_output(self, index: int, factor: float, shift: float) -> None:
        """Multiply one output by ``factor`` and add ``shift``, for every state."""
        self.output.weight[index] *= factor
        self.output.bias[index] = self.output.bias[index] * factor + shift / _OUTPUT_GAIN

    def maps(self, features: dict[str, th.Tensor]) -> tuple[th.Tensor, th.Tensor]:
        """Each move's reward and Q, shaped (batch, move, height, width)."""
        rewards = self.rewards(self.encoder(features))
        return rewards.permute(3, 0, 1, 2), self.planner(rewards).permute(3, 0, 1, 2)

    def forward(self, features: dict[str, th.Tensor]) -> th.Tensor:
        q = self.maps(features)[1]
        q = q.contiguous() if self.attended else q
        # Beside attention the dense layer is held back, or it would learn layouts by heart first.
        summary = self.dense(q.flatten(1)) * (0.1 if self.attended else 1.0)
        for key, glimpse in zip(self.attended, self.glimpses, strict=True):
            planes = features[key].float()
            if planes.shape[2:] != q.shape[2:]:
                planes = functional.adaptive_avg_pool2d(planes, self.encoder.grid)
            focus = planes.flatten(2)
            seen = focus @ q.flatten(2).mT / focus.abs().sum(2, keepdim=True).clamp(min=1e-12)
            summary = summary + glimpse(seen.flatten(1))
        return _OUTPUT_GAIN * self.output(functional.silu(functional.layer_norm(summary, [_DENSE_WIDTH])))
