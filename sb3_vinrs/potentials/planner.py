"""Value iteration as a layer: lines 4 to 11 of Algorithm 1."""

import math
from typing import Any

import torch as th
from torch import nn
from torch.nn import functional

from sb3_vinrs.memory import require_memory


class ValueIteration(nn.Module):
    """K weight-tied Bellman backups. Each of the ``moves`` channels is an action of the planned MDP."""

    neighbours: th.Tensor
    readers: th.Tensor

    def __init__(self, grid: tuple[int, int], moves: int, iterations: int) -> None:
        super().__init__()
        # A fit keeps each iteration's Q and value, for about 256 states.
        kept = 4 * 256 * iterations * (moves + 1) * math.prod(grid)
        require_memory(kept, f"{iterations} value iterations", "vi_iterations")
        self.iterations = iterations
        # Each move starts as a discounted step to one neighbour, so that values spread before anything is learned.
        steps = th.tensor([1, 5, 7, 3, 0, 2, 8, 6, 4])[th.arange(moves) % 9]
        self.transition_kernel = nn.Parameter(0.9 * functional.one_hot(steps, 9).float().view(moves, 3, 3))
        # Cells count from 1, which leaves 0 for the padding.
        cells = th.arange(1.0, grid[0] * grid[1] + 1).view(1, 1, *grid)
        self.register_buffer("neighbours", functional.unfold(cells, 3, padding=1).long().flatten(), persistent=False)
        self.register_buffer("readers", _readers(self.neighbours), persistent=False)

    def forward(self, rewards: th.Tensor) -> th.Tensor:
        """Each move's reward to its Q, both shaped (move, height, width, batch).

        Convolving [r, v] with [W, wV] is the sum of two convolutions, and the first, ``rewards``, never changes.
        """
        if not self.iterations:
            return rewards
        kernel, batch = self.transition_kernel.flatten(1), rewards.shape[-1]
        q = _Backups.apply(rewards.flatten(1), kernel, self.neighbours, self.readers, self.iterations, batch)
        return q.view(rewards.shape)


class _Backups(th.autograd.Function):
    """The loop with its own gradient. Autograd's takes up to twice as long: it keeps the nine neighbours of every
    value, and converts each maximum's mask between types.

    The convolution is a product with the batch last, because conv2d on one channel takes over twice as long.
    """

    @staticmethod
    def forward(
        ctx: Any,
        rewards: th.Tensor,
        kernel: th.Tensor,
        neighbours: th.Tensor,
        readers: th.Tensor,
        iterations: int,
        batch: int,
    ) -> th.Tensor:
        values = rewards.new_zeros(iterations, 1 + len(neighbours) // 9, batch)
        around, qs = rewards.new_empty(len(neighbours), batch), [rewards]
        for value in values:
            th.amax(qs[-1], 0, out=value[1:].view(-1))
            th.index_select(value, 0, neighbours, out=around)
            qs.append(th.addmm(rewards, kernel, around.view(9, -1)))
        ctx.save_for_backward(kernel, neighbours, readers, values, *qs[:-1])
        return qs[-1]

    @staticmethod
    def backward(ctx: Any, to_q: th.Tensor) -> tuple[th.Tensor, th.Tensor, None, None, None, None]:  # type: ignore[override]
        kernel, neighbours, readers, values, *qs = ctx.saved_tensors
        to_rewards, to_kernel = to_q.clone(), th.zeros_like(kernel)
        padded, best = values.new_zeros(1 + len(neighbours), values.shape[-1]), th.empty_like(qs[0])
        around = padded[1:]
        for value, q in zip(reversed(values.unbind()), reversed(qs), strict=True):
            th.index_select(value, 0, neighbours, out=around)
            to_kernel += to_q @ around.view(9, -1).T
            th.mm(kernel.T, to_q, out=around.view(9, -1))
            to_value = functional.embedding_bag(readers, padded, mode="sum").view(-1)
            th.eq(q, value[1:].view(-1), out=best)
            to_q = best.mul_(to_value / best.sum(0))  # Moves that tie share the gradient.
            to_rewards += to_q
        return to_rewards, to_kernel, None, None, None, None


def _readers(neighbours: th.Tensor) -> th.Tensor:
    """Where ``neighbours`` names each cell, counted from 1 and shaped (cell, 9).

    Gathering from these places repeats exactly. Scattering to the cells does not on a GPU, which adds in any order.
    """
    opposite = neighbours.view(9, -1).flip(0).T.contiguous()
    return (opposite + len(opposite) * th.arange(9)) * (opposite > 0)
