"""The VIN-CNN of Algorithm 1."""

import torch as th
from torch import nn
from torch.nn import functional

from sb3_vinrs.potentials.encoders import Encoder
from sb3_vinrs.potentials.inputs import Layout

_HIDDEN_CHANNELS = 16
_REWARD_CHANNELS = 8
_DENSE_WIDTH = 64
_OUTPUT_GAIN = 4.0


class ValueIteration(nn.Module):
    """Lines 4 to 11: K weight-tied Bellman backups. Each of the ``moves`` channels is an action of the planned MDP."""

    neighbours: th.Tensor

    def __init__(self, grid: tuple[int, int], reward_channels: int, moves: int, iterations: int) -> None:
        super().__init__()
        self.iterations = iterations
        self.reward_kernel = nn.Conv2d(reward_channels, moves, 3, padding=1, bias=False)
        # Each move starts as a discounted step to one neighbour, so that values spread before anything is learned.
        steps = th.tensor([1, 5, 7, 3, 0, 2, 8, 6, 4])[th.arange(moves) % 9]
        self.transition_kernel = nn.Parameter(0.9 * functional.one_hot(steps, 9).float().view(moves, 3, 3))
        # Cells count from 1, which leaves 0 for the padding.
        cells = th.arange(1.0, grid[0] * grid[1] + 1).view(1, 1, *grid)
        self.register_buffer("neighbours", functional.unfold(cells, 3, padding=1).long().flatten(), persistent=False)

    def forward(self, reward_map: th.Tensor) -> th.Tensor:
        """(batch, reward channel, height, width) to Q, shaped (batch, move, height, width)."""
        batch, _, height, width = reward_map.shape
        # Convolving [r, v] with [W, wV] is the sum of two convolutions, and the first is the same in every iteration.
        q = immediate = self.reward_kernel(reward_map).permute(1, 2, 3, 0).flatten(1)
        for _ in range(self.iterations):
            # The second, written as a product with the batch last: on one channel, conv2d takes over twice as long.
            value = functional.pad(q.amax(0).view(-1, batch), (0, 0, 1, 0))
            around = value.index_select(0, self.neighbours).view(9, -1)
            q = th.addmm(immediate, self.transition_kernel.flatten(1), around)
        return q.view(-1, height, width, batch).permute(3, 0, 1, 2)


class VIN(nn.Module):
    """
    :param outputs: how many numbers the dense head gives for a state
    :param attend: also show the head Q where each plane of an image is lit. For a plane that marks the agent, that is
        Tamar et al.'s attention, and it carries over to layouts that the dense layer has never seen.
    """

    def __init__(self, layout: Layout, outputs: int, moves: int, iterations: int, attend: bool) -> None:
        super().__init__()
        self.encoder = Encoder(layout, _HIDDEN_CHANNELS)
        self.reward = nn.Linear(_HIDDEN_CHANNELS, _REWARD_CHANNELS)  # A 1x1 convolution.
        self.planner = ValueIteration(self.encoder.grid, _REWARD_CHANNELS, moves, iterations)
        self.dense = nn.Linear(moves * self.encoder.grid[0] * self.encoder.grid[1], _DENSE_WIDTH)
        self.attended = [key for key, part in layout.items() if attend and part.kind == "image"]
        self.glimpses = nn.ModuleList(
            nn.Linear(moves * layout[key].stored_shape[0], _DENSE_WIDTH) for key in self.attended
        )
        self.output = nn.Linear(_DENSE_WIDTH, outputs)
        # An untrained network gives no advice.
        nn.init.zeros_(self.output.weight)
        nn.init.zeros_(self.output.bias)

    def maps(self, features: dict[str, th.Tensor]) -> tuple[th.Tensor, th.Tensor]:
        """The reward map and Q."""
        reward_map = self.reward(self.encoder(features).permute(0, 2, 3, 1)).permute(0, 3, 1, 2)
        return reward_map, self.planner(reward_map)

    def forward(self, features: dict[str, th.Tensor]) -> th.Tensor:
        q = self.maps(features)[1].contiguous()
        # Beside attention the dense layer is held back, or it would learn layouts by heart first.
        summary = self.dense(q.flatten(1)) * (0.1 if self.attended else 1.0)
        for key, glimpse in zip(self.attended, self.glimpses, strict=True):
            planes = features[key].float()
            if planes.shape[2:] != q.shape[2:]:
                planes = functional.adaptive_avg_pool2d(planes, self.encoder.grid)
            focus = functional.normalize(planes.flatten(2), p=1, dim=2)
            summary = summary + glimpse((focus @ q.flatten(2).mT).flatten(1))
        return _OUTPUT_GAIN * self.output(functional.silu(functional.layer_norm(summary, [_DENSE_WIDTH])))
