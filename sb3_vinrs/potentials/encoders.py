"""Lines 1 and 2 of Algorithm 1: from any observation to the hidden map that the network plans on."""

import numpy as np
import torch as th
from torch import nn
from torch.nn import functional

from sb3_vinrs.potentials.inputs import Layout, Part

LATENT_GRID = (4, 4)
CODE_WIDTH = 128
# A fit has only a few steps, and Adam moves each weight by about the same amount. A gain makes those moves count more.
_IMAGE_GAIN, _CODE_GAIN = 3.0, 10.0
_SPREAD_FLOOR = 0.3  # Of the typical pixel's spread, so that a flicker in a quiet corner does not drown the rest.


def on_grid(images: th.Tensor, grid: tuple[int, int]) -> th.Tensor:
    """Adaptive average pooling as two products, because on a GPU torch's own has a gradient that does not repeat."""
    if images.shape[2:] == grid:
        return images
    rows, columns = (
        functional.adaptive_avg_pool1d(th.eye(side, device=images.device), cells)
        for side, cells in zip(images.shape[2:], grid, strict=True)
    )
    return rows.T @ images @ columns


class RunningMoments(nn.Module):
    """The mean, variance and largest magnitude of each feature in all that was observed."""

    count: th.Tensor
    mean: th.Tensor
    variance: th.Tensor
    magnitude: th.Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("count", th.zeros(()))
        for name in ("mean", "variance", "magnitude"):
            self.register_buffer(name, th.zeros(size))

    def observe(self, batch: th.Tensor) -> None:
        """Features lie along axis 1."""
        batch, others = batch.float(), [0, *range(2, batch.dim())]
        self.count += len(batch)
        share = len(batch) / self.count
        mean = batch.mean(others, keepdim=True)
        variance, mean = (batch - mean).square().mean(others), mean.flatten()
        self.variance = th.lerp(self.variance, variance, share) + share * (1 - share) * (mean - self.mean) ** 2
        self.mean = th.lerp(self.mean, mean, share)
        self.magnitude = th.maximum(self.magnitude, batch.abs().amax(others))


class ImageEncoder(nn.Module):
    """The hidden convolution. Each channel is centred and scaled by its largest magnitude, which suits pixels,
    category codes and one-hot planes alike."""

    def __init__(self, part: Part, channels: int) -> None:
        super().__init__()
        depth, height, width = part.stored_shape
        stride = 2 if part.reduced else 1
        self.grid = -(-height // stride), -(-width // stride)
        self.moments = RunningMoments(depth)
        self.convolution = nn.Conv2d(depth, channels, 3, stride, padding=1)

    def forward(self, images: th.Tensor) -> th.Tensor:
        gain = _IMAGE_GAIN / th.where(self.moments.magnitude > 0, self.moments.magnitude, 1.0)
        pixels = images.permute(0, 2, 3, 1).contiguous().float()  # Convolutions are faster with channels last.
        return self.convolution(th.addcmul(-self.moments.mean * gain, pixels, gain).permute(0, 3, 1, 2))


class ForegroundEncoder(nn.Module):
    """The hidden convolution for large frames. Each pixel is measured from its own mean, in units of its own spread:
    beside a background that never changes, a ball is too faint to learn from."""

    def __init__(self, part: Part, channels: int) -> None:
        super().__init__()
        depth, height, width = part.stored_shape
        self.grid = -(-height // 3), -(-width // 3)
        self.moments = RunningMoments(depth * height * width)
        self.convolution = nn.Conv2d(depth, channels, 5, stride=3, padding=2)

    def forward(self, frames: th.Tensor) -> th.Tensor:
        variance = self.moments.variance
        spread = variance.sqrt() + _SPREAD_FLOOR * variance.mean().sqrt() + 1e-8
        foreground = (frames.flatten(1) - self.moments.mean).div_(spread).clamp_(-10, 10).view(frames.shape)
        return self.convolution(foreground.contiguous(memory_format=th.channels_last))


class VectorEncoder(nn.Module):
    def __init__(self, part: Part) -> None:
        super().__init__()
        (size,) = part.stored_shape
        self.moments = RunningMoments(size)
        self.dense = nn.Linear(size, CODE_WIDTH)

    def forward(self, vectors: th.Tensor) -> th.Tensor:
        return self.dense(((vectors.float() - self.moments.mean) / (self.moments.variance.sqrt() + 1e-8)).clamp(-5, 5))


class CategoryEncoder(nn.Module):
    """A learned code for each value of each category."""

    offsets: th.Tensor

    def __init__(self, part: Part) -> None:
        super().__init__()
        sizes = np.array(part.sizes)
        self.codes = nn.Embedding(int(sizes.sum()), CODE_WIDTH)
        nn.init.normal_(self.codes.weight, std=0.1 / _CODE_GAIN)
        self.register_buffer("offsets", th.as_tensor(sizes.cumsum() - sizes))

    def forward(self, categories: th.Tensor) -> th.Tensor:
        return _CODE_GAIN * self.codes(categories + self.offsets).sum(1)


class Encoder(nn.Module):
    """Images keep their geometry. Other parts have none, so a dense layer lays them out on the grid of the largest
    image, and the parts' maps add up. Without any image, the result is a flat code.

    :param foreground: take the background out of large frames
    """

    def __init__(self, layout: Layout, channels: int, foreground: bool = False) -> None:
        super().__init__()
        self.keys = list(layout)
        self.parts = nn.ModuleList(
            (ForegroundEncoder if foreground and part.reduced else ImageEncoder)(part, channels)
            if part.kind == "image"
            else (VectorEncoder if part.kind == "vector" else CategoryEncoder)(part)
            for part in layout.values()
        )
        grids = [part.grid for part in self.parts if isinstance(part, ImageEncoder | ForegroundEncoder)]
        self.grid = max(grids, key=np.prod, default=LATENT_GRID)
        self.has_images = bool(grids)
        self.shape = (channels, *self.grid) if grids else (CODE_WIDTH,)
        if 0 < len(grids) < len(layout):
            self.lay_out = nn.Linear(CODE_WIDTH, channels * self.grid[0] * self.grid[1])

    def observe(self, features: dict[str, th.Tensor]) -> None:
        for key, part in zip(self.keys, self.parts, strict=True):
            if isinstance(part, ImageEncoder):
                part.moments.observe(features[key])
            elif isinstance(part, ForegroundEncoder | VectorEncoder):
                part.moments.observe(features[key].flatten(1))

    def forward(self, features: dict[str, th.Tensor]) -> th.Tensor:
        encoded = [part(features[key]) for key, part in zip(self.keys, self.parts, strict=True)]
        maps = [on_grid(image, self.grid) for image in encoded if image.dim() == 4]
        if codes := [code for code in encoded if code.dim() == 2]:
            # A sine tells nearby states apart, such as the two sides of a wall, in far fewer steps than a ReLU.
            code = (2 * sum(codes[1:], codes[0])).sin()
            if not maps:
                return code
            flat = self.lay_out(code)
            maps.append(flat.view(len(flat), *self.grid, -1).permute(0, 3, 1, 2))
        return functional.leaky_relu(sum(maps[1:], maps[0]), 0.2)
