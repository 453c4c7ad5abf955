"""Algorithm 1 and Eqs. 7 to 12, against values worked out by hand."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
import torch as th

from sb3_vinrs.advantages import blend, look_ahead_advice, printed_advice, rescale, shaping_reward
from sb3_vinrs.graph.messages import trace
from sb3_vinrs.potentials.losses import base_loss, recursive_loss, total_loss
from sb3_vinrs.potentials.planner import ValueIteration


def column(*values):
    return np.array(values)[:, None]


@pytest.mark.parametrize("iterations", [0, 1, 12])
def test_hand_set_kernels_do_true_value_iteration(iterations):
    height, width, gamma, moves = 5, 7, 0.9, [(-1, 0), (1, 0), (0, -1), (0, 1)]
    rewards = np.random.default_rng(0).normal(size=(2, height, width))
    planner = ValueIteration((height, width), moves=4, iterations=iterations)
    with th.no_grad():
        planner.transition_kernel.zero_()
        for move, (down, right) in enumerate(moves):
            planner.transition_kernel[move, 1 + down, 1 + right] = gamma
        planned = planner(th.tensor(rewards).float().permute(1, 2, 0).expand(4, -1, -1, -1)).permute(3, 0, 1, 2).numpy()

    value, q = np.zeros_like(rewards), np.zeros_like(planned)
    for _ in range(iterations + 1):
        for grid, move, row, col in np.ndindex(q.shape):
            to = row + moves[move][0], col + moves[move][1]
            onward = value[grid][to] if 0 <= to[0] < height and 0 <= to[1] < width else 0  # Off the grid is the end.
            q[grid, move, row, col] = rewards[grid, row, col] + gamma * onward
        value = q.max(1)
    np.testing.assert_allclose(planned, q, atol=1e-4)


@pytest.mark.parametrize("tied", [False, True])
def test_value_iteration_has_the_gradient_of_the_papers_convolutions(tied):
    th.manual_seed(0)
    planner = ValueIteration((5, 7), moves=4, iterations=3).double()
    rewards = (th.zeros if tied else th.randn)(4, 5, 7, 2, dtype=th.double, requires_grad=True)
    kernel, weights = planner.transition_kernel, th.randn_like(rewards)
    q = immediate = rewards.permute(3, 0, 1, 2)
    for _ in range(3):
        q = immediate + th.conv2d(q.amax(1, keepdim=True), kernel[:, None], padding=1)
    expected = th.autograd.grad(q.permute(1, 2, 3, 0), [rewards, kernel], weights)
    th.testing.assert_close(th.autograd.grad(planner(rewards), [rewards, kernel], weights), expected)


def test_equations_7_to_9():
    phi = th.tensor([0.5, 0.8, 0.1])
    base = base_loss(phi.logit(), labels=th.tensor([1.0, 0.25, 1.0]), weights=th.tensor([1.0, 1.0, 0.0]))
    expected_base = (-math.log(0.5) - 0.25 * math.log(0.8) - 0.75 * math.log(0.2)) / 2
    recursive = recursive_loss(phi, links=th.tensor([[0, 1], [1, 2]]))
    assert base.item() == pytest.approx(expected_base)
    assert recursive.item() == pytest.approx((0.3**2 + 0.7**2) / 2)
    assert total_loss(base, recursive, eta=10).item() == pytest.approx(expected_base + 2.9)


def test_equation_10_drops_the_next_potential_only_after_a_termination():
    shaped = shaping_reward(column(1.0, 2.0), column(4.0, 6.0), terminated=column(False, True), gamma=0.5)
    assert shaped.ravel() == pytest.approx([1, -2])


def test_a_trace_stops_at_the_end_of_an_episode():
    assert trace(column(1, 2, 4, 8), column(False, True, False, False), 0.5).ravel() == pytest.approx([2, 2, 8, 8])


@pytest.mark.parametrize(("reach", "expected"), [(0, [1, -1]), (0.5, [0.875, 1.5]), (1, [2, 4])])
def test_equation_11_with_the_advice_added_back(reach, expected):
    # The shaped rewards are 0 + 0.5 * 3 - 3 = -1.5 and 7 + 0 - 2 = 5.
    ends = column(False, True)
    rollout = SimpleNamespace(rewards=column(0, 7), terminated=ends, done=ends, gamma=0.5)
    advice = look_ahead_advice(column(1, -1), column(2, 3), column(3, 9), rollout, reach)
    assert advice.ravel() == pytest.approx(expected)


def test_equation_11_as_printed():
    # A step, a truncation, a termination and the rollout's last step: F is 1 - 1, 10 - 2, 0 - 4 and 20 - 8.
    done, terminated = column(False, True, True, False), column(False, False, True, False)
    rollout = SimpleNamespace(rewards=column(0, 0, 5, 0), done=done, terminated=terminated, gamma=0.5, gae_lambda=0.5)
    advice = printed_advice(column(1, 2, 4, 8), column(10, 20, 30, 40), rollout)
    assert advice.ravel() == pytest.approx([0 + 0.25 * 8, 8, 5 - 4, 12])


def test_equation_12():
    assert blend(column(1.0, 2.0), column(6.0, -3.0), alpha=0.6).ravel() == pytest.approx([3, 0])


def test_rescaling_takes_the_critics_spread_and_makes_nothing_of_a_constant():
    assert rescale(column(10.0, 30.0), like=column(0.0, 4.0)).ravel() == pytest.approx([-2, 2])
    assert not rescale(np.full((7, 1), 0.1), like=column(0.0, 4.0)).any()
