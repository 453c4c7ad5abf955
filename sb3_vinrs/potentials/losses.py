"""Eqs. 7 to 9. Sums are taken as means, so that eta does not depend on the batch size."""

import torch as th
from torch.nn import functional


def base_loss(logits: th.Tensor, labels: th.Tensor, weights: th.Tensor) -> th.Tensor:
    """Eq. 8: the cross-entropy between the labels and the potential, which is the logits' sigmoid."""
    total = functional.binary_cross_entropy_with_logits(logits, labels, weights, reduction="sum")
    return total / weights.sum().clamp(min=1e-12)


def recursive_loss(potential: th.Tensor, links: th.Tensor) -> th.Tensor:
    """Eq. 9, where ``links`` (2, link) lists the ones of the adjacency matrix."""
    return (potential[links[0]] - potential[links[1]]).square().mean()


def total_loss(base: th.Tensor, recursive: th.Tensor, eta: float) -> th.Tensor:
    """Eq. 7."""
    return base + eta * recursive


def squared_loss(errors: th.Tensor, weights: th.Tensor) -> th.Tensor:
    """Eq. 8 for a number that is no probability."""
    return (weights * errors.square()).sum() / weights.sum().clamp(min=1e-12) / 2
